package stage

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// pack returns a pack of some steps and a corpus.
func (f *fake) pack(steps ...Step) []byte {
	f.t.Helper()
	var keys []string
	for _, step := range steps {
		keys = append(keys, step.Key)
	}
	file := filepath.Join(f.t.TempDir(), "pack.zip")
	must(f.t, writeText(f.corpus("text.txt"), "text"))
	must(f.t, f.Pack(f.t.Context(), file, keys, []string{"text.txt"}))
	pack, err := os.ReadFile(file)
	must(f.t, err)
	return pack
}

func (f *fake) unpack(pack []byte) (Unpacked, error) {
	file := filepath.Join(filepath.Dir(f.Dir), "pack.zip")
	must(f.t, os.WriteFile(file, pack, 0o644))
	defer os.Remove(file)
	return f.Unpack(f.t.Context(), file, isCorpus)
}

func isCorpus(name string) bool { return strings.HasSuffix(name, ".txt") }

func (f *fake) wantUnpacked(pack []byte, want Unpacked) {
	f.t.Helper()
	if got, err := f.unpack(pack); err != nil || !reflect.DeepEqual(got, want) {
		f.t.Fatalf("got %+v and %v, want %+v", got, err, want)
	}
}

type member struct {
	name, text string
	mode       fs.FileMode
}

func zipOf(t *testing.T, comment string, members ...member) []byte {
	var pack bytes.Buffer
	archive := zip.NewWriter(&pack)
	for _, m := range members {
		header := &zip.FileHeader{Name: m.name}
		header.SetMode(m.mode | 0o644)
		w, err := archive.CreateHeader(header)
		must(t, err)
		_, err = w.Write([]byte(m.text))
		must(t, err)
	}
	must(t, archive.SetComment(comment))
	must(t, archive.Close())
	return pack.Bytes()
}

const oldKey = "corpus-0123456789abcdef"

// format1 is a pack as the first release wrote it.
var format1 = []member{
	{name: "stages/" + oldKey + "/lock"}, {name: "stages/" + oldKey + "/name.txt", text: "old\n"},
	{name: "stages/" + oldKey + "/record.json", text: `{"format": 1, "name": "old", "kind": "corpus", "version": 1, "needs": null}`},
	{name: "stages/" + oldKey + "/train.en", text: "a line\n"},
}

func TestEveryDamagedPackIsRefusedOrHarmless(t *testing.T) {
	from, sound := newFake(t), newFake(t)
	a := from.step("a")
	from.fill(a)
	pack := from.pack(a)
	sound.wantUnpacked(pack, Unpacked{Added: 1})
	members := func(pack string) (map[string]string, error) {
		v, err := verify(t.Context(), strings.NewReader(pack), int64(len(pack)), isCorpus)
		if err != nil {
			return nil, err
		}
		texts := map[string]string{}
		for _, member := range v.pack.File {
			text, err := fs.ReadFile(v.pack, member.Name)
			must(t, err)
			texts[member.Name] = string(text)
		}
		return texts, nil
	}
	want, err := members(string(pack))
	must(t, err)
	for i, text := range damaged(pack) {
		got, refusal := members(text)
		if refusal == nil && !maps.Equal(got, want) {
			t.Fatalf("byte %d, damage %d: the pack passes with %v", i/9, i%9, got)
		}
		if i%199 == 0 { // the disk is too slow for them all
			to := newFake(t)
			_, err := to.unpack([]byte(text))
			if got := to.contents(); (err == nil) != (refusal == nil) || err == nil && !maps.Equal(got, sound.contents()) || err != nil && len(got) > 0 {
				t.Fatalf("byte %d, damage %d: error %v, and the store has %v", i/9, i%9, err, got)
			}
		}
	}
}

func TestBadPacksChangeNothing(t *testing.T) {
	with := func(m member) []byte { return zipOf(t, "", append(slices.Clone(format1), m)...) }
	const dir = "stages/" + oldKey + "/"
	for name, pack := range map[string][]byte{
		"parent folder": with(member{name: dir + "../../outside.txt"}), "corpus elsewhere": with(member{name: "corpora/../outside.txt"}),
		"absolute": with(member{name: "/" + dir + "x"}), "backslash": with(member{name: dir + `..\x`}), "NUL": with(member{name: dir + "x\x00"}),
		"no key": with(member{name: "stages/x/y"}), "no corpus": with(member{name: "corpora/x.sh"}), "nested corpus": with(member{name: "corpora/x/y.txt"}),
		"duplicate": with(member{name: dir + "train.en"}), "other case": with(member{name: dir + "TRAIN.en"}),
		"file as a folder": with(member{name: dir + "train.en/x"}), "symlink": with(member{dir + "link", "train.en", fs.ModeSymlink}),
		"no record":    with(member{name: "stages/model-0123456789abcdef/model.npz"}),
		"missing need": with(member{name: "stages/model-0123456789abcdef/record.json", text: `{"format": 1, "needs": ["vocab-0123456789abcdef"]}`}),
		"empty":        zipOf(t, ""), "miscounted": zipOf(t, "heirloom pack 2, 5 members", format1...),
	} {
		f := newFake(t)
		if _, err := f.unpack(pack); err == nil || !strings.Contains(err.Error(), "nothing was unpacked") || len(f.contents()) > 0 {
			t.Errorf("%s: got %v, and the store has %v", name, err, f.contents())
		}
	}
}

