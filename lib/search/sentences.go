package search

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	uax29 "github.com/clipperhouse/uax29/v2/sentences"
)

// splitSentences cuts a cleaned line at Unicode's sentence boundaries (UAX #29), except for the doubtful ones:
// a model copes better with two sentences at once than with half of one.
func splitSentences(line string) []string {
	var out []string
	start, before, hasLetter := 0, "", false
	for segments := uax29.FromString(line); segments.Next(); {
		after, at := segments.Value(), segments.Start()
		// What has no letter, such as the number of a list item or an emoji, is no sentence by itself.
		letterFollows := strings.ContainsFunc(after, unicode.IsLetter)
		if hasLetter && (letterFollows || segments.End() < len(line)) && !doubtful(before, after) {
			out, start, hasLetter = append(out, strings.TrimSpace(line[start:at])), at, false
		}
		before, hasLetter = after, hasLetter || letterFollows
	}
	return append(out, line[start:])
}

// abbreviation matches the words whose full stop seldom ends a sentence, whatever the language.
var abbreviation = regexp.MustCompile(`^(?:` + strings.Join([]string{
	`\pL\pM*`, // an initial
	`(?:(?:\pL\pM*){1,2}\.-?)+(?:\pL\pM*){1,2}`,   // U.S, z.B, Ph.D, J.-P
	`\p{Nd}{1,2}|\p{Nd}{1,2}\.\p{Nd}{1,2}|[IVX]+`, // an ordinal or a date, as in "am 5. Mai"
	`[B-DF-HJ-NP-TV-XZ][b-df-hj-np-tv-xz]{1,3}`,   // no vowel: Dr, Mrs, St, Nr
	`Prof|Rev|Hon|Gen|Gov|Sen|Rep|Col|Capt|Sra|Dra|Ing|prof|dr|hr|vs|cf`,
}, "|") + `)$`)

// label matches the words that are likely abbreviations if a number follows: No. 5, Sept. 11, lk. 3.
var label = regexp.MustCompile(`^\p{Lu}?\p{Ll}{1,3}$`)

// doubtful reports whether the boundary between two of Unicode's sentences may well lie inside a real one.
func doubtful(before, after string) bool {
	text := strings.TrimRight(before, " ")
	if !strings.ContainsAny(text[len(strings.TrimRightFunc(text, unicode.IsPunct)):], ".?!") {
		return false // other scripts' terminators have no second use
	}
	next, _ := utf8.DecodeRuneInString(after)
	if text == before { // no space follows, as in an address
		return next < utf8.RuneSelf || strings.HasSuffix(text, ".") && !unicode.In(next, unicode.Han, unicode.Hiragana, unicode.Katakana)
	}
	if unicode.IsLower(next) && !unicode.Is(unicode.Georgian, next) { // "Why?" she asked. Georgian has no capitals.
		return true
	}
	word, stopped := strings.CutSuffix(text[strings.LastIndexByte(text, ' ')+1:], ".")
	word = strings.TrimLeftFunc(word, unicode.IsPunct)
	return stopped && (abbreviation.MatchString(word) || unicode.IsDigit(next) && label.MatchString(word))
}

// joinSentences puts a space between sentences, except after the full-width punctuation of Chinese and Japanese.
func joinSentences(parts []string) string {
	var line strings.Builder
	for _, part := range parts {
		last, size := utf8.DecodeLastRuneInString(line.String())
		if part != "" && size > 0 && !strings.ContainsRune("。！？」』", last) {
			line.WriteByte(' ')
		}
		line.WriteString(part)
	}
	return line.String()
}
