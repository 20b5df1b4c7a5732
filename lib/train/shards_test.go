package train

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

func firstBatches(text Dataset, n int) (batches []Batch) {
	for batch, err := range (Recipe{BatchTokens: 2000, Seed: 1}).Batches(text) {
		if batches = append(batches, must(batch, err)); len(batches) == n {
			break
		}
	}
	return batches
}

func TestShardsGiveTheBatchesOfTheTextInMemory(t *testing.T) {
	dir, c, vocab := t.TempDir(), capitals(shardPairs+3000, 1), capitalsVocab()
	write := func() Dataset {
		return must(OpenShards(dir, must(WriteShards(t.Context(), dir, corpus.StreamOf(c), vocab, 4, func(int) {}))))
	}
	text, want := write(), InMemory(Encode(c, vocab, 4))
	if want.Dropped = len(c) - want.Pairs; text.Counts != want.Counts || want.Dropped == 0 || !reflect.DeepEqual(firstBatches(text, 20), firstBatches(want, 20)) {
		t.Errorf("the batches differ, or %+v is not %+v", text.Counts, want.Counts)
	}

	t.Run("a second call writes only what is missing", func(t *testing.T) {
		before, second := must(os.Stat(shardPath(dir, 0))), must(os.ReadFile(shardPath(dir, 1)))
		if err := os.Remove(shardPath(dir, 1)); err != nil {
			t.Fatal(err)
		}
		if write(); !os.SameFile(before, must(os.Stat(shardPath(dir, 0)))) || !slices.Equal(second, must(os.ReadFile(shardPath(dir, 1)))) {
			t.Error("the first shard was written again, or the second differs")
		}
	})
	t.Run("damage is noticed", func(t *testing.T) {
		data := must(os.ReadFile(shardPath(dir, 1)))
		data[100] ^= 1
		if err := os.WriteFile(shardPath(dir, 1), data, 0o644); err != nil {
			t.Fatal(err)
		}
		for _, err := range (Recipe{BatchTokens: 2000, Seed: 1}).Batches(text) {
			if err == nil || !strings.Contains(err.Error(), "ids-1.zip is damaged") {
				t.Errorf("got %v", err)
			}
			break
		}
	})
}

func TestALargeTextIsReadEvenlyAndInPoolsFromAllOverIt(t *testing.T) {
	const blocks, epochs = 3*poolBlocks + 5, 3
	var text Dataset
	var read []int
	for i := range blocks {
		pairs := slices.Repeat([]Pair{{[]int32{2, 1}, []int32{2, 1}}}, 40)
		text.Counts, text.blocks = text.plus(count(pairs)), append(text.blocks, func() ([]Pair, error) {
			read = append(read, i)
			return pairs, nil
		})
	}
	firstBatches(text, 1)
	if len(read) > poolBlocks || slices.Min(read) > blocks/10 || slices.Max(read) < blocks*9/10 {
		t.Errorf("the first batch needed these blocks: %v", read)
	}
	read = nil
	firstBatches(text, epochs*text.Pairs/1000)
	for epoch := range slices.Chunk(read, blocks) {
		if len(slices.Compact(slices.Sorted(slices.Values(epoch)))) != blocks {
			t.Errorf("an epoch read %v", epoch)
		}
	}
	if len(read) != epochs*blocks || slices.Equal(read[:blocks], read[blocks:2*blocks]) {
		t.Errorf("%d blocks were read, or two epochs have one order", len(read))
	}
}
