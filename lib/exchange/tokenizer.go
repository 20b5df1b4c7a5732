package exchange

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

type object = map[string]any

// tokenizer is tokenizer.json for wordpieces. Replacements, with Oniguruma's expressions, clean the text, mark where each
// pretoken ends, and escape it; WordPiece then covers it greedily. No line feed or tab survives cleaning, so they can mark places.
func tokenizer(vocab *wordpiece.Vocab) object {
	const letter = `\p{L}\p{N}`
	word := `[` + letter + `][` + letter + class(where(vocab.Rule().ExtendsWord)) + `]*+`
	ignored := where(func(r rune) bool { return corpus.Invisible(r) && !vocab.Has(r) })
	escape := slices.Concat([]object{
		replace(`[`+class(ignored)+`]`, ""), {"type": "NFC"}, replace(`[`+class(where(corpus.IsSpace))+`]+`, " "), replace(`\A | \z`, ""),
		replace(`(?:`+word+`|[^`+letter+`]++)\K`, "\n"), replace(`\n \n`, "\n"), swap(`\`, `\\`), swap("_", `\u`),
	}, spellOut(vocab), []object{swap("\n", "_")})

	// Each number that is read back costs a pass, so only Latin's and punctuation's are. A model seldom writes any.
	unescape := []object{{"type": "Fuse"}, replace(`_+`, "\n"), swap(`\\`, "\t"), swap(`\u`, "_")}
	for _, r := range where(func(r rune) bool { return (r < 0x180 || r>>8 == 0x20) && unicode.IsGraphic(r) && !vocab.Has(r) }) {
		unescape = append(unescape, swap(fmt.Sprintf(`\%d;`, r), string(r)))
	}
	unescape = append(unescape, swap("\t", `\`),
		replace(`(?<![^\n])[`+letter+`][^\n]*+\K\n(?=[`+letter+`])`, " "), swap("\n", ""), replace(`\A +| +\z`, ""))

	ids, special := map[string]int{}, []object{}
	for id := range vocab.Size() {
		ids[vocab.Subword(int32(id))] = id
	}
	pad, eos := vocab.Subword(wordpiece.Pad), vocab.Subword(wordpiece.EOS)
	for _, name := range []string{pad, eos} {
		special = append(special, object{"id": ids[name], "content": name, "special": true, "single_word": false, "lstrip": false, "rstrip": false, "normalized": false})
	}
	item := func(kind, id string) object { return object{kind: object{"id": id, "type_id": 0}} }
	return object{
		"version":       "1.0",
		"added_tokens":  special,
		"normalizer":    object{"type": "Sequence", "normalizers": escape},
		"pre_tokenizer": object{"type": "Split", "pattern": object{"String": "_"}, "behavior": "MergedWithPrevious", "invert": false},
		"model":         object{"type": "WordPiece", "vocab": ids, "unk_token": pad, "continuing_subword_prefix": "", "max_input_chars_per_word": 1 << 20},
		"post_processor": object{"type": "TemplateProcessing",
			"single":         []object{item("Sequence", "A"), item("SpecialToken", eos)},
			"pair":           []object{item("Sequence", "A"), item("Sequence", "B"), item("SpecialToken", eos)},
			"special_tokens": object{eos: object{"id": eos, "ids": []int{wordpiece.EOS}, "tokens": []string{eos}}}},
		"decoder": object{"type": "Sequence", "decoders": unescape},
	}
}

// spellOut writes each character outside the alphabet as its number, \1234;. A replacement cannot compute, so each digit of
// each decimal place is put before all the characters that have it. Oniguruma's classes have room for the graphic characters of
// Unicode's first two planes; any other is read as U+FFFD.
func spellOut(vocab *wordpiece.Vocab) []object {
	listed := func(r rune) bool { return r < 0x20000 && unicode.IsGraphic(r) }
	outside := where(func(r rune) bool { return listed(r) && !vocab.Has(r) })
	steps := []object{
		replace(`[^\n`+class(where(func(r rune) bool { return listed(r) || vocab.Has(r) }))+`]`, string(unicode.ReplacementChar)),
		replace(`(?=[`+class(outside)+`])`, `\`),
	}
	for place := rune(100_000); place > 0; place /= 10 {
		var having [10][]rune
		for _, r := range outside {
			if r >= place {
				having[r/place%10] = append(having[r/place%10], r)
			}
		}
		for digit, runes := range having {
			if runes != nil {
				steps = append(steps, replace(`(?=[`+class(runes)+`])`, fmt.Sprint(digit)))
			}
		}
	}
	return append(steps, replace(`[`+class(outside)+`]`, ";"))
}

func where(has func(rune) bool) (runes []rune) {
	for r := range rune(unicode.MaxRune + 1) {
		if has(r) {
			runes = append(runes, r)
		}
	}
	return runes
}

// class writes sorted characters as ranges, for use between brackets.
func class(runes []rune) string {
	var text strings.Builder
	for i, r := range runes {
		switch follows, followed := i > 0 && runes[i-1] == r-1, i+1 < len(runes) && runes[i+1] == r+1; {
		case !follows:
			fmt.Fprintf(&text, `\x{%x}`, r)
		case !followed:
			fmt.Fprintf(&text, `-\x{%x}`, r)
		}
	}
	return text.String()
}

func replace(expression, with string) object {
	return object{"type": "Replace", "pattern": object{"Regex": expression}, "content": with}
}

func swap(text, with string) object {
	return object{"type": "Replace", "pattern": object{"String": text}, "content": with}
}
