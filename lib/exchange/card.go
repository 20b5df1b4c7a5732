package exchange

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"go.yaml.in/yaml/v3"
)

// CardFile is the name of the Card in a model's folder.
const CardFile = "card.json"

const readmeFile = "README.md"

// A Card tells where a model comes from. Any of it may be unknown.
type Card struct {
	Format    int      `json:"format"`
	Languages []string `json:"languages,omitempty"` // the source's code and the target's
	// Parent is the model from elsewhere that it descends from.
	Parent  string `json:"parent,omitempty"`
	Licence string `json:"licence,omitempty"` // the parent's

	Data     [][]string `json:"data,omitempty"`     // model, text, pairs, steps
	Scores   [][]string `json:"scores,omitempty"`   // set, sentences, score, how it was computed
	Settings [][]string `json:"settings,omitempty"` // name, value
}

// CardFormat is the version of CardFile.
const CardFormat = 1

// Card returns the one beside a model of ours. For another's, it has the name and the licence in its README.
func (s Source) Card() (card Card, err error) {
	if len(s.files) > 1 {
		return Card{Parent: s.name, Licence: licenceIn(filepath.Join(s.dir, readmeFile))}, nil
	}
	if path := filepath.Join(s.dir, CardFile); s.files[0] == train.ModelFile && exists(path) {
		if err = readJSON(path, &card); card.Format > CardFormat {
			err = fmt.Errorf("%s has format %d, and this Heirloom reads up to %d: update Heirloom", path, card.Format, CardFormat)
		}
	}
	return card, err
}

var frontMatter = regexp.MustCompile(`(?s)\A\s*---\s*\n(.*?)\n---`)

// licenceIn returns the licence in a README's front matter, or "".
func licenceIn(path string) string {
	text, _ := os.ReadFile(path) // a model need not have one
	var meta struct{ License any }
	if match := frontMatter.FindSubmatch(text); match == nil || yaml.Unmarshal(match[1], &meta) != nil || meta.License == nil {
		return ""
	}
	return strings.Trim(fmt.Sprint(meta.License), "[]") // it may be a list
}

// The Hub refuses a card whose front matter has anything else in these places.
var languageCode, licenceID = regexp.MustCompile(`^[a-z]{2,3}$`), regexp.MustCompile(`^[a-z\d.+-]+$`)

const usage = "```python" + `
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

folder = "."  # the one that holds this file
tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModelForSeq2SeqLM.from_pretrained(folder)
ids = model.generate(**tokenizer(["One sentence at a time."], return_tensors="pt", padding=True))
print(tokenizer.batch_decode(ids, skip_special_tokens=True))
` + "```" + `

For CTranslate2: ` + "`ct2-transformers-converter --model . --output_dir ct2`.\n"

// readme is the model card. All that came from a user or a parent is in a table, which escapes it.
func (c Card) readme(model transformer.Trained) (string, error) {
	meta := object{"library_name": "transformers", "pipeline_tag": "translation", "tags": []string{"translation", "heirloom"}}
	if len(c.Languages) == 2 && languageCode.MatchString(c.Languages[0]) && languageCode.MatchString(c.Languages[1]) {
		meta["language"] = c.Languages
	}
	if hubName.MatchString(c.Parent) {
		meta["base_model"] = c.Parent
	}
	if licenceID.MatchString(c.Licence) {
		meta["license"] = c.Licence
	}
	head, err := yaml.Marshal(meta)
	text := fmt.Sprintf("---\n%s---\n\n# A translation model\n\nA Transformer of %.1f million weights and %d subwords, exported by Heirloom.\n\n%s",
		head, float64(model.Config.Size())/1e6, model.Config.Vocab, usage)
	if c.Data == nil {
		text += "\nNo record of its data, settings or scores came with it.\n"
	}
	parent := report.Table{Title: "Parent", Header: []string{"Model", "Licence"},
		Caption: "Its licence applies to these weights too. It was trained elsewhere: if it has seen the dev or test sentences, any scores are too high."}
	if c.Parent != "" {
		parent.Rows = [][]string{{c.Parent, cmp.Or(c.Licence, "not stated")}}
	}
	for _, table := range []report.Table{parent,
		{Title: "Data", Header: []string{"Model", "Text", "Pairs", "Steps"}, Rows: c.Data, Caption: "Each model starts from the one above it."},
		{Title: "Scores", Header: []string{"Set", "Sentences", "Score", "Search and metric"}, Rows: c.Scores,
			Caption: "These are from Heirloom's search. Other toolkits' beams penalise length otherwise, and may score a little differently."},
		{Title: "Settings", Header: []string{"Setting", "Value"}, Rows: c.Settings},
	} {
		if len(table.Rows) > 0 {
			markdown, tableErr := table.Markdown()
			text, err = text+"\n"+markdown, cmp.Or(err, tableErr)
		}
	}
	if err != nil {
		return "", damaged(CardFile, err)
	}
	return text, nil
}
