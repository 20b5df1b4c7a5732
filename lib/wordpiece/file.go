package wordpiece

import (
	"fmt"
	"io"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// Write saves the vocabulary in Tensor2Tensor's format: a subword on each line,
// in single quotes, in the order of the ids.
func (v *Vocab) Write(w io.Writer) error {
	_, err := w.Write(v.file())
	return err
}

func (v *Vocab) file() []byte {
	var out []byte
	for _, subword := range v.subwords {
		out = fmt.Appendf(out, "'%s'\n", subword)
	}
	return out
}

// Read loads a vocabulary saved by Write or by Tensor2Tensor.
func Read(r io.Reader) (*Vocab, error) {
	const remedy = "restore the file or build the vocabulary again"
	var subwords []string
	lineOf := map[string]int{}
	for line, err := range corpus.Lines(r, "vocabulary") {
		if err != nil {
			return nil, err
		}
		number := len(subwords) + 1
		line = strings.TrimFunc(line, corpus.IsSpace)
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
	return newVocab(subwords), nil
}
