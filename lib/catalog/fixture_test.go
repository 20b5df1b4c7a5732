package catalog

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/blakesmith/ar"
	"github.com/ulikunitz/xz"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/corpus"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func buildDeb(t *testing.T, path, content string) []byte {
	var payload, deb bytes.Buffer
	packer, err := xz.WriterConfig{DictCap: 4096}.NewWriter(&payload)
	check(t, err)
	files := tar.NewWriter(packer)
	check(t, files.WriteHeader(&tar.Header{Name: path, Size: int64(len(content))}))
	_, err = files.Write([]byte(content))
	check(t, err)
	check(t, files.Close())
	check(t, packer.Close())

	members := ar.NewWriter(&deb)
	check(t, members.WriteGlobalHeader())
	add := func(name string, content []byte) {
		check(t, members.WriteHeader(&ar.Header{Name: name, Mode: 0o644, Size: int64(len(content))}))
		_, err := members.Write(content)
		check(t, err)
	}
	add("debian-binary", []byte("2.0\n"))
	add("data.tar.xz", payload.Bytes())
	return deb.Bytes()
}

// buildMo returns a gettext file: a header, two tables of lengths and offsets, and the strings.
func buildMo(messages map[string]string) string {
	n := uint32(len(messages))
	fields := []uint32{0x950412de, 0, n, 28, 28 + 8*n, 0, 0}
	var texts []byte
	for _, text := range append(slices.Sorted(maps.Keys(messages)), sortedValues(messages)...) {
		fields = append(fields, uint32(len(text)), 28+16*n+uint32(len(texts)))
		texts = append(append(texts, text...), 0)
	}
	var mo []byte
	for _, field := range fields {
		mo = binary.LittleEndian.AppendUint32(mo, field)
	}
	return string(append(mo, texts...))
}

// A fixture is a miniature LibreOffice on a loopback server, and a machine without apt.
type fixture struct {
	Catalog
	t        *testing.T
	spec     data.DebianCorpus
	debs     map[string][]byte // by package name
	log      syncLog
	requests atomic.Int32
	bin      string // the only folder on PATH
}

func serveWhole(w http.ResponseWriter, deb []byte) { _, _ = w.Write(deb) }

func newFixture(t *testing.T, serve func(w http.ResponseWriter, deb []byte)) *fixture {
	f := &fixture{t: t, debs: map[string][]byte{}, bin: t.TempDir()}
	f.Catalog = Catalog{Cache: filepath.Join(t.TempDir(), "corpora"), Data: t.TempDir(), Log: &f.log, after: atOnce}
	f.system("ID=debian\nVERSION_CODENAME=bookworm\n")
	t.Setenv("PATH", f.bin)
	pin := func(name, path, content string) data.DebianPackage {
		deb := buildDeb(t, path, content)
		f.debs[name] = deb
		return data.DebianPackage{Name: name, Size: int64(len(deb)), SHA1: "sha1-of-" + name, SHA256: fmt.Sprintf("%x", sha256.Sum256(deb))}
	}
	const keys = `<span class="switchinline"><span hidden="true" id="MAC1">Command</span><span hidden="true" id="default1">Ctrl</span></span>`
	f.spec = data.DebianCorpus{
		Title:   "miniature",
		Version: "4:1.0",
		Release: "bookworm",
		English: pin("help-en", "./usr/share/libreoffice/help/en-US/text/a.html", `<p>Contents</p>
			<h1 id="hd_1"><a name="top"></a>Tables &amp;<br>frames </h1>
			<p id="par_1">Press   the key `+keys+`.</p>
			<p id="par_2">Left in English</p><p id="par_3">Only here</p>
			<p id="par_1">Embedded text</p>`),
		Languages: map[string]data.DebianLanguage{"et": {
			Help: pin("help-et", "./usr/share/libreoffice/help/et/text/a.html", `<p>Sisukord</p>
				<h1 id="hd_1">Tabelid ja paneelid</h1>
				<p id="par_1">Vajuta <b>klahvi</b> `+keys+`.</p>
				<p id="par_2">Left in inglise</p>
				<p id="par_1">Põimitud tekst</p>`),
			Interface: pin("l10n-et", "./usr/lib/libreoffice/program/resource/et/LC_MESSAGES/sw.mo", buildMo(map[string]string{
				"":                               "Language: et\n",
				"menu\x04~Save":                  "_Salvesta",
				"about\x04Close %PRODUCTNAME":    "Sulge\n%PRODUCTNAME",
				"count\x04one page\x00two pages": "üks leht\x00kaks lehte",
				"Print":                          "Prindi",
			})),
		}},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.requests.Add(1)
		serve(w, f.debs[strings.TrimPrefix(r.URL.Path, "/file/sha1-of-")])
	}))
	t.Cleanup(server.Close)
	f.spec.Archive = server.URL + "/file/"
	return f
}

// wantSplits is what the miniature should give.
func wantSplits() Splits {
	return split(corpus.Corpus{
		{Source: "Tabelid ja paneelid", Target: "Tables & frames"},
		{Source: "Vajuta klahvi Ctrl.", Target: "Press the key Ctrl."},
		{Source: "Põimitud tekst", Target: "Embedded text"},
		{Source: "Salvesta", Target: "Save"},
		{Source: "Sulge LibreOffice", Target: "Close LibreOffice"},
		{Source: "üks leht", Target: "one page"},
		{Source: "Prindi", Target: "Print"},
	}, 0, false)
}

func (f *fixture) load() (Splits, error) { return f.loadLibreOffice(f.t.Context(), f.spec, "et") }

func (f *fixture) put(dir, name string, content []byte) {
	check(f.t, os.MkdirAll(dir, 0o755))
	check(f.t, os.WriteFile(filepath.Join(dir, name), content, 0o755))
}

func (f *fixture) inCache(pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(f.Cache, pattern))
	check(f.t, err)
	return paths
}

// system gives the machine an os-release file.
func (f *fixture) system(release string) {
	f.put(f.bin, "os-release", []byte(release))
	was := osRelease
	osRelease = filepath.Join(f.bin, "os-release")
	f.t.Cleanup(func() { osRelease = was })
}

// atOnce is a clock on which no wait takes any time.
func atOnce(time.Duration) <-chan time.Time { return time.After(0) }

type syncLog struct {
	sync.Mutex
	text strings.Builder
}

func (l *syncLog) Write(data []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	return l.text.Write(data)
}

// logged checks the log since it was last checked.
func (f *fixture) logged(wants ...string) {
	f.t.Helper()
	for _, want := range wants {
		if !strings.Contains(f.log.text.String(), want) {
			f.t.Errorf("the log lacks %q:\n%s", want, &f.log.text)
		}
	}
	f.log.text.Reset()
}
