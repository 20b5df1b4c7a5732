package input

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

func TestQuotationMarksInTSV(t *testing.T) {
	late := strings.Repeat("Üks\tOne thing\n", 2*sampleRows)
	for text, want := range map[string]corpus.Corpus{
		// A program's.
		"\"Ta ütles \"\"ei\"\".\"\tNo.\n\"Üks, kaks\"\tTwo.":     pairs(`Ta ütles "ei".`, "No.", "Üks, kaks", "Two."),
		"\"src\"\t\"tgt\"\n\"Tere!\"\t\"Hello!\"":                pairs("Tere!", "Hello!"),
		"id\tet\ten\n1\t\"Tere!\"\t\"Hello!\"":                   pairs("Tere!", "Hello!"),
		"\"Üks, kaks\"\tOne two\nKolm\tThree":                    pairs("Üks, kaks", "One two", "Kolm", "Three"),
		"Kass.\t\"A cat.\n\"\nKoer.\t\"A\tdog.\"\nHiir.\tMouse.": pairs("Kass.", "A cat.", "Koer.", "A dog.", "Hiir.", "Mouse."),
		late + "\"\"\"Ei\"\"\"\tNo":                              append(slices.Repeat(pairs("Üks", "One thing"), 2*sampleRows), pairs(`"Ei"`, "No")...),
		// A writer's.
		"Tere.\t\"Hello.\nJah.\"\tYes.\nEi.\tNo.": pairs("Tere.", `"Hello.`, `Jah."`, "Yes.", "Ei.", "No."),
		"\"Tere!\"\t\"Hello!\"\nKolm\tThree":      pairs(`"Tere!"`, `"Hello!"`, "Kolm", "Three"),
		"\"Tere, ütles ta.\tHello\nJah\"\tYes":    pairs(`"Tere, ütles ta.`, "Hello", `Jah"`, "Yes"),
		"Tere.\t\"Hello.\nJah.\tYes.\"":           pairs("Tere.", `"Hello.`, "Jah.", `Yes."`),
		"\"Tere.\tHello.\"\nJah.\tYes.":           pairs(`"Tere.`, `Hello."`, "Jah.", "Yes."),
		"\"Üks, kaks\"\tTwo\nKolm\tSay \"this\"":  pairs(`"Üks, kaks"`, "Two", "Kolm", `Say "this"`),
	} {
		if _, got, err := readPairs("-", text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%.70q: got %.3q, %v", text, got[max(0, len(got)-3):], err)
		}
	}
}

func TestHeadersTitlesAndColumns(t *testing.T) {
	const rows = "Kolm\tThree\nNeli\tFour\n"
	numbers := pairs("Kolm", "Three", "Neli", "Four")
	for _, test := range []struct {
		columns, text string
		want          corpus.Corpus
		note          string
	}{
		{"", "Räägi inglise keelt\tSpeak English\n", pairs("Räägi inglise keelt", "Speak English"), ""},
		{"", "Kolm\tThree\nsource\ttarget", pairs("Kolm", "Three", "source", "target"), ""},
		{"", "Jah\tYes\nEi\tNo", pairs("Jah", "Yes", "Ei", "No"), ""},
		{"", "Kolm\t\nNeli\tFour", pairs("Kolm", "", "Neli", "Four"), ""},
		{"", "My corpus\t\n\t\net\ten\n" + rows, numbers, "above line 3 was taken for a title"},
		{"", "My corpus\n" + rows, numbers, "above line 2 was taken for a title"},
		{"", "Made by\tPeeter\nOn\tMonday\n\nEt\tEn\n" + rows, numbers, "line 4 was taken for a header"},
		{"", "sep=;\net;en\nKolm;Three\nNeli;Four", numbers, "for the reverse, give -:en,et"},
		{"", "sep=\t\n" + rows, numbers, "above line 2 was taken for a title"},
		{"", "Kolm,Three\nNeli,Four", numbers, ""},
		{"", "target\tsource\nThree\tKolm\nFour\tNeli", numbers, "the source is source"},
		{"", "reference\tEstonian\nThree\tKolm\nFour\tNeli", numbers, "the source is Estonian"},
		{"", "nr\teesti\tinglise\n1\tKolm\tThree\n2\tNeli\tFour", numbers, "the source is eesti"},
		{"", "MAT 1:1\tKolm\t0.9\tThree\n1 John 2:3\tNeli\t1\tFour", numbers, "the source is column 2 and the target is column 4"},
		{":EESTI,inglise", "inglise\teesti\nThree\tKolm\nFour\tNeli", numbers, "header"},
		{":1,2", "7\tThree\n", pairs("7", "Three"), ""},
	} {
		p, got, err := readPairs("-"+test.columns, test.text)
		notes := strings.Join(p.Notes, "\n")
		if err != nil || !slices.Equal(got, test.want) || !strings.Contains(notes, test.note) || test.note == "" && notes != "" {
			t.Errorf("%q: got %q, %q, %v", test.text, got, notes, err)
		}
	}
}

