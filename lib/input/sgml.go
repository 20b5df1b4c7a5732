package input

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/net/html"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// A segmentID places a sentence in one of WMT's test sets. Either part may be missing.
type segmentID struct{ document, segment string }

func (id segmentID) String() string {
	return fmt.Sprintf("segment %.40q of document %.80q", id.segment, id.document)
}

// contradicts reports whether two lines are known to be different sentences of the set.
func (id segmentID) contradicts(other segmentID) bool {
	differ := func(a, b string) bool { return a != b && a != "" && b != "" }
	return differ(id.document, other.document) || differ(id.segment, other.segment)
}

var (
	segmentLine  = regexp.MustCompile(`(?i)^((?:\s*<[^<>]*>)*?\s*<seg\b[^<>]*>)(.*)</seg>(?:\s*<[^<>]*>)*\s*$`)
	segmentTag   = regexp.MustCompile(`(?i)</?seg\b`)
	segmentStart = regexp.MustCompile(`(?i)<seg\b`)
	tagsOnly     = regexp.MustCompile(`^(\s*<[^<>]*>)*\s*$`)
)

// Segments streams the sentences of a published SGML file, once. As that cannot be mended, text outside them is passed over.
func Segments(r io.Reader, name string) corpus.Stream[string] {
	lines := corpus.Stream[line](func(visit func(line) error) error { return eachLine(r, name, visit) })
	lines = lines.Keep(func(l line) bool { return segmentTag.MatchString(l.text) })
	return corpus.Map(segments(lines, name), func(l line) string { return l.text })
}

// segments turns the lines of WMT's SGML into its sentences. No parser accepts these files: each <seg> has a line to
// itself, with & and < left as they are. So, like sacreBLEU, it takes the text between the tags unchanged.
func segments(lines corpus.Stream[line], name string) corpus.Stream[line] {
	return func(visit func(line) error) error {
		var id segmentID
		return lines(func(l line) error {
			if match := segmentLine.FindStringSubmatch(l.text); match != nil && !segmentStart.MatchString(match[2]) {
				id.segment = ""
				id.update(match[1])
				return visit(line{match[2], l.number, id})
			}
			if !tagsOnly.MatchString(l.text) || segmentTag.MatchString(l.text) {
				return lineError(name, l.number, "in SGML each sentence needs a line of its own, between <seg> and </seg>; mend it, or remove all tags")
			}
			id.update(l.text)
			return nil
		})
	}
}

func (id *segmentID) update(tags string) {
	for tokens := html.NewTokenizer(strings.NewReader(tags)); tokens.Next() != html.ErrorToken; {
		tag := tokens.Token()
		for _, a := range tag.Attr {
			switch {
			case tag.Data == "doc" && a.Key == "docid":
				id.document = a.Val
			case tag.Data == "seg" && a.Key == "id":
				id.segment = a.Val
			}
		}
	}
}
