package catalog

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// loads checks the text, and the number of downloads so far.
func (f *fixture) loads(requests int32) {
	f.t.Helper()
	got, err := f.load()
	if diff := cmp.Diff(wantSplits(), got); err != nil || diff != "" {
		f.t.Errorf("%v\n%s", err, diff)
	}
	if got := f.requests.Load(); got != requests {
		f.t.Errorf("%d downloads, want %d", got, requests)
	}
}

func (f *fixture) fails(wants ...string) {
	f.t.Helper()
	_, err := f.load()
	for _, want := range wants {
		if err == nil || !strings.Contains(err.Error(), want) {
			f.t.Errorf("got %v, want %q in it", err, want)
		}
	}
}

func TestDownloadAndUnpackOnce(t *testing.T) {
	f := newFixture(t, serveWhole)
	var loaders sync.WaitGroup
	for range 3 {
		loaders.Go(func() { f.loads(3) })
	}
	loaders.Wait()
	for _, deb := range f.inCache("*.deb") {
		check(t, os.Remove(deb))
	}
	f.loads(3)
}

func TestBadDownloadsAreNotKept(t *testing.T) {
	for want, serve := range map[string]func(http.ResponseWriter, []byte){
		"its SHA-256 is":  func(w http.ResponseWriter, deb []byte) { serveWhole(w, make([]byte, len(deb))) },
		"its size is not": func(w http.ResponseWriter, _ []byte) { serveWhole(w, []byte("short")) },
		"a web page":      func(w http.ResponseWriter, _ []byte) { serveWhole(w, []byte("<h1>Sign in</h1>")) },
		"503":             func(w http.ResponseWriter, _ []byte) { w.WriteHeader(http.StatusServiceUnavailable) },
		"unexpected EOF": func(w http.ResponseWriter, deb []byte) {
			w.Header().Set("Content-Length", strconv.Itoa(len(deb)))
			serveWhole(w, deb[:len(deb)/2])
		},
	} {
		f := newFixture(t, serve)
		f.fails(want, f.Data, "help-en_1.0_all.deb", "l10n-et_1.0_all.deb from "+f.spec.Archive+"sha1-of-l10n-et")
		if kept := append(f.inCache("*.deb"), f.inCache("*.tsv")...); kept != nil {
			t.Errorf("%s: kept %q", want, kept)
		}
	}
}

func TestFilesPutThereByHand(t *testing.T) {
	f := newFixture(t, serveWhole)
	f.put(f.Cache, "help-en_1.0_all.deb", f.debs["help-en"])
	f.put(f.Data, "help-et_4%3a1.0_all.deb", f.debs["help-et"])
	f.put(f.Data, "l10n-et_1.0_all.deb", []byte("another version"))
	f.fails(f.Data+"/l10n-et_1.0_all.deb", "replace it")
	f.put(f.Data, "l10n-et_1.0_all.deb", f.debs["l10n-et"])
	f.loads(0)
}

// installApt adds an apt that has one package, a wrong file for the second, and not the third. It returns a
// function that counts the calls with some words in them.
func (f *fixture) installApt() (calls func(words string) int) {
	f.put(f.bin, "help-en.deb", f.debs["help-en"])
	f.put(f.bin, "apt-get", fmt.Appendf(nil, `#!/bin/sh
lists=${2#-oDir::State::Lists=}
echo "$4 $5" >>'%[1]s/calls'
case "$4 $5" in
"update ") test -d "$lists/partial" && echo >"$lists/updated" ;;
"download help-en=4:1.0") test -f "$lists/updated" && /bin/cp '%[1]s/help-en.deb' help-en_4%%3a1.0_all.deb ;;
"download help-et=4:1.0") echo wrong >help-et_4%%3a1.0_all.deb ;;
*) echo "E: Version not found" >&2; exit 100 ;;
esac
`, f.bin))
	return func(words string) int {
		calls, _ := os.ReadFile(f.bin + "/calls")
		return strings.Count(string(calls), words)
	}
}

func TestAptIsLeftAloneOnOtherSystems(t *testing.T) {
	for _, release := range []string{"ID=ubuntu\nID_LIKE=debian\nVERSION_CODENAME=noble\n", "ID=debian\nVERSION_CODENAME=trixie\n", ""} {
		f := newFixture(t, serveWhole)
		calls := f.installApt()
		f.system(release)
		if f.loads(3); calls("\n") > 0 {
			t.Errorf("apt was called on %q", release)
		}
	}
}

func TestLanguagesShareTheEnglishPackage(t *testing.T) {
	f := newFixture(t, serveWhole)
	calls, langs := f.installApt(), []string{"cs", "fi", "km"}
	for _, lang := range langs {
		f.spec.Languages[lang] = f.spec.Languages["et"]
	}
	var loaders sync.WaitGroup
	for _, lang := range langs {
		loaders.Go(func() {
			if _, err := f.loadLibreOffice(t.Context(), f.spec, lang); err != nil {
				t.Error(err)
			}
		})
	}
	if loaders.Wait(); calls("help-en") != 1 || f.requests.Load() != 2 {
		t.Errorf("apt fetched English %d times, and there were %d downloads", calls("help-en"), f.requests.Load())
	}
}

func TestAptComesBeforeTheArchive(t *testing.T) {
	f := newFixture(t, serveWhole)
	f.installApt()
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	f.loads(2)
	f.logged("Reading the package lists", "No help-et_1.0_all.deb from apt: its size is not")
	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("apt left %v behind (%v)", left, err)
	}
}

func TestCancelStopsTheDownloads(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	f := newFixture(t, func(http.ResponseWriter, []byte) { cancel() })
	if _, err := f.loadLibreOffice(ctx, f.spec, "et"); !errors.Is(err, context.Canceled) || f.requests.Load() != 1 {
		t.Errorf("got %v after %d requests", err, f.requests.Load())
	}
}
