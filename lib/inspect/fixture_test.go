package inspect

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// A language is an invented word for each of 300 meanings.
type language []string

func invent(syllables string) language {
	r, parts := rand.New(rand.NewPCG(uint64(len(syllables)), 0)), strings.Fields(syllables)
	l := make(language, 300)
	for i := range l {
		for range 1 + r.IntN(3) {
			l[i] += parts[r.IntN(len(parts))]
		}
	}
	return l
}

var (
	northern = invent("ka ko ku ta te ti pa pu la le li ma me mi na ne ra ri sa su va ve hä jo ly")
	western  = invent("the ing ough wh str ed ble ion ck sh ow ea ght qu ph ous ard")
	eastern  = invent("bra ce či do dře go hlu chy kně mlu no pří ro sly sto še vla zá zde ži")
	southern = invent("mba nzi gwe ndo fwa zwi mvu nge bwa dzo nju")
	syllabic = invent("ᐱ ᐳ ᐸ ᑎ ᑐ ᑕ ᑭ ᑯ ᑲ ᒥ ᒧ ᒪ ᓂ ᓄ ᓇ ᓯ ᓱ ᓴ ᓕ ᓗ")
)

// parallel returns n sentences of 3 to 22 words in two languages. One word in five is translated freely.
func parallel(source, target language, n int, seed uint64) corpus.Corpus {
	r := rand.New(rand.NewPCG(seed, 1))
	meanings := rand.NewZipf(r, 1.1, 3, uint64(len(source)-1))
	c := make(corpus.Corpus, n)
	for i := range c {
		var sources, targets []string
		for range 3 + r.IntN(20) {
			m := meanings.Uint64()
			sources = append(sources, source[m])
			if r.IntN(5) == 0 {
				m = meanings.Uint64()
			}
			targets = append(targets, target[m])
		}
		c[i] = corpus.Pair{Source: strings.Join(sources, " ") + ".", Target: strings.Join(targets, " ") + "."}
	}
	return c
}

func rowsOf(c corpus.Corpus) corpus.Stream[corpus.Row] {
	rows := make([]corpus.Row, len(c))
	for i, p := range c {
		rows[i] = corpus.Row{Pair: p, Line: i + 1}
	}
	return corpus.StreamOf(rows)
}

func reportOn(t *testing.T, name string, c corpus.Corpus) Report {
	t.Helper()
	r, err := Pairs(t.Context(), name, rowsOf(c), nil)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func monoReportOn(t *testing.T, lines []string) []MonoReport {
	t.Helper()
	r, err := Mono(t.Context(), "mono", corpus.StreamOf(lines), nil)
	if err != nil {
		t.Fatal(err)
	}
	return []MonoReport{r}
}

// alignmentOf spares the work of the other findings.
func alignmentOf(c corpus.Corpus) Alignment {
	var l lengths
	blocks, lines := newSampler[corpus.Pair](blockRows, mostBlocks), make([]int32, len(c))
	for i, p := range c {
		l.add(p)
		blocks.add(p)
		lines[i] = int32(i + 1)
	}
	return align(l, blocks, lines)
}

// shift gives the rows from one index up to another the targets of those some rows earlier, wrapping around.
func shift(c corpus.Corpus, from, to, by int) corpus.Corpus {
	moved := slices.Clone(c)
	for i := from; i < to; i++ {
		moved[i].Target = c[(i-by+len(c))%len(c)].Target
	}
	return moved
}

func sortedBy(c corpus.Corpus, key func(corpus.Pair) int) corpus.Corpus {
	return slices.SortedStableFunc(slices.Values(c), func(a, b corpus.Pair) int { return cmp.Compare(key(a), key(b)) })
}

func sourceLength(p corpus.Pair) int { return len(p.Source) }
func totalLength(p corpus.Pair) int  { return len(p.Source) + len(p.Target) }
