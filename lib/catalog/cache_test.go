package catalog

import (
	"bytes"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// formatOne is a text as the first release wrote it.
const formatOne = "train\tüks\tone\ndev\tkaks\ttwo\ntest\tkolm\tthree\nmono\tneli\nenglish\tend\nend\n"

var formatOneSplits = Splits{corpus.Corpus{{Source: "üks", Target: "one"}}, corpus.Corpus{{Source: "kaks", Target: "two"}},
	corpus.Corpus{{Source: "kolm", Target: "three"}}, []string{"neli"}, []string{"end"}}

func TestCacheKeepsEverySplit(t *testing.T) {
	c, want := Catalog{Cache: t.TempDir(), Code: "a"}, toySplits("iu")
	for _, extract := range []func(Catalog) (Splits, error){
		func(Catalog) (Splits, error) { return want, nil },
		func(Catalog) (Splits, error) { return Splits{}, errors.New("extracted twice") },
	} {
		if got, err := c.cached(t.Context(), "iu.tsv", extract); err != nil || !cmp.Equal(got, want) {
			t.Errorf("the splits changed (%v)", err)
		}
	}
}

func TestEveryFlippedBitAndTruncationIsNoticed(t *testing.T) {
	path, whole := filepath.Join(t.TempDir(), "et.tsv"), formatSplits(formatOneSplits, "a")
	if !bytes.HasPrefix(whole, []byte(formatOne)) {
		t.Fatalf("the first release could not read %q", whole)
	}
	for i := range len(whole) * 9 {
		spoilt := whole[:min(i, len(whole))]
		if i >= len(whole) {
			spoilt = flipped(whole, i-len(whole))
		}
		check(t, os.WriteFile(path, spoilt, 0o644))
		if _, _, err := readSplits(path); !errors.Is(err, errDamaged) && string(spoilt) != formatOne {
			t.Errorf("%q: got %v", spoilt, err)
		}
	}
	newer := []byte(formatOne + "format\t3\n")
	check(t, os.WriteFile(path, append(newer, sumLine(newer)...), 0o644))
	_, _, err := readSplits(path)
	refused(t, err, "newer Heirloom")
}

func TestADamagedCacheMendsItself(t *testing.T) {
	f := newFixture(t, serveWhole)
	f.put(f.Cache, "help-en_1.0_all.deb", f.debs["help-en"][:100])
	f.loads(3)
	f.logged("Replacing " + f.inCache("help-en*.deb")[0])
	text := f.inCache("*.tsv")[0]
	check(t, os.WriteFile(text, flipped(read(t, text), 8*8), 0o644))
	f.loads(3)
	f.logged(text + " is damaged")

	wmt := toyWMT(t)
	write(t, wmt.Cache, "all.tgz", flipped(wmt.archive, 800))
	if _, err := wmt.loadWMT(t.Context(), wmt.spec); err != nil || wmt.requests.Load() != 1 {
		t.Errorf("a damaged archive: %v after %d downloads", err, wmt.requests.Load())
	}
}

func TestTextFromOtherCodeServesOnlyWithoutANetwork(t *testing.T) {
	for name, old := range map[string][]byte{"format 1": []byte(formatOne), "format 2": formatSplits(formatOneSplits, "old")} {
		t.Run(name, func(t *testing.T) {
			var online atomic.Bool
			f := newFixture(t, func(w http.ResponseWriter, deb []byte) {
				if !online.Load() {
					hangUp(w, deb)
				}
				serveWhole(w, deb)
			})
			f.Code = "new"
			name, waits := libreOfficeEntries(f.spec)["et"].Unpacked, f.waited()

			f.put(f.Cache, name, old[:20])
			f.fails(name+" is damaged", "cannot get the miniature")
			f.requests.Store(0)
			*waits = nil

			f.put(f.Cache, name, old)
			if got, err := f.load(); err != nil || !cmp.Equal(got, formatOneSplits) || f.requests.Load() != 1 || *waits != nil {
				t.Errorf("offline: got %v after %d requests and waits of %v: %v", got, f.requests.Load(), *waits, err)
			}
			f.logged("from another version", "used as it is")

			online.Store(true)
			f.loads(4)
			f.logged("Extracting")
			if f.loads(4); f.log.text.Len() > 0 {
				t.Errorf("it was not kept: %s", &f.log.text)
			}
		})
	}
}

func TestExtractedTextKeepsTheNamesOfTheFirstRelease(t *testing.T) {
	for want, of := range map[string][2]string{
		"libreoffice-et-023776ae7ec9.tsv":      {LibreOffice, "et"},
		"libreoffice-help-cs-ceba9a28e34f.tsv": {LibreOfficeHelp, "cs"},
		"wmt-iu-b0f969570005.tsv":              {WMT, "iu"},
	} {
		if entry, err := Lookup(of[0], of[1]); entry.Unpacked != want || !IsExtracted(want) {
			t.Errorf("got %s, want %s: %v", entry.Unpacked, want, err)
		}
		for _, other := range []string{"../" + want, "sub/" + want, "." + want, want + "\n", want + ".sha256", strings.Replace(want, ".tsv", ".lock", 1), "wmt20-dev.tgz"} {
			if IsExtracted(other) {
				t.Errorf("%q passes for extracted text", other)
			}
		}
	}
}
