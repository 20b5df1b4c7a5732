package corpus

import (
	"cmp"
	"errors"
	"iter"
	"slices"
)

// A Stream is pairs or lines that may not fit in memory. Each call reads them anew, in the same order,
// and hands them to visit until that returns an error.
type Stream[T any] func(visit func(T) error) error

// errEnough ends a stream early, and is no failure.
var errEnough = errors.New("read enough")

// StreamOf streams a list.
func StreamOf[T any](items []T) Stream[T] {
	return func(visit func(T) error) error {
		for _, item := range items {
			if err := visit(item); err != nil {
				return err
			}
		}
		return nil
	}
}

// Beside pairs each source with the target at the same index. If one side ends first, it fails with uneven.
func Beside(sources, targets Stream[string], uneven error) Stream[Pair] {
	return func(visit func(Pair) error) error {
		var targetErr error
		next, stop := iter.Pull(func(yield func(string) bool) {
			targetErr = targets(func(line string) error {
				if !yield(line) {
					return errEnough
				}
				return nil
			})
		})
		defer stop()
		err := sources(func(source string) error {
			target, ok := next()
			if !ok {
				return cmp.Or(targetErr, uneven)
			}
			return visit(Pair{source, target})
		})
		if err != nil {
			return err
		}
		if _, more := next(); more {
			return uneven
		}
		return targetErr
	}
}

// Map changes each item of a stream.
func Map[T, U any](s Stream[T], change func(T) U) Stream[U] {
	return func(visit func(U) error) error {
		return s(func(item T) error { return visit(change(item)) })
	}
}

// Concat streams one after the other.
func Concat[T any](streams ...Stream[T]) Stream[T] {
	return func(visit func(T) error) error {
		return StreamOf(streams)(func(s Stream[T]) error { return s(visit) })
	}
}

// Chunks groups a stream into lists of size items; the last may have fewer. The receiver may keep each.
func Chunks[T any](s Stream[T], size int) Stream[[]T] {
	return func(visit func([]T) error) error {
		var chunk []T
		err := s(func(item T) error {
			if chunk = append(chunk, item); len(chunk) < size {
				return nil
			}
			full := chunk
			chunk = nil
			return visit(full)
		})
		if err != nil || chunk == nil {
			return err
		}
		return visit(chunk)
	}
}

// Keep leaves out the items that fail a test.
func (s Stream[T]) Keep(test func(T) bool) Stream[T] {
	return func(visit func(T) error) error {
		return s(func(item T) error {
			if !test(item) {
				return nil
			}
			return visit(item)
		})
	}
}

// Slice streams the items from index from up to, but not including, index to. It reads no further.
func (s Stream[T]) Slice(from, to int) Stream[T] {
	return func(visit func(T) error) error {
		index, enough := -1, errors.New("the slice has ended") // its own, as visit may end early too
		err := s(func(item T) error {
			if index++; index >= to {
				return enough
			} else if index < from {
				return nil
			}
			return visit(item)
		})
		if errors.Is(err, enough) {
			return nil
		}
		return err
	}
}

// Each visits every item.
func (s Stream[T]) Each(visit func(T)) error {
	return s(func(item T) error { visit(item); return nil })
}

// Collect reads the stream into memory.
func (s Stream[T]) Collect() (items []T, err error) {
	err = s.Each(func(item T) { items = append(items, item) })
	return items, err
}

// Count reads the stream to learn its length.
func (s Stream[T]) Count() (n int, err error) {
	err = s.Each(func(T) { n++ })
	return n, err
}

// pickedAtOnce bounds the items that Pick holds in memory.
const pickedAtOnce = 1 << 18

// Pick streams the items at some distinct indices, in one pass. Up to 262,144 come in the order of indices;
// more are put in that order only so many at a time.
func (s Stream[T]) Pick(indices []int32) Stream[T] {
	type picked struct {
		rank int32 // in indices
		item T
	}
	ranks := make([]int32, len(indices)) // in the order in which the stream has them
	for i := range ranks {
		ranks[i] = int32(i)
	}
	slices.SortFunc(ranks, func(a, b int32) int { return cmp.Compare(indices[a], indices[b]) })
	return func(visit func(T) error) error {
		var held []picked
		flush := func() error {
			slices.SortFunc(held, func(a, b picked) int { return cmp.Compare(a.rank, b.rank) })
			for _, p := range held {
				if err := visit(p.item); err != nil {
					return err
				}
			}
			held = held[:0]
			return nil
		}
		index, left := int32(-1), ranks
		err := s(func(item T) error {
			if index++; len(left) > 0 && indices[left[0]] == index {
				held, left = append(held, picked{left[0], item}), left[1:]
			}
			if len(held) == pickedAtOnce {
				return flush()
			}
			return nil
		})
		if err != nil {
			return err
		}
		return flush()
	}
}
