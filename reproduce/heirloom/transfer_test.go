package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/report"
)

func TestTheREADMEsExample(t *testing.T) {
	example := regexp.MustCompile(`(?s)## Your own language.*?\n\n((?:    [^\n]*\n)+)`).FindStringSubmatch(read("../../README.md"))[1]
	t.Setenv("HEIRLOOM_HOME", t.TempDir())
	t.Setenv("HEIRLOOM_SCALE", "smoke")
	t.Chdir(t.TempDir())
	fi, et := toy(t, "fi"), toy(t, "et")
	child := et.Train[:200]
	for name, text := range map[string][]string{"big.fi": slices.Concat(fi.Train.Sources(), child.Sources()[:100]),
		"big.en": slices.Concat(fi.Train.Targets(), child.Targets()[:100]), "mine.et": child.Sources(), "mine.en": child.Targets(),
		"news.en": slices.Concat(et.MonoEnglish, child.Targets()), "new.et": et.Test.Sources()} {
		write(t, name, lines(text))
	}
	var printed []string
	for line := range strings.Lines(strings.ReplaceAll(example, "\\\n", "")) {
		command, _, _ := strings.Cut(line, "#")
		printed = append(printed, succeed(t, "", strings.Fields(command)[1:]...))
	}
	if len(printed) != 3 || strings.Count(printed[2], "\n") != len(et.Test) {
		t.Fatalf("it printed %q", printed)
	}

	// The files that are checked before training must be all that are written after it.
	var written []string
	for line := range strings.Lines(read("mine", ".heirloom-files")) {
		written = append(written, strings.Fields(line)[1])
	}
	checked := transferFiles(experiment.NewMethod(experiment.Pairs("fi", "en"), experiment.Pairs("et", "en"), 0).WithMono("news.en"))
	if slices.Sort(checked); !slices.Equal(checked, written) {
		t.Errorf("it checks %q, and writes %q", checked, written)
	}

	bleu, dev := scores("mine", "transfer", 3), scores("mine", "transfer-dev", 3)
	// The baseline all but masters the toy language too, and then one sentence in 20 decides which is ahead.
	if len(bleu) != 6 || bleu["Baseline"] < 80 || bleu["Transfer"] < 90 || bleu["Transfer"] <= bleu["Only Parent"] {
		t.Errorf("got %v", bleu)
	}
	kept := slices.MaxFunc([]string{"Transfer", "Synthetic + auth", "Authentic only"}, func(a, b string) int { return int(1e4 * (dev[a] - dev[b])) })
	var got []systemScore
	translation := succeed(t, "", "translate", "--model", "mine/model", "--beam", "4", "mine/translations/source.txt")
	if err := json.Unmarshal([]byte(succeed(t, "", "score", "--json", "mine/translations/reference.txt", file(t, translation))), &got); err != nil || math.Abs(got[0].BLEU-bleu[kept]) > 0.01 {
		t.Errorf("the model scores %v, but %s is the best on dev: %v", got, kept, bleu)
	}
	if !regexp.MustCompile(`monolingual +│ +760 │.*│ +40 │`).MatchString(printed[1]) {
		t.Errorf("the 40 held-out sentences were not reported as removed:\n%s", printed[1])
	}
	test := corpus.SetOf(corpus.Zip(must(corpus.ReadLines("mine/translations/source.txt")), must(corpus.ReadLines("mine/translations/reference.txt"))))
	texts := must(filepath.Glob(experiment.Home() + "/stages/*/mono.txt"))
	for _, run := range stored() {
		if strings.HasPrefix(run.Key, "ids-") { // of a corpus that is trained on
			folder := filepath.Join(experiment.Home(), "stages", run.Needs[0])
			texts = slices.Concat(texts, must(filepath.Glob(folder+"/train.*")), must(filepath.Glob(folder+"/dev.*")))
		}
	}
	for _, path := range texts {
		if slices.ContainsFunc(must(corpus.ReadLines(path)), test.Has) {
			t.Errorf("%s holds a test sentence", path)
		}
	}
	if len(texts) != 21 {
		t.Errorf("looked in %v", texts)
	}
}

