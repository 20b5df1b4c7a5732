package corpus

import (
	"bytes"
	"compress/gzip"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"
)

func save(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "minu õpik, 2.txt")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return b.String()
}

func randomPairs(r *rand.Rand, n int) Corpus {
	words := strings.Fields(`õun Žürii "tere" ᐃᓄᒃ ខ្មែរ it's 3,5 a\b <b> café "`)
	sentence := func() string {
		line := "Yes,"
		for range 2 + r.IntN(6) {
			line += " " + words[r.IntN(len(words))]
		}
		return line
	}
	c := make(Corpus, n)
	for i := range c {
		c[i] = Pair{sentence(), sentence()}
	}
	return c
}

// resave applies some of the ways in which editors and systems save the same lines.
func resave(r *rand.Rand, lines []string) string {
	text := strings.Join(lines, "\n") + "\n"
	for _, change := range []func(string) string{
		norm.NFD.String,
		func(s string) string { return strings.ReplaceAll(s, "\n", "  \n") },
		func(s string) string {
			return strings.Replace(s, "Yes, ", "Yes,"+[]string{"\r", "\u2028", "\u0085", "\f", "\u00a0"}[r.IntN(5)], 3)
		},
		func(s string) string { return strings.Replace(s, "\n", "\n\ufeff", 1) }, // two files, joined
		func(s string) string { return s + "\n \n" },
		func(s string) string { return strings.TrimSuffix(s, "\n") },
		func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		func(s string) string {
			if order := r.IntN(3); order < 2 {
				s, _ = unicode.UTF16(order == 0, unicode.UseBOM).NewEncoder().String(s)
				return s
			}
			return "\ufeff" + s
		},
		gzipped,
	} {
		if r.IntN(2) == 0 {
			text = change(text)
		}
	}
	return text
}

func TestHowAFileWasSavedChangesNothing(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	headers := []string{"source\ttarget", "et\ten", "Estonian\tEnglish", "src_text\ttgt_text", "Wolaytta\tEnglish", "eng_Latn\tkhm_Khmr"}
	for round := range 150 {
		want := randomPairs(r, 2+r.IntN(20))
		var rows []string
		if round%2 == 0 {
			rows = append(rows, headers[r.IntN(len(headers))])
		}
		for _, p := range want {
			rows = append(rows, p.Source+"\t"+p.Target+strings.Repeat("\t", r.IntN(2)))
			rows = append(rows, []string{"", "\t", " "}[:r.IntN(4)]...)
		}
		for _, name := range []string{save(t, resave(r, want.Sources())) + "," + save(t, resave(r, want.Targets())), save(t, resave(r, rows))} {
			if in, err := ReadPairs(name); err != nil || !slices.Equal(in.Pairs, want) {
				t.Fatalf("round %d: got %q, want %q: %v", round, in.Pairs, want, err)
			}
		}
		if mono, err := ReadMono(save(t, resave(r, want.Targets()))); err != nil || !slices.Equal(mono, want.Targets()) {
			t.Fatalf("round %d: got %q: %v", round, mono, err)
		}
	}
}

func TestTSVQuotesAndHeaders(t *testing.T) {
	for text, want := range map[string]Corpus{
		"\"Ta ütles \"\"ei\"\".\"\tNo.\n\"Üks, kaks\"\tTwo.": {{`Ta ütles "ei".`, "No."}, {"Üks, kaks", "Two."}}, // a spreadsheet's
		"\"src\"\t\"tgt\"\n\"Tere!\"\t\"Hello!\"":            {{"Tere!", "Hello!"}},
		"\"Üks, kaks\"\tOne two\nKolm\tThree":                {{"Üks, kaks", "One two"}, {"Kolm", "Three"}},
		"\"Tere!\"\t\"Hello!\"\nKolm\tThree":                 {{`"Tere!"`, `"Hello!"`}, {"Kolm", "Three"}}, // a writer's
		"\"Tere, ütles ta.\tHello\nJah\"\tYes":               {{`"Tere, ütles ta.`, "Hello"}, {`Jah"`, "Yes"}},
		"Räägi inglise keelt\tSpeak English\nKolm\tThree":    {{"Räägi inglise keelt", "Speak English"}, {"Kolm", "Three"}},
		"My corpus\t\n\t\net\ten\nKolm\tThree":               {{"Kolm", "Three"}},
		"Kolm\tThree\nsource\ttarget":                        {{"Kolm", "Three"}, {"source", "target"}},
		"Jah\tYes\nEi\tNo":                                   {{"Jah", "Yes"}, {"Ei", "No"}},
	} {
		if in, err := ReadPairs(save(t, text)); err != nil || !slices.Equal(in.Pairs, want) {
			t.Errorf("%q: got %q, %v", text, in.Pairs, err)
		}
	}
}

func TestBadFilesAreNamedWithARemedy(t *testing.T) {
	one, huge := save(t, "a\n"), save(t, "")
	if err := os.Truncate(huge, MaxFileBytes+1); err != nil {
		t.Fatal(err)
	}
	bare, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String("a\tb\n")
	for want, name := range map[string]string{
		"has 1 lines but":            one + "," + save(t, "a\nb\n"),
		"line 2: not valid UTF-8":    save(t, "a\tb\ncaf\xe9\tb\n"),
		"line 1: a zero byte":        save(t, bare),
		"line 3: 3 columns, not 2":   save(t, "a\tb\n\na\tb\tc\n"),
		"line 2: 1 columns, not 2":   save(t, "a\tb\nc\n"),
		"if it is a CSV file":        save(t, "et,en\nTere,Hello\n"),
		"a spreadsheet":              save(t, "PK\x03\x04\x14\x00"),
		"cut short":                  save(t, gzipped(strings.Repeat("Tere\tHello\n", 99))[:30]),
		"holds no pair":              save(t, "source\ttarget\n"),
		"names one file twice":       one + "," + one,
		`" b.en": no such file`:      one + ", b.en",
		"more than 512 MiB":          huge,
		"more than 10 million lines": save(t, gzipped(strings.Repeat("\n", maxLines+1))),
		"is a directory":             t.TempDir(),
	} {
		if _, err := ReadPairs(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
}

func TestAnyBytesGivePairsOrAnError(t *testing.T) {
	r, path := rand.New(rand.NewPCG(2, 2)), save(t, "")
	parts := []string{"a", "õ", "\t", "\t", "\n", "\n", "\r", `"`, " ", ",", "\ufeff", "\u0303", "\xff\xfe", "\x1f\x8b", "\u2028"}
	for range 1000 {
		text := ""
		for range r.IntN(12) {
			text += parts[r.IntN(len(parts))]
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		in, err := ReadPairs(path)
		if err != nil && !strings.Contains(err.Error(), path) || err == nil && (len(in.Lines) != len(in.Pairs) || len(in.Usable()) == 0) {
			t.Fatalf("%q: got %q, %v", text, in.Pairs, err)
		}
		Inspect(in)
	}
}
