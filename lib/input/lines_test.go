package input

import (
	"io"
	"iter"
	"slices"
	"strings"
	"testing"
)

func TestLinesComeAsTheyStand(t *testing.T) {
	for _, test := range []struct {
		spec, text string
		want       []string
	}{
		{"-", "", nil},
		{"-", " o\u0303un \n\na\tb\nc\u2028d\n\n", []string{" o\u0303un ", "", "a\tb", "c\u2028d", ""}},
		{"-", "Hello, English\nYes, sir\n", []string{"Hello, English", "Yes, sir"}},
		{"-", "\tIndented\n\tlines\t\n", []string{"\tIndented", "\tlines\t"}},
		{"-", "{name} is <b>here</b>\n", []string{"{name} is <b>here</b>"}},
		{"-", "BZh9 is no archive\n", []string{"BZh9 is no archive"}},
		{"-", "<DOC docid=\"a\">\n<p><seg id=\"1\">A &amp; B < C</seg></p>\n<seg id=2></seg>\n</DOC>\n", []string{"A &amp; B < C", ""}},
		{"-:en", "et\ten\nKass\t A  cat\nKoer\t\n\nHiir\tMouse\n", []string{" A  cat", "", "", "Mouse"}},
		{"-:text", `{"text":"Two\nlines"}`, []string{"Two lines"}},
		{"-:en", zipped("a.et", "Kass\n", "a.en", "Cat\n"), []string{"Cat"}},
	} {
		if got, err := readLines(test.spec, test.text); err != nil || !slices.Equal(got, test.want) {
			t.Errorf("%q: got %q, %v", test.text, got, err)
		}
		if got, err := scanAll(test.spec, test.text); err != nil || !slices.Equal(got, test.want) {
			t.Errorf("%q, scanned: got %q, %v", test.text, got, err)
		}
	}
}

func scanAll(spec, stdin string) (got []string, err error) {
	lines, _, err := ScanLines(spec, strings.NewReader(stdin))
	if err != nil {
		return nil, err
	}
	for text, err := range lines {
		if err != nil {
			return got, err
		}
		got = append(got, text)
	}
	return got, nil
}

func TestOtherFormatsAreNotTakenForLines(t *testing.T) {
	for text, want := range map[string]string{
		strings.Repeat(catRow, 3):                      "is a table",
		"1\tKass\n2\tKoer\n3\tHiir\n":                  "is a table",
		`{"text": "Kass"}`:                             "is JSON Lines",
		memory("<tu>" + tuv("et", "Kass") + "</tu>"):   "is TMX",
		zipped("a.et", "Kass", "a.en", "Cat"):          "is a zip archive",
		"<seg id=1>Kass\nmagab</seg>":                  "line 1: in SGML",
		"<seg id=1>Kass</seg><seg id=2>Koer</seg>":     "line 1: in SGML",
		"<doc id=\"1\" url=\"x\">\nKass magab\n</doc>": "line 2: in SGML",
	} {
		_, err := readLines("-", text)
		wantError(t, err, want)
		_, err = scanAll("-", text)
		wantError(t, err, want)
	}
	for spec, want := range map[string]string{
		save(t, "a.csv", "Kass,Cat\n"):   "choose with FILE:COLUMN",
		save(t, "a", "et,en\nKass,Cat"):  "choose with FILE:COLUMN",
		save(t, "a", "Kass\n") + ":2":    "has no columns",
		save(t, "a", catRow) + ":1,2":    "names two columns",
		save(t, "a", "\n \n\u00a0\n\n "): "is empty",
	} {
		l, err := OpenLines(spec, nil)
		if err == nil {
			_, err = l.Sentences().Count()
		}
		wantError(t, err, want)
	}
}

// A typist has one line ready, and fails the test if asked for more.
type typist struct {
	t     *testing.T
	ready io.Reader
}

func (ty *typist) Read(p []byte) (int, error) {
	n, err := ty.ready.Read(p)
	if err != nil {
		ty.t.Error("the reader waited for more than was typed")
	}
	return n, err
}

func TestATypedLineComesAtOnce(t *testing.T) {
	stdin := &typist{t: t}
	lines, _, err := ScanLines("-", stdin)
	if err != nil {
		t.Fatal(err)
	}
	next, stop := iter.Pull2(lines)
	defer stop()
	for _, want := range []string{"a", "", "Kass\tmagab."} {
		stdin.ready = strings.NewReader(want + "\n")
		if got, err, _ := next(); err != nil || got != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestReadAligned(t *testing.T) {
	const a, b = "<doc docid=\"a\">\n<seg id=\"1\">A1</seg>\n<seg id=\"2\">A2</seg>\n</doc>\n", "<doc sysid=x docid=b>\n<seg id=1>B1</seg>\n</doc>\n"
	ref, moved, plain := save(t, "ref", a+b), save(t, "moved", b+a), save(t, "plain", "A1\r\nA2\r\nB1\n\n")
	got, notes, err := ReadAligned(strings.NewReader("x\tA1\ny\tA2\nz\tB1"), ref, moved, plain, "-:2")
	if err != nil || len(got) != 4 || len(notes) != 1 || !strings.Contains(notes[0], "put in the order of") {
		t.Fatalf("got %q, %q, %v", got, notes, err)
	}
	for _, lines := range got {
		if !slices.Equal(lines, []string{"A1", "A2", "B1"}) {
			t.Errorf("got %q", lines)
		}
	}
	for want, specs := range map[string][]string{
		`segment "1" of document "b" stands where`: {plain, ref, moved},
		`segment "1" of document "c" stands where`: {ref, save(t, "other", a+strings.Replace(b, "=b", "=c", 1))},
		"ref has 3 lines but":                      {ref, save(t, "short", a)},
		"named twice":                              {"-", "-"},
	} {
		_, _, err := ReadAligned(strings.NewReader(""), specs...)
		wantError(t, err, want)
	}
}
