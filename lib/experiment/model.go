package experiment

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/heirloom-mt/heirloom/lib/score"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// A Role picks a model's recipe from the scale.
type Role string

// The papers' kinds of model.
const (
	ParentRole   Role = "parent"
	BaselineRole Role = "baseline"
	ChildRole    Role = "child"
	MixRole      Role = "mix" // trained further on authentic and synthetic pairs
)

// A Model is training on one corpus, from scratch or from where a parent stopped.
type Model struct {
	Role   Role
	Corpus Corpus
	Vocab  Vocab
	Parent *Model `json:",omitempty"`
	WMT20  bool   `json:",omitempty"` // see AsInWMT20
	ForUse bool   `json:",omitempty"` // part of a Method, and not of a paper's experiment
	Title  string `json:",omitempty"` // replaces its name in tables
	Rerun  uint64 `json:",omitempty"` // see Reseeded

	Heritage  Heritage `json:",omitempty"` // see Inheriting
	File      string   `json:",omitempty"` // see Saved
	StepShare float64  `json:",omitempty"` // see WithShareOfSteps

	// These replace the scale's settings where they are not nil.
	Dropout, Rate *float64 `json:",omitempty"`
	Steps, Warmup *int     `json:",omitempty"`
}

// Parent describes a model trained from scratch on a rich corpus, to be handed down.
func Parent(c Corpus, v Vocab) Model { return Model{Role: ParentRole, Corpus: c, Vocab: v} }

// Baseline describes a model trained from scratch on the child's corpus alone.
func Baseline(c Corpus, v Vocab) Model { return Model{Role: BaselineRole, Corpus: c, Vocab: v} }

// Transfer describes a child: m, trained further on another corpus. See train.State.Transfer.
func (m Model) Transfer(c Corpus) Model {
	child := Model{Role: ChildRole, Corpus: c, Vocab: m.Vocab, Parent: &m, WMT20: m.WMT20, ForUse: m.ForUse, Rerun: m.Rerun}
	if c.Mix != nil {
		child.Role = MixRole
	}
	return child
}

// AsInWMT20 follows Kocmi (2020), for m and its children: Adafactor in place of Adam, and cased BLEU.
func (m Model) AsInWMT20() Model { m.WMT20 = true; return m }

// Reseeded adds n to the seed of the first weights, the batches and the dropout, for m and all its parents.
// The text and the vocabulary stay the same.
func (m Model) Reseeded(n uint64) Model {
	if m.Rerun += n; m.Parent != nil {
		m.Parent = new(m.Parent.Reseeded(n))
	}
	return m
}

// WithDropout sets the residual dropout.
func (m Model) WithDropout(rate float64) Model { m.Dropout = &rate; return m }

// WithRate sets the scale of the learning-rate schedule: train.Optimizer's Rate.
func (m Model) WithRate(rate float64) Model { m.Rate = &rate; return m }

// WithWarmup sets the steps before the learning rate starts to fall.
func (m Model) WithWarmup(steps int) Model { m.Warmup = &steps; return m }

// WithSteps sets the most steps to take on m's corpus.
func (m Model) WithSteps(steps int) Model { m.Steps = &steps; return m }

// WithShareOfSteps sets them as a share of the scale's.
func (m Model) WithShareOfSteps(share float64) Model { m.StepShare = share; return m }

// Label names m by its role and its text, without its own settings.
func (m Model) Label() string {
	if m.Title != "" {
		return m.Title
	}
	name := fmt.Sprintf("%s %s%s", m.Corpus.Direction(), m.Role, m.Corpus.variant())
	if m.Role == ChildRole {
		name += " of " + m.Parent.Corpus.Direction()
		if m.Parent.Role == MixRole {
			name += " mix"
		}
	}
	if m.Heritage != "" {
		name += ", inheriting the " + string(m.Heritage)
	}
	return name
}

