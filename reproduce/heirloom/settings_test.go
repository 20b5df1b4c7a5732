package main

import (
	"encoding/csv"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/train"
)

func readCSV(path ...string) [][]string {
	return must(csv.NewReader(strings.NewReader(read(path...))).ReadAll())
}

func TestSettingsReachEveryModelAndAreLeftWithTheResults(t *testing.T) {
	t.Setenv("HEIRLOOM_HOME", t.TempDir())
	t.Setenv("HEIRLOOM_SCALE", "smoke")
	et, out := toy(t, "et"), filepath.Join(t.TempDir(), "my $results")
	child := []string{"--child", pairFiles(t, et.Train[:120]), "--dev", pairFiles(t, et.Dev), "--test", pairFiles(t, et.Test)}
	args := slices.Concat([]string{"transfer", "--parent", pairFiles(t, toy(t, "fi").Train), "--out", out, "--mono", file(t, lines(et.MonoEnglish[:20])),
		"--config", file(t, "dropout: 0.4\nmax_steps: 6\nvalidate_every: 3\n"), "--set", "dropout=0.25", "--set", "learning_rate=2e-3"}, child)
	succeed(t, "", args...)

	settings := map[string][]string{}
	for _, row := range readCSV(out, "transfer-settings.csv") {
		settings[row[0]] = row[1:]
	}
	for name, want := range map[string]string{"dropout": "0.25", "learning_rate": "0.002", "max_steps": "6", "optimizer": "muon"} {
		if !slices.Equal(settings[name], slices.Repeat([]string{want}, 5)) {
			t.Errorf("%s is %q", name, settings[name])
		}
	}
	if got := settings["replay"]; !slices.Equal(got, []string{"0", "0", "1", "0", "0"}) {
		t.Errorf("only the small child into English should replay: %q", got)
	}
	if curves := readCSV(out, "transfer-curves.csv"); len(curves) != 1+5*2 || curves[6][0] != "transfer" || curves[6][1] != "12" || curves[6][2] < "1" {
		t.Errorf("got the curves %q", curves)
	}
	if training := readCSV(out, "transfer-training.csv"); training[1][1] != training[3][1] {
		t.Errorf("replayed pairs count as the child's: %q", training)
	}
	if read(out, "dev", "source.txt") != lines(et.Dev.Sources()) || strings.Count(read(out, "backtranslation", "source.txt"), "\n") != strings.Count(read(out, "backtranslation", "target.txt"), "\n") ||
		!strings.Contains(read(out, "transfer.csv"), "\nbacktranslation,Kept: ") {
		t.Error("the dev set, the backtranslation or the test of the kept stage is wrong")
	}
	succeed(t, "the cat\n", "translate", "--model", filepath.Join(out, "reverse"))

	t.Run("the command line runs the same job again", func(t *testing.T) {
		words := must(exec.CommandContext(t.Context(), "sh", "-c", `heirloom() { printf '%s\n' "$@"; }; `+read(out, commandFile)).Output())
		if _, log, status := heirloom(t, "", strings.Split(strings.TrimSpace(string(words)), "\n")...); status != 0 || strings.Contains(log, "greedy dev") {
			t.Errorf("status %d:\n%s", status, log)
		}
	})
	t.Run("plain fine-tuning keeps a vocabulary that fits", func(t *testing.T) {
		tuned := t.TempDir()
		_, log, status := heirloom(t, "", append([]string{"transfer", "--parent-model", filepath.Join(out, "parent"), "--no-baseline", "--steps", "3", "--out", tuned}, child...)...)
		if _, err := os.Stat(filepath.Join(tuned, "baseline")); status != 0 || err == nil || strings.Count(log, "greedy dev") != 1 || len(readCSV(tuned, "transfer.csv")) != 3 {
			t.Fatalf("status %d:\n%s", status, log)
		}
		if must(train.LoadModel(filepath.Join(tuned, "model", train.ModelFile))).Vocab.Hash() != must(train.LoadModel(filepath.Join(out, "parent", train.ModelFile))).Vocab.Hash() {
			t.Error("the vocabulary changed")
		}
	})
	t.Run("a child from English does not replay", func(t *testing.T) {
		other := t.TempDir()
		succeed(t, "", "transfer", "--parent", pairFiles(t, toy(t, "fi").Train.Reverse()), "--child", pairFiles(t, et.Train[:120].Reverse()), "--steps", "1", "--out", other)
		if !strings.Contains(read(other, "transfer-settings.csv"), "\nreplay,0,0,0\n") {
			t.Error(read(other, "transfer-settings.csv"))
		}
	})
	for set, want := range map[string]string{"dropuot=1": "no setting is called", "dropout": "takes a number", "dropout=1.5": "below 1", "optimizer=sgd": "no optimiser", "heads=5": "multiple of the heads", "beam=0": "a beam of 0", "vocab=5": "from 100"} {
		if _, log, status := heirloom(t, "", append(slices.Clone(args), "--set", set)...); status != 1 || !strings.Contains(log, want) || strings.Contains(log, "greedy dev") {
			t.Errorf("%s: status %d, and no %q in %s", set, status, want, log)
		}
	}
}
