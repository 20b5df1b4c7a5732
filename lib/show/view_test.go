package show

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/train"
)

// A view X needs a TestX that calls it.
func TestEveryViewHasATest(t *testing.T) {
	var views []string
	calls := map[string]bool{}
	for _, name := range must(filepath.Glob("*.go")) {
		for _, declaration := range must(parser.ParseFile(token.NewFileSet(), name, nil, 0)).Decls {
			f, ok := declaration.(*ast.FuncDecl)
			if !ok || !f.Name.IsExported() {
				continue
			}
			if r := f.Type.Results; r != nil && strings.EqualFold(strings.TrimPrefix(types.ExprString(r.List[0].Type), "experiment."), "view") {
				views = append(views, f.Name.Name)
			}
			for node := range ast.Preorder(f) {
				if call, ok := node.(*ast.CallExpr); ok {
					calls[f.Name.Name+" "+types.ExprString(call.Fun)] = true
				}
			}
		}
	}
	contains(t, strings.Join(views, " "), "Scores")
	for _, name := range views {
		if !calls["Test"+name+" "+name] {
			t.Errorf("no Test%s calls %[1]s", name)
		}
	}
}

func TestOddInputIsAnError(t *testing.T) {
	one, none := right("one", eten, 10), data.Table{}
	row, empty, adam := Side("row", one, right("two", eten, 20)), Side("empty"), lab.Scale.Recipe.Optimizer
	refusals := map[string][]experiment.View{
		"at least one": {
			Scores("", "", none), Effects("", "", none), BySize("", "", none), Seeds("", 2), VariantEffects("", ""), Verdicts(""),
			Corpora(), LengthFilter("", 1, 2), MonoSizes(), Tuning(""), Curves("", ""), Training(""), Source(search.Source),
			Pieces(), Segmentation(""), Overlap(""), Schedules("", "", 8, 8), Schedules("", "", 8, 0, adam),
			Scores("", "", none, empty), Effects("", "", none, empty), BySize("", "", none, empty), Seeds("", 1, empty),
			Variants("", empty.Over(1)), Examples(empty, 1), Movers(empty, 1), Verdicts("", Gains("", empty)),
		},
		"no system to compare":      {VariantEffects("", "", empty.Over(1)), VariantEffects("", "", Side("", one).Over(1))},
		"seeds are too few":         {Seeds("", -1, row), Variants("", row.Over(-1)), Verdicts("", Gains("", row).Over(-1))},
		"needs an effect":           {Verdicts("", Claims("", nil, one)), Verdicts("", Above("", one, nil)), Verdicts("", Claim{})},
		"cannot be compared":        {Verdicts("", Above("", one, PiecesPerWord(vocab, "et")))},
		"has no text in":            {Verdicts("", Above("", PiecesPerWord(vocab, "cs"), PiecesPerWord(vocab, "et")))},
		"width must be":             {Schedules("", "", 0, 8, adam)},
		"no optimiser":              {Schedules("", "", 8, 8, train.Optimizer{})},
		"no sentence has from":      {LengthFilter("", 5, 4, eten), LengthFilter("", 0, 0, eten)},
		"has no batches":            {Batch(saved(), 1), Masks("", saved())},
		"has no dev set":            {Attention("", saved())},
		"comes with no corpus":      {Pieces(saved().Vocab), Segmentation("", vocab, saved().Vocab), Overlap("", saved().Vocab)},
		"a sentence to inspect":     {Probabilities(child, ""), AttentionTo("", child, strings.Repeat("a ", 5000))},
		"is not selected":           {Selection("", eten)},
		"must be positive, and are": {Recipe("", child.WithSteps(0))},
	}
	for _, n := range []int{0, -1} {
		refusals["at least one"] = append(refusals["at least one"],
			Examples(row, n), Movers(row, n), Batch(child, n), Phrases("", phraseBased, n), Extremes(ranking, n), Synthetic(synthetic, n), Dropped(synthetic, n))
	}
	for want, views := range refusals {
		for i, v := range views {
			t.Run(fmt.Sprint(want, i), func(t *testing.T) { fails(t, v, want) })
		}
	}
}

func TestZeroHasNoSign(t *testing.T) { equal(t, span(-0.004, 0.004), "0.00 to 0.00") }

func TestSource(t *testing.T) {
	files := fstest.MapFS{"a.go": {Data: []byte("package a\n\n// f is first.\nfunc f() {\n}\n\nfunc g() {}\n\nfunc (T) f() {}\n\nfunc h() {}\n")}}
	equal(t, shown[report.Code](t, Source(files, "g", "f")), "func g() {}\n\n// f is first.\nfunc f() {\n}\n\nfunc (T) f() {}")
	fails(t, Source(files, "renamed"), `no function called "renamed"; it has f, g, h`)
}
