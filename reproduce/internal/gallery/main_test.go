package main

import (
	"io/fs"
	"os"
	"testing"
)

func TestThePagesAreCurrent(t *testing.T) {
	checkout := os.DirFS("../../..")
	pages, err := render(checkout)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range pages {
		if got, _ := fs.ReadFile(checkout, name); string(got) != want {
			t.Errorf("%s is stale: run go run ./reproduce/internal/gallery", name)
		}
	}
}

func TestAHeadlineIsTheDifferenceOfTwoCells(t *testing.T) {
	rows := [][]string{{"row", "column", "paper", "bleu"}, {"a", "old", "10", "5.25"}, {"b", "new", "0", "0"}, {"a", "new", "12.5", "4.25"}}
	if paper, ours := gain("a", "old", "a", "new")(rows); paper != "+2.5" || ours != "-1.0" {
		t.Errorf("got %s and %s", paper, ours)
	}
	if paper, _ := gain("a", "old", "c", "new")(rows); paper != "" {
		t.Errorf("a missing cell gave %s", paper)
	}
}
