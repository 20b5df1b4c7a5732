package experiment

import (
	"bytes"
	"os"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/train"
)

func TestDamageDoesNotCostASoundModel(t *testing.T) {
	home, starts := t.TempDir(), new(atomic.Int32)
	m := parent.WithSteps(5).WithSchedule(func(step int) float64 {
		if step == 1 {
			starts.Add(1)
		}
		return 1e-3
	}, starts)
	// damage returns a lab that has yet to see one of m's files with a bit flipped.
	damage := func(file string) (_ *Lab, log *bytes.Buffer, path string) {
		lab, _ := newLab(t.Context(), t, home)
		path = must(lab.Path(m, file))
		text := must(os.ReadFile(path))
		text[len(text)/2] ^= 1
		must(0, os.WriteFile(path, text, 0o644))
		lab, log = newLab(t.Context(), t, home)
		return lab, log, path
	}
	lab, _ := newLab(t.Context(), t, home)
	want := must(lab.Trained(m)).Weights
	if starts.Swap(0) == 0 {
		t.Fatal("the schedule does not notice training")
	}

	lab, log, path := damage(train.ModelFile)
	if got := must(lab.Trained(m)).Weights; !reflect.DeepEqual(got, want) || starts.Load() > 0 || !strings.Contains(log.String(), path+" is damaged") {
		t.Errorf("the model differs, was trained again, or its damage was not named:\n%s", log)
	}
	lab, log, path = damage(checkpointFile)
	if got := must(lab.Trained(m)).Weights; !reflect.DeepEqual(got, want) || len(must(lab.Lines(m.On(Dev)))) != 60 || starts.Load() > 0 || strings.Contains(log.String(), "damaged") {
		t.Errorf("a damaged checkpoint changed the model, or had it trained again:\n%s", log)
	}
	if must(0, lab.Resolve(m.Transfer(eten).WithSteps(1))); !strings.Contains(log.String(), path+" is damaged") || !reflect.DeepEqual(must(lab.Trained(m)).Weights, want) {
		t.Errorf("a child did not have its parent's checkpoint made again, or the parent changed:\n%s", log)
	}
}
