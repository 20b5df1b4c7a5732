package wordpiece

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// Format is the newest format of a vocabulary file. Format 1 is Tensor2Tensor's, and implies its rule. Format 2 starts
// with a line that names the rule. That line has no quotes, so a reader of format 1 refuses it.
const Format = 2

const (
	headerPrefix = "heirloom vocabulary format "
	header       = headerPrefix + "%d %s"
	remedy       = "restore the file or build the vocabulary again"
)

// Write saves the vocabulary: a subword on each line, in single quotes, in the order of the ids.
// It uses Tensor2Tensor's own format if the rule is Tensor2Tensor's.
func (v *Vocab) Write(w io.Writer) error {
	_, err := w.Write(v.file())
	return err
}

func (v *Vocab) file() []byte {
	var out []byte
	if v.rule != Tensor2Tensor {
		out = fmt.Appendf(out, header+"\n", Format, v.rule)
	}
	if v.marian != nil {
		return v.appendMarian(out)
	}
	for _, subword := range v.subwords {
		out = fmt.Appendf(out, "'%s'\n", subword)
	}
	return out
}

// Read loads a vocabulary saved by Write or by Tensor2Tensor.
func Read(r io.Reader) (*Vocab, error) {
	buffered, marianHeader := bufio.NewReader(r), fmt.Sprintf(header+"\n", Format, SentencePiece)
	if start, _ := buffered.Peek(len(marianHeader)); string(start) == marianHeader { // reading on reports any error
		_, _ = buffered.Discard(len(start))
		return readMarian(buffered)
	}
	var subwords []string
	rule, number, lineOf := Tensor2Tensor, 0, map[string]int{}
	for line, err := range corpus.Lines(buffered, "vocabulary") {
		if err != nil {
			return nil, err
		}
		number++
		line = strings.TrimFunc(line, corpus.IsSpace)
		if number == 1 && strings.HasPrefix(line, headerPrefix) {
			if rule, err = readHeader(line); err != nil {
				return nil, err
			}
			continue
		}
		if len(line) < 3 || line[0] != line[len(line)-1] || line[0] != '\'' && line[0] != '"' {
			return nil, fmt.Errorf("vocabulary, line %d: %.40q is not a subword in quotes; %s", number, line, remedy)
		}
		subword := line[1 : len(line)-1]
		if earlier, ok := lineOf[subword]; ok {
			return nil, fmt.Errorf("vocabulary, line %d: %.40q is also on line %d; %s", number, subword, earlier, remedy)
		}
		subwords, lineOf[subword] = append(subwords, subword), number
	}
	// Tensor2Tensor 1.4 wrote the reserved names without the underscore.
	if len(subwords) < reserved || strings.TrimSuffix(subwords[Pad], "_") != padName || strings.TrimSuffix(subwords[EOS], "_") != eosName {
		return nil, fmt.Errorf("vocabulary does not start with %s and %s; %s", padName, eosName, remedy)
	}
	for _, r := range escapeCharacters {
		if _, ok := lineOf[string(r)]; !ok {
			return nil, fmt.Errorf("vocabulary lacks the subword %q, so it may be cut short; %s", r, remedy)
		}
	}
	return newVocab(subwords, rule), nil
}

func readHeader(line string) (Rule, error) {
	if line == fmt.Sprintf(header, Format, KeepMarks) {
		return KeepMarks, nil
	}
	var format int
	if _, err := fmt.Sscanf(line, headerPrefix+"%d", &format); err == nil && format > Format {
		return 0, fmt.Errorf("vocabulary has format %d, and this Heirloom reads up to %d; update Heirloom", format, Format)
	}
	return 0, fmt.Errorf("vocabulary, line 1: %.60q names no known format and rule; %s", line, remedy)
}
