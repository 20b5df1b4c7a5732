package show

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/score"
	"github.com/heirloom-mt/heirloom/lib/train"
)

// greedy scores m's kept weights on its dev set, apart from training's own validation.
func greedy(m experiment.Model) float64 {
	return must(score.BLEU(true).Corpus(must(lab.Lines(m.On(dev).WithBeam(1))), text(m.Corpus, dev).Targets()))
}

func TestCurves(t *testing.T) {
	got := plot[report.Curves](t, Curves("", "", parent, child))
	near(t, slices.Concat(got.Series[0].X, got.Series[1].X, got.Series[1].Y[2:]), 10, 20, 30, 40, 50, 60, greedy(child))
	equal(t, got.Marks, []report.Mark{{Label: "corpus swapped", X: 30}})
	equal(t, got.YLabel, "Dev BLEU (greedy)")
}

func inverse(step int) float64 { return 0.31 / float64(step) }

func TestTraining(t *testing.T) {
	m := child.WithSchedule(inverse).WithDropout(0.25).Named("child") // its first step is the 31st
	equal(t, table(t, Training("", m)).Rows, [][]string{cells("child", 400, "0.25", "0.0100", 30, 30, greedy(m), "step limit", 0)})

	frozen := child.Transfer(eten).With(brief).With(func(r *train.Recipe) { r.Patience, r.MaxSteps = 1, 60 }).WithSchedule(func(int) float64 { return 0 })
	row := table(t, Training("", frozen)).Rows[0]
	equal(t, row[4:8], cells(30, 10, greedy(frozen), "early stopping")) // a score, its confirmation, and one without a gain
}

func TestASavedParentIsShownAsTrainedElsewhere(t *testing.T) {
	from := saved()
	m := from.Transfer(eten).With(brief)
	curves := plot[report.Curves](t, Curves("", "", from, m))
	equal(t, cells(len(curves.Series), curves.Series[0].Label), cells(1, m))
	near(t, []float64{curves.Series[0].X[0] - curves.Marks[0].X}, 10)
	fails(t, Curves("", "", from), "no curve to draw")

	rows := table(t, Training("", from, m)).Rows
	equal(t, rows[0], cells("imported parent", "", "", "", "", "", "", "trained elsewhere", ""))
	equal(t, rows[1][4:6], cells(30, 30))

	got := scores(t, Compare(child, m, test))
	equal(t, cells(got.Cells[1].Column, got.Cells[1].BLEU), cells("Only Parent", must(score.BLEU(true).Corpus(must(lab.Lines(parent.Translate(eten, test))), text(eten, test).Targets()))))
	contains(t, got.Caption, "parent - ETEN 400 / 60", "The parent was trained elsewhere")
}

func TestPairsThatAreTooLongAreNotCountedAsTrainedOn(t *testing.T) {
	short := 0
	for _, p := range text(eten, experiment.Train) {
		if max(len(lab.Segment(vocab, p.Source)), len(lab.Segment(vocab, p.Target)))+1 <= 7 { // with EOS
			short++
		}
	}
	limit := func(r *train.Recipe) { r.MaxSteps, r.MaxLength = 5, 7 }
	m, mixed := child.With(limit), child.Transfer(eten.Plus(synthetic, experiment.All)).With(brief).With(limit)
	row := table(t, Training("", m)).Rows[0]
	equal(t, cells(row[1], row[8], short < 400), cells(short, 400-short, true))
	for _, translation := range []experiment.Translation{m.On(test), m.On(test).Unaveraged(), mixed.On(test)} {
		row := Side("row", As("", translation))
		contains(t, scores(t, row).Caption, fmt.Sprintf("row %d / 60", short))
		near(t, plot[report.Curves](t, BySize("", "", data.Table{}, row)).Series[0].X, float64(short))
	}
}

func TestSchedules(t *testing.T) {
	got := plot[report.Curves](t, Schedules("", "", 64, 4000, train.Optimizer{Name: "adafactor", Warmup: 400, Rate: 1}))
	s := got.Series[0]
	equal(t, got.Title, "adafactor, warm-up 400")
	near(t, []float64{s.X[40], s.X[160], s.X[400], s.Y[0], s.Y[40], s.Y[160]}, 0.4, 1.6, 4, 0.05, 0.05, 1/math.Sqrt(1599)) // Tensor2Tensor counts steps from 0
}

func TestRecipe(t *testing.T) {
	m := parent.WithDropout(0.25).Transfer(eten).WithSteps(7)
	rows := map[string][]string{}
	for _, row := range table(t, Recipe("", m)).Rows {
		rows[row[0]] = row[1:]
	}
	equal(t, rows["dropout"], cells("0.25", "inherited; set on the model: dropout 0.25"))
	equal(t, rows["max_steps"], cells(7, "set on the model: 7 steps"))
	equal(t, lab.Store.Has(must(lab.Key(*m.Parent))), false)
}

func TestSettings(t *testing.T) {
	got := table(t, Settings("", saved(), parent, child.WithDropout(0.25)))
	equal(t, len(got.Header), 3) // a saved model's settings are not known
	subwords := must(lab.Wordpieces(vocab)).Size()
	equal(t, got.Rows[0], cells("vocab", subwords, subwords))
	equal(t, got.Rows[slices.IndexFunc(got.Rows, func(row []string) bool { return row[0] == "dropout" })], cells("dropout", "0", "0.25"))
}

func TestValidations(t *testing.T) {
	got := table(t, Validations("", saved(), parent, child))
	equal(t, len(got.Rows), 6)
	equal(t, got.Rows[5], cells(child, 60, fmt.Sprintf("%.4f", must(lab.Record(child)).Training.Curve[2].Loss), greedy(child)))
}
