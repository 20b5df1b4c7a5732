package main

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/experiment"
)

func TestAPackSparesAClassTheTraining(t *testing.T) {
	t.Setenv("HEIRLOOM_HOME", t.TempDir())
	t.Setenv("HEIRLOOM_SCALE", "smoke")
	pack := filepath.Join(t.TempDir(), "class.zip")
	fails := func(want string, args ...string) {
		t.Helper()
		if _, log, status := heirloom(t, "", args...); status != 1 || !strings.Contains(log, want) {
			t.Errorf("%v: status %d, and no %q in %s", args, status, want, log)
		}
	}
	fails("run heirloom reproduce", "runs", "pack", pack, "0")
	run := []string{"reproduce", "0", "--out", t.TempDir()}
	want := succeed(t, "", run...)
	succeed(t, "", "runs", "pack", pack, "0")
	fails("exists", "runs", "pack", pack, "0")

	home := t.TempDir()
	t.Setenv("HEIRLOOM_HOME", home)
	succeed(t, "", "runs", "unpack", pack)
	if got, log, _ := heirloom(t, "", run...); got != want || strings.Contains(log, "Backend") {
		t.Errorf("the student's tables differ, or something was computed:\n%s", log)
	}

	t.Run("a student's own parent is kept, and gets no other's child", func(t *testing.T) {
		runs := must(experiment.Runs())
		key := func(name string) string {
			return runs[slices.IndexFunc(runs, func(r experiment.Run) bool { return r.Name == name })].Key
		}
		own := filepath.Join(home, "stages", key("FIEN parent"), "model.npz")
		write(t, own, "from another processor")
		succeed(t, "", "runs", "prune", "--yes", key("ETEN child (25%) of FIEN"))
		out := succeed(t, "", "runs", "unpack", pack)
		if !strings.Contains(out, key("FIEN parent")) || read(own) != "from another processor" || len(must(experiment.Runs())) != len(runs)-3 {
			t.Error(out)
		}
	})
	t.Run("a damaged or foreign file", func(t *testing.T) {
		t.Setenv("HEIRLOOM_HOME", filepath.Join(t.TempDir(), "home"))
		whole := []byte(read(pack))
		flipped := slices.Clone(whole)
		flipped[bytes.Index(whole, []byte("weights/embedding.npy"))+500] ^= 1
		var foreign bytes.Buffer
		w := zip.NewWriter(&foreign)
		must(w.Create("../escaped"))
		must(0, w.Close())
		for _, content := range [][]byte{whole[:len(whole)/2], flipped, foreign.Bytes()} {
			fails("damaged, or is not from", "runs", "unpack", file(t, string(content)))
		}
		succeed(t, "", "runs", "unpack", pack)
		if got := succeed(t, "", run...); got != want || len(must(os.ReadDir(filepath.Dir(experiment.Home())))) != 1 {
			t.Error("the tables differ, or a file has left the store")
		}
	})
}
