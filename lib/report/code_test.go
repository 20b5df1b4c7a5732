package report

import (
	"html"
	"regexp"
	"strings"
	"testing"
)

func TestHighlightingKeepsTheSourceAndEscapesIt(t *testing.T) {
	const source = "// f is <b>.\nfunc f() bool {\n    return \"if\" < `</pre>` // so\n}"
	got := highlight(source)
	if plain := html.UnescapeString(regexp.MustCompile(`</?[bi][^>]*>`).ReplaceAllString(got, "")); plain != source {
		t.Errorf("the text became %q", plain)
	}
	if strings.Count(got, "</b>") != 2 || strings.Count(got, "</i>") != 2 || strings.Contains(got, "</pre>") {
		t.Errorf("want two keywords, two comments and no other tag: %s", got)
	}
}
