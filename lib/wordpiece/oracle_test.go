package wordpiece

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

func sharedPath(tb testing.TB, name string) string {
	tb.Helper()
	dir := os.Getenv("HEIRLOOM_SHARED")
	if dir == "" {
		tb.Skip("HEIRLOOM_SHARED is not set, so the WMT text and Tensor2Tensor's output are not at hand")
	}
	return filepath.Join(dir, name)
}

func sharedLines(tb testing.TB, name string) []string {
	tb.Helper()
	lines, err := corpus.ReadLines(sharedPath(tb, name))
	if err != nil {
		tb.Fatal(err)
	}
	return lines
}

func TestEqualsTensor2Tensor(t *testing.T) {
	want, err := os.ReadFile(sharedPath(t, "oracles/wordpiece/vocab.4000"))
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, name := range []string{"newsdev2018.en-et.en", "newsdev2018.en-et.et", "newsdev2020.en-iu.iu"} {
		lines = append(lines, sharedLines(t, "corpora/wmt/"+name)[:2000]...)
	}
	built := Build(lines, 4000)
	if !bytes.Equal(built.file(), want) {
		t.Errorf("the vocabulary of %d subwords differs from Tensor2Tensor's", built.Size())
	}
	loaded, err := Read(bytes.NewReader(want))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"newstest2018.en-cs.cs", "newstest2020.en-iu.iu"} {
		text := sharedLines(t, "corpora/wmt/"+name)
		for i, ids := range sharedLines(t, "oracles/wordpiece/"+name+".ids") {
			for _, v := range []*Vocab{built, loaded} {
				if got := fmt.Sprint(v.Encode(strings.TrimFunc(text[i], corpus.IsSpace))); got != "["+ids+"]" {
					t.Fatalf("%s, line %d: got %s, want [%s]", name, i+1, got, ids)
				}
			}
		}
	}
}
