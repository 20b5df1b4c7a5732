package report

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const hostile = "a\x1b]0;title\a\u009b2J\u202eb\r"

func TestPrintableKeepsTheLayoutOfAnError(t *testing.T) {
	got := Printable("missing:\n  " + hostile + "\n\tõun\xff")
	if want := "missing:\n  " + `a\x1b]0;title\a\u009b2J\u202eb ` + "\n\tõun\ufffd"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAShellReadsAQuotedWordBack(t *testing.T) {
	if got := ShellQuote("results/et-en_2/model"); got != "results/et-en_2/model" {
		t.Errorf("a plain path became %s", got)
	}
	words := []string{"", " a  b ", "$(echo no)", "`echo no`", "it's", `"\n"`, "~", "*", "a;b|c&", "#!", "õ ᐃ", "\t\xff\u2028", hostile}
	for shell, words := range map[string][]string{"sh": words, "bash": append(words, "two\nlines\n")} {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(shell); err != nil {
				t.Skip(err)
			}
			for _, word := range words {
				line := printable("printf '<%s>' " + ShellQuote(word)) // as Logf shows it
				if got, err := exec.CommandContext(t.Context(), shell, "-c", line).Output(); err != nil || string(got) != "<"+word+">" {
					t.Errorf("%s gave %q, want %q: %v", line, got, word, err)
				}
			}
		})
	}
}

func TestNothingShownCanSteerATerminal(t *testing.T) {
	var out strings.Builder
	d := NewDisplay(filepath.Join(t.TempDir(), hostile), &out, &out)
	for _, item := range []Item{
		Text(hostile), Code(hostile),
		Table{Name: "table", Title: hostile, Caption: hostile, Header: []string{hostile}, Rows: [][]string{{hostile}}},
		ScoreTable{Name: "scores", Title: hostile, Caption: hostile, Cells: []ScoreCell{{hostile, hostile, 1, 2, 3, 1, 3, 0.5, false, "", ""}}},
		Figure{Name: "figure", Title: hostile, Plots: []Plot{Curves{XLabel: hostile, Series: []Series{{Label: hostile}}}}},
	} {
		check(t, d.Show(item))
	}
	d.Logf("%s", hostile)
	bar := d.Progress(hostile, 2)
	bar.Metric, bar.every = hostile, 0
	bar.Point(1, 1)
	bar.Close(hostile)
	for _, name := range []string{"table.md", "table.tex", "table.csv", "scores.md", "scores.tex", "scores.csv", "figure.svg"} {
		out.Write(read(t, d.Dir, name))
	}
	if text := out.String(); strings.ContainsAny(text, "\x1b\a\u009b\u202e\r") || !strings.Contains(text, `dev a\x1b`) {
		t.Errorf("got %q", text)
	}
}
