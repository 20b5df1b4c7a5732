package show

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
)

func TestOfficial(t *testing.T) {
	lab := &experiment.Lab{}
	lab.Catalog.Data = t.TempDir()
	contains(t, string(must(Official("").Render(lab)).(report.Text)), "not at hand")
	for name, n := range map[string]int{"newstest2018.CUNI-Transformer.5595.en-cs": 30, "newstest2018.uedin.5630.en-cs": 10, "newstest2018-encs-ref.cs": 60} {
		if err := os.Rename(file(t, name, rightLines(eten, n)), filepath.Join(lab.Catalog.Data, name)); err != nil {
			t.Fatal(err)
		}
	}
	equal(t, must(Official("").Render(lab)).(report.Table).Rows, [][]string{cells("CUNI-Transformer", "26.0", bleu(30)), cells("UEDIN-NMT", "23.4", bleu(10))})
}

func TestTheOfficialOutputsGiveThePapersScores(t *testing.T) {
	lab := &experiment.Lab{}
	if os.Getenv("HEIRLOOM_SHARED") == "" {
		t.Skip("HEIRLOOM_SHARED is not set: the official outputs are not at hand")
	}
	lab.Catalog.Data = filepath.Join(os.Getenv("HEIRLOOM_SHARED"), "oracles", "wmt18-outputs")
	item, err := Official("official").Render(lab)
	if table, _ := item.(report.Table); !reflect.DeepEqual(table.Rows, [][]string{{"CUNI-Transformer", "26.0", "26.01"}, {"UEDIN-NMT", "23.4", "23.42"}}) {
		t.Errorf("got %v, %v", item, err)
	}
}