func TestNewerPack(t *testing.T) {
	for _, pack := range [][]byte{
		zipOf(t, "heirloom pack 3, 1 members", member{name: "models/x"}),
		zipOf(t, "heirloom pack 10"),
		zipOf(t, "", member{name: "stages/" + oldKey + "/record.json", text: `{"format": 3}`}),
	} {
		if _, err := newFake(t).unpack(pack); err == nil || !strings.Contains(err.Error(), "update Heirloom") || strings.Contains(err.Error(), "damaged") {
			t.Errorf("got %v", err)
		}
	}
}

func TestFormat1Pack(t *testing.T) {
	f, pack := newFake(t), zipOf(t, "", format1...)
	f.wantUnpacked(pack, Unpacked{Added: 1})
	f.wantUnpacked(pack, Unpacked{Had: 1})
	if f.states()[oldKey] != OtherCode || f.contents()["stages/"+oldKey+"/train.en"] != "a line\n" {
		t.Errorf("the store has %v", f.contents())
	}
}

func TestUnpackMendsAndReplacesNothingSound(t *testing.T) {
	from, f := newFake(t), newFake(t)
	a, b, c := from.chain()
	pack := from.pack(a, b, c)
	f.wantUnpacked(pack, Unpacked{Added: 3})
	want := f.contents()
	sound, err := os.Stat(f.file(a, second))
	must(t, err)
	f.overwrite(a, first, "wrong")
	f.overwrite(b, recordFile, "{")
	must(t, os.Remove(f.file(c, recordFile))) // as when unpacking is killed
	must(t, os.Remove(f.file(c, second)))
	f.wantUnpacked(pack, Unpacked{Added: 2, Had: 1})
	if now, _ := os.Stat(f.file(a, second)); !maps.Equal(f.contents(), want) || !os.SameFile(sound, now) || !f.Has(c.Key) {
		t.Errorf("the store has %v", f.contents())
	}
}

func TestUnpackKeepsOwnResults(t *testing.T) {
	from := newFake(t)
	a, b, c := from.chain()
	pack := from.pack(a, b, c)
	for name, prepare := range map[string]func(f *fake){
		"another result": func(f *fake) { f.machine = "'"; f.fill(f.step("a")) },
		"a newer format": func(f *fake) { f.fill(f.step("a")); f.makeNewer(a) },
	} {
		f := newFake(t)
		prepare(f)
		must(t, writeText(f.corpus("text.txt"), "own"))
		before := f.contents()
		if f.wantUnpacked(pack, Unpacked{Skipped: 2, Different: []string{a.Key}}); !maps.Equal(before, f.contents()) {
			t.Errorf("%s: the store has %v", name, f.contents())
		}
	}
	f := newFake(t)
	f.machine = "'"
	f.interrupt(f.step("a"))
	f.wantUnpacked(pack, Unpacked{Added: 3})
	if f.read(a, second) != "a" || !slices.Contains(slices.Collect(maps.Values(f.contents())), "a'") {
		t.Errorf("unfinished work is mixed in or lost: %v", f.contents())
	}
}

func TestPackRefusesWhatWouldNotUnpack(t *testing.T) {
	f := newFake(t)
	a, b, c := f.chain()
	file := filepath.Join(t.TempDir(), "pack.zip")
	refused := func(file, want string, keys ...string) {
		t.Helper()
		if err := f.Pack(t.Context(), file, keys, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	refused(f.file(a, first), "exists", a.Key)
	refused(file, "made from", b.Key)
	f.overwrite(c, first, "wrong")
	refused(file, "damaged", a.Key, b.Key, c.Key)
	f.remake(a)
	refused(file, "made from", a.Key, b.Key)
	if left, _ := os.ReadDir(filepath.Dir(file)); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}
