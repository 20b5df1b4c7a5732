package input

import (
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"
)

var (
	languageCode = regexp.MustCompile(`^([a-z]{2,3}|[A-Z]{2,3})([-_][a-zA-Z0-9]{2,4}){0,2}$`)

	// A word that names a column may also be some language's code, as src is Sardinian's.
	sourceWord = regexp.MustCompile(`(?i)(^|[^\pL])(source|src|original|input)([^\pL]|$)`)
	targetWord = regexp.MustCompile(`(?i)(^|[^\pL])(target|tgt|trg|translation|reference|ref|output)([^\pL]|$)`)
	otherWord  = regexp.MustCompile(`(?i)^(hyp|url|key|idx|tsv|csv|tmx)$`)
)

// codesByName has the languages' English names, in lower case.
var codesByName = sync.OnceValue(func() map[string]string {
	codes := map[string]string{}
	for _, base := range display.Values.BaseLanguages() {
		name := strings.ToLower(display.English.Languages().Name(base))
		if old, ok := codes[name]; name != "" && (!ok || len(base.String()) < len(old)) {
			codes[name] = base.String()
		}
	}
	return codes
})

// languageOf returns the BCP 47 tag for a code such as eng_Latn or an English name, and "" for any other label.
func languageOf(label string) string {
	label = strings.ToLower(label)
	if code, ok := codesByName()[label]; ok {
		return code
	}
	if !languageCode.MatchString(label) || sourceWord.MatchString(label) || targetWord.MatchString(label) || otherWord.MatchString(label) {
		return ""
	}
	tag, err := language.Raw.Parse(label)
	if err != nil {
		return ""
	}
	return tag.String()
}

// covers reports whether a tag is the one asked for, or a variety of it: en covers en-GB.
func covers(asked, tag string) bool { return asked != "" && strings.HasPrefix(tag+"-", asked+"-") }
