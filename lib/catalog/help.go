package catalog

import (
	"context"
	"fmt"
	"io"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/sync/errgroup"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// helpPairs aligns the paragraphs and headings of two help packages.
func helpPairs(ctx context.Context, englishDeb, translatedDeb []byte) (corpus.Corpus, error) {
	var english, translated map[string]string
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) { english, err = helpParagraphs(ctx, englishDeb); return err })
	group.Go(func() (err error) { translated, err = helpParagraphs(ctx, translatedDeb); return err })
	if err := group.Wait(); err != nil {
		return nil, err
	}
	pairs := map[string]corpus.Pair{}
	for key, text := range translated {
		if original, ok := english[key]; ok {
			pairs[key] = corpus.Pair{Source: text, Target: original}
		}
	}
	return sortedValues(pairs), nil
}

// helpParagraphs returns each paragraph and heading by its page and id, which
// are the same in all languages.
func helpParagraphs(ctx context.Context, deb []byte) (map[string]string, error) {
	paragraphs := map[string]string{}
	err := walkDeb(ctx, deb, func(path string, file io.Reader) error {
		_, page, ok := strings.Cut(path, "/text/")
		if !ok || !strings.HasSuffix(page, ".html") {
			return nil
		}
		root, err := html.Parse(file)
		if err != nil {
			return err
		}
		repeats := map[string]int{} // a page that embeds others can repeat an id
		for node := range root.Descendants() {
			if id := attribute(node, "id"); strings.HasPrefix(id, "par_") || strings.HasPrefix(id, "hd_") {
				var text strings.Builder
				writeVisible(&text, node)
				paragraphs[fmt.Sprintf("%s %s %d", page, id, repeats[id])] = oneLine(text.String())
				repeats[id]++
			}
		}
		return nil
	})
	return paragraphs, err
}

// writeVisible writes the text that a reader sees inside node. Wording that
// depends on the platform is all hidden until a script shows one variant; here
// that is the default one, so "press Ctrl+C" keeps its "Ctrl".
func writeVisible(text *strings.Builder, node *html.Node) {
	for child := range node.ChildNodes() {
		switch {
		case child.Type == html.TextNode:
			text.WriteString(child.Data)
		case child.Data == "br":
			text.WriteByte(' ')
		case attribute(child, "hidden") == "" || strings.HasPrefix(attribute(child, "id"), "default"):
			writeVisible(text, child)
		}
	}
}

func attribute(node *html.Node, name string) string {
	for _, a := range node.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}
