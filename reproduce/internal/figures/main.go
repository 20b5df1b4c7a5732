// Figures replaces folders in figures/ with their notebooks' results, and records the keys that made them. It loads what is
// stored, and computes the rest side by side. Run it from the top of the checkout:
//
//	figures [-scale laptop] [-smoke 'NOTEBOOK...'] NOTEBOOK...
//
// Notebooks have their whole names, and tune counts as one. Those in -smoke are run at that scale.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/reproduce/cells"
	"github.com/heirloom-mt/heirloom/reproduce/tune"
)

func main() {
	scale, smoke := flag.String("scale", "laptop", "the scale"), flag.String("smoke", "", "the notebooks to run at smoke scale")
	flag.Parse()
	ctx, start := experiment.Interruptible(), time.Now()
	byScale := map[string][]string{}
	for _, name := range flag.Args() {
		at := *scale
		if slices.Contains(strings.Fields(*smoke), name) {
			at = "smoke"
		}
		byScale[at] = append(byScale[at], name)
	}
	var failure error
	for name, notebooks := range byScale {
		scale, err := recipe.LoadScale(name)
		if err == nil {
			err = remake(experiment.NewLab(ctx, scale, 1, report.NewDisplay("figures", nil, os.Stderr)), notebooks)
		}
		failure = errors.Join(failure, err)
	}
	fmt.Printf("It took %s in all.\n", time.Since(start).Round(time.Second))
	if failure != nil {
		fmt.Fprintln(os.Stderr, "figures:", experiment.Explain(failure))
		os.Exit(1)
	}
}

// all returns what has a folder.
func all() []cells.Notebook {
	experiment.Code().Embed(cells.Folder, cells.Source)
	return append(cells.All(), tune.Grids())
}

// remake writes each notebook's folder below the lab's.
func remake(lab *experiment.Lab, names []string) error {
	notebooks := slices.DeleteFunc(all(), func(n cells.Notebook) bool { return !slices.Contains(names, n.Name) })
	if len(notebooks) != len(names) {
		return fmt.Errorf("%s are not all the names of notebooks", names)
	}
	return cells.Compute(lab, notebooks, func(n cells.Notebook) error {
		own := *lab
		own.Display.Dir = filepath.Join(lab.Display.Dir, n.Name)
		if err := os.RemoveAll(own.Display.Dir); err != nil { // or a table that is no longer made would stay
			return err
		}
		if err := n.Run(&own); err != nil {
			return err
		}
		record, err := recordOf(lab, n)
		if err != nil {
			return err
		}
		lab.Display.Logf("Wrote %s", own.Display.Dir)
		return record.Write(own.Display.Dir)
	})
}
