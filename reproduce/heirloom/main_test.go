package main

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/report"
)

func TestQuickStart(t *testing.T) {
	t.Setenv("HEIRLOOM_HOME", t.TempDir())
	out := filepath.Join(t.TempDir(), "my results")
	args := []string{"reproduce", "00", "--scale", "smoke", "--out", out}
	if plan := succeed(t, "", append(args, "--dry-run")...); strings.Count(plan, "to do") != 15 {
		t.Errorf("the plan should have 3 corpora, the ids of 2, a vocabulary, 3 models and 6 translations:\n%s", plan)
	}
	first := succeed(t, "", args...)
	rows := must(csv.NewReader(bytes.NewReader(must(os.ReadFile(filepath.Join(out, "quickstart.csv"))))).ReadAll())
	number := func(row, column int) float64 { return must(strconv.ParseFloat(rows[row][column], 64)) }

	t.Run("transfer wins", func(t *testing.T) {
		if !slices.Equal(rows[3][:2], []string{"FIEN - ETEN", "Transfer"}) || number(3, 2) != 24.18 {
			t.Errorf("got %v", rows)
		}
		if baseline, parent, child := number(1, 3), number(2, 3), number(3, 3); child < baseline+10 || parent > baseline || number(3, 7) >= 0.05 {
			t.Errorf("got %v", rows)
		}
	})
	t.Run("a second run only loads", func(t *testing.T) {
		plan := succeed(t, "", append(args, "--dry-run")...)
		if second, log, _ := heirloom(t, "", args...); second != first || strings.Contains(plan, "to do") || strings.Contains(log, "greedy dev") {
			t.Errorf("it printed\n%s\nand logged\n%s", second, log)
		}
	})

	lab := experiment.NewLab(t.Context(), must(recipe.LoadScale("smoke")), 1, report.Display{})
	test := must(lab.Text(experiment.Pairs("et", "en"), experiment.Test))
	translate := []string{"translate", "--model", filepath.Join(out, "model"), "--beam", "4"}
	clean := succeed(t, lines(test.Sources()), translate...)

	t.Run("translate and score give the table's number", func(t *testing.T) {
		var scores []systemScore
		text := succeed(t, "", "score", "--lowercase", "--json", file(t, lines(test.Targets())), file(t, clean))
		if err := json.Unmarshal([]byte(text), &scores); err != nil || math.Abs(scores[0].BLEU-number(3, 3)) > 0.01 {
			t.Errorf("got %s, want %g (%v)", text, number(3, 3), err)
		}
	})
	t.Run("how a file was saved changes nothing", func(t *testing.T) {
		saved := strings.NewReplacer("õ", "o\u0303", "ü", "u\u0308", " ", "\u00a0 ").Replace("\ufeff" + strings.Join(test.Sources(), " \r\n"))
		if got := succeed(t, "", append(translate, file(t, saved))...); got != clean {
			t.Errorf("got\n%s", got)
		}
		for in, want := range map[string]string{"": "", "\n": "\n", "\t \n\n": "\n\n"} {
			if got := succeed(t, in, translate...); got != want {
				t.Errorf("%q gave %q", in, got)
			}
		}
	})
	t.Run("a long input keeps its order", func(t *testing.T) {
		blanks := strings.Repeat("\n", 1000)
		if got := succeed(t, strings.Repeat(lines(test.Sources())+blanks, 5), translate...); got != strings.Repeat(clean+blanks, 5) {
			t.Error("the lines differ")
		}
	})
	t.Run("a typed line is answered before the input ends", func(t *testing.T) {
		stdin, typed := io.Pipe()
		shown, stdout := io.Pipe()
		status := make(chan int)
		go func() { status <- run(t.Context(), translate, stdin, stdout, io.Discard) }()
		must(io.WriteString(typed, test[0].Source+"\n"))
		if got := must(bufio.NewReader(shown).ReadString('\n')); !strings.HasPrefix(clean, got) || typed.Close() != nil || <-status != 0 {
			t.Errorf("got %q", got)
		}
	})
	t.Run("lines before a bad one are kept", func(t *testing.T) {
		got, log, status := heirloom(t, lines(test.Sources())+"caf\xe9\n", translate...)
		if got != clean || status != 1 || !strings.Contains(log, "61") {
			t.Errorf("status %d, with %q", status, log)
		}
	})
}

