package transformer

import (
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/heirloom-mt/heirloom/lib/backend"
)

// A Sentence is token ids, the last of which is EOS.
type Sentence = []int32

// Rows is one side of a batch on the host. Each row holds as many sentences as fit, end to end, so that little
// work is spent on padding; the model keeps them from seeing one another.
type Rows struct {
	Sentences [][]Sentence
	Length    int // of every row, padding included
}

// Upload copies the rows to the device, as [4, R, Length].
func (r Rows) Upload(b *backend.Backend) *tensors.Tensor {
	return backend.Upload(b, r.Flat(), 4, len(r.Sentences), r.Length)
}

// Flat lays out the four fields of tokens, one after another.
func (r Rows) Flat() []int32 {
	n := len(r.Sentences) * r.Length
	data := make([]int32, 4*n)
	ids, previous, position, segment := data[:n], data[n:], data[2*n:], data[3*n:]
	for i, row := range r.Sentences {
		at := i * r.Length
		for s, sentence := range row {
			copy(ids[at:], sentence)
			copy(previous[at+1:], sentence[:len(sentence)-1])
			for p := range sentence {
				position[at+p], segment[at+p] = int32(p), int32(s+1)
			}
			at += len(sentence)
		}
	}
	return data
}

// tokens are Rows inside a graph. Every field is [R, Length], and 0 at padding.
type tokens struct {
	ids      *graph.Node
	previous *graph.Node // the id one position to the left; there is no start token, so 0 where a sentence starts
	position *graph.Node // counted from 0 in each sentence
	segment  *graph.Node // which sentence of its row, counted from 1
}

func readRows(rows *graph.Node) tokens {
	rows.AssertDims(4, -1, -1)
	field := func(i int) *graph.Node { return graph.Squeeze(graph.SliceAxis(rows, 0, graph.AxisElem(i)), 0) }
	return tokens{field(0), field(1), field(2), field(3)}
}
