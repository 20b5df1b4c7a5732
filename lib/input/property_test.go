package input

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

func pick[T any](r *rand.Rand, items ...T) T { return items[r.IntN(len(items))] }

func randomPairs(r *rand.Rand) corpus.Corpus {
	words := strings.Fields(`õun Žürii "tere" ᐃᓄᒃ ខ្មែរ it's 3,5 a\b <b> café " ja; R&D {x} well,`)
	sentence := func() string {
		text := pick(r, "Yes,", "Yes,", `"Yes,`) + " so it"
		for range r.IntN(6) {
			text += " " + pick(r, words...)
		}
		return text
	}
	c := make(corpus.Corpus, 2+r.IntN(20))
	for i := range c {
		c[i] = corpus.Pair{Source: sentence(), Target: sentence()}
	}
	return c
}

// resave applies some of the ways in which editors and systems save the same text.
func resave(r *rand.Rand, text string) string {
	for _, change := range []func(string) string{
		norm.NFD.String,
		func(s string) string {
			return strings.Replace(s, "so it", "so"+pick(r, "\u2028", "\u0085", "  ", "\u00a0")+"it", 3)
		},
		func(s string) string { return s + "\n \n" },
		func(s string) string { return strings.TrimSuffix(s, "\n") },
		func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		func(s string) string {
			if order := r.IntN(3); order < 2 {
				return must(unicode.UTF16(order == 0, unicode.UseBOM).NewEncoder().String(s))
			}
			return "\ufeff" + s
		},
		pick(r, gzipped, xzipped, zstandard),
	} {
		if r.IntN(2) == 0 {
			text = change(text)
		}
	}
	return text
}

func each(c corpus.Corpus, format func(i int, p corpus.Pair) string) string {
	var text strings.Builder
	for i, p := range c {
		text.WriteString(format(i, p) + "\n")
	}
	return text.String()
}

func asLines(lines []string) string { return strings.Join(lines, "\n") + "\n" }

func asTSV(r *rand.Rand, c corpus.Corpus) string {
	header := pick(r, "", "", "source\ttarget\n", "et\ten\n", "Wolaytta\tEnglish\n", "src_text\ttgt_text\n", "My corpus\n\neng_Latn\tkhm_Khmr\n")
	return header + each(c, func(_ int, p corpus.Pair) string {
		return p.Source + "\t" + p.Target + pick(r, "", "\t", "\n", "\n\t", "\n ")
	})
}

// asSpreadsheet quotes as programs do, and puts a tab or line break in some cells.
func asSpreadsheet(r *rand.Rand, c corpus.Corpus, separator rune, row func(i int, p corpus.Pair) []string, above ...[]string) string {
	var text strings.Builder
	w := csv.NewWriter(&text)
	w.Comma = separator
	for i, p := range c {
		p.Target = strings.Replace(p.Target, " ", pick(r, " ", " ", " ", "\t", "\n", "\n\n"), 1)
		above = append(above, row(i, p))
	}
	must(0, w.WriteAll(above))
	return text.String()
}

func asTMX(c corpus.Corpus) string {
	return `<?xml version="1.0"?>` + "\n<tmx version=\"1.4\"><header srclang=\"et\"/><body>\n" + each(c, func(_ int, p corpus.Pair) string {
		return fmt.Sprintf(`<tu><tuv xml:lang="en-GB"><seg><bpt i="1">&lt;b></bpt>%s<ept i="1">&lt;/b></ept></seg></tuv>`+
			`<tuv xml:lang="ET"><note>Checked</note><seg><hi>%s</hi></seg></tuv></tu>`, html.EscapeString(p.Target), html.EscapeString(p.Source))
	}) + "</body></tmx>\n"
}

func asJSON(c corpus.Corpus, layout string) string {
	return each(c, func(i int, p corpus.Pair) string {
		return fmt.Sprintf(layout, i, must(json.Marshal(p.Source)), must(json.Marshal(p.Target)))
	})
}

