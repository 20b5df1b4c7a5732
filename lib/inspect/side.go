package inspect

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// A Side describes the text in one language, from a sample of its lines.
type Side struct {
	Scripts  corpus.Scripts
	Unspaced bool // written without spaces between words
	Content  Content
	Example  string // a line that shows the Content, unless that is Text
	Profile  Profile
}

// Content says what the lines of a side are.
type Content int

// Any content but Text means that the file was read by the wrong column or as the wrong format.
const (
	Text     Content = iota
	IDs              // numbers, verse references, file names or addresses
	IDPrefix         // text, each line after an id
	Tags             // XML or SGML
	JSON
)

var (
	idLine   = regexp.MustCompile(`^([[:graph:]]*[0-9][[:graph:]]*|https?://\S+|([1-3] ?)?\pL+\.? \d+[:.]\d+(-\d+)?)$`)
	idPrefix = regexp.MustCompile(`^([[:graph:]]*[0-9][[:punct:]]*|[0-9a-f-]{16,}|[1-3]?\pL+\.? \d+:\d+) \S`)
	tagLine  = regexp.MustCompile(`^<[A-Za-z/?!].*>$`)
	jsonLine = regexp.MustCompile(`^(\[? ?\{ ?".*" ?:|\[ ?".*" ?\],?$|"[^"]*" ?: ?["{\[\d]|[\[\]{}],?$)`)
)

func isID(line string) bool {
	// A script without spaces has sentences of one word, so only ASCII makes an id.
	return idLine.MatchString(line) || !strings.ContainsFunc(line, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsSymbol(r) })
}

func describe(lines []string) Side {
	s := Side{Scripts: corpus.ScriptsOf(lines), Unspaced: corpus.Unspaced(lines)}
	s.Profile = newProfile(lines, s.Scripts)
	for _, sign := range []struct {
		content Content
		shows   func(string) bool
		share   float64 // real text has some such lines
	}{{JSON, jsonLine.MatchString, 0.5}, {Tags, tagLine.MatchString, 0.5}, {IDs, isID, 0.8}, {IDPrefix, idPrefix.MatchString, 0.9}} {
		var showing []string
		for _, line := range lines {
			if sign.shows(line) {
				showing = append(showing, line)
			}
		}
		if len(showing) >= 2 && float64(len(showing)) >= sign.share*float64(len(lines)) {
			s.Content, s.Example = sign.content, showing[0]
			break
		}
	}
	return s
}
