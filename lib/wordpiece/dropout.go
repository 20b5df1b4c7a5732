package wordpiece

import "math/rand/v2"

// Resegment is subword dropout: it cuts the text of some ids again, and passes over each longest match with a
// probability, for the next longest. The text stays the same, and so does an EOS at the end.
func (v *Vocab) Resegment(ids []int32, probability float64, random *rand.Rand) []int32 {
	var text []byte
	for _, id := range ids {
		if id >= reserved {
			text = append(text, v.subwords[id]...)
		}
	}
	again := make([]int32, 0, len(ids)+len(ids)/4)
	for len(text) > 0 {
		index, size := v.trie.longest(text)
		for random.Float64() < probability {
			shorter, shorterSize := v.trie.longest(text[:size-1])
			if shorterSize == 0 {
				break
			}
			index, size = shorter, shorterSize
		}
		again, text = append(again, reserved+index), text[size:]
	}
	if len(ids) > 0 && ids[len(ids)-1] == EOS {
		again = append(again, EOS)
	}
	return again
}
