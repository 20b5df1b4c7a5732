package corpus

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// MaxFileBytes limits a file that is trained on, after unzipping. Such text is held in memory.
const MaxFileBytes = 512 << 20

// An Input is a user's parallel text, cleaned.
type Input struct {
	Name   string // as the user gave it
	Pairs  Corpus // with any that have an empty side
	Lines  []int  // each pair's line in the file, from 1
	Header bool   // a TSV's first row was taken for one
}

// ReadPairs reads "SRC,TGT", which is two files that match line by line, or else one TSV file.
func ReadPairs(name string) (Input, error) {
	paths, err := splitPaths(name)
	if err != nil {
		return Input{}, err
	}
	sides := make([][]string, len(paths))
	for i, path := range paths {
		if sides[i], err = readLimited(path); err != nil {
			return Input{}, err
		}
	}
	in := Input{Name: name}
	if len(paths) == 1 {
		err = in.parseTSV(sides[0])
	} else if err = align(paths, sides); err == nil {
		for i := range sides[0] {
			in.add(i+1, sides[0][i], sides[1][i])
		}
	}
	for n := len(in.Pairs); n > 0 && in.Pairs[n-1] == (Pair{}); n-- {
		in.Pairs, in.Lines = in.Pairs[:n-1], in.Lines[:n-1]
	}
	if err == nil && len(in.Usable()) == 0 {
		err = fmt.Errorf("%s holds no pair of sentences; give one sentence on each line, with its translation", name)
	}
	return in, err
}

func (in *Input) add(line int, source, target string) {
	in.Pairs, in.Lines = append(in.Pairs, Pair{Clean(source), Clean(target)}), append(in.Lines, line)
}

// Usable returns the pairs that have text on both sides.
func (in Input) Usable() Corpus { return slices.DeleteFunc(slices.Clone(in.Pairs), Pair.isEmpty) }

func (p Pair) isEmpty() bool { return p.Source == "" || p.Target == "" }

// ReadMono returns the cleaned lines of a file, less the blank ones.
func ReadMono(path string) ([]string, error) {
	lines, err := readLimited(path)
	for i := range lines {
		lines[i] = Clean(lines[i])
	}
	if lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" }); err == nil && len(lines) == 0 {
		err = fmt.Errorf("%s is empty; give one sentence on each line", path)
	}
	return lines, err
}

// splitPaths cuts name at the comma that leaves two files, since a path may have commas of its own.
func splitPaths(name string) ([]string, error) {
	_, missing := os.Stat(name)
	if missing == nil {
		return []string{name}, nil
	}
	for i, r := range name {
		if r != ',' {
			continue
		}
		source, sourceErr := os.Stat(name[:i])
		target, targetErr := os.Stat(name[i+1:])
		switch {
		case sourceErr == nil && targetErr == nil && os.SameFile(source, target):
			return nil, fmt.Errorf("%s names one file twice; give the source and then its translation", name)
		case sourceErr == nil && targetErr == nil:
			return []string{name[:i], name[i+1:]}, nil
		case sourceErr == nil:
			missing = targetErr
		case targetErr == nil || strings.Count(name, ",") == 1:
			missing = sourceErr
		}
	}
	if path, ok := errors.AsType[*os.PathError](missing); ok {
		missing = fmt.Errorf("%q: %w", path.Path, path.Err)
	}
	return nil, fmt.Errorf("%w; give SRC,TGT with no space after the comma, or one TSV file", missing)
}

func readLimited(path string) ([]string, error) {
	tooLarge := fmt.Errorf("%s holds more than %d MiB of text, which is the limit; use a part of it", path, MaxFileBytes>>20)
	if info, err := os.Stat(path); err == nil && info.Size() > MaxFileBytes {
		return nil, tooLarge
	}
	var lines []string
	size := 0
	err := StreamFile(path)(func(line string) error {
		if size += len(line) + 1; size > MaxFileBytes {
			return tooLarge
		}
		if lines = append(lines, line); len(lines) > maxLines {
			return fmt.Errorf("%s has more than %d million lines, which is the limit; use a part of it", path, maxLines/1_000_000)
		}
		return nil
	})
	return lines, err
}

const maxLines = 10_000_000
