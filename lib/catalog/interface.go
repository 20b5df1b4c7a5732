package catalog

import (
	"context"
	"io"
	"strings"

	"github.com/leonelquinteros/gotext"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// interfacePairs returns the menu items, labels and messages in a package's gettext files.
func interfacePairs(ctx context.Context, deb []byte) (corpus.Corpus, error) {
	// ~ and _ mark keyboard accelerators. The product's name is spelt out as in the help.
	plain := strings.NewReplacer("~", "", "_", "", "%PRODUCTNAME", "LibreOffice")
	var pairs corpus.Corpus
	err := walkDeb(ctx, deb, func(path string, file io.Reader) error {
		if !strings.HasSuffix(path, ".mo") {
			return nil
		}
		content, err := io.ReadAll(file)
		if err != nil {
			return err
		}
		mo := gotext.NewMo()
		mo.Parse(content)
		domain := mo.GetDomain()
		for _, messages := range append(sortedValues(domain.GetCtxTranslations()), domain.GetTranslations()) {
			for _, m := range sortedValues(messages) {
				pairs = append(pairs, corpus.Pair{Source: oneLine(plain.Replace(m.Get())), Target: oneLine(plain.Replace(m.ID))})
			}
		}
		return nil
	})
	return pairs, err
}
