package catalog

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/md5"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// sgml lays lines out as WMT does, ten to a document.
func sgml(lines []string) string {
	text := `<refset setid="newstest" srclang="any" trglang="en">` + "\n"
	for doc := range slices.Chunk(lines, 10) {
		text += `<doc sysid="ref" docid="a&b.1" genre="news" origlang="iu">` + "\n<p>\n"
		for i, line := range doc {
			text += fmt.Sprintf("<seg id=\"%d\">%s</seg>\n", i+1, line)
		}
		text += "</p>\n</doc>\n"
	}
	return text + "</refset>\n"
}

func TestSegments(t *testing.T) {
	want := []string{"AT&T &amp; co", "1 < 2 > 0", "", "ᐄ </seg> b"}
	if got, err := linesOf(strings.NewReader(strings.ReplaceAll(sgml(want)+"A stray note\n", "\n", "\r\n")), "f.sgm").Collect(); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := linesOf(strings.NewReader("<doc>\n<seg id=\"1\">a\nb</seg>\n"), "f.sgm").Collect(); err == nil || !strings.Contains(err.Error(), "f.sgm, line 2") {
		t.Errorf("a segment over two lines: %v", err)
	}
}

type wmtFixture struct {
	Catalog
	spec     data.WMTCorpus
	files    map[string][]string
	archive  []byte
	served   []byte
	requests atomic.Int32
}

// newWMTFixture serves one archive that holds the given texts, in the order of spec.Texts.
func newWMTFixture(t *testing.T, hansard int, texts ...[]string) *wmtFixture {
	f := &wmtFixture{Catalog: Catalog{Cache: t.TempDir(), Data: t.TempDir()}, files: map[string][]string{}}
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	files := tar.NewWriter(zipped)
	var pinned []data.WMTText
	for i, lines := range texts {
		text, content := data.WMTText{Archive: "all.tgz", Member: fmt.Sprintf("sgm/%d.sgm", i), File: fmt.Sprintf("%d.txt", i), Lines: len(lines),
			SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(lines, "\n"))))}, sgml(lines)
		check(t, files.WriteHeader(&tar.Header{Name: "./" + text.Member, Size: int64(len(content))}))
		_, err := files.Write([]byte(content))
		check(t, err)
		pinned, f.files[text.File] = append(pinned, text), lines
	}
	check(t, files.Close())
	check(t, zipped.Close())
	f.archive, f.served = packed.Bytes(), packed.Bytes()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		f.requests.Add(1)
		serveWhole(w, f.served)
	}))
	t.Cleanup(server.Close)
	f.spec = data.WMTCorpus{Title: "text", DevHansard: hansard, Dev: [2]data.WMTText(pinned), Test: [2]data.WMTText(pinned[2:]), Mono: pinned[4:],
		Archives: map[string]data.WMTArchive{"all.tgz": {URL: server.URL, MD5: fmt.Sprintf("%x", md5.Sum(f.archive))}}}
	return f
}

func toyWMT(t *testing.T) *wmtFixture {
	s := toySplits("iu")
	dev, news := slices.Concat(s.Test[:5], s.Train), slices.Concat(s.MonoEnglish[:50], []string{strings.ToUpper(s.Test[9].Target)})
	return newWMTFixture(t, 305, dev.Sources(), dev.Targets(), s.Test.Sources(), s.Test.Targets(), news)
}

func TestArchivesAndPlainTextGiveOneCorpus(t *testing.T) {
	downloaded, byHand, plain := toyWMT(t), toyWMT(t), toyWMT(t)
	check(t, os.WriteFile(filepath.Join(byHand.Data, "all.tgz"), byHand.archive, 0o644))
	for name, lines := range plain.files {
		check(t, os.WriteFile(filepath.Join(plain.Data, name), []byte("\ufeff"+strings.Join(lines, " \r\n")+"\r\n\r\n"), 0o644))
	}
	want, err := downloaded.loadWMT(t.Context(), downloaded.spec)
	if n := len(want.Train) + len(want.Dev); err != nil || n != 300 || len(want.Dev) == 0 || len(want.Test) != 60 || len(want.MonoEnglish) != 50 {
		t.Fatalf("got %d pairs, %d for the test and %d lines of news: %v", n, len(want.Test), len(want.MonoEnglish), err)
	}
	for f, requests := range map[*wmtFixture]int32{downloaded: 1, byHand: 0, plain: 0} {
		if got, err := f.loadWMT(t.Context(), f.spec); err != nil || !cmp.Equal(got, want) || f.requests.Load() != requests {
			t.Errorf("%d downloads, want %d: %v\n%s", f.requests.Load(), requests, err, cmp.Diff(want, got))
		}
	}
}

func TestWrongOrMissingWMTTextIsNamed(t *testing.T) {
	for want, spoil := range map[string]func(*wmtFixture){
		"4.txt, or all.tgz from http":  func(f *wmtFixture) { f.served = []byte("<h1>Sign in</h1>") },
		"0.txt (1 lines) is not the":   func(f *wmtFixture) { check(t, os.WriteFile(filepath.Join(f.Data, "0.txt"), []byte("a\n"), 0o644)) },
		"all.tgz: its MD5 is":          func(f *wmtFixture) { check(t, os.WriteFile(filepath.Join(f.Data, "all.tgz"), f.archive[:99], 0o644)) },
		"it does not hold sgm/another": func(f *wmtFixture) { f.spec.Mono[0].Member = "sgm/another" },
	} {
		f := toyWMT(t)
		spoil(f)
		if _, err := f.loadWMT(t.Context(), f.spec); err == nil || !strings.Contains(err.Error(), want) || f.requests.Load() > 1 {
			t.Errorf("got %v after %d downloads, want %q", err, f.requests.Load(), want)
		}
	}
}

func TestRealWMTText(t *testing.T) {
	shared := os.Getenv("HEIRLOOM_SHARED")
	if shared == "" {
		t.Skip("HEIRLOOM_SHARED is not set, so WMT's text is not at hand")
	}
	c, spec := Catalog{Cache: t.TempDir(), Data: filepath.Join(shared, "corpora", "wmt")}, data.WMT()
	var texts [][]string
	for _, text := range spec.Texts() { // found here first, so that nothing is downloaded
		lines, err := plainText(filepath.Join(c.Data, text.File), text)
		check(t, err)
		texts = append(texts, lines)
	}
	s, err := c.loadWMT(t.Context(), spec)
	if err != nil || len(s.Train) != spec.Pairs || len(s.Dev) < 250 || len(s.Test) != 2971 {
		t.Fatalf("got splits of %d, %d and %d: %v", len(s.Train), len(s.Dev), len(s.Test), err)
	}
	trained := slices.Concat(s.Train.Sources(), s.Train.Targets(), s.MonoEnglish)
	if i := slices.IndexFunc(trained, corpus.SetOf(s.Dev, s.Test).Has); i >= 0 {
		t.Errorf("%q is held out but trained on", trained[i])
	}
	if i := slices.IndexFunc(s.Train.Sources(), corpus.Repeats); i >= 0 {
		t.Errorf("the repetition filter would drop %q", s.Train[i].Source)
	}
	f := newWMTFixture(t, spec.DevHansard, texts...)
	if got, err := f.loadWMT(t.Context(), f.spec); err != nil || !cmp.Equal(got, s) {
		t.Errorf("the same text as SGML gives another corpus: %v", err)
	}
}