func asSGML(lines []string) string {
	text := "<refset setid=\"t\">\n<doc docid=\"d\">\n<p>\n"
	for i, line := range lines {
		text += fmt.Sprintf("<seg id=\"%d\">%s</seg>\n", i+1, line)
	}
	return text + "</p>\n</doc>\n</refset>\n"
}

func TestEachFormatGivesTheSamePairs(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	two := func(_ int, p corpus.Pair) []string { return []string{p.Source, p.Target} }
	four := func(i int, p corpus.Pair) []string { return []string{fmt.Sprint(i), p.Target, "From a book", p.Source} }
	for trial := range 60 {
		want := randomPairs(r)
		file := func(name, text string) string { return save(t, name, resave(r, text)) }
		et, en := asLines(want.Sources()), asLines(want.Targets())
		separator := pick(r, ',', ';')
		for format, spec := range map[string]string{
			"two files":    file("a", et) + "," + file("b", en),
			"one piped":    file("a", et) + ",-",
			"SGML":         file("a", asSGML(want.Sources())) + "," + file("b", pick(r, en, asSGML(want.Targets()))),
			"TSV":          file("a", asTSV(r, want)),
			"quoted TSV":   file("a", asSpreadsheet(r, want, '\t', two)),
			"wide TSV":     file("a", asSpreadsheet(r, want, '\t', four)) + ":4,2",
			"CSV":          file("a.CSV", asSpreadsheet(r, want, separator, two)),
			"unnamed CSV":  file("a", asSpreadsheet(r, want, separator, two, []string{"et", "en"})),
			"wide CSV":     file("a.csv", asSpreadsheet(r, want, separator, four, []string{"A title"}, []string{"", "English", "notes", "et_EE"})) + ":et,en",
			"TMX":          file("a", asTMX(want)) + pick(r, "", ":et,en", ":Estonian,en-gb"),
			"JSON Lines":   file("a", asJSON(want, `{"id": %d, "src": %s, "tgt": %s}`)) + pick(r, "", ":src,tgt", ":2,3"),
			"Hugging Face": file("a", asJSON(want, `{"id":"%[1]d","translation":{"en":%[3]s,"et":%[2]s}}`)) + ":et,en",
			"Moses zip":    save(t, "a", zipped("README", "x", "LICENSE", "x", "B.en-et.en", en, "B.en-et.et", et, "B.en-et.xml", "<x/>")) + ":et,en",
			"zipped TSV":   save(t, "a", zipped("a.tsv", asTSV(r, want))),
			"tgz":          save(t, "a", gzipped(tarred("./d/._a.et", "x", "./d/a.et", resave(r, et), "./d/b.en.sgm", asSGML(want.Targets())))) + ":a.et,en",
		} {
			p, got, err := readPairs(spec, resave(r, en))
			if err != nil || !slices.Equal(got, want) {
				t.Fatalf("trial %d, %s: %v\ngot  %q\nwant %q", trial, format, err, got, want)
			}
			if n, err := p.Rows.Count(); err != nil || n != len(want) {
				t.Fatalf("trial %d, %s: %d pairs on a second pass, %v", trial, format, n, err)
			}
		}
	}
}

func TestEachFormatGivesTheSameSentences(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for trial := range 60 {
		c := randomPairs(r)
		for _, format := range [][2]string{
			{asLines(c.Targets()), ""},
			{strings.Replace(asLines(c.Targets()), "\n", "\n\ufeff", 1), ""}, // two files, joined
			{asSGML(c.Targets()), ""},
			{asTSV(r, c), ":2"},
			{asTMX(c), ":en"},
			{asJSON(c, `{"n": %d, "a": %s, "text": %s}`), ":text"},
		} {
			l, err := OpenLines("-"+format[1], strings.NewReader(resave(r, format[0])))
			if err != nil {
				t.Fatalf("trial %d: %q: %v", trial, format, err)
			}
			if got, err := l.Sentences().Collect(); err != nil || !slices.Equal(got, c.Targets()) {
				t.Fatalf("trial %d: %q: got %q, %v", trial, format, got, err)
			}
		}
	}
}
