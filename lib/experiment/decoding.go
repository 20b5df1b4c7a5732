package experiment

import (
	"cmp"
	"compress/gzip"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/stage"
)

const translationFile = "translation.txt"

// shardLines is the most work that an interruption can lose on a CPU. A GPU takes several shards at a time.
const shardLines = 1024

// A decoding writes the translation of some lines into a stage's folder, shard by shard.
type decoding struct {
	label   string
	by      Translator
	options search.Options
	lines   corpus.Stream[string]
	total   int
	dir     string
}

func (d decoding) shardPath(n int) string {
	return filepath.Join(d.dir, stage.Scratch, fmt.Sprintf("shard-%d.gob.gz", n))
}

// shards translates one in every so many, but not those that an earlier attempt finished. It returns the number of all.
func (d decoding) shards(lab *Lab, part, parts int) (n int, err error) {
	var decoder Decoder // opened at first use: to join shards needs none
	bar, lines, tokens := lab.Display.Progress(d.label, (d.total+parts-1)/parts), 0, 0
	defer func() {
		if bar.Close(""); decoder != nil {
			decoder.Close()
		}
	}()
	var group []string // the lines of the shards that are translated together, all but the last of them full
	var numbers []int
	flush := func() error {
		tokensBefore := tokens
		done, err := translateAll(lab, d.by, decoder, group, func(sentences, found int) {
			tokens = tokensBefore + found
			bar.Update(lines+min(sentences, len(group)), tokens)
		})
		for i := 0; i < len(numbers) && err == nil; i++ {
			err = writeShard(d.shardPath(numbers[i]), Decoded{done.Lines[i*shardLines : min((i+1)*shardLines, len(group))], done.Counts, done.Backend})
			done.Counts = nil
		}
		lines, group, numbers = lines+len(group), nil, nil
		return err
	}
	err = corpus.Chunks(d.lines, shardLines)(func(shard []string) error {
		if n++; (n-1)%parts != part {
			return nil
		}
		done, err := readShard(d.shardPath(n - 1))
		if err == nil && len(done.Lines) == len(shard) {
			lines += len(shard)
			return nil
		}
		if decoder == nil {
			if decoder, err = d.by.Decoder(lab, d.options); err != nil {
				return err
			}
		}
		group, numbers = append(group, shard...), append(numbers, n-1)
		if hungry, ok := decoder.(interface{ GroupSize() int }); ok && len(group) < hungry.GroupSize() {
			return nil
		}
		return flush()
	})
	if err == nil && group != nil {
		err = flush()
	}
	return n, err
}

func writeShard(path string, shard Decoded) error {
	return stage.WriteFile(path, func(w io.Writer) error {
		zipped := gzip.NewWriter(w) // for its checksum
		return cmp.Or(gob.NewEncoder(zipped).Encode(shard), zipped.Close())
	})
}

// translateAll refuses a system's output unless it has a line for each line.
func translateAll(lab *Lab, by Translator, decoder Decoder, lines []string, progress func(sentences, tokens int)) (Decoded, error) {
	decoded, err := decoder.Translate(lab.ctx, lines, progress)
	if err == nil && len(decoded.Lines) != len(lines) {
		err = fmt.Errorf("%s gave %d lines for %d", by, len(decoded.Lines), len(lines))
	}
	return decoded, err
}

func readShard(path string) (shard Decoded, err error) {
	file, err := os.Open(path)
	if err != nil {
		return shard, err
	}
	defer func() { _ = file.Close() }()
	zipped, err := gzip.NewReader(file)
	if err == nil {
		err = gob.NewDecoder(zipped).Decode(&shard)
	}
	if err == nil {
		_, err = io.Copy(io.Discard, zipped) // the checksum is at the end
	}
	return shard, err
}

// finish translates what is left, and joins the shards.
func (d decoding) finish(lab *Lab, r *stage.Record) error {
	shards, err := d.shards(lab, 0, 1)
	if err != nil {
		return err
	}
	return streamTo(filepath.Join(d.dir, translationFile), func(write func(string) error) error {
		for n := range shards {
			shard, err := readShard(d.shardPath(n))
			if err = cmp.Or(err, corpus.StreamOf(shard.Lines)(write)); err != nil {
				return err
			}
			for name, count := range shard.Counts {
				r.Counts[name] += count
			}
			r.Backend = shard.Backend
		}
		return nil
	})
}

// decodingDemands are those of translating so many bytes: a GPU for each model, and what any other system asks for.
func decodingDemands(lab *Lab, by Translator, bytes int64) Demands {
	d := Demands{Bytes: bytes}
	for _, need := range needsOf(lab, by) {
		if m, ok := need.(Model); ok {
			r, _ := lab.Recipe(m) // its Settings report the error
			d.GPU, d.Decoding, d.Weights = true, float64(bytes)/bytesPerToken, d.Weights+lab.weightsOf(r.Recipe)
		} else {
			d.Megabytes = max(d.Megabytes, lab.demands(need).Megabytes)
		}
	}
	return d
}
