package catalog

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

const (
	toyDrawn   = 4000 // sentences, which is ample to fill every split
	toyHeldOut = 60
	toyMono    = 600
)

// The English lexicon. It is small and regular so that a tiny model learns it in seconds.
const (
	toyDeterminers   = "this that my your"
	toyAdjectives    = "big small old young happy quiet hungry clever brave tired"
	toyNouns         = "dog cat bird fish horse bear wolf fox seal owl child mother father sister brother friend king queen teacher doctor farmer hunter singer baker"
	toyTransitives   = "help call follow visit greet thank paint pull lift warn trust answer"
	toyIntransitives = "walk jump laugh wait work play"
	toyAdverbs       = "often again gladly slowly here outside"
)

// A toyLanguage says how to express a clause.
type toyLanguage struct {
	seed       uint64 // chooses its sentences
	trainPairs int

	stems                 map[string]string // by English word
	order                 string            // of Subject, Verb, Object and Adverb
	adjectiveLast         bool              // the adjective follows its noun
	unspaced              bool
	object, present, past string // suffixes
}

// toyLanguages mirror the papers: et is a small relative of fi, cs is unrelated
// to both, and iu and km share not even a letter with the others.
func toyLanguages() map[string]toyLanguage {
	finnic := toyStems(1, "ka ko ku ta te ti pa pu la le li ma me mi na ne ra ri sa su va ve hä jo ly")
	slavic := toyStems(2, "bra ce či do dře go hlu chy kně mlu no pří ro sly sto še vla zá zde ži")
	syllabic := toyStems(3, "ᐱ ᐳ ᐸ ᑎ ᑐ ᑕ ᑭ ᑯ ᑲ ᒥ ᒧ ᒪ ᓂ ᓄ ᓇ ᓯ ᓱ ᓴ ᓕ ᓗ")
	khmer := toyStems(4, "ក ខ គ ង ច ជ ដ ត ទ ន ប ព ម យ រ ល វ ស ហ អ")
	soundChanges := strings.NewReplacer("y", "ü", "ko", "kõ", "p", "b", "ti", "di", "su", "so")
	changed := map[string]string{}
	for word, stem := range finnic {
		changed[word] = soundChanges.Replace(stem)
	}
	return map[string]toyLanguage{
		"fi": {seed: 11, trainPairs: 2000, stems: finnic, order: "SOVA", object: "n", past: "si"},
		"et": {seed: 12, trainPairs: 400, stems: changed, order: "SOVA", object: "t", past: "s"},
		"cs": {seed: 13, trainPairs: 2000, stems: slavic, order: "SVOA", adjectiveLast: true, object: "m", past: "l"},
		"iu": {seed: 14, trainPairs: 400, stems: syllabic, order: "SOAV", adjectiveLast: true, object: "ᒃ", past: "ᖅ"},
		"km": {seed: 15, trainPairs: 400, stems: khmer, order: "SVOA", adjectiveLast: true, past: "ថ", unspaced: true},
	}
}

func toyEntries() map[string]Entry {
	entries := map[string]Entry{}
	for lang, l := range toyLanguages() {
		domains := hansardThenNews(toyHeldOut/2, toyHeldOut)
		if lang == "cs" {
			domains = twoYears(toyHeldOut)
		}
		entries[lang] = Entry{Identity: Toy + "/" + lang,
			Title: "generated toy languages (Apache-2.0)", Pairs: l.trainPairs, Domains: domains,
			Unspaced: [2]bool{l.unspaced}, LineBytes: 30, Mono: MonoEntry{Lines: toyMono}, MonoEnglish: MonoEntry{Lines: toyMono},
			load: func(context.Context, Catalog) (Splits, error) { return toySplits(lang), nil }}
	}
	return entries
}

// toyStems gives each English word its own stem of two syllables.
func toyStems(seed uint64, syllables string) map[string]string {
	var candidates []string
	for first := range strings.FieldsSeq(syllables) {
		for second := range strings.FieldsSeq(syllables) {
			candidates = append(candidates, first+second)
		}
	}
	order := rand.New(rand.NewPCG(seed, 0)).Perm(len(candidates))
	stems := map[string]string{}
	for i, word := range toyLexicon() {
		stems[word] = candidates[order[i]]
	}
	return stems
}

func toyLexicon() []string {
	return strings.Fields(strings.Join([]string{toyDeterminers, toyAdjectives, toyNouns, toyTransitives, toyIntransitives, toyAdverbs}, " "))
}

// A clause is the meaning of a sentence, in English words. What it lacks is empty.
type clause struct {
	subject, object nounPhrase
	verb, adverb    string
	past            bool
}

type nounPhrase struct{ determiner, adjective, noun string }

// randomClause draws a clause of 4 to 8 words.
func randomClause(random *rand.Rand) clause {
	pick := func(class string) string {
		words := strings.Fields(class)
		return words[random.IntN(len(words))]
	}
	sometimes := func(class string) string {
		if random.IntN(3) > 0 {
			return ""
		}
		return pick(class)
	}
	phrase := func() nounPhrase { return nounPhrase{pick(toyDeterminers), sometimes(toyAdjectives), pick(toyNouns)} }

	c := clause{subject: phrase(), past: random.IntN(2) == 0}
	if random.IntN(4) == 0 {
		c.verb, c.adverb = pick(toyIntransitives), pick(toyAdverbs)
	} else {
		c.verb, c.object, c.adverb = pick(toyTransitives), phrase(), sometimes(toyAdverbs)
	}
	return c
}

func (l toyLanguage) say(c clause) string {
	var words []string
	add := func(english, suffix string) {
		if english != "" {
			words = append(words, l.stems[english]+suffix)
		}
	}
	addPhrase := func(p nounPhrase, suffix string) {
		add(p.determiner, "")
		if l.adjectiveLast {
			add(p.noun, suffix)
			add(p.adjective, "")
		} else {
			add(p.adjective, "")
			add(p.noun, suffix)
		}
	}
	tense := l.present
	if c.past {
		tense = l.past
	}
	for _, part := range l.order {
		switch part {
		case 'S':
			addPhrase(c.subject, "")
		case 'V':
			add(c.verb, tense)
		case 'O':
			addPhrase(c.object, l.object)
		case 'A':
			add(c.adverb, "")
		}
	}
	if l.unspaced {
		return strings.Join(words, "\u200b") // an invisible break, as LibreOffice's Khmer has
	}
	return strings.Join(words, " ")
}

func toySplits(lang string) Splits {
	english := toyLanguage{stems: map[string]string{}, order: "SVOA", present: "s", past: "ed"}
	for _, word := range toyLexicon() {
		english.stems[word] = word
	}
	l := toyLanguages()[lang]
	random := rand.New(rand.NewPCG(l.seed, 0))
	pairs := make(corpus.Corpus, toyDrawn)
	for i := range pairs {
		c := randomClause(random)
		pairs[i] = corpus.Pair{Source: l.say(c), Target: english.say(c)}
	}
	s := split(pairs, l.trainPairs, l.unspaced)
	s.Dev, s.Test = slices.Clip(s.Dev[:toyHeldOut]), slices.Clip(s.Test[:toyHeldOut])
	s.Mono, s.MonoEnglish = slices.Clip(s.Mono[:toyMono]), slices.Clip(s.MonoEnglish[:toyMono])
	return s
}
