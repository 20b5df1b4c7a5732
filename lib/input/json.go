package input

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// A field is a value of a JSON object. One within another object has a key such as translation.en.
type field struct {
	key, text string
	kind      jsontext.Kind
}

// objects streams the fields of each line of JSON Lines, in their order. They are valid only until the next.
func objects(f file, visit func(line int, fields []field) error) error {
	var (
		decoder jsontext.Decoder
		buffer  bytes.Buffer
		fields  []field
	)
	return f.lines()(func(l line) (err error) {
		if isBlank(l.text) {
			return nil
		}
		buffer.Reset()
		buffer.WriteString(l.text)
		decoder.Reset(&buffer)
		if fields, err = readObject(&decoder, "", fields[:0]); err == nil {
			if _, end := decoder.ReadToken(); !errors.Is(end, io.EOF) {
				err = errors.New("more follows the object")
			}
		}
		if err != nil {
			return lineError(f.name, l.number, "not valid JSON Lines (%s); put one whole object on each line",
				printable(fmt.Sprintf("%.200s", strings.TrimPrefix(err.Error(), "jsontext: "))))
		}
		return visit(l.number, fields)
	})
}

func readObject(d *jsontext.Decoder, prefix string, fields []field) ([]field, error) {
	if start, err := d.ReadToken(); err != nil {
		return nil, err
	} else if start.Kind() != '{' {
		return nil, errors.New("no object")
	}
	for d.PeekKind() != '}' {
		token, err := d.ReadToken()
		if err != nil {
			return nil, err
		}
		f := field{key: prefix + token.String()}
		switch f.kind = d.PeekKind(); {
		case f.kind == '{' && prefix == "":
			if fields, err = readObject(d, f.key+".", fields); err == nil {
				continue
			}
		case f.kind == '{' || f.kind == '[':
			err = d.SkipValue()
		default:
			if token, err = d.ReadToken(); err == nil && f.kind != 'n' {
				f.text = token.String()
			}
		}
		if err != nil {
			return nil, err
		}
		if fields = append(fields, f); len(fields) > maxColumns {
			return nil, fmt.Errorf("more than %d keys", maxColumns)
		}
	}
	_, err := d.ReadToken()
	return fields, err
}

// huggingFace starts the keys of the languages in Hugging Face's layout.
const huggingFace = "translation."

// jsonTable has a column for each key in the first lines.
func jsonTable(f file) (*table, error) {
	var keys []string
	cells, strung := map[string][]string{}, map[string]bool{}
	rows, size, enough := 0, 0, errors.New("the sample is full")
	err := objects(f, func(_ int, fields []field) error {
		for _, field := range fields {
			if cells[field.key] == nil {
				keys = append(keys, field.key)
			}
			cells[field.key] = append(cells[field.key], field.text)
			strung[field.key] = strung[field.key] || field.kind == '"'
			size += len(field.key) + len(field.text)
		}
		if rows++; rows == sampleRows || size > sampleBytes || len(keys) > maxColumns {
			return enough
		}
		return nil
	})
	if err != nil && !errors.Is(err, enough) {
		return nil, err
	}
	t := &table{file: f, noun: "keys", unordered: true}
	nested := slices.ContainsFunc(keys, func(key string) bool { return strings.HasPrefix(key, huggingFace) })
	for _, key := range keys {
		c := describe(strings.TrimPrefix(key, huggingFace), cells[key])
		if c.alias = key; c.role == holdsText && (!strung[key] || nested && c.name == key) {
			c.role = holdsIDs
		}
		t.columns = append(t.columns, c)
	}
	t.rows = func(chosen []int) corpus.Stream[record] { return jsonRows(t, chosen) }
	return t, nil
}

// jsonRows takes null for an empty side. A missing key is an error, as it is more often a misspelt one.
func jsonRows(t *table, chosen []int) corpus.Stream[record] {
	return func(visit func(record) error) error {
		cells := make([]string, len(chosen))
		return objects(t.file, func(line int, fields []field) error {
			for i, c := range chosen {
				key := t.columns[c].alias
				at := slices.IndexFunc(fields, func(f field) bool { return f.key == key })
				if at < 0 || fields[at].kind == '[' || fields[at].kind == '{' {
					return lineError(t.name, line, "no text under the key %q; give it a string, or null if there is none", key)
				}
				cells[i] = breaksToSpaces.Replace(fields[at].text)
			}
			return visit(record{line, cells})
		})
	}
}
