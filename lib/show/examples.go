package show

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/score"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// outputs is a row's text: what was translated with its references, and what each system made of it.
type outputs struct {
	Row
	text  corpus.Corpus
	lines [][]string
}

func (r Row) load(lab *experiment.Lab) (outputs, error) {
	o := outputs{Row: r, lines: make([][]string, len(r.Systems))}
	for i, s := range r.Systems {
		var err error
		if o.text, o.lines[i], err = s.load(lab); err != nil {
			return o, err
		}
	}
	return o, nil
}

// sentence is a table's lines for the i-th sentence.
func (o outputs) sentence(heading string, i int) [][]string {
	rows := [][]string{{heading, "Source", o.text[i].Source}, {"", "Reference", o.text[i].Target}}
	for k, s := range o.Systems {
		rows = append(rows, []string{"", s.Name, o.lines[k][i]})
	}
	return rows
}

// Examples sets a row's translations of n sentences side by side.
func Examples(r Row, n int) experiment.View {
	return view{r.Needs(), func(lab *experiment.Lab) (report.Item, error) {
		o, err := r.load(lab)
		if err != nil {
			return nil, err
		}
		table := report.Table{Title: "Some translations", Header: []string{"", "", "Text"},
			Caption: fmt.Sprintf("The first short sentences of the %s set, whatever the systems made of them.", r.First().Of.Part)}
		for number, i := range short(o.text.Targets(), n) {
			table.Rows = append(table.Rows, o.sentence(fmt.Sprint(number+1), i)...)
		}
		return table, nil
	}}
}

// Movers shows the n sentences on which a row's last system gains most over its first, and the n on which it loses most.
func Movers(r Row, n int) experiment.View {
	r = Side(r.Label, r.First(), r.Last())
	return view{r.Needs(), func(lab *experiment.Lab) (report.Item, error) {
		o, err := r.load(lab)
		if err != nil {
			return nil, err
		}
		gains, order, better, worse := make([]float64, len(o.text)), make([]int, len(o.text)), 0, 0
		for i, p := range o.text {
			order[i], gains[i] = i, score.ChrF().Sentence(o.lines[1][i], p.Target)-score.ChrF().Sentence(o.lines[0][i], p.Target)
			if gains[i] > 0 {
				better++
			} else if gains[i] < 0 {
				worse++
			}
		}
		slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(gains[j], gains[i]) })
		table := report.Table{Title: "The sentences that gain and lose most", Header: []string{"chrF", "", "Text"},
			Caption: fmt.Sprintf("%s, %s set. By each sentence's chrF, %d gain, %d lose and %d stay the same.",
				r.Label, r.First().Of.Part, better, worse, len(gains)-better-worse)}
		for _, i := range slices.Concat(order[:min(n, better)], order[len(order)-min(n, worse):]) {
			table.Rows = append(table.Rows, o.sentence(fmt.Sprintf("%+.0f", gains[i]), i)...)
		}
		return table, nil
	}}
}

// Attention is a heat map of where a model looks in the source as it reads the reference of a short dev sentence.
func Attention(name string, m experiment.Model) experiment.View {
	return view{[]experiment.Stage{m}, func(lab *experiment.Lab) (report.Item, error) {
		model, err := lab.Trained(m)
		dev, textErr := lab.Text(m.Corpus, experiment.Dev)
		b, backendErr := lab.Backend()
		if err = cmp.Or(err, textErr, backendErr); err != nil {
			return nil, err
		}
		pieces := func(line string) []string { return append(model.Vocab.Pieces(line), "EOS") }
		ids := func(line string) []int32 { return append(model.Vocab.Encode(line), wordpiece.EOS) }
		fits := func(i int) bool { return len(ids(dev[i].Source)) <= 20 && len(ids(dev[i].Target)) <= 13 }
		candidates := short(dev.Targets(), len(dev))
		at := slices.IndexFunc(candidates, fits)
		if at < 0 {
			return nil, errors.New("no dev sentence is short enough for a picture of attention")
		}
		p := dev[candidates[at]]
		shares, err := model.Attention(b, ids(p.Source), ids(p.Target))
		plot := report.HeatMap{XLabel: "Source", YLabel: "Piece being written", Columns: pieces(p.Source), Rows: pieces(p.Target)}
		for _, row := range shares {
			values := make([]float64, len(row))
			for i, x := range row {
				values[i] = float64(x)
			}
			plot.Values = append(plot.Values, values)
		}
		return figure(name, "Attention to the source, "+m.Corpus.Direction()+" (last layer, mean of the heads)", plot), err
	}}
}

// short returns the indices of the first n lines that can be read at a glance: 6 to 12 words, or about as many letters.
func short(lines []string, n int) []int {
	var indices []int
	unspaced := corpus.Unspaced(lines)
	for i, line := range lines {
		words := corpus.CountWords(line)
		if unspaced {
			words = utf8.RuneCountInString(line) / 4
		}
		if words >= 6 && words <= 12 && len(indices) < n {
			indices = append(indices, i)
		}
	}
	return indices
}
