package experiment

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/heirloom-mt/heirloom/lib/exchange"
)

// Card tells what m and its parents were trained on, its settings, and its scores on some parts of its corpus.
func (lab *Lab) Card(m Model, parts ...Part) (exchange.Card, error) {
	card, err := lab.lineage(m)
	card.Format = exchange.CardFormat
	if err != nil || !m.Trains() {
		return card, err
	}
	known := m.Corpus.beforeWriting()
	if card.Languages, card.Settings, card.Scores = nil, nil, nil; known.Files == nil {
		card.Languages = []string{known.Source, known.Target}
	}
	r, _ := lab.Recipe(m) // lineage has reported any error
	for _, s := range r.Settings() {
		card.Settings = append(card.Settings, []string{s.Name, s.Value})
	}
	for _, part := range parts {
		t, metric := m.On(part), m.Corpus.Metric(lab)
		text, err := lab.Text(t.Corpus, part)
		lines, linesErr := lab.Lines(t)
		score, scoreErr := metric.Corpus(lines, text.Targets())
		if err = cmp.Or(err, linesErr, scoreErr); err != nil {
			return card, err
		}
		o, _ := t.Search(lab)
		card.Scores = append(card.Scores, []string{string(part), strconv.Itoa(len(text)), fmt.Sprintf("%.2f %s", score, metric.Name()),
			fmt.Sprintf("beam %d, alpha %g; %s", o.Beam, o.Alpha, metric.Signature())})
	}
	return card, nil
}

// lineage is the card of any imported ancestor, with the data of each model from there to m.
func (lab *Lab) lineage(m Model) (card exchange.Card, err error) {
	if imported, ok := m.Start.(interface {
		card(*Lab) (exchange.Card, error)
	}); ok {
		card, err = imported.card(lab)
	} else if m.Parent != nil {
		card, err = lab.lineage(*m.Parent)
	}
	if err != nil || !m.Trains() {
		return card, err
	}
	record, err := lab.Record(m)
	entry, entryErr := m.Corpus.Entry(lab)
	if err = cmp.Or(err, entryErr); err != nil {
		return card, err
	}
	card.Data = append(card.Data, []string{m.Label(), entry.Title, strconv.Itoa(record.Counts["pairs"]), strconv.Itoa(record.Training.Steps)})
	return card, nil
}
