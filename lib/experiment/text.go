package experiment

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"path/filepath"

	"github.com/google/renameio/v2"
	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// Text goes into and out of the store as streams, so that a corpus need not fit in memory.

// Stream returns one part of a corpus, pair by pair. Read to its end, it reports a file that has been damaged.
func (lab *Lab) Stream(c Corpus, part Part) corpus.Stream[corpus.Pair] {
	return func(visit func(corpus.Pair) error) error {
		stem, err := lab.Path(c, string(part)+".")
		record, recordErr := lab.Record(c)
		if err = cmp.Or(err, recordErr); err != nil {
			return err
		}
		damaged := fmt.Errorf("%s%s or its other side is damaged; delete its folder to compute it again", stem, c.Source)
		hash := corpus.NewHasher()
		err = corpus.Beside(corpus.StreamStored(stem+c.Source), corpus.StreamStored(stem+c.Target), damaged)(func(p corpus.Pair) error {
			hash.Add(p)
			return cmp.Or(lab.ctx.Err(), visit(p))
		})
		if err == nil && hash.Sum() != record.Hashes[string(part)] {
			return damaged
		}
		return err
	}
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

// write stores the training pairs of c, with its dev and test sets.
func (c Corpus) write(lab *Lab, dir string, r *Record, train corpus.Stream[corpus.Pair], dev, test corpus.Corpus) error {
	bar := lab.Display.Progress(c.String()+", pairs", 0)
	defer bar.Close("")
	r.Hashes, r.Counts = map[string]string{}, map[string]int{}
	for part, pairs := range map[Part]corpus.Stream[corpus.Pair]{Train: train, Dev: corpus.StreamOf(dev), Test: corpus.StreamOf(test)} {
		stem, hash, n := filepath.Join(dir, string(part)+"."), corpus.NewHasher(), 0
		err := streamTo(stem+c.Source, func(source func(string) error) error {
			return streamTo(stem+c.Target, func(target func(string) error) error {
				return pairs(func(p corpus.Pair) error {
					if n++; n%10_000 == 0 {
						bar.Update(n, 0)
					}
					hash.Add(p)
					return cmp.Or(source(p.Source), target(p.Target))
				})
			})
		})
		if err != nil {
			return err
		}
		r.Hashes[string(part)], r.Counts[string(part)] = hash.Sum(), n
	}
	return nil
}

// streamTo writes lines to a file, atomically.
func streamTo(path string, lines corpus.Stream[string]) error {
	return writeTo(path, func(w io.Writer) error {
		return lines(func(line string) error {
			_, _ = io.WriteString(w, line) // an error stays, and the next write returns it
			_, err := io.WriteString(w, "\n")
			return err
		})
	})
}

// writeTo gives write a buffered file, which replaces path once it is whole.
func writeTo(path string, write func(io.Writer) error) error {
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o644))
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // removes the temporary file after an error that is reported
	w := bufio.NewWriterSize(file, 1<<18)
	if err = cmp.Or(write(w), w.Flush()); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

// counted adds to n each item that passes through a stream.
func counted[T any](s corpus.Stream[T], n *int) corpus.Stream[T] {
	return s.Keep(func(T) bool { *n++; return true })
}
