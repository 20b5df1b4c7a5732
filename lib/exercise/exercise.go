// Package exercise checks the functions that students write in the notebooks. Each check is a view for lab.Show.
// It names the first case that is wrong, and never ends the cell. The views in experiments.go then put a function to work.
package exercise

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/search"
)

// A check returns what is wrong, or "".
type check func() string

func (check) Needs(*experiment.Lab) []experiment.Stage { return nil }

func (c check) Render(*experiment.Lab) (item report.Item, _ error) {
	defer func() {
		if failure := recover(); failure != nil {
			item = report.Text(fmt.Sprint("Not yet: it panics: ", failure))
		}
	}()
	if fault := c(); fault != "" {
		return report.Text("Not yet: " + fault + "."), nil
	}
	return report.Text("Correct."), nil
}

// Passed shows the result of a check, and reports whether the function is fit for an experiment.
func Passed(lab *experiment.Lab, c experiment.View) bool {
	result, err := c.Render(lab)
	lab.Check(err)
	lab.Check(lab.Display.Show(result))
	text, _ := result.(report.Text)
	return strings.HasPrefix(string(text), "Correct")
}

func brevityPenalty(translation, reference int) float64 {
	return min(1, math.Exp(1-float64(reference)/float64(translation)))
}

func differs(got, want float64) bool { return !(math.Abs(got-want) < 1e-6) }

// BrevityPenalty checks the factor by which BLEU punishes a translation of so many words for being shorter than its reference.
func BrevityPenalty(f func(translation, reference int) float64) experiment.View {
	return check(func() string {
		for _, c := range [][2]int{{10, 10}, {12, 10}, {5, 10}, {11, 14}, {0, 10}} {
			if got, want := f(c[0], c[1]), brevityPenalty(c[0], c[1]); differs(got, want) {
				return fmt.Sprintf("for %d words against %d it gives %.4g, and should give %.4g", c[0], c[1], got, want)
			}
		}
		return ""
	})
}

// LengthPenalty checks the number by which beam search divides the log-probability of so many tokens.
func LengthPenalty(f func(tokens int, alpha float64) float64) experiment.View {
	return check(func() string {
		for _, tokens := range []int{1, 7, 20} {
			for _, alpha := range []float64{1, 0, 0.6} {
				if got, want := f(tokens, alpha), search.LengthPenalty(tokens, alpha); differs(got, want) {
					return fmt.Sprintf("for %d tokens and an alpha of %g it gives %.4g, and should give %.4g", tokens, alpha, got, want)
				}
			}
		}
		return ""
	})
}

// BalancedSample checks a function that returns the lines from which a balanced vocabulary is learnt.
func BalancedSample(f func(parent, child []string) []string) experiment.View {
	numbered := func(name string, n int) (lines []string) {
		for i := range n {
			lines = append(lines, fmt.Sprint(name, " ", i))
		}
		return lines
	}
	return check(func() string {
		for _, sizes := range [][2]int{{1000, 30}, {30, 1000}} {
			parent, child := numbered("parent", sizes[0]), numbered("child", sizes[1])
			got := f(slices.Clone(parent), slices.Clone(child))
			taken := func(from []string) (n int) {
				for _, line := range from {
					if slices.Contains(got, line) {
						n++
					}
				}
				return n
			}
			if taken(parent) != 30 || taken(child) != 30 || len(got) != 60 {
				return fmt.Sprintf("of %d and %d lines it returns %d, with %d different ones of the parent's and %d of the child's; there should be 30 of each",
					len(parent), len(child), len(got), taken(parent), taken(child))
			}
			if larger := slices.MaxFunc([][]string{parent, child}, func(a, b []string) int { return len(a) - len(b) }); taken(larger[:30]) == 30 || taken(larger[970:]) == 30 {
				return "it takes one end of the larger text, which may be all about one thing; draw the lines at random"
			}
		}
		return ""
	})
}

// Repeats checks a filter for lines in which one to three words come three times in a row.
func Repeats(f func(line string) bool) experiment.View {
	return check(func() string {
		for _, line := range []string{
			"the speaker speaker speaker said", "thank you mister speaker", "", "it is very very good",
			"we go and go and go and", "of the house of the house of the house", "of the house of the house of the people", "ᐅᖃᖅᑎ ᐅᖃᖅᑎ ᐅᖃᖅᑎ",
			"members agree and members vote and members leave",
		} {
			if got := f(line); got != corpus.Repeats(line) {
				return fmt.Sprintf("for %q it gives %t", line, got)
			}
		}
		return ""
	})
}
