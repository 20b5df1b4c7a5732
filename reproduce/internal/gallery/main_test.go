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