func TestScore(t *testing.T) {
	ref := file(t, "The child model learns very fast.\nta ostis 2,5 kg pirne\nAitäh!\n")
	hyp := file(t, "The child model learns fast.\r\nTa ostis 2,5 kg õunu\r\n\r\n \r\n\r\n")
	var got []map[string]any
	if err := json.Unmarshal([]byte(succeed(t, "", "score", "--json", ref, hyp, hyp)), &got); err != nil {
		t.Fatal(err)
	}
	near := func(key string, want float64) bool { return math.Abs(got[0][key].(float64)-want) < 1e-4 } // by sacreBLEU 2.6.0
	if !near("bleu", 35.40047) || !near("chrf", 65.58105) || got[0]["p"] != nil || got[1]["p"] != 1.0 ||
		!strings.Contains(got[0]["signature"].(string), "case:mixed") {
		t.Errorf("got %v", got)
	}
	if _, log, _ := heirloom(t, "", "score", ref, file(t, "a\no\u0303unu\nc\n")); !strings.Contains(log, "line 2: not in Unicode's form NFC") {
		t.Errorf("decomposed accents: logged %q", log)
	}
	if table := succeed(t, "", "score", "--lowercase", ref, hyp); !strings.Contains(table, "48.27") {
		t.Errorf("got\n%s", table)
	}
}

func TestDoctor(t *testing.T) {
	t.Setenv("HEIRLOOM_HOME", t.TempDir())
	t.Setenv("HEIRLOOM_DATA", "")
	if out, _, status := heirloom(t, "", "doctor"); (status == 0) != backend.SIMD {
		t.Errorf("status %d:\n%s", status, out)
	}
	t.Setenv("HEIRLOOM_HOME", filepath.Join(file(t, ""), "home"))
	t.Setenv("GOMLX_BACKEND", "abacus")
	if out, _, status := heirloom(t, "", "doctor"); status != 1 || strings.Count(out, "PROBLEM") != 2 {
		t.Errorf("status %d:\n%s", status, out)
	}
}

func TestBenchPrintsBothRates(t *testing.T) {
	t.Setenv("HEIRLOOM_HOME", t.TempDir())
	var got struct {
		Train  float64 `json:"train_tokens_per_s"`
		Decode float64 `json:"decode_tokens_per_s"`
	}
	if err := json.Unmarshal([]byte(succeed(t, "", "bench", "--model", "smoke", "--json")), &got); err != nil || got.Train <= 0 || got.Decode <= 0 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestMistakesGetOneClearError(t *testing.T) {
	t.Setenv("HEIRLOOM_HOME", t.TempDir())
	one, two, damaged := file(t, "a\n"), file(t, "a\nb\n"), t.TempDir()
	if err := os.WriteFile(filepath.Join(damaged, "model.npz"), []byte("PK"), 0o644); err != nil {
		t.Fatal(err)
	}
	for want, args := range map[string][]string{
		"00-quickstart":          {"reproduce", "99"},
		"smoke, laptop or paper": {"reproduce", "--scale", "huge"},
		"another folder":         {"reproduce", "--scale", "smoke", "--out", one},
		"reproduce --help":       {"reproduce", "--seed", "-1"},
		"no model was named":     {"translate"},
		"holds no model":         {"translate", "--model", t.TempDir()},
		"is damaged":             {"translate", "--model", damaged},
		"from 1 to 64":           {"translate", "--model", damaged, "--beam", "0"},
		"REF HYP":                {"score", one},
		"has 1 lines but":        {"score", one, two},
		"is empty":               {"score", file(t, ""), file(t, "")},
		"CR but no LF":           {"score", two, file(t, "a\rb\r")},
		"no such file":           {"score", one, one + "x"},
		"UTF-8":                  {"score", one, file(t, "\xff\n")},
		"laptop, base or big":    {"bench", "--model", "huge"},
		"given twice":            {"translate", "--beam", "1", "--beam", "2"},
		"is a table":             {"score", file(t, "Kass magab.\tThe cat sleeps.\n"), one},
		"only one of the files":  {"check", "-", "--test", "-:2,1"},
		`"\x1b[2J"`:              {"score", one, "\x1b[2J"},
		`unknown command "go"`:   {"go"},
	} {
		stdout, stderr, status := heirloom(t, "", args...)
		if status != 1 || stdout != "" || !strings.Contains(stderr, want) || strings.Count(stderr, "\n") != 1 {
			t.Errorf("%v: status %d, want 1 and one line with %q:\n%s%s", args, status, want, stdout, stderr)
		}
	}
}