func (m Model) String() string {
	name := m.Label()
	if m.Title != "" {
		return name
	}
	if m.Rerun > 0 {
		name += fmt.Sprintf(", seed +%d", m.Rerun)
	}
	if m.Dropout != nil {
		name += fmt.Sprintf(", dropout %g", *m.Dropout)
	}
	if m.Rate != nil {
		name += fmt.Sprintf(", rate %g", *m.Rate)
	}
	if m.Warmup != nil {
		name += fmt.Sprintf(", warm-up %d", *m.Warmup)
	}
	if m.StepShare != 0 {
		name += fmt.Sprintf(", %.3g%% of the steps", 100*m.StepShare)
	}
	if m.Steps != nil {
		name += fmt.Sprintf(", %d steps", *m.Steps)
	}
	return name
}

// Needs returns the corpus, the vocabulary and any parent.
func (m Model) Needs() []Stage {
	if m.File != "" {
		return []Stage{m.Vocab}
	}
	if m.Parent != nil {
		return []Stage{m.Corpus, m.Vocab, *m.Parent}
	}
	return []Stage{m.Corpus, m.Vocab}
}

// Recipe is how the lab trains m.
func (lab *Lab) Recipe(m Model) train.Recipe {
	r := lab.Scale.RecipeFor(m, m.Corpus.size(lab))
	r.Seed = lab.Seed + m.Rerun
	if m.Parent != nil && m.Role != BaselineRole { // a baseline that inherits a part keeps its own
		r.Optimizer = lab.Recipe(*m.Parent).Optimizer // the schedule goes on unchanged
	}
	if m.File != "" {
		if s, err := lab.readSaved(m.File); err == nil && s.Moments != nil { // identify reports the error
			r.Optimizer = s.Optimizer
		}
	}
	if m.StepShare != 0 {
		r.MaxSteps = int(math.Ceil(m.StepShare * float64(r.MaxSteps)))
	}
	r.Dropout.Residual = *cmp.Or(m.Dropout, &r.Dropout.Residual)
	r.Optimizer.Rate = *cmp.Or(m.Rate, &r.Optimizer.Rate)
	r.Optimizer.Warmup = *cmp.Or(m.Warmup, &r.Optimizer.Warmup)
	r.MaxSteps = *cmp.Or(m.Steps, &r.MaxSteps)
	return r
}

func (m Model) identify(lab *Lab) (identity, error) {
	if m.File != "" {
		return m.identifySaved(lab)
	}
	recipe := lab.Recipe(m)
	settings := map[string]any{"model": lab.Scale.Model, "recipe": recipe, "dev_search": devSearch(lab.Scale)}
	if metric := lab.Metric(m.On(Dev)); metric == score.ChrF() {
		settings["chrf"] = true
	} else if metric == score.BLEU(false) {
		settings["cased"] = true
	}
	err := recipe.Check()
	if m.Heritage != "" {
		settings["heritage"], err = m.Heritage, cmp.Or(err, m.checkHeritage(lab))
	}
	return identity{Kind: "model", Version: 1, Settings: settings}, err
}

// Trained returns the weights to translate with: the average of the round that training kept.
func (lab *Lab) Trained(m Model) (transformer.Trained, error) {
	path, err := lab.Path(m, train.ModelFile)
	if err != nil {
		return transformer.Trained{}, err
	}
	trained, err := train.LoadModel(path)
	if err == nil {
		err = lab.checkOwn(m, trained, path)
	}
	return trained, err
}

// Export puts a model, with its vocabulary, into the folder model among the result files, for heirloom translate.
// An error ends the cell.
func (lab *Lab) Export(m Model) { lab.exportAs("model", m) }

func (lab *Lab) exportAs(folder string, m Model) {
	lab.copyModel(folder, m, train.ModelFile)
	lab.Display.Logf("Try it: heirloom translate --model %q", filepath.Join(lab.Display.Dir, folder))
}

// copyModel saves one of m's two files as a folder's model.
func (lab *Lab) copyModel(folder string, m Model, file string) {
	_, err := lab.Trained(m) // refuses a damaged one
	lab.Check(err)
	path, err := lab.Path(m, file)
	lab.Check(err)
	data, err := os.ReadFile(path)
	lab.Check(err)
	lab.Check(lab.Display.WriteFile(filepath.Join(folder, train.ModelFile), data))
}
