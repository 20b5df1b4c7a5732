package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/report"
)

// What a notebook's cells use, under the kernel and headless.

// Notebook returns the lab of a notebook's cells. It reads $HEIRLOOM_SCALE (laptop by default), $HEIRLOOM_SEED (1),
// $HEIRLOOM_SEEDS (the scale's) and $HEIRLOOM_OUT, the folder for result files (results). An error ends the cell with a message.
func Notebook() *Lab {
	fail := func(err error) {
		fmt.Fprintln(os.Stderr, "Error:", Explain(err))
		os.Exit(1)
	}
	scale, err := recipe.LoadScale(cmp.Or(os.Getenv("HEIRLOOM_SCALE"), "laptop"))
	if err != nil {
		fail(fmt.Errorf("HEIRLOOM_SCALE: %w", err))
	}
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("HEIRLOOM_SEED"), "1"), 10, 64)
	if err != nil {
		fail(fmt.Errorf("HEIRLOOM_SEED is %q: set it to a whole number", os.Getenv("HEIRLOOM_SEED")))
	}
	if err := scale.SetSeeds(os.Getenv("HEIRLOOM_SEEDS")); err != nil {
		fail(err)
	}
	lab := NewLab(Interruptible(), scale, seed, report.NewDisplay(cmp.Or(os.Getenv("HEIRLOOM_OUT"), "results"), os.Stdout, os.Stderr))
	lab.fail = fail
	return lab
}

// Interruptible returns a context that the first Ctrl-C or SIGTERM cancels, so that work can be saved.
// A second one ends the program, as does work that has not stopped in time. Every write is atomic, so that is safe.
func Interruptible() context.Context {
	ctx, restore := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() {
		restore()
		time.Sleep(4 * time.Second)
		fmt.Fprintln(os.Stderr, "Interrupted; run this again to go on from what was last saved.")
		os.Exit(130)
	})
	return ctx
}

// Explain words an error for the user.
func Explain(err error) string {
	if errors.Is(err, context.Canceled) {
		return "interrupted; training that was under way is saved, and resumes when you run this again"
	}
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		err = fmt.Errorf("%w; make room, perhaps with heirloom runs prune, and run this again to resume", err)
	}
	return report.Printable(err.Error())
}

// A View is a result to show. Package show has them.
type View interface {
	Needer
	Render(lab *Lab) (report.Item, error)
}

// Show computes what view needs, and displays it. An error ends the cell.
func (lab *Lab) Show(view View) {
	lab.Check(lab.Resolve(view))
	item, err := view.Render(lab)
	lab.Check(err)
	lab.Check(lab.Display.Show(item))
}

// Check ends the cell if there is an error.
func (lab *Lab) Check(err error) {
	if err != nil {
		lab.fail(err)
	}
}

type cellError struct{ error }

func endCell(err error) { panic(cellError{err}) }

// RunCell runs a notebook's cell headless, and returns the error that ended it.
func (lab *Lab) RunCell(cell func(*Lab)) (err error) {
	defer func() {
		switch ended := recover().(type) {
		case nil:
		case cellError:
			err = ended.error
		default:
			panic(ended)
		}
	}()
	cell(lab)
	return nil
}
