package show

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
)

func TestTheOfficialOutputsGiveThePapersScores(t *testing.T) {
	lab := &experiment.Lab{}
	lab.Catalog.Data = t.TempDir()
	if item, err := Official("official").Render(lab); err != nil || reflect.TypeOf(item) != reflect.TypeFor[report.Text]() {
		t.Errorf("without the files: got %v, %v", item, err)
	}
	if os.Getenv("HEIRLOOM_SHARED") == "" {
		t.Skip("HEIRLOOM_SHARED is not set: the official outputs are not at hand")
	}
	lab.Catalog.Data = filepath.Join(os.Getenv("HEIRLOOM_SHARED"), "oracles", "wmt18-outputs")
	item, err := Official("official").Render(lab)
	if table, _ := item.(report.Table); !reflect.DeepEqual(table.Rows, [][]string{{"CUNI-Transformer", "26.0", "26.01"}, {"UEDIN-NMT", "23.4", "23.42"}}) {
		t.Errorf("got %v, %v", item, err)
	}
}
