package report

import (
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"flag"
	"image/png"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/janpfeifer/gonb/gonbui/protocol"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"gonum.org/v1/plot/text"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// scores has invented numbers, with its cells out of order.
func scores() ScoreTable {
	nan := math.NaN()
	return ScoreTable{
		Name: "scores", Title: "Transfer to Estonian", Caption: "Invented numbers.\n‡: better than the baseline (p < 0.05).",
		Cells: []ScoreCell{
			{"FIEN - ETEN", "Baseline", 21.5, 8.91234, 30.5, 7.8, 10.04, nan, false, "", ""},
			{"ENFI - ENET", "Transfer", 19.25, 7, 28, 6, 8, 0.25, false, "", ""},
			{"FIEN - ETEN", "Only Parent", nan, 0.5, 12.25, nan, nan, nan, false, "", ""},
			{"FIEN - ETEN", "Transfer", 24, 13.1, 36.75, 11.9, 14.4, 0.0001, true, "", ""},
			{"ENFI - ENET", "Baseline", 17, nan, nan, nan, nan, nan, false, "", ""},
		},
	}
}

// awkward holds text that means something to one of the formats.
func awkward() Table {
	return Table{
		Name: "awkward", Title: "<b>50% of $x_1$ & #2</b>", Caption: "- not a list\n1. nor this",
		Header: []string{"Source", "Translation", "Gain"},
		Rows: [][]string{
			{"=SUM(A1:A9)", "Šokolaad, jäätis ja õun; příliš žluťoučký", "-1.5"},
			{"[link](x) | *bold* `code`", "<script>alert(1)</script> &amp;", "+2"},
			{"* \x1b[2Jbell\a\u202e", "two\nlines\tand \xff", "10"},
			{`@user \input{x} ~^ "q" --flag`, "ᐃᓄᒃ → “quoted”", ""},
			{"-1+2", strings.Repeat("A sentence that is long enough to wrap. ", 3), "0.25"},
		},
	}
}

func plots(p ...Plot) Figure { return Figure{Plots: p} }

func curves() Figure {
	return Figure{Name: "curves", Title: "Õppimine: šokolaad, žürii ja ᐃᓄᒃᑎᑐᑦ <&>", Plots: []Plot{Curves{
		XLabel: "Step", YLabel: "Dev BLEU",
		Series: []Series{
			{Label: "Baseline", X: []float64{200, 400, 600, 800, 1000}, Y: []float64{1, 4.5, 7, 8.5, 8.8}},
			{Label: "Only parent", X: []float64{400, 800, 1200, 1600, 2000}, Y: []float64{0.2, 0.6, 0.9, 1.1, 1.2}},
			{Label: "Transfer FIEN→ETEN", X: []float64{2000, 2200, 2400, 2600}, Y: []float64{1.2, 10, 12.6, 13.1}},
		},
		Marks: []Mark{{"corpus swap", 2000}},
	}}}
}

func TestTheTypefaceHasOurLanguages(t *testing.T) {
	var style text.Style
	setType(&style, 10)
	face := style.Handler.Cache().Lookup(style.Font, 10).Face
	for _, r := range "õäöüšžřů→ᐃᓄᒃᑎᑐᑦᖁᔭᓐᓇᒦᙱᕐᖓᖠᕼ" {
		if glyph, err := face.GlyphIndex(nil, r); glyph == 0 || err != nil {
			t.Errorf("no glyph for %c", r)
		}
	}
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(filepath.Join("testdata", name), []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(string(read(t, "testdata", name)), got); diff != "" {
		t.Errorf("%s differs (-want +got); if that is intended, run with -update:\n%s", name, diff)
	}
}

// show returns the folder of item's files and what it printed.
func show(t *testing.T, item Item) (dir, text string) {
	t.Helper()
	var out strings.Builder
	dir = filepath.Join(t.TempDir(), "new folder")
	if err := (Display{Dir: dir, Out: &out}).Show(item); err != nil {
		t.Fatal(err)
	}
	return dir, out.String()
}

func TestTablesMatchGoldenFiles(t *testing.T) {
	for _, item := range []Item{scores(), awkward()} {
		name := item.fileName()
		dir, text := show(t, item)
		golden(t, name+".txt", text)
		for _, ext := range []string{".md", ".tex", ".csv"} {
			golden(t, name+ext, string(read(t, dir, name+ext)))
		}
		rich, err := item.rich()
		if err != nil {
			t.Fatal(err)
		}
		golden(t, name+".html", rich[protocol.MIMETextHTML].(string))
	}
}

func TestTextFitsTheTerminal(t *testing.T) {
	for _, item := range []Item{scores(), awkward(), Text(strings.Repeat("many wörds ", 30))} {
		text, err := item.text(80, nil)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.SplitSeq(text, "\n") {
			if twwidth.Width(line) > 80 || strings.ContainsAny(line, "\x1b\a\t\u202e") {
				t.Errorf("line is too wide or holds a control: %q", line)
			}
		}
	}
}

func TestCSVKeepsNumbersAndDisarmsFormulas(t *testing.T) {
	for cell, want := range map[string]string{
		"-1.5": "-1.5", "+2": "+2", "-1e-3": "-1e-3", "-12%": "-12%", "-": "-", "a,\"b\"": "a,\"b\"",
		"=1+1": "'=1+1", "\t=1": "'=1", "-1+2": "'-1+2", "@x": "'@x", "+cmd": "'+cmd",
	} {
		data, err := Table{Header: []string{cell}}.csv()
		if err != nil {
			t.Fatal(err)
		}
		got, err := csv.NewReader(bytes.NewReader(data)).Read()
		if err != nil || got[0] != want {
			t.Errorf("%q was read back as %q, %v; want %q", cell, got, err, want)
		}
	}
}

func TestScoresLeaveOutWhatNoCellHas(t *testing.T) {
	nan := math.NaN()
	s := ScoreTable{Cells: []ScoreCell{{"mine", "Baseline", nan, 1, 2, nan, nan, nan, false, "", ""}}}
	if diff := cmp.Diff([]string{"", "", "Our BLEU", "chrF"}, s.table().Header); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([][]string{{"mine", "Baseline", "", "1.0000", "2.0000", "", "", ""}}, s.data().Rows); diff != "" {
		t.Error(diff)
	}
}

func TestLaTeXCompiles(t *testing.T) {
	if _, err := exec.LookPath("pdflatex"); err != nil {
		t.Skip("pdflatex is not installed")
	}
	var every []rune
	for r := range rune(0x250) {
		every = append(every, r, ' ')
	}
	for r := range latexSymbols {
		every = append(every, r, ' ')
	}
	tables := scores().table().latex() + awkward().latex() + Table{Header: []string{string(every)}}.latex()
	cmd := exec.CommandContext(t.Context(), "pdflatex", "-halt-on-error", "-draftmode", "tables.tex")
	cmd.Dir = t.TempDir()
	document := `\documentclass{article}\begin{document}` + tables + `\end{document}`
	if err := os.WriteFile(filepath.Join(cmd.Dir, "tables.tex"), []byte(document), 0o644); err != nil {
		t.Fatal(err)
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("pdflatex: %v\n%s", err, out)
	}
}

func TestFigureFiles(t *testing.T) {
	dir, text := show(t, curves())
	again, _ := show(t, curves())
	for _, name := range []string{"curves.png", "curves.svg"} {
		if !strings.Contains(text, filepath.Join(dir, name)) {
			t.Errorf("%q does not name %s", text, name)
		}
		if !bytes.Equal(read(t, dir, name), read(t, again, name)) {
			t.Errorf("%s differs between two runs", name)
		}
	}
	size, err := png.DecodeConfig(bytes.NewReader(read(t, dir, "curves.png")))
	if err != nil || size.Width != 1600 || size.Height != 900 {
		t.Errorf("the PNG is %d×%d, %v; want 1600×900", size.Width, size.Height, err)
	}
	var svg struct {
		Text []string `xml:"g>text"`
	}
	if err := xml.Unmarshal(read(t, dir, "curves.svg"), &svg); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{curves().Title, "Step", "Only parent", "corpus swap", "1500"} {
		if !strings.Contains(strings.Join(svg.Text, "\n"), want) {
			t.Errorf("the SVG's text %q lacks %q", svg.Text, want)
		}
	}
}

func TestSparseFiguresAreDrawn(t *testing.T) {
	one := []float64{5}
	for name, p := range map[string]Plot{
		"nothing":      Curves{},
		"empty series": Curves{Series: []Series{{Label: "a"}}, Marks: []Mark{{"m", 3}}},
		"one point":    Curves{Series: []Series{{X: one, Y: []float64{0}}}},
		"flat":         Curves{Series: []Series{{X: []float64{1, 2}, Y: []float64{1e-4, 1e-4}}}},
		"log":          Curves{LogX: true, Series: []Series{{X: one, Y: one, Low: one, High: one}}},
		"empty log":    Curves{LogX: true, Series: []Series{{Label: "a"}}},
		"no effect":    Intervals{Rows: []string{"a"}, Series: []Effects{{Value: []float64{0}}}},
		"one cell":     HeatMap{Rows: []string{"a"}, Columns: []string{"b"}, Values: [][]float64{{1}}},
	} {
		if svg, err := plots(p).svg(); err != nil || bytes.Contains(svg, []byte("NaN")) || bytes.Contains(svg, []byte("Inf")) {
			t.Errorf("%s: %v\n%s", name, err, svg)
		}
	}
}

func TestAHeatMapHasAKeyOnlyForShades(t *testing.T) {
	for weight, want := range map[float64]bool{0: false, 0.3: true, 1: false} {
		svg, err := plots(HeatMap{Rows: []string{"a"}, Columns: []string{"b", "c"}, Values: [][]float64{{1, weight}}}).svg()
		if err != nil || bytes.Contains(svg, []byte(">25%<")) != want {
			t.Errorf("a weight of %g: the key should be there: %t; %v", weight, want, err)
		}
	}
}

func TestNoFilesWithoutAName(t *testing.T) {
	dir, _ := show(t, Table{Header: []string{"a"}})
	if _, err := os.Stat(dir); !os.IsNotExist(err) {
		t.Errorf("an unnamed table made its folder: %v", err)
	}
}

func TestBadItems(t *testing.T) {
	for want, item := range map[string]Item{
		"has no header":                   Table{},
		"row 1 has 2 cells":               Table{Header: []string{"a"}, Rows: [][]string{{"1", "2"}}},
		"cannot name a result file":       Table{Name: "../a", Header: []string{"a"}},
		`two scores for row "r"`:          ScoreTable{Cells: []ScoreCell{{Row: "r"}, {Row: "r"}}},
		"for each of 1 rows":              plots(Intervals{Rows: []string{"a"}, Series: []Effects{{}}}),
		"a heat map needs":                plots(HeatMap{}),
		"1 x values but 0 y values":       plots(Curves{Series: []Series{{X: []float64{1}}}}),
		"a value that is not finite":      plots(Curves{Series: []Series{{X: []float64{1}, Y: []float64{math.NaN()}}}}),
		"is at +Inf, which is not finite": plots(Curves{Marks: []Mark{{X: math.Inf(1)}}}),
	} {
		if err := (Display{Dir: t.TempDir()}).Show(item); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}