func TestTransferAndTheStore(t *testing.T) {
	t.Setenv("HEIRLOOM_HOME", t.TempDir())
	et, out := toy(t, "et"), t.TempDir()
	child := file(t, tsv(et.Train))
	args := []string{"transfer", "--scale", "smoke", "--steps", "30", "--vocab", "150", "--parent", pairFiles(t, toy(t, "fi").Train),
		"--child", child, "--test", pairFiles(t, slices.Concat(et.Test, et.Train[:7])), "--out", out}
	first, log, _ := heirloom(t, "", args...)
	if estimate, training := strings.Index(log, "Time estimate"), strings.Index(log, "30 steps"); estimate < 0 || training < estimate ||
		!regexp.MustCompile(`child +│ +353 │ +40 │ +67 │ +7 │`).MatchString(first) {
		t.Fatalf("it printed\n%s\nand logged\n%s", first, log)
	}
	model := read(out, "model", "model.npz")

	t.Run("the same text, saved otherwise, is loaded", func(t *testing.T) {
		write(t, child, "\ufeffet\ten\r\n"+strings.ReplaceAll(tsv(et.Train), "\n", " \r\n"))
		if _, log, status := heirloom(t, "", args...); status != 0 || !strings.Contains(log, "Reusing the stored parent") || strings.Contains(log, "steps") {
			t.Errorf("status %d:\n%s", status, log)
		}
	})
	t.Run("a user's file is not overwritten", func(t *testing.T) {
		other := t.TempDir()
		write(t, filepath.Join(other, "transfer.md"), "my notes")
		if refused(t, with(args, "--out", other, "--seed", "2"), "transfer.md was not written by Heirloom"); len(must(os.ReadDir(other))) != 1 {
			t.Error("it went on")
		}
	})
	t.Run("a bad checkpoint is named, and never trained on", func(t *testing.T) {
		stages, parent := filepath.Join(experiment.Home(), "stages"), keyOf("parent")
		pruned := keyOf("transfer")
		before := len(stored())
		if succeed(t, "", "runs", "prune", pruned); len(stored()) != before {
			t.Error("it pruned without --yes")
		}
		if listed := succeed(t, "", "runs", "prune", "--yes", pruned); !strings.Contains(listed, "4 stages") || strings.Contains(succeed(t, "", "runs"), pruned) {
			t.Errorf("the child, its two translations and the choice should go:\n%s", listed)
		}
		checkpoint := read(stages, parent, "checkpoint.npz")
		write(t, filepath.Join(stages, pruned, "checkpoint.npz"), checkpoint)
		refused(t, args, "checkpoint.npz comes from another corpus or recipe", "runs prune --yes "+pruned)
		succeed(t, "", "runs", "prune", "--unfinished", "--yes")
		write(t, filepath.Join(stages, pruned, "checkpoint.npz"), checkpoint[:999])
		if _, log, status := heirloom(t, "", args...); status != 0 || !strings.Contains(log, "checkpoint.npz is damaged") || read(out, "model", "model.npz") != model {
			t.Errorf("status %d, or the model differs:\n%s", status, log)
		}
	})
	t.Run("a changed file is trained on", func(t *testing.T) {
		changed := slices.Clone(et.Train)
		changed[99].Source += " veel"
		write(t, child, tsv(changed))
		if succeed(t, "", append(args, "--force")...); read(out, "model", "model.npz") == model {
			t.Error("the old model was served")
		}
	})
}

func TestEveryInterruptionResumesToTheUnbrokenResult(t *testing.T) {
	unbroken, broken := t.TempDir(), t.TempDir()
	args := []string{"transfer", "--scale", "smoke", "--steps", "100", "--parent", pairFiles(t, toy(t, "fi").Train), "--child", pairFiles(t, toy(t, "et").Train), "--out"}
	t.Setenv("HEIRLOOM_HOME", t.TempDir())
	succeed(t, "", append(args, unbroken)...)
	t.Setenv("HEIRLOOM_HOME", t.TempDir())
	t.Setenv("HEIRLOOM_TEST_MAIN", "1")
	args = append(args, broken)

	// A limit on the size of files stands in for a full disk: the text fits, and a checkpoint does not.
	full, err := exec.CommandContext(t.Context(), "sh", append([]string{"-c", `ulimit -f 300; exec "$0" "$@"`, os.Args[0]}, args...)...).CombinedOutput()
	if exit, _ := errors.AsType[*exec.ExitError](err); exit == nil || exit.ExitCode() != 1 || !bytes.Contains(full, []byte("saving ")) {
		t.Errorf("with no room: %v\n%s", err, full)
	}
	for i, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL, syscall.SIGINT, syscall.SIGKILL} {
		cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
		log := bufio.NewReader(must(cmd.StderrPipe()))
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		_, _ = log.ReadString('\n') // by its first line it handles signals
		time.Sleep(time.Duration(300+200*i) * time.Millisecond)
		_ = cmd.Process.Signal(signal) // it may have finished
		if _ = cmd.Wait(); signal != syscall.SIGKILL && cmd.ProcessState.ExitCode() != 130 && !cmd.ProcessState.Success() {
			t.Errorf("%v: %v", signal, cmd.ProcessState)
		}
	}
	succeed(t, "", args...)
	if got, want := contents(broken)[".heirloom-files"], contents(unbroken)[".heirloom-files"]; got != want || !strings.Contains(got, "model/model.npz") {
		t.Errorf("the files' hashes are\n%s\nwant\n%s", got, want)
	}
}

func TestALanguageWithoutSpacesIsJudgedByChrF(t *testing.T) {
	t.Setenv("HEIRLOOM_HOME", t.TempDir())
	out := t.TempDir()
	child := file(t, strings.ReplaceAll(tsv(toy(t, "km").Train.Reverse()), "\u200b", ""))
	printed := succeed(t, "", "transfer", "--scale", "smoke", "--steps", "100", "--parent", pairFiles(t, toy(t, "cs").Train.Reverse()), "--child", child, "--out", out)
	chrF, low, high := scores(out, "transfer", 4)["Transfer"], scores(out, "transfer", 5)["Transfer"], scores(out, "transfer", 6)["Transfer"]
	if !strings.Contains(printed, "Our chrF") || chrF < 5 || chrF < low || chrF > high || !regexp.MustCompile(`child +│ +320 │`).MatchString(printed) {
		t.Errorf("got\n%s", printed)
	}
}

func TestReproduceFinishesTheOtherNotebooksWithoutWMTsText(t *testing.T) {
	t.Setenv("HEIRLOOM_HOME", t.TempDir())
	t.Setenv("HEIRLOOM_DATA", t.TempDir())
	write(t, filepath.Join(os.Getenv("HEIRLOOM_DATA"), "newsdev2020.en-iu.iu"), "not the text") // refused before any download
	scale, out := must(recipe.LoadScale("smoke")), t.TempDir()
	scale.Sources = map[string]string{"iu": catalog.WMT}
	err := reproduce(experiment.NewLab(t.Context(), scale, 1, report.Display{Dir: out}), must(findNotebooks([]string{"6", "1"})))
	if err == nil || !strings.Contains(err.Error(), "06-inuktitut") || !strings.Contains(err.Error(), "newsdev2020") || read(out, "wmt18-table1.csv") == "" {
		t.Errorf("got %v", err)
	}
}