func memory(units string) string {
	return "<tmx><header srclang='*all*'/><body>\n" + units + "</body></tmx>"
}

func tuv(language, text string) string {
	return "<tuv xml:lang='" + language + "'><seg>" + text + "</seg></tuv>"
}

func TestRowsKeepTheirLinesAndLanguages(t *testing.T) {
	row := func(line int, source, target string) corpus.Row { return cleanRow(source, target, line) }
	for _, test := range []struct {
		spec, stdin string
		languages   [2]string
		want        []corpus.Row
	}{
		{save(t, "a", "Kass\n\n\nKoer\n\n\n") + ",-", "Cat\n\nMouse\nDog\n\n", [2]string{},
			[]corpus.Row{row(1, "Kass", "Cat"), row(2, "", ""), row(3, "", "Mouse"), row(4, "Koer", "Dog")}},
		{"-", "Estonian,eng_Latn\n\"Vana\nkass\",Cat\n\nKoer,\n", [2]string{"et", "en-Latn"}, []corpus.Row{row(2, "Vana kass", "Cat"), row(5, "Koer", "")}},
		{"-:et,en", `{"split":"a b","translation":{"et":"Kass","en":"Cat"}}` + "\n\n" + `{"translation":{"en":null,"et":"Koer"}}`, [2]string{"et", "en"},
			[]corpus.Row{row(1, "Kass", "Cat"), row(3, "Koer", "")}},
		{"-:et,en", memory("<tu>" + tuv("en_GB", "One<ph>&lt;br></ph>c<bpt>{</bpt>at<ph/>.") + tuv("et", "Kass") + "</tu>\n<tu>" + tuv("fi", "Hiiri") + "</tu>\n<tu>" + tuv("et", "Koer") + "</tu>"),
			[2]string{"et", "en-GB"}, []corpus.Row{row(2, "Kass", "One cat."), row(4, "Koer", "")}},
		{"-:et,en", "<?xml version='1.0' encoding='ISO-8859-1'?>" + memory("<tu>"+tuv("et", "\xd5un")+tuv("en", "Apple")+"</tu>"), [2]string{"et", "en"}, []corpus.Row{row(2, "Õun", "Apple")}},
		{"-:en,et", zipped("B.en-et.et", "Kass", "B.en-et.en", "Cat", "B.en-et.ids", "1"), [2]string{"en", "et"}, []corpus.Row{row(1, "Cat", "Kass")}},
		{"-", zipped("input/news-ref.en", "Cat", "input/news-src.et", "Kass"), [2]string{"et", "en"}, []corpus.Row{row(1, "Kass", "Cat")}},
		{"-", `{"translation":"Cat","et":"Kass"}`, [2]string{"et", ""}, []corpus.Row{row(1, "Kass", "Cat")}},
	} {
		p, _, err := readPairs(test.spec, test.stdin)
		if err != nil {
			t.Errorf("%q: %v", test.stdin, err)
		} else if got := must(p.Rows.Collect()); !slices.Equal(got, test.want) || p.Languages != test.languages {
			t.Errorf("%q: got %v in %q", test.stdin, got, p.Languages)
		}
	}
}

