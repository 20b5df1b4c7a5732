package input

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

const catRow = "Kass magab.\tThe cat sleeps.\n"

// catBzip2 is catRow from the bzip2 command, as Go has no writer.
var catBzip2 = string(must(base64.StdEncoding.DecodeString("QlpoOTFBWSZTWS9lOm8AAAPXgAAwQAEACAQAOsZMACAAMUNNMABEYIaZPSIXBcG7yIqp8KUS6naMXxdyRThQkC9lOm8=")))

func TestCompressedFilesAreWholeOrRefused(t *testing.T) {
	cat := pairs("Kass magab.", "The cat sleeps.")
	for name, whole := range map[string]string{"gzip": gzipped(catRow), "xz": xzipped(catRow), "zstd": zstandard(catRow), "bzip2": catBzip2} {
		if _, got, err := readPairs("-", whole+whole); err != nil || !slices.Equal(got, slices.Concat(cat, cat)) {
			t.Errorf("%s, two files joined: got %q, %v", name, got, err)
		}
		for n := 10; n < len(whole); n++ {
			if got, err := readLines("-:1", whole[:n]); err == nil || !strings.Contains(err.Error(), "cut short") {
				t.Errorf("%s, cut to %d of %d bytes: got %q, %v", name, n, len(whole), got, err)
			}
		}
	}
}

func TestAPipeIsReadTwiceAndLeavesNoFile(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	must(io.WriteString(w, catRow))
	w.Close()
	p, got, err := readPairs(fmt.Sprintf("/dev/fd/%d:2,1", r.Fd()), "")
	if err != nil || !slices.Equal(got, pairs("The cat sleeps.", "Kass magab.")) || must(p.Rows.Count()) != 1 || p.Bytes != int64(len(catRow)) {
		t.Errorf("got %q, %v", got, err)
	}
	if left := must(os.ReadDir(dir)); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

// endless repeats a byte.
type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestAPipeWithoutLineBreaksIsRefused(t *testing.T) {
	_, err := OpenPairs("-", endless('a'))
	wantError(t, err, "standard input: a line is longer than 16 MiB")
}

func TestAFileMustNotChangeBetweenPasses(t *testing.T) {
	path := save(t, "a", catRow)
	p := must(OpenPairs(path, nil))
	must(0, os.WriteFile(path, []byte(catRow+catRow), 0o644))
	_, err := p.Rows.Count()
	wantError(t, err, "changed while it was in use")
}

func TestTheFilesThatExistDecideTheSyntax(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"t": "et\ten\nKass\tCat\n", "u": "7\tKoer\n", "en": "Dog\n", "1": "One\n", "t:2,x": "Hiir\tMouse\n", "a,b": "Kala\n", "c:d": "Fish\n",
	} {
		must(0, os.WriteFile(name, []byte(text), 0o644))
	}
	for spec, want := range map[string][]string{
		"t:et,en": {"Kass", "Cat"}, "t:2,1": {"Cat", "Kass"}, "t:2,x": {"Hiir", "Mouse"}, "a,b,c:d": {"Kala", "Fish"},
		"u:2,en": {"Koer", "Dog"}, "en,u:2": {"Dog", "Koer"}, "t:en,t:et": {"Cat", "Kass"},
	} {
		if _, got, err := readPairs(spec, ""); err != nil || !slices.Equal(got, pairs(want...)) {
			t.Errorf("%s: got %q, %v", spec, got, err)
		}
	}
	for spec, want := range map[string]string{
		"en,./en": "names one file twice", "-,-": "names one file twice", "en, 1": `" 1": no such file`, "gone,en": `"gone": no such file`,
		"t:2": "names one column", ".": "is a directory", "t:1,et": "both source and target", "t:1,3": `has no "3"`,
	} {
		_, _, err := readPairs(spec, "")
		wantError(t, err, want)
	}
	if _, err := OpenLines("gone", nil); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestAMissingFileNamesTheFolderThatWasSearched(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	for spec, want := range map[string]string{
		"mine.tsv": "looked in " + dir, "texts/mine.tmx:et,en": "looked in " + dir + "/texts", "a, b": "no space after the comma",
	} {
		if _, _, err := readPairs(spec, ""); !errors.Is(err, fs.ErrNotExist) || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%s: got %v, want it to end with %q", spec, err, want)
		}
	}
}

func TestMessagesCarryNoTerminalEscapes(t *testing.T) {
	const name = "a\x1b[2J\u202e"
	path := save(t, name, "Kass\tCat\tKissa"+name+"\n")
	for _, spec := range []string{path, path + "x", path + ":" + name + ",1", path + "," + path, save(t, "a", zipped(name, "a", name+"2", "b", "c", "c"))} {
		if _, _, err := readPairs(spec, ""); err == nil || strings.ContainsAny(err.Error(), "\x1b\u202e") {
			t.Errorf("got %q", err)
		}
	}
	if p := must(OpenPairs(path+":1,2", nil)); strings.Contains(p.Name, "\x1b") || !slices.Equal(p.Paths, []string{path}) {
		t.Errorf("got %q, %q", p.Name, p.Paths)
	}
}
