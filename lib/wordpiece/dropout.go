package wordpiece

import "math/rand/v2"

// Resegment is subword dropout: it cuts the text of some ids again, and passes over each longest match with a
// probability, for the next longest. The text stays the same, and so does an EOS at the end.
func (v *Vocab) Resegment(ids []int32, probability float64, random *rand.Rand) []int32 {
	if v.marian != nil {
		return v.splitSome(ids, probability, random)
	}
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

// splitSome is Resegment for Marian's ids, whose side is not known: it cuts a subword into the longest two that make it up.
func (v *Vocab) splitSome(ids []int32, probability float64, random *rand.Rand) (again []int32) {
	for _, id := range ids {
		subword, parts := v.subwords[id], []int32{id}
		if id >= reserved && id != v.marian.unknown && random.Float64() < probability {
			for at := range subword {
				if left, right := v.marian.ids[subword[:at]], v.marian.ids[subword[at:]]; min(left, right) >= reserved {
					parts = []int32{left, right}
				}
			}
		}
		again = append(again, parts...)
	}
	return again
}
