package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/stage"
)

func TestAPackSparesAClassTheTraining(t *testing.T) {
	t.Setenv("HEIRLOOM_HOME", t.TempDir())
	t.Setenv("HEIRLOOM_SCALE", "smoke")
	pack := filepath.Join(t.TempDir(), "class.zip")
	refused(t, []string{"runs", "pack", pack, "0"}, "run heirloom reproduce")
	run := []string{"reproduce", "0", "--out", t.TempDir()}
	want := succeed(t, "", run...)
	succeed(t, "", "runs", "pack", pack, "0")
	refused(t, []string{"runs", "pack", pack, "0"}, "exists")

	home := t.TempDir()
	t.Setenv("HEIRLOOM_HOME", home)
	succeed(t, "", "runs", "unpack", pack)
	plan := succeed(t, "", append(run, "--dry-run")...)
	if got, log, _ := heirloom(t, "", run...); got != want || strings.Contains(plan, "to do") || strings.Contains(log, "greedy dev") {
		t.Errorf("the student's tables differ, or something was computed:\n%s", log)
	}

	t.Run("a student's own parent is kept, and gets no other's child", func(t *testing.T) {
		runs := stored()
		own, record := stageFile("FIEN parent", "model.npz"), stageFile("FIEN parent", "record.json")
		child := keyOf("ETEN child (25%) of FIEN")
		sum := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
		// The record must vouch for the other result, or that would only be a damaged one.
		var r stage.Record
		must(0, json.Unmarshal([]byte(read(record)), &r))
		zeros := strings.Repeat("0", len(r.Checksum))
		text := strings.NewReplacer(r.Checksum, zeros, sum(read(own)), sum("from another processor")).Replace(read(record))
		succeed(t, "", "runs", "prune", "--yes", child)
		write(t, record, strings.Replace(text, zeros, sum(text), 1))
		write(t, own, "from another processor")
		out := succeed(t, "", "runs", "unpack", pack)
		if !strings.Contains(out, keyOf("FIEN parent")) || read(own) != "from another processor" || len(stored()) != len(runs)-3 {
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
			refused(t, []string{"runs", "unpack", file(t, string(content))}, "damaged, or is not from")
		}
		succeed(t, "", "runs", "unpack", pack)
		if got := succeed(t, "", run...); got != want || len(must(os.ReadDir(filepath.Dir(experiment.Home())))) != 1 {
			t.Error("the tables differ, or a file has left the store")
		}
	})
}

func TestAPackCannotReachOutOfAStagesFolder(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HEIRLOOM_HOME", home)
	write(t, filepath.Join(home, "notes.txt"), "mine")
	var pack bytes.Buffer
	w := zip.NewWriter(&pack)
	must(io.WriteString(must(w.Create("stages/../record.json")), `{"format": 1}`))
	must(io.WriteString(must(w.Create("stages/../notes.txt")), "theirs"))
	must(0, w.Close())
	refused(t, []string{"runs", "unpack", file(t, pack.String())}, "nothing was unpacked")
	if got := contents(home); !maps.Equal(got, map[string]string{"notes.txt": "mine"}) {
		t.Errorf("the store holds %q", got)
	}
}
