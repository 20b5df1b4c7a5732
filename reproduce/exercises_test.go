package reproduce

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/reproduce/internal/ipynb"
)

// withExercises has a notebook's exercises run. Each solution becomes a cell, with the check of the blank before it.
func withExercises(n *ipynb.Notebook) {
	for i, c := range n.Cells {
		if c.Tagged("exercise") {
			n.Cells[i].Metadata = map[string]any{"tags": []any{"exercise"}} // without skip-execution
		}
		if c.Tagged("solution") {
			_, check, _ := strings.Cut(string(n.Cells[i-1].Source), "\n%%\n")
			code := strings.TrimPrefix(strings.Split(string(c.Source), "```")[1], "go\n")
			n.Cells[i] = n.Cells[i-1]
			n.Cells[i].ID, n.Cells[i].Metadata, n.Cells[i].Source = c.ID, c.Metadata, ipynb.Text(code+"\n%%\n"+check)
		}
	}
}

// checkExercises requires that each check has rejected its blank and accepted its solution, and any function that the
// notebook itself wrote.
func checkExercises(executed *ipynb.Notebook) error {
	for i, c := range executed.Cells {
		if _, fault, failed := strings.Cut(fmt.Sprint(c.Outputs), "Not yet:"); failed && !c.Tagged("exercise") {
			return fmt.Errorf("%s fails its check:%.200s", c.ID, fault)
		}
		if c.Tagged("solution") {
			if blank, solved := fmt.Sprint(executed.Cells[i-1].Outputs), fmt.Sprint(c.Outputs); !strings.Contains(blank, "Not yet") || !strings.Contains(solved, "Correct") {
				return fmt.Errorf("%s: the blank gave %s, and the solution %s", c.ID, blank, solved)
			}
		}
	}
	return nil
}

func TestEveryNotebookHasExercisesWhoseAnswersAreNotShown(t *testing.T) {
	paths, _ := filepath.Glob("../notebooks/*.ipynb")
	solutions := 0
	for _, path := range paths {
		n, err := ipynb.Read(path)
		must(t, err)
		tagged := func(tag string) []ipynb.Cell {
			return slices.DeleteFunc(slices.Clone(n.Cells), func(c ipynb.Cell) bool { return !c.Tagged(tag) })
		}
		shown := func(c ipynb.Cell) bool { return len(c.Outputs) > 0 || !c.Tagged("skip-execution") }
		if solutions += len(tagged("solution")); len(tagged("exercise")) < 2 || slices.ContainsFunc(tagged("exercise"), shown) {
			t.Errorf("%s has under two exercises, or one that make notebooks would answer", path)
		}
	}
	if solutions < 4 {
		t.Errorf("only %d exercises ask for a function", solutions)
	}
}
