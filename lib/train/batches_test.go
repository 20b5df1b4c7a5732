package train

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

func TestBatchesAreFullAlignedFairAndOfFewShapes(t *testing.T) {
	r, pairs, total := rand.New(rand.NewPCG(1, 1)), make([]Pair, 3000), 0
	for i := range pairs { // both sides of pair i hold only the id i
		n := min(99, 2+int(14*r.ExpFloat64()))
		pairs[i] = Pair{slices.Repeat([]int32{int32(i)}, n), slices.Repeat([]int32{int32(i)}, 1+n*(70+r.IntN(30))/100)}
		total += len(pairs[i].Target)
	}
	const epochs = 4
	seen, shapes, tokens, positions := make([]int, len(pairs)), map[[3]int]bool{}, 0, 0
	for b, err := range (Recipe{BatchTokens: 800, Seed: 1}).Batches(InMemory(pairs)) {
		must(b, err)
		rows := len(b.Source.Sentences)
		shapes[[3]int{rows, b.Source.Length, b.Target.Length}] = true
		for row, sources := range b.Source.Sentences {
			targets := b.Target.Sentences[row]
			if len(slices.Concat(sources...)) > b.Source.Length || len(slices.Concat(targets...)) > b.Target.Length {
				t.Fatal("a row overflows")
			}
			for i := range sources {
				if seen[sources[i][0]]++; sources[i][0] != targets[i][0] {
					t.Fatal("a source lies beside another pair's target")
				}
			}
		}
		if rows*max(b.Source.Length, b.Target.Length) > 800 {
			t.Fatalf("%d rows of %d exceed the budget", rows, b.Source.Length)
		}
		if tokens, positions = tokens+b.Tokens(), positions+rows*b.Target.Length; tokens >= epochs*total {
			break
		}
	}
	if fill := float64(tokens) / float64(positions); fill < 0.9 || len(shapes) > 3 {
		t.Errorf("%.2f of the positions are used, in shapes %v", fill, shapes)
	}
	if slices.Min(seen) < epochs-1 || slices.Max(seen) > epochs+1 {
		t.Errorf("in %d epochs pairs were seen from %d to %d times", epochs, slices.Min(seen), slices.Max(seen))
	}
}

func TestOnePairFillsABatch(t *testing.T) {
	for tokens, want := range map[int]int{1: 2, 30: 20} {
		for b, err := range (Recipe{BatchTokens: tokens, Seed: 1}).Batches(InMemory([]Pair{{[]int32{2, 3, 1}, []int32{4, 1}}})) {
			if err != nil || b.Tokens() != want {
				t.Errorf("a budget of %d gave %d tokens, want %d", tokens, b.Tokens(), want)
			}
			break
		}
	}
}

func TestLongPairsAreDroppedNotCut(t *testing.T) {
	vocab := wordpiece.Build([]string{"a a a a"}, 100)
	got := Encode(corpus.Corpus{{Source: "a a", Target: "a"}, {Source: "a", Target: "a a a"}}, vocab, 3)
	if len(got) != 1 || len(got[0].Source) != 3 || got[0].Source[2] != wordpiece.EOS {
		t.Errorf("got %v", got)
	}
}
