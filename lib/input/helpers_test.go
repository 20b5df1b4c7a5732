package input

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// save writes a file in a folder whose name has the characters of the syntax.
func save(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "õpik 2:1, uus", name)
	if err := os.Mkdir(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func readPairs(spec, stdin string) (Pairs, corpus.Corpus, error) {
	p, err := OpenPairs(spec, strings.NewReader(stdin))
	if err != nil {
		return p, nil, err
	}
	pairs, err := corpus.Map(p.Rows, func(r corpus.Row) corpus.Pair { return r.Pair }).Collect()
	return p, pairs, err
}

func readLines(spec, stdin string) ([]string, error) {
	l, err := OpenLines(spec, strings.NewReader(stdin))
	if err != nil {
		return nil, err
	}
	return l.Text.Collect()
}

// pairs takes sources and targets in turn.
func pairs(texts ...string) (c corpus.Corpus) {
	for i := 0; i < len(texts); i += 2 {
		c = append(c, corpus.Pair{Source: texts[i], Target: texts[i+1]})
	}
	return c
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q in it", err, want)
	}
}

func packed(text string, writer func(io.Writer) io.WriteCloser) string {
	var b bytes.Buffer
	w := writer(&b)
	must(io.WriteString(w, text))
	must(0, w.Close())
	return b.String()
}

func gzipped(text string) string {
	return packed(text, func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) })
}

func xzipped(text string) string {
	return packed(text, func(w io.Writer) io.WriteCloser { return must(xz.WriterConfig{DictCap: 1 << 12}.NewWriter(w)) })
}

var zstdEncoder = must(zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1)))

func zstandard(text string) string { return string(zstdEncoder.EncodeAll([]byte(text), nil)) }

// zipped and tarred take names and contents in turn.
func zipped(members ...string) string {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for i := 0; i < len(members); i += 2 {
		must(io.WriteString(must(w.Create(members[i])), members[i+1]))
	}
	must(0, w.Close())
	return b.String()
}

func tarred(members ...string) string {
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	for i := 0; i < len(members); i += 2 {
		must(0, w.WriteHeader(&tar.Header{Name: members[i], Size: int64(len(members[i+1]))}))
		must(io.WriteString(w, members[i+1]))
	}
	must(0, w.Close())
	return b.String()
}
