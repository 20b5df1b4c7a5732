package bench

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// standIn returns a program that runs body, which may call serve with an arithmetic expression for its rate.
func standIn(t *testing.T, body string) string {
	const serve = `serve() { echo noise; echo {}; while read batch; do echo "{\"rate\": $(($1))}"; done; }`
	path := filepath.Join(t.TempDir(), "contestant")
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+serve+"\n"+body), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

// standInRace is on a GPU's workload, with a Heirloom that does 300 tokens a second and a Python that runs theirs.
func standInRace(t *testing.T, theirs string) Race {
	// A target token takes 3·(2·128 + 2·128 + 2·4·10) = 1776 operations in training.
	dir := t.TempDir()
	w := &Workload{GPU: true, Config: transformer.Config{Vocab: 10, Layers: 1, Width: 4, FeedForward: 4}, SourceRatio: 1, Sources: make([]transformer.Sentence, 2000)}
	if err := w.save(dir); err != nil {
		t.Fatal(err)
	}
	ours := standIn(t, `case $4 in prepare) cp "$1"/* "$5";; matmul) serve 1000;; *) serve 300;; esac`)
	return Race{Runs: 2, Heirloom: []string{ours, dir}, Python: standIn(t, `[ "$1" != -c ] || exit 1; `+theirs)}
}

func column(table report.Table, name string) (cells []string) {
	for _, row := range table.Rows {
		cells = append(cells, row[slices.Index(table.Header, name)])
	}
	return cells
}

func TestRaceReportsRatiosAndSharesAtTheBestBatch(t *testing.T) {
	race := standInRace(t, `case $2 in matmul) serve 1065600;; eager) serve 200;; packed) serve 600;; *) serve "batch == 512 ? 100 : 50";; esac`)
	for _, race.Together = range []bool{false, true} {
		table := must(race.Run(t.Context(), report.Display{})).Table()
		if !slices.Equal(column(table, "Heirloom is"), []string{"", "1.50×", "0.50×", "", "3.00×"}) ||
			column(table, "Matmul share")[0] != "50%" || column(table, "Batch")[4] != "512" {
			t.Errorf("together is %v: got %v", race.Together, table.Rows)
		}
	}
	if got := (&Entry{Rates: []float64{9, 1, 4, 2}}).median(); got != 3 {
		t.Errorf("the median is %g, want 3", got)
	}
}

func TestAPeerThatFailsLosesOnlyItsRow(t *testing.T) {
	race := standInRace(t, `case $2 in eager) echo out of memory >&2; exit 1;; packed) echo {};; *) serve 100;; esac`)
	for _, race.Together = range []bool{false, true} {
		var log strings.Builder
		results, err := race.Run(t.Context(), report.Display{Log: &log})
		if err == nil || !strings.Contains(err.Error(), "PyTorch, eager") || !strings.Contains(log.String(), "out of memory") {
			t.Errorf("got %v after\n%s", err, &log)
		}
		if got := column(results.Table(), "Tokens/s"); !slices.Equal(got, []string{"300", "failed", "failed", "300", "100"}) {
			t.Errorf("together is %v: got %v", race.Together, got)
		}
	}
}

func TestAContestantThatHangsIsGivenUp(t *testing.T) {
	_, err := start(t.Context(), command{args: []string{standIn(t, "read never")}}, time.Millisecond)
	if err == nil || !strings.Contains(err.Error(), "no answer within 1ms") {
		t.Errorf("got %v", err)
	}
}

func TestOnlySelectsEntries(t *testing.T) {
	race := standInRace(t, "exit 1")
	race.Only = "beam 8: Heir"
	if got := must(race.Run(t.Context(), report.Display{})).Entries; len(got) != 1 || len(got[0].Rates) != 2 {
		t.Errorf("got %+v", got)
	}
	for only, want := range map[string]string{"(": "--only: ", "Marian": "matches nothing"} {
		race.Only = only
		if _, err := race.Run(t.Context(), report.Display{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", only, err)
		}
	}
}

func TestHeirloomTakesTurns(t *testing.T) {
	t.Setenv("HEIRLOOM_HOME", t.TempDir())
	dir := t.TempDir()
	if err := Task(t.Context(), "prepare", dir, "smoke", nil, report.Display{Out: io.Discard}); err != nil {
		t.Fatal(err)
	}
	for _, task := range []string{"train", "decode"} {
		var out strings.Builder
		err := Task(t.Context(), task, dir, "4", strings.NewReader("0\n0\n"), report.Display{Out: &out})
		if err != nil || strings.Count(out.String(), "\n") != 3 || strings.Count(out.String(), `"rate":0,`) != 1 {
			t.Errorf("%s: want a line when it is ready and one for each turn, and got %v after\n%s", task, err, &out)
		}
	}
}

func TestValidationsAndCheckpointsAreChargedAtTheirIntervals(t *testing.T) {
	at := func(seconds int64) time.Time { return time.Unix(seconds, 0) }
	times := runTimes{[]mark{{at(0), 0, 0}, {at(50), 100, 1000}, {at(60), 200, 2200}}, at(65), at(75)}
	job := train.Job{Recipe: train.Recipe{ValidateEvery: 250}, SaveEvery: 40 * time.Second}
	// 100 steps take 10 s, and two fifths of a validation 2 s. Saving adds a quarter.
	if got := times.inALongRun(job).Rate; math.Abs(got-1200.0/15) > 1e-9 {
		t.Errorf("got %g tokens a second, want 80", got)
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
