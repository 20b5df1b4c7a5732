package experiment

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/exchange"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/janpfeifer/gonb/gonbui"
)

// A delivery is a file of a stage's result.
type delivery struct {
	from Stage
	file string
}

// cardFor is the name of the card that goes beside a model's file.
func cardFor(name string) string { return path.Join(path.Dir(name), exchange.CardFile) }

// Export puts a model, with its vocabulary and its card, into the folder model among the result files, for heirloom
// translate and heirloom export. An error ends the cell.
func (lab *Lab) Export(m Model) {
	lab.deliver("", map[string]delivery{keptModel: {m, train.ModelFile}})
	lab.suggest("")
}

// Ship puts a model into a folder among the result files twice: as model, for heirloom translate, and as exported, which
// is what heirloom export makes of it. It lists the exported files. An error ends the cell.
func (lab *Lab) Ship(folder string, m Model) {
	lab.deliver(folder, map[string]delivery{keptModel: {m, train.ModelFile}})
	lab.Check(lab.ship(filepath.Join(folder, "exported"), m))
	lab.suggest(folder)
}

// ship exports by way of a temporary folder, since the result files replace only their own earlier versions.
func (lab *Lab) ship(folder string, m Model) error {
	temp, err := os.MkdirTemp("", "heirloom-")
	defer os.RemoveAll(temp)
	model, modelErr := lab.Trained(m)
	card, cardErr := lab.Card(m, Dev, Test)
	if err = cmp.Or(err, modelErr, cardErr); err != nil {
		return err
	}
	if err := exchange.Export(temp, model, card); err != nil {
		return err
	}
	table := report.Table{Title: "The exported model", Header: []string{"File", "Bytes"}, Caption: "In " + filepath.Join(lab.Display.Dir, folder) + "."}
	files, err := os.ReadDir(temp)
	for _, file := range files {
		info, infoErr := file.Info()
		if err = cmp.Or(err, infoErr, lab.Display.CopyFile(filepath.Join(folder, file.Name()), filepath.Join(temp, file.Name()))); err != nil {
			return err
		}
		table.Rows = append(table.Rows, []string{file.Name(), strconv.FormatInt(info.Size(), 10)})
	}
	return cmp.Or(err, lab.Display.Show(table))
}

const keptModel, baselineModel = "model/" + train.ModelFile, "baseline/" + train.ModelFile

// Deliver writes what a user takes away into a folder among the result files: see Deliverables. An error ends the cell.
func (lab *Lab) Deliver(folder string, m Method) {
	best, err := m.Best().Chosen(lab)
	lab.Check(err)
	lab.deliver(folder, m.deliveries(best))
	lab.suggest(folder)
}

func (lab *Lab) deliver(folder string, files map[string]delivery) {
	for _, d := range files {
		if m, ok := d.from.(Model); ok {
			r, err := lab.Recipe(m)
			if lab.Check(err); r.Replaced() != nil {
				lab.Check(fmt.Errorf("%s has its own %s function, which no file can hold; translate with it from a cell, by lab.Translate", m, r.Replaced()[0]))
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		stored, err := lab.Path(files[name].from, files[name].file)
		lab.Check(err)
		lab.Check(lab.Display.CopyFile(filepath.Join(folder, name), stored))
		if m, ok := files[name].from.(Model); ok {
			var scored []Part // only the child's corpus has been translated
			if name == keptModel || name == baselineModel {
				scored = []Part{Dev, Test}
			}
			card, err := lab.Card(m, scored...)
			lab.Check(err)
			text, _ := json.Marshal(card) // strings cannot fail
			lab.Check(lab.Display.WriteFile(filepath.Join(folder, cardFor(name)), append(text, '\n')))
		}
	}
}

// suggest prints the command that translates with a delivered model. A notebook's stays on the page, and works from any folder.
func (lab *Lab) suggest(folder string) {
	const command = "heirloom translate --model "
	model := filepath.Join(lab.Display.Dir, folder, "model")
	if !gonbui.IsNotebook {
		lab.Display.Logf("Try it: %s", command+report.ShellQuote(model))
		return
	}
	model, err := filepath.Abs(model)
	lab.Check(err)
	lab.Check(lab.Display.Show(report.Text("Try it in a terminal (File → New → Terminal):\n" + command + report.ShellQuote(model))))
}

// Deliverables lists the files that Deliver writes: the best child as model, the baseline, the parent's checkpoint,
// the dev set, the test set with each model's translation, and any reverse model with its backtranslation.
// Each model has a card.
func (m Method) Deliverables() (names []string) {
	for name := range m.deliveries(m.Children[0]) {
		if names = append(names, name); path.Base(name) == train.ModelFile {
			names = append(names, cardFor(name))
		}
	}
	return slices.Sorted(slices.Values(names))
}

func (m Method) deliveries(best Model) map[string]delivery {
	child := m.Baseline.Corpus
	files := map[string]delivery{
		keptModel:                    {best, train.ModelFile},
		"dev/source.txt":             {child, "dev." + child.Source},
		"dev/reference.txt":          {child, "dev." + child.Target},
		"translations/source.txt":    {child, "test." + child.Source},
		"translations/reference.txt": {child, "test." + child.Target},
	}
	for _, model := range m.Models() {
		name := strings.NewReplacer(" + ", "-", " ", "-").Replace(model.Title)
		files["translations/"+name+".txt"] = delivery{model.Translate(child, Test), translationFile}
	}
	if !m.NoBaseline {
		files[baselineModel] = delivery{m.Baseline, train.ModelFile}
	}
	if m.Parent.Trains() {
		files["parent/"+train.ModelFile] = delivery{m.Parent, checkpointFile}
	}
	if b, has := m.Backtranslation(); has {
		files["reverse/"+train.ModelFile] = delivery{b.Model, train.ModelFile}
		files["backtranslation/source.txt"], files["backtranslation/target.txt"] = delivery{b, translationFile}, delivery{b.Mono, monoFile}
	}
	return files
}