func TestMistakesAreRefusedWithARemedy(t *testing.T) {
	bare := must(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String("a\tb\n"))
	three := memory("<tu>" + tuv("et", "Kass") + tuv("en-GB", "Cat") + tuv("en-US", "Kitty") + "</tu>")
	other := "-," + save(t, "b", "Cat\nDog\n")
	for _, test := range [][3]string{
		{other, "Kass\n", "standard input has 1 lines but"},
		{other, "Kass\nKoer\n\nHiir\n", "standard input has 4 lines but"},
		{other, "Kass\tCat\nKoer\tDog\n", "give two corpora separately"},
		{other, `{"et": "Kass"}`, "is JSON Lines, where one sentence on each line is expected"},
		{"-," + save(t, "b", "<doc docid=b>\n<seg id=1>Cat</seg>"), "<doc docid=a>\n<seg id=1>Kass</seg>", `line 2: segment "1" of document "b" stands where`},
		{"-", "a\tb\ncaf\xe9\tb\n", "line 2: not valid UTF-8"},
		{"-", bare, "line 1: a zero byte"},
		{"-", "Kass\tCat\rKoer\tDog\r", "CR but no LF"},
		{"-", "Kass\tCat\n\nKoer\tDog\tHound\n", "line 3: 3 columns, not 2"},
		{"-", "Kass\tCat\nKoer\n", "line 2: 1 columns, not 2"},
		{"-", strings.Repeat("Üks kass\tA cat\t\n", sampleRows) + "Vana\tkoer\tDog\t\n", "line 1001: 4 columns, not 2"},
		{"-", "Jah, kass.\nEi, koer.\n", "give both files as SRC,TGT"},
		{"-", "<seg id=1>Kass</seg>", "holds one language"},
		{"-", "", "holds no pair"},
		{"-", "source\ttarget\n", "holds no pair"},
		{"-", "1\tKass magab.\n2\tKoer haugub.\n", "ids or labels beside one text"},
		{"-", "võti\tlause\ns1\tKass magab.\ns2\tKoer haugub.\ns3\tHiir sööb.\n", "ids or labels beside one text"},
		{"-", "1\test\tKass magab.\n2\test\tKoer haugub.\n3\test\tHiir sööb.\n", "ids or labels beside one text"},
		{"-", "et\ten\tfi\nKass\tCat\tKissa\n", `1 et "Kass", 2 en "Cat", 3 fi "Kissa"; choose with FILE:SRC,TGT, such as -:et,en`},
		{"-", `{"translation":{"en":"Cat","et":"Kass"}}`, `which language is the source. Its keys are 1 en "Cat", 2 et "Kass"; choose with FILE:SRC,TGT, as -:en,et or -:et,en`},
		{"-", zipped("source/B.en-et.en", "Cat", "B.en-et.et", "Kass"), "as -:et,en or -:en,et"},
		{"-", memory("<tu>" + tuv("et", "Kass") + tuv("en", "Cat") + "</tu>"), "does not say which language is the source"},
		{"-", three, "has 3 languages"},
		{"-:et,en", three, `has more than one "en"`},
		{"-:et,fi", three, `has no "fi"`},
		{"-", three[:len(three)-9], "line 2: not valid XML"},
		{"-", memory(""), "holds no <tu>"},
		{save(t, "a.csv", "et,en\nKass,\"Cat\nKoer,Dog\n"), "", "line 2: a quotation mark is stray or never closed"},
		{save(t, "a.csv", "et,en\nJah, kass,Yes\nKoer,Dog\n"), "", "line 2: 3 columns, not 2"},
		{"-:et,en", `{"et":"Kass","en":"Cat"}` + "\n" + `{"et":"Koer"}`, `line 2: no text under the key "en"`},
		{"-", `{"et":"Kass","en":"Cat"}{"et":"Koer","en":"Dog"}`, "line 1: not valid JSON Lines"},
		{"-", `{"et":"Kass","en":"Cat"}` + "\n" + `{"et":`, "line 2: not valid JSON Lines"},
		{save(t, "a.jsonl", "// A corpus\n{}"), "", "line 1: not valid JSON Lines"},
		{"-", "[\n {\"et\": \"Kass\"}]", "jq -c"},
		{"-", "<?xml version='1.0'?><xliff/>", "not TMX"},
		{"-", zipped("[Content_Types].xml", "", "xl/a", ""), "a spreadsheet"},
		{"-", "\xd0\xcf\x11\xe0", "a spreadsheet"},
		{"-", zipped("a", "b")[:40], "cut short"},
		{"-", zipped("README", "b"), "holds no file of text"},
		{"-", zipped("a.zip", zipped("a", "b")), "archive within an archive"},
		{"-:1,2", zipped("a.tsv", catRow, "b.tsv", catRow), "unpack the archive"},
		{"-:et,en", tarred("dev.et", "a", "dev.en", "b", "test.et", "c"), `has more than one "et". Its files are 1 dev.en, 2 dev.et, 3 test.et`},
	} {
		_, _, err := readPairs(test[0], test[1])
		wantError(t, err, test[2])
	}
}

func TestLimits(t *testing.T) {
	long := strings.Repeat("a", corpus.MaxLineBytes+1<<17)
	for text, want := range map[string]string{
		catRow + long:                             "line 2: longer than 16 MiB",
		memory("<tu>" + tuv("et", long)):          "line 2: a unit is longer than 16 MiB",
		strings.Repeat("a b\t", maxColumns) + "a": "the limit is 2000",
	} {
		_, _, err := readPairs(save(t, "a", text), "")
		wantError(t, err, want)
	}
}

func BenchmarkRows(b *testing.B) {
	c := slices.Repeat(pairs("Vana kits sööb jõe ääres rohtu, kuni päike metsa taha loojub ja õhtu jahedaks läheb.",
		`The "old" goat eats grass by the river until the sun sets behind the forest and it gets cool.`), 50_000)
	tsv := each(c, func(_ int, p corpus.Pair) string { return p.Source + "\t" + p.Target })
	for _, format := range [][2]string{
		{"two files", save(b, "a", asLines(c.Sources())) + "," + save(b, "b", asLines(c.Targets()))},
		{"TSV", save(b, "a", tsv)},
		{"JSON Lines", save(b, "a", asJSON(c, `{"id":%d,"translation":{"et":%s,"en":%s}}`)) + ":et,en"},
		{"TMX", save(b, "a", asTMX(c))},
	} {
		b.Run(format[0], func(b *testing.B) {
			p := must(OpenPairs(format[1], nil))
			for b.Loop() {
				must(p.Rows.Count())
			}
			b.ReportMetric(float64(b.N*len(c))/b.Elapsed().Seconds(), "pairs/s")
		})
	}
}
