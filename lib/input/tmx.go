package input

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// A unit is a <tu> of a translation memory: one text in several languages.
type unit struct {
	line     int
	source   string // the language that the header gives as the source
	variants []variant
}

type variant struct{ language, text string }

// eachUnit visits the units of a TMX file.
func eachUnit(f file, visit func(unit) error) error {
	return f.read(func(r io.Reader) error {
		// Many tools write no line breaks, so the limit on a line is put on a unit.
		limited := &io.LimitedReader{R: transform.NewReader(r, unicode.BOMOverride(transform.Nop)), N: corpus.MaxLineBytes}
		d := xml.NewDecoder(bufio.NewReaderSize(limited, 1<<16))
		d.Entity = xml.HTMLEntity
		d.CharsetReader = func(label string, r io.Reader) (io.Reader, error) {
			if strings.HasPrefix(strings.ToLower(label), "utf-16") { // decoded already, by its byte order mark
				return r, nil
			}
			return charset.NewReaderLabel(label, r)
		}
		var u unit
		for {
			ended, err := u.step(d)
			line, _ := d.InputPos()
			syntax, isSyntax := errors.AsType[*xml.SyntaxError](err)
			switch {
			case err != nil && limited.N == 0:
				return lineError(f.name, line, "a unit is longer than %d MiB; put one sentence in each <seg>", corpus.MaxLineBytes>>20)
			case errors.Is(err, io.EOF):
				return nil
			case isSyntax:
				return lineError(f.name, line, "not valid XML (%s); mend it, or export the memory again", printable(fmt.Sprintf("%.200s", syntax.Msg)))
			case err != nil:
				return lineError(f.name, line, "%s", printable(err.Error()))
			case ended:
				if err := visit(u); err != nil {
					return err
				}
				limited.N = corpus.MaxLineBytes
			}
		}
	})
}

// step takes in the next tag, and reports whether that ended the unit.
func (u *unit) step(d *xml.Decoder) (bool, error) {
	token, err := d.Token()
	if end, ok := token.(xml.EndElement); ok {
		return end.Name.Local == "tu", nil
	}
	start, _ := token.(xml.StartElement)
	switch start.Name.Local {
	case "header":
		u.source = attribute(start, "srclang")
	case "tu":
		u.line, _ = d.InputPos()
		u.variants = u.variants[:0]
	case "tuv":
		language := attribute(start, "lang") // xml:lang since TMX 1.3
		if language == "" {
			return false, errors.New("a <tuv> names no language; give it an xml:lang")
		}
		u.variants = append(u.variants, variant{language: language})
	case "seg":
		if len(u.variants) == 0 || u.variants[len(u.variants)-1].text != "" {
			return false, errors.New("a <seg> has no <tuv> of its own; mend it, or export the memory again")
		}
		u.variants[len(u.variants)-1].text, err = segmentText(d)
	}
	return false, err
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return strings.ReplaceAll(strings.TrimSpace(a.Value), "_", "-")
		}
	}
	return ""
}

// segmentText reads to the end of a <seg>, and leaves out the codes of the document that it came from.
func segmentText(d *xml.Decoder) (string, error) {
	var text []byte
	gap := false // a code that stands alone, such as a line break, must not join two words
	for depth := 1; depth > 0; {
		token, err := d.Token()
		switch t := token.(type) {
		case xml.CharData:
			last, _ := utf8.DecodeLastRune(text)
			if next, _ := utf8.DecodeRune(t); gap && len(text) > 0 && corpus.InWord(next) && (corpus.InWord(last) || strings.ContainsRune(".,;:?!", last)) {
				text = append(text, ' ')
			}
			text, gap = append(text, t...), false
		case xml.StartElement:
			if slices.Contains([]string{"bpt", "ept", "it", "ph", "ut"}, t.Name.Local) {
				gap, err = gap || t.Name.Local == "ph", d.Skip()
			} else {
				depth++
			}
		case xml.EndElement:
			depth--
		}
		if err != nil {
			return "", err
		}
	}
	return breaksToSpaces.Replace(string(text)), nil
}

// tmxTable has a column for each language, with the header's source first. Any unit can bring a new one, so it reads them all.
func tmxTable(f file) (*table, error) {
	t := &table{file: f, noun: "languages"}
	seen, source := map[string]bool{}, ""
	err := eachUnit(f, func(u unit) error {
		source = u.source
		for _, v := range u.variants {
			if key := strings.ToLower(v.language); !seen[key] {
				seen[key] = true
				t.columns = append(t.columns, column{name: v.language, language: languageOf(v.language), example: fmt.Sprintf("%.100s", v.text), role: holdsText})
			}
		}
		if len(seen) > maxColumns {
			return lineError(f.name, u.line, "more than %d languages; export only those that you need", maxColumns)
		}
		return nil
	})
	if err == nil && t.columns == nil {
		err = fmt.Errorf("%s holds no <tu> with a <tuv>; export the memory again", f.name)
	}
	source = cmp.Or(languageOf(source), source)
	at := t.where(func(c column) bool { return covers(source, cmp.Or(c.language, c.name)) })
	if t.unordered = len(at) != 1; !t.unordered {
		first := t.columns[at[0]]
		t.columns = slices.Insert(slices.Delete(t.columns, at[0], at[0]+1), 0, first)
	}
	t.rows = func(chosen []int) corpus.Stream[record] {
		return func(visit func(record) error) error {
			cells := make([]string, len(chosen))
			return eachUnit(f, func(u unit) error {
				clear(cells)
				for _, v := range u.variants {
					for i, c := range chosen {
						if cells[i] == "" && strings.EqualFold(v.language, t.columns[c].name) { // the first of any alternatives
							cells[i] = v.text
						}
					}
				}
				return visit(record{u.line, cells})
			})
		}
	}
	return t, err
}
