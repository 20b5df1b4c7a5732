package inspect

import (
	"slices"
	"unicode/utf8"
)

// sampleSize is the most lines from which a side is described.
const sampleSize = 4096

// A sampler keeps evenly spaced blocks of consecutive items from a stream of unknown length.
// When it has too many, it drops every other one and doubles its stride.
type sampler[T any] struct {
	blocks             [][]T // block i starts at item i*stride*size
	size, most, stride int
	seen               int
}

func newSampler[T any](size, most int) *sampler[T] {
	return &sampler[T]{size: size, most: most, stride: 1}
}

func (s *sampler[T]) add(item T) {
	at := s.seen % (s.stride * s.size)
	s.seen++
	if at >= s.size {
		return
	}
	if at == 0 {
		if len(s.blocks) == s.most {
			for i := range s.most / 2 {
				s.blocks[i] = s.blocks[2*i]
			}
			s.blocks, s.stride = s.blocks[:s.most/2], 2*s.stride
		}
		s.blocks = append(s.blocks, nil)
	}
	s.blocks[len(s.blocks)-1] = append(s.blocks[len(s.blocks)-1], item)
}

func (s *sampler[T]) items() []T { return slices.Concat(s.blocks...) }

// typical returns the first item whose text is long enough to show its language and fits a table, or else the first.
func typical[T any](items []T, text func(T) string) (found T) {
	for i, item := range items {
		if n := utf8.RuneCountInString(text(item)); 25 <= n && n <= 80 {
			return item
		} else if i == 0 {
			found = item
		}
	}
	return found
}
