package experiment

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/recipe"
)

func TestATSVIsSplitAsTheSameFileOfAUsersIs(t *testing.T) {
	lab, _ := newLab(t.Context(), t, t.TempDir())
	sheet := TSV{Of: Pairs("km", "en"), Pairs: 200}
	users := Own(Files{Name: "child", Train: must(lab.Path(sheet, tsvFile))})
	for _, part := range []Part{Train, Dev, Test} {
		if got := must(lab.Text(sheet.Own("child"), part)); len(got) == 0 || !slices.Equal(got, must(lab.Text(users, part))) {
			t.Errorf("the %s sets differ, or are empty", part)
		}
	}
	if got, want := sheet.Own("child").size(lab), users.size(lab); got != want {
		t.Errorf("the recipe expects %d pairs, and for the user's file %d", got, want)
	}
}

func TestAMethodOnATSVIsPlannedWithoutItsText(t *testing.T) {
	var keys []string
	for range 2 {
		home := t.TempDir()
		t.Chdir(home)
		lab, _ := newLab(t.Context(), t, home)
		lab.Scale = must(recipe.LoadScale("laptop"))
		method := NewMethod(fien, TSV{Of: Pairs("km", "en"), Pairs: 2000}.Own("child"), 0)
		must(lab.Plan(method))
		if keys = append(keys, must(lab.Key(method.Best()))); must(lab.Recipe(method.Children[0])).Replay == 0 {
			t.Error("the child does not know that it writes its parent's language")
		}
		if _, err := os.Stat(filepath.Join(home, "corpora")); err == nil {
			t.Error("the plan fetched a corpus")
		}
	}
	if keys[0] != keys[1] {
		t.Errorf("the key depends on the folder: %v", keys)
	}
}
