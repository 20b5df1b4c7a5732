package inspect

import (
	"math"
	"strings"
	"unicode"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// A Profile characterises a language by the character trigrams of its words. It names no language, and so needs no
// model of any.
type Profile struct {
	counts  map[string]int // of the distinct lines that have each trigram
	lines   int
	scripts corpus.Scripts
}

func newProfile(lines []string, scripts corpus.Scripts) Profile {
	p := Profile{counts: map[string]int{}, scripts: scripts}
	seen := map[string]bool{}
	for _, line := range lines {
		if seen[line] {
			continue
		}
		seen[line] = true
		grams := trigrams(line)
		for gram := range grams {
			p.counts[gram]++
		}
		p.lines += min(1, len(grams))
	}
	return p
}

// trigrams takes a logographic character by itself, as three of them would show the topic and not the language.
func trigrams(line string) map[string]bool {
	grams := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(line), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) }) {
		letters := []rune(" " + word + " ")
		for i := 1; i < len(letters)-1; i++ {
			if logographic(letters[i]) {
				grams[string(letters[i])] = true
			} else {
				grams[string(letters[i-1:i+2])] = true
			}
		}
	}
	return grams
}

// Similarity is near 1 for texts of one language and domain, and 0 for texts with no script in common.
// It is the cosine of the trigram counts, times the overlap of the scripts. As in Morisita's index, the norms
// leave out each occurrence's match with itself, so that a small text does not score lower than a large one.
func (p Profile) Similarity(q Profile) float64 {
	dot := 0
	for gram, n := range p.counts {
		dot += n * q.counts[gram]
	}
	norms := p.norm() * q.norm()
	if norms == 0 {
		return 0
	}
	return min(1, float64(dot)/norms) * p.scriptOverlap(q)
}

func (p Profile) norm() float64 {
	sum := 0
	for _, n := range p.counts {
		sum += n * (n - 1)
	}
	return math.Sqrt(float64(sum))
}

// scriptOverlap is the Bhattacharyya coefficient, which a few foreign names hardly lower.
func (p Profile) scriptOverlap(q Profile) float64 {
	overlap := 0.0
	for name, share := range p.scripts {
		overlap += math.Sqrt(share * q.scripts[name])
	}
	return overlap
}

// In news and software strings, large texts of one language score over 0.78 across the domains, Finnish and
// Estonian score 0.54, and Czech and Slovak 0.70. Twenty lines may score as low as 0.45 against their own language.
// The thresholds below hold for the alphabets in which that was measured.

const leastProfileLines = 5 // to say anything of a language

func (p Profile) alphabetic() bool {
	return p.scripts["Latin"]+p.scripts["Cyrillic"]+p.scripts["Greek"] > 0.8
}

// broad reports whether the text is varied enough to stand for its language, as a phrase book is not.
func (p Profile) broad() bool { return p.lines >= 200 && len(p.counts) >= 2000 }

// same reports whether two texts are surely in one language, or in two that are very close.
func (p Profile) same(q Profile) bool {
	if !p.alphabetic() {
		return p.Similarity(q) >= 0.5 // larger character sets vary more with the domain
	}
	return p.Similarity(q) >= 0.66
}

// differs reports whether two texts are surely in different languages.
func (p Profile) differs(q Profile) bool {
	switch {
	case p.scriptOverlap(q) < 0.3:
		return true
	case !p.alphabetic() || !q.alphabetic() || min(p.lines, q.lines) < 15:
		return false
	case p.broad() && q.broad():
		return p.Similarity(q) < 0.6
	case min(len(p.counts), len(q.counts)) >= 700:
		return p.Similarity(q) < 0.3
	case min(len(p.counts), len(q.counts)) < 250 && (p.broad() || q.broad()): // a list of codes is like no language
		return false
	}
	return p.Similarity(q) < 0.08
}
