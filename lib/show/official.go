package show

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/input"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/score"
)

// Official scores the outputs that two of Table 6's systems submitted to WMT18, if they are in $HEIRLOOM_DATA.
// Otherwise it says where to get them.
func Official(name string) experiment.View {
	systems := []string{"CUNI-Transformer", "UEDIN-NMT"}
	files := []string{"newstest2018.CUNI-Transformer.5595.en-cs", "newstest2018.uedin.5630.en-cs", "newstest2018-encs-ref.cs"}
	return view{nothing, func(lab *experiment.Lab) (report.Item, error) {
		var paths []string
		for _, file := range files {
			paths = append(paths, filepath.Join(lab.Catalog.Data, file))
		}
		if lab.Catalog.Data == "" || slices.ContainsFunc(paths, func(path string) bool { _, err := os.Stat(path); return err != nil }) {
			return report.Text(fmt.Sprintf("The official outputs are not at hand. To rescore them, put %s into $HEIRLOOM_DATA, as plain lines. "+
				"They are in https://data.statmt.org/wmt18/translation-task/wmt18-submitted-data-v1.0.1.tgz.", strings.Join(files, ", "))), nil
		}
		texts, _, err := input.ReadAligned(nil, paths...)
		if err != nil {
			return nil, err
		}
		table := report.Table{Name: name, Title: "The official WMT18 outputs, rescored", Header: []string{"System", "Paper", "Rescored"},
			Caption: "English to Czech, newstest2018. " + score.BLEU(false).Signature()}
		for i, system := range systems {
			bleu, scoreErr := score.BLEU(false).Corpus(texts[i], texts[len(systems)])
			table.Rows, err = append(table.Rows, []string{system, fmt.Sprintf("%.1f", data.WMT18Table6().Score(system, "WMT18")), twoPlaces(bleu)}), cmp.Or(err, scoreErr)
		}
		return table, err
	}}
}
