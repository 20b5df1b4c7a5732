package bench

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// script returns a stand-in contestant that runs body.
func script(t *testing.T, body string) string {
	path := filepath.Join(t.TempDir(), "contestant")
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+body), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestRaceReportsRatiosAndShares(t *testing.T) {
	// A target token takes 3·(2·128 + 2·128 + 2·4·10) = 1776 operations in training.
	dir := t.TempDir()
	w := &Workload{Config: transformer.Config{Vocab: 10, Layers: 1, Width: 4, FeedForward: 4}, Pairs: []train.Pair{{Source: []int32{1}, Target: []int32{1}}}}
	if err := w.save(dir); err != nil {
		t.Fatal(err)
	}
	ours := script(t, `cp "$1"/* "$3"; case $2 in matmul) r=1000;; *) r=300;; esac; echo "{\"rate\": $r}"`)
	theirs := script(t, `case $2 in matmul) r=1065600;; train) r=200;; *) r=100;; esac; echo "{\"rate\": $r}"`)
	rows := must(Race{Runs: 2, Heirloom: []string{ours, dir}, Python: theirs}.Run(t.Context(), report.Display{})).Table().Rows
	var ratios []string
	for _, row := range rows {
		ratios = append(ratios, row[4])
	}
	if !slices.Equal(ratios, []string{"", "1.50×", "3.00×", "", "3.00×"}) || rows[0][6] != "50%" {
		t.Errorf("got %v", rows)
	}
	if got := (Entry{Rates: []float64{9, 1, 4, 2}}).median(); got != 3 {
		t.Errorf("the median is %g, want 3", got)
	}
}

func TestTheBackendVerifies(t *testing.T) {
	for _, precision := range []string{"float32", "bfloat16"} {
		t.Setenv("HEIRLOOM_PRECISION", precision)
		if _, err := Verify(t.Context(), must(backend.Open())); err != nil {
			t.Errorf("%s: %v", precision, err)
		}
	}
}
