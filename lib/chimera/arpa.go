package chimera

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// WriteARPA writes the model in the text format that all n-gram toolkits share. Its logarithms are to base 10.
func (lm *LM) WriteARPA(w io.Writer) error {
	out, sizes := bufio.NewWriter(w), make([]int, lm.order+1)
	put := func(format string, args ...any) { _, _ = fmt.Fprintf(out, format, args...) } // Flush reports any error
	for _, g := range lm.ngrams {
		sizes[g.order]++
	}
	put("\\data\\\n")
	for order := 1; order <= lm.order; order++ {
		put("ngram %d=%d\n", order, sizes[order])
	}
	for order := 1; order <= lm.order; order++ {
		put("\n\\%d-grams:\n", order)
		for _, g := range lm.ngrams {
			if int(g.order) != order {
				continue
			}
			if put("%.9g\t%s", float64(g.logProb)/math.Ln10, lm.text(g)); g.isContext {
				put("\t%.9g", float64(g.backoff)/math.Ln10)
			}
			put("\n")
		}
	}
	put("\n\\end\\\n")
	return out.Flush()
}

func (lm *LM) text(g ngram) string {
	if g.from == 0 {
		return lm.words[g.word]
	}
	return lm.text(lm.ngrams[g.from]) + " " + lm.words[g.word]
}

// ReadARPA reads a model, which errors call name. If it has no <unk>, unknown words get a probability of 1e-99.
func ReadARPA(r io.Reader, name string) (*LM, error) {
	lm, number := newLM(0), 0
	for at := range lm.ngrams {
		lm.ngrams[at].logProb = never
	}
	for line, err := range corpus.Lines(r, name) {
		if number++; err != nil {
			return nil, err
		}
		fields := strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' })
		switch {
		case len(fields) == 1 && fields[0] == `\end\` && lm.order > 0:
			return lm, nil
		case len(fields) == 1 && fields[0] == fmt.Sprintf(`\%d-grams:`, lm.order+1):
			lm.order++
		case len(fields) > 0 && lm.order > 0:
			if err := lm.readNgram(fields); err != nil {
				return nil, fmt.Errorf("%s, line %d: %w; write the model again", name, number, err)
			}
		}
	}
	return nil, fmt.Errorf(`%s is not an ARPA file, or is cut short: it has no \end\`, name)
}

func (lm *LM) readNgram(fields []string) error {
	if len(fields) == lm.order+1 {
		fields = append(fields, "0")
	}
	logProb, err := strconv.ParseFloat(fields[0], 64)
	backoff, backoffErr := strconv.ParseFloat(fields[len(fields)-1], 64)
	if len(fields) != lm.order+2 || err != nil || backoffErr != nil {
		return fmt.Errorf("not a number, %d words and perhaps a backoff", lm.order)
	}
	var at int32
	for i, word := range fields[1 : lm.order+1] {
		e := edge{at, lm.learnWord(word)}
		next, seen := lm.longer[e]
		if !seen && i < lm.order-1 {
			return errors.New("the n-gram's first words are not listed")
		} else if !seen {
			shorter := edge{lm.ngrams[at].shorter, e.word}
			for lm.longer[shorter] == 0 { // a pruned model may lack the n-gram that is one word shorter
				shorter.from = lm.ngrams[shorter.from].shorter
			}
			next = lm.add(e, lm.longer[shorter])
		}
		at = next
	}
	g := &lm.ngrams[at]
	g.logProb, g.backoff, g.isContext = float32(logProb*math.Ln10), float32(backoff*math.Ln10), g.isContext || backoff != 0
	return nil
}
