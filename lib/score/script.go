package score

import (
	"unicode"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// unspaced lists the scripts, apart from Han, that put no spaces between words.
var unspaced = []*unicode.RangeTable{
	unicode.Hiragana, unicode.Katakana, unicode.Bopomofo, unicode.Yi, unicode.Tangut, unicode.Nushu, unicode.Tibetan,
	unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tai_Le, unicode.New_Tai_Lue, unicode.Tai_Tham,
	unicode.Tai_Viet, unicode.Ahom, unicode.Javanese, unicode.Balinese, unicode.Buginese,
}

// TokeniserFor picks the tokeniser that suits the script of some references: [TokeniserZh] for Chinese,
// [TokeniserChar] for Japanese and other scripts without spaces, and otherwise [Tokeniser13a].
func TokeniserFor(refs ...[]string) Tokeniser {
	// A letter of an unspaced script weighs as much as a word of another, since Latin names in Chinese
	// can have more letters than the sentences around them.
	var han, otherUnspaced, words int
	for _, lines := range refs {
		for _, line := range lines {
			inWord := false
			for _, r := range line {
				switch {
				case !unicode.IsLetter(r):
					inWord = inWord && !corpus.IsSpace(r)
				case r > unicode.MaxLatin1 && unicode.Is(unicode.Han, r):
					han, inWord = han+1, false
				case r > unicode.MaxLatin1 && unicode.In(r, unspaced...):
					otherUnspaced, inWord = otherUnspaced+1, false
				case !inWord:
					words, inWord = words+1, true
				}
			}
		}
	}
	switch {
	case han+otherUnspaced <= words:
		return Tokeniser13a
	case han > 9*otherUnspaced: // even formal Japanese has far more kana than a tenth
		return TokeniserZh
	}
	return TokeniserChar
}
