package train

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"

	"github.com/google/renameio/v2"
	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
	"golang.org/x/sync/errgroup"
)

// A shard is a zip archive with a member for each block, so that one can be read and checked alone. A block holds
// each pair's source and target ids as varints; EOS ends each. The archive's comment is its Counts.
const blockPairs, shardPairs = 1024, 64 * 1024

func shardPath(dir string, n int) string { return filepath.Join(dir, fmt.Sprintf("ids-%d.zip", n)) }

// WriteShards encodes a corpus into dir on all cores, and returns the number of shards. It skips those that an
// earlier call finished, if they are sound. progress is told how many pairs have been read.
func WriteShards(ctx context.Context, dir string, pairs corpus.Stream[corpus.Pair], vocab *wordpiece.Vocab, maxLength int, progress func(int)) (int, error) {
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(min(runtime.GOMAXPROCS(0), 8)) // each holds a shard
	shards := 0
	err := corpus.Chunks(pairs, shardPairs)(func(some []corpus.Pair) error {
		path := shardPath(dir, shards)
		progress(shards*shardPairs + len(some))
		shards++
		if !isSound(path, len(some)) {
			workers.Go(func() error { return writeShard(path, Encode(some, vocab, maxLength), len(some)) })
		}
		return ctx.Err()
	})
	if failure := workers.Wait(); failure != nil {
		err = failure
	}
	return shards, err
}

func writeShard(path string, pairs []Pair, before int) error {
	var file bytes.Buffer
	archive, n := zip.NewWriter(&file), 0
	for block := range slices.Chunk(pairs, blockPairs) {
		var data []byte
		for _, p := range block {
			for _, id := range slices.Concat(p.Source, p.Target) {
				data = binary.AppendUvarint(data, uint64(id))
			}
		}
		w, _ := archive.CreateHeader(&zip.FileHeader{Name: strconv.Itoa(n), Method: zip.Store}) // in memory, none of this can fail
		_, _ = w.Write(data)
		n++
	}
	comment, _ := json.Marshal(count(pairs).plus(Counts{Dropped: before - len(pairs)}))
	_, _ = archive.SetComment(string(comment)), archive.Close()
	return renameio.WriteFile(path, file.Bytes(), 0o644, renameio.WithTempDir(filepath.Dir(path)))
}

// OpenShards returns the dataset that WriteShards left in dir. It reads no pairs yet.
func OpenShards(dir string, shards int) (Dataset, error) {
	var paths []string
	for n := range shards {
		paths = append(paths, shardPath(dir, n))
	}
	return openShards(paths...)
}

// isSound reports whether a shard can be read, and holds what its comment counts, which no checksum covers.
func isSound(path string, pairs int) bool {
	data, err := openShards(path)
	var found Counts
	for _, block := range data.blocks {
		some, blockErr := block()
		found, err = found.plus(count(some)), cmp.Or(err, blockErr)
	}
	found.Dropped = pairs - found.Pairs
	return err == nil && found == data.Counts
}

func openShards(paths ...string) (Dataset, error) {
	var data Dataset
	for _, path := range paths {
		err := inShard(path, func(archive *zip.Reader) error {
			for _, member := range archive.File {
				name := member.Name
				data.blocks = append(data.blocks, func() ([]Pair, error) { return readBlock(path, name) })
			}
			var t Counts
			err := json.Unmarshal([]byte(archive.Comment), &t)
			data.Counts = data.plus(t)
			return err
		})
		if err != nil {
			return Dataset{}, err
		}
	}
	return data, nil
}

func readBlock(path, name string) (pairs []Pair, err error) {
	var data []byte
	if err = inShard(path, func(archive *zip.Reader) (err error) { data, err = fs.ReadFile(archive, name); return err }); err != nil {
		return nil, err
	}
	ids := make([]int32, 0, len(data))
	var sentences []transformer.Sentence
	for start := 0; len(data) > 0; {
		id, size := binary.Uvarint(data)
		if ids, data = append(ids, int32(id)), data[max(size, 1):]; id == wordpiece.EOS {
			sentences, start = append(sentences, slices.Clip(ids[start:])), len(ids)
		}
	}
	for i := 1; i < len(sentences); i += 2 {
		pairs = append(pairs, Pair{sentences[i-1], sentences[i]})
	}
	return pairs, nil
}

func inShard(path string, read func(*zip.Reader) error) error {
	archive, err := zip.OpenReader(path)
	if err == nil {
		defer archive.Close()
		err = read(&archive.Reader)
	}
	if err != nil {
		return fmt.Errorf("%s is damaged (%w)", path, err)
	}
	return nil
}
