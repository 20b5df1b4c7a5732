package input

import (
	"errors"
	"io"
	"slices"
	"strings"
	"syscall"
	"testing"
	"unicode/utf8"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// inMemory keeps the disk out of fuzzing.
func inMemory(name, text string) file {
	return file{name: name, path: name, size: int64(len(text)), raw: func(use func(io.Reader) error) error {
		return use(strings.NewReader(text))
	}}
}

func checkError(t *testing.T, err error, name string) {
	t.Helper()
	if !strings.Contains(err.Error(), name) || printable(err.Error()) != err.Error() {
		t.Fatalf("%q must name the file and be safe to print", err)
	}
}

// checkFile requires an error that names the file, or else clean pairs in the order of their lines.
func checkFile(t *testing.T, f file, columns string) {
	t.Helper()
	var asked []string
	if source, target, ok := strings.Cut(columns, ","); ok {
		asked = []string{source, target}
	}
	p, last := Pairs{Name: f.name}, 0
	err := p.readOne(f, asked)
	if err == nil {
		err = p.Rows.Each(func(r corpus.Row) {
			if r != cleanRow(r.Source, r.Target, r.Line) || !utf8.ValidString(r.Source+" "+r.Target) || r.Line < max(last, 1) {
				t.Fatalf("%#v follows line %d", r, last)
			}
			last = r.Line
		})
	}
	if err != nil {
		checkError(t, err, f.name)
	}
	s, err := sideOf(f, asked[:min(len(asked), 1)])
	if err == nil {
		err = s.lines.Each(func(l line) {
			if strings.Contains(l.text, "\n") || !utf8.ValidString(l.text) {
				t.Fatalf("%q is no line of text", l.text)
			}
		})
	}
	if err != nil {
		checkError(t, err, f.name)
	}
}

func fuzzFile(f *testing.F, name string, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed, "")
		f.Add(seed, "et,en")
		f.Add(seed, "2,1")
	}
	f.Fuzz(func(t *testing.T, text, columns string) { checkFile(t, inMemory(name, text), columns) })
}

func FuzzTSV(f *testing.F) {
	fuzzFile(f, "in.tsv", "Title\n\net\ten\nKass\tCat\t\n", "1\t\"a\n\"\"b\"\"\"\tc d\r\n2\te\t\"f\tg\"", "\xff\xfea\x00\t\x00b\x00")
}

func FuzzCSV(f *testing.F) {
	fuzzFile(f, "in.csv", "sep=;\net;en\nKass;\"A\ncat\"\n", ",et,en\n0, \"a,\"\"b\",c\n,,\n")
}

func FuzzTMX(f *testing.F) {
	fuzzFile(f, "in.tmx", asTMX(pairs("Kass", "Cat")), memory("<tu>"+tuv("et", "a<ph>b<sub>c</sub></ph><![CDATA[d]]>")+tuv("en", "e")+"</tu>"))
}

func FuzzJSONLines(f *testing.F) {
	fuzzFile(f, "in.jsonl", `{"id":1,"translation":{"et":"Kass","en":"C\u00e4t\n"}}`, `{"et":"a","en":null,"x":[{}]}`+"\n"+`{"en":"b","et":"c"}`)
}

func FuzzSGML(f *testing.F) {
	fuzzFile(f, "in.sgm", asSGML([]string{"a < b", ""}), "<seg id=1>a</seg>")
}

func FuzzArchive(f *testing.F) {
	fuzzFile(f, "in.zip", zipped("a.et", "Kass", "a.en", "Cat"), tarred("a.tsv", catRow))
}

// FuzzUnquotedTSV requires that sentences without quotation marks come back as they went in.
func FuzzUnquotedTSV(f *testing.F) {
	f.Add("Jah, kass; ei", "a,b")
	f.Fuzz(func(t *testing.T, source, target string) {
		want := cleanRow(source, target, 2)
		if text := source + " " + target; strings.ContainsAny(text, "\"\t\n\x00\ufeff") || !utf8.ValidString(text) || want.Pair == (corpus.Pair{}) {
			return
		}
		var p Pairs
		if err := p.readOne(inMemory("in", "et\ten\n"+source+"\t"+target+"\n"), []string{"1", "2"}); err != nil {
			t.Fatal(err)
		}
		if got, err := p.Rows.Collect(); err != nil || !slices.Equal(got, []corpus.Row{want}) {
			t.Fatalf("got %#v, %v", got, err)
		}
	})
}

func FuzzSpec(f *testing.F) {
	for _, seed := range []string{"doc.go,spec.go", "doc.go:et,en", "-:1,doc.go:2", "a,b:c"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, spec string) {
		selections, err := parsePairs(spec)
		if err != nil {
			want := "give"
			if _, fromSystem := errors.AsType[syscall.Errno](err); fromSystem {
				want = `": ` // the file's name, quoted
			}
			checkError(t, err, want)
			return
		}
		var parts []string
		for _, s := range selections {
			if parts = append(parts, s.path); s.columns != nil {
				parts[len(parts)-1] += ":" + strings.Join(s.columns, ",")
			}
		}
		if strings.Join(parts, ",") != spec {
			t.Fatalf("%q was read as %q", spec, selections)
		}
	})
}
