package train

import (
	"cmp"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// A Batch holds pairs packed into rows. The n-th sentence of a source row belongs to the n-th of its target row.
type Batch struct{ Source, Target transformer.Rows }

// Tokens counts the target's tokens, EOS included and padding not.
func (b Batch) Tokens() int {
	n := 0
	for _, row := range b.Target.Sentences {
		for _, sentence := range row {
			n += len(sentence)
		}
	}
	return n
}

// window is how many pairs are packed together: more fill the rows better, but take longer to pack.
const window = 1000

// Batches packs a dataset into batches of about BatchTokens on the longer side, epoch after epoch without end,
// in an order that depends only on Seed. The batches have at most three shapes.
func (r Recipe) Batches(data Dataset) iter.Seq2[Batch, error] {
	return r.batches(data, rowShapes(data.Total, data.Longest))
}

func (r Recipe) batches(data Dataset, shapes []lengths) iter.Seq2[Batch, error] {
	return func(yield func(Batch, error) bool) {
		open := make([]Batch, len(shapes)) // the unfinished batch of each shape
		random := rand.New(rand.NewPCG(r.Seed, 1))
		for pool, err := range data.pools(random) {
			if err != nil {
				yield(Batch{}, err)
				return
			}
			random.Shuffle(len(pool), func(i, j int) { pool[i], pool[j] = pool[j], pool[i] })
			for some := range slices.Chunk(pool, window) {
				rows := pack(r.augment(some, data, random), shapes)
				random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
				for _, row := range rows {
					b, shape := &open[row.shape], shapes[row.shape]
					b.Source = transformer.Rows{Sentences: append(b.Source.Sentences, row.sources), Length: shape.Source}
					b.Target = transformer.Rows{Sentences: append(b.Target.Sentences, row.targets), Length: shape.Target}
					if (len(b.Source.Sentences)+1)*max(shape.Source, shape.Target) > r.BatchTokens {
						if !yield(*b, nil) {
							return
						}
						*b = Batch{}
					}
				}
			}
		}
	}
}

// lengths are a number of tokens on each side.
type lengths struct{ Source, Target int }

func (r lengths) holds(p Pair) bool { return len(p.Source) <= r.Source && len(p.Target) <= r.Target }

// rowShapes returns the sizes of row to use, the shortest first. Attention costs the square of a row's length,
// so short pairs get short rows. The sides are in the corpus's own proportion, so that both fill up together.
func rowShapes(total, longest lengths) []lengths {
	var shapes []lengths
	for _, length := range []int{32, 64} {
		if length < max(longest.Source, longest.Target) {
			side := func(n int) int {
				fraction := float64(n) / float64(max(total.Source, total.Target))
				return max(4, 4*int(math.Round(fraction*float64(length)/4)))
			}
			shapes = append(shapes, lengths{side(total.Source), side(total.Target)})
		}
	}
	return append(shapes, longest)
}

// oneShape is the size of every row on XLA, whose loop needs one. As far as it can, it follows from the recipe and not
// from the corpus, so that a parent and its children share a compilation.
func (r Recipe) oneShape(longest lengths) lengths {
	const aligned = 8 // a GPU pads any other size before every matrix product, which takes an eighth of a step
	roundUp := func(n, unit int) int { return (n + unit - 1) / unit * unit }
	need := max(longest.Source, longest.Target, 1)
	length := roundUp(max(need, min(r.MaxLength, roundUp(need, 128))), aligned)
	length = max(length, r.BatchTokens/max(r.BatchTokens/length, 1)/aligned*aligned) // so that the rows fill the batch
	return lengths{length, length}
}

type row struct {
	sources, targets []transformer.Sentence
	shape            int
	free             lengths
}

// pack puts each pair, the longest first, into the first row with room for it, or else starts the shortest row
// that holds it. It reorders pairs.
func pack(pairs []Pair, shapes []lengths) []row {
	slices.SortStableFunc(pairs, func(a, b Pair) int {
		return cmp.Compare(len(b.Source)+len(b.Target), len(a.Source)+len(a.Target))
	})
	var rows []row
	for _, p := range pairs {
		i := 0
		for i < len(rows) && !rows[i].free.holds(p) {
			i++
		}
		if i == len(rows) {
			shape := slices.IndexFunc(shapes, func(r lengths) bool { return r.holds(p) })
			rows = append(rows, row{shape: shape, free: shapes[shape]})
		}
		r := &rows[i]
		r.sources, r.targets = append(r.sources, p.Source), append(r.targets, p.Target)
		r.free = lengths{r.free.Source - len(p.Source), r.free.Target - len(p.Target)}
	}
	return rows
}
