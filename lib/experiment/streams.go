package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/stage"
)

// Text goes into and out of the store as streams, so that a corpus need not fit in memory.

var errUneven = errors.New("two stored files that belong together have different numbers of lines")

// Stream returns one part of a corpus, pair by pair.
func (lab *Lab) Stream(c Corpus, part Part) corpus.Stream[corpus.Pair] {
	return corpus.Beside(lab.streamLines(c, string(part)+"."+c.Source), lab.streamLines(c, string(part)+"."+c.Target), errUneven)
}

// Text returns one part of a corpus, in memory.
func (lab *Lab) Text(c Corpus, part Part) (corpus.Corpus, error) {
	return lab.Stream(c, part).Collect()
}

// streamLines streams a file of a stage's result.
func (lab *Lab) streamLines(s Stage, file string) corpus.Stream[string] {
	return func(visit func(string) error) error {
		path, err := lab.Path(s, file)
		if err != nil {
			return err
		}
		return corpus.StreamStored(path)(func(line string) error { return cmp.Or(lab.ctx.Err(), visit(line)) })
	}
}

// readFrom parses a file of a stage's result.
func readFrom[T any](lab *Lab, s Stage, file string, read func(r io.Reader, name string) (T, error)) (value T, err error) {
	path, err := lab.Path(s, file)
	if err != nil {
		return value, err
	}
	f, err := os.Open(path)
	if err != nil {
		return value, err
	}
	defer func() { _ = f.Close() }()
	return read(f, path)
}

// write stores the parts of c.
func (c Corpus) write(lab *Lab, dir string, r *stage.Record, s Splits) error {
	bar := lab.Display.Progress(c.String()+", pairs", 0)
	defer bar.Close("")
	for part, pairs := range map[Part]corpus.Stream[corpus.Pair]{Train: s.Train, Dev: corpus.StreamOf(s.Dev), Test: corpus.StreamOf(s.Test)} {
		stem, hash, n := filepath.Join(dir, string(part)+"."), corpus.NewHasher(), 0
		err := streamTo(stem+c.Source, func(source func(string) error) error {
			return streamTo(stem+c.Target, func(target func(string) error) error {
				return pairs(func(p corpus.Pair) error {
					if n++; n%10_000 == 0 {
						bar.Update(n, 0)
					}
					hash.Add(p)
					return cmp.Or(lab.ctx.Err(), source(p.Source), target(p.Target))
				})
			})
		})
		if err != nil {
			return err
		}
		r.Hashes[string(part)], r.Counts[string(part)] = hash.Sum(), n
	}
	switch {
	case r.Counts["train"] > 0:
		return nil
	case r.Counts["removed"] > 0 && r.Counts["filtered"] == 0:
		return errors.New("every pair has a sentence of a dev or test set, which leaves none to train on; give other sentences there")
	}
	return errors.New("no pair is left to train on")
}

// streamTo writes lines to a file, atomically.
func streamTo(path string, lines corpus.Stream[string]) error {
	return stage.WriteFile(path, func(w io.Writer) error { return writeLines(w, lines) })
}

func writeLines(w io.Writer, lines corpus.Stream[string]) error {
	return lines(func(line string) error {
		if strings.Contains(line, "\n") { // from a user's operation or system
			return fmt.Errorf("%.60q has a line break, which would shift every later sentence; pass it through corpus.Clean", line)
		}
		_, _ = io.WriteString(w, line) // an error stays, and the next write returns it
		_, err := io.WriteString(w, "\n")
		return err
	})
}
