package catalog

import (
	"context"
	"fmt"
	"slices"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// helpEntries describes LibreOffice's text cut up as the WMT18 paper's Czech is. The help pages stand for news: they
// give the dev and test sets and the monolingual text. The pairs are other help text, then the interface's strings.
func helpEntries(spec data.DebianCorpus) map[string]Entry {
	entries := map[string]Entry{}
	for lang, e := range libreOfficeEntries(spec) {
		cut := spec.Languages[lang].ByDomain
		if cut == nil {
			continue
		}
		e.Identity += fmt.Sprintf(" help:%d", cut.Help)
		e.Pairs, e.Mono.Lines, e.MonoEnglish.Lines = cut.Help+cut.Interface, cut.Mono, cut.Mono
		e.Domains, e.TrainDomains = twoYears(cut.Test), []Domain{{"help", 0, cut.Help}, {"interface", cut.Help, e.Pairs}}
		e.Unpacked = cacheName(LibreOfficeHelp, lang, e.Identity)
		e.load = func(ctx context.Context, c Catalog) (Splits, error) {
			return c.cached(ctx, e.Unpacked, func(c Catalog) (Splits, error) {
				help, messages, err := c.extractLibreOffice(ctx, spec, lang)
				return splitByDomain(help, messages, cut.Help), err
			})
		}
		entries[lang] = e
	}
	return entries
}

// twoYears cuts a test set into halves that stand for WMT's.
func twoYears(lines int) []Domain {
	return []Domain{{"WMT17", 0, lines / 2}, {"WMT18", lines / 2, lines}}
}

func splitByDomain(help, messages corpus.Corpus, helpPairs int) Splits {
	isHelp := map[corpus.Pair]bool{}
	for _, p := range help {
		isHelp[p] = true
	}
	only := func(pairs corpus.Corpus, help bool) corpus.Corpus {
		return slices.DeleteFunc(slices.Clone(pairs), func(p corpus.Pair) bool { return isHelp[p] != help })
	}
	all := split(slices.Concat(help, messages), 0, false)
	help = only(all.Train, true)
	authentic, spare := help[:min(helpPairs, len(help))], help[min(helpPairs, len(help)):]
	return Splits{slices.Concat(authentic, only(all.Train, false)), only(all.Dev, true), only(all.Test, true), spare.Sources(), spare.Targets()}
}
