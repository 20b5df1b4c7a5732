package corpus

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func numbers(n int) Stream[int] {
	return func(visit func(int) error) error {
		for i := range n {
			if err := visit(i); err != nil {
				return err
			}
		}
		return nil
	}
}

func TestStreamsAgreeWithLists(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 50 {
		n := r.IntN(40)
		list, _ := Map(numbers(n), strconv.Itoa).Collect()
		c, from, size := Zip(list, list), r.IntN(n+1), 1+r.IntN(9)
		to := from + r.IntN(n-from+1)
		pairs := Beside(StreamOf(list), StreamOf(list), errors.New("uneven"))

		picked, err := pairs.Pick(Draw(to, n, 3)).Collect()
		if err != nil || !slices.Equal(picked, c.Sample(to, 3)) {
			t.Fatalf("a sample of %d in %d: got %v, %v", to, n, picked, err)
		}
		sliced, err := Concat(pairs.Slice(0, to).Slice(from, n), pairs.Slice(0, from)).Collect()
		if err != nil || !slices.Equal(sliced, slices.Concat(c[from:to], c[:from])) {
			t.Fatalf("%d to %d of %d: got %v, %v", from, to, n, sliced, err)
		}
		chunks, err := Chunks(StreamOf(list), size).Collect()
		if err != nil || !slices.EqualFunc(chunks, slices.Collect(slices.Chunk(list, size)), slices.Equal) {
			t.Fatalf("chunks of %d: got %v, %v", size, chunks, err)
		}
	}
}

func TestALargePickHasTheSameItems(t *testing.T) {
	indices := Draw(pickedAtOnce+1000, 2*pickedAtOnce, 1)
	got, _ := Map(numbers(2*pickedAtOnce).Pick(indices), func(i int) int32 { return int32(i) }).Collect()
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(indices))) {
		t.Errorf("got %d items for %d indices, or other ones", len(got), len(indices))
	}
}

func TestBesideReportsTheCause(t *testing.T) {
	uneven, broken := errors.New("uneven"), errors.New("broken")
	two, three := Map(numbers(2), strconv.Itoa), Map(numbers(3), strconv.Itoa)
	fails := Concat(two, func(func(string) error) error { return broken })
	for i, c := range []struct {
		sources, targets Stream[string]
		want             error
	}{{two, three, uneven}, {three, two, uneven}, {three, fails, broken}, {fails, three, broken}, {two, fails, broken}} {
		if _, err := Beside(c.sources, c.targets, uneven).Count(); !errors.Is(err, c.want) {
			t.Errorf("case %d: got %v, want %v", i, err, c.want)
		}
	}
}
