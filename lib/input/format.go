package input

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A format is told from a file's content, since a pipe has no name and corpora are named for their languages.
type format int

const (
	textFormat format = iota // plain lines, TSV or CSV
	sgmlFormat
	tmxFormat
	jsonFormat
	zipFormat
	tarFormat
)

func (f format) String() string {
	return [...]string{"text", "SGML", "TMX", "JSON Lines", "a zip archive", "a tar archive"}[f]
}

const spreadsheetRemedy = "a spreadsheet or document, not text; save it as UTF-8 text, with any columns as CSV or TSV"

var (
	sgmlStart = regexp.MustCompile(`(?i)^\s*<((src|ref|tst)set\b|(doc|seg)\s+\w+\s*=|seg>)`)
	tmxStart  = regexp.MustCompile(`(?is)^\s*(<[?!].*)?<(\w+:)?tmx\b`)
	xmlStart  = regexp.MustCompile(`(?i)^\s*<(\?xml\s|!doctype\s|(html|xliff|dataset)\b)`)
	jsonStart = regexp.MustCompile(`^\s*\{[ \t]*"[^"\n]*"\s*:`)
	jsonWhole = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"[^"\n]*"\s*:`)
)

// formatOf tells the format from the start of a file, and refuses those that are mistaken for one that is read.
func formatOf(start, name string) (format, error) {
	const tarMark = 257
	switch {
	case strings.HasPrefix(start, "PK\x03\x04"), strings.HasPrefix(start, "PK\x05\x06"):
		return zipFormat, nil
	case len(start) > tarMark && strings.HasPrefix(start[tarMark:], "ustar") && strings.Contains(start[:tarMark], "\x00"):
		return tarFormat, nil
	case strings.HasPrefix(start, "\xd0\xcf\x11\xe0"), strings.HasPrefix(start, "%PDF-"), strings.HasPrefix(start, `{\rtf`):
		return 0, fmt.Errorf("%s is %s", name, spreadsheetRemedy)
	case strings.HasPrefix(start, "PAR1\x15"):
		return 0, fmt.Errorf("%s is a Parquet file; export it as JSON Lines or CSV", name)
	case strings.HasPrefix(start, "7z\xbc\xaf"), strings.HasPrefix(start, "Rar!\x1a"):
		return 0, fmt.Errorf("%s is a 7z or RAR archive; unpack it, and give the files in it", name)
	}
	start, _, _ = transform.String(unicode.BOMOverride(transform.Nop), start)
	switch {
	case sgmlStart.MatchString(start):
		return sgmlFormat, nil
	case tmxStart.MatchString(start):
		return tmxFormat, nil
	case jsonStart.MatchString(start):
		return jsonFormat, nil
	case xmlStart.MatchString(start):
		return 0, fmt.Errorf("%s is XML or HTML, but not TMX or WMT's SGML; extract its text, one sentence on each line", name)
	case jsonWhole.MatchString(start):
		return 0, fmt.Errorf("%s is JSON, but not one object on each line; convert it with jq -c, or jq -c '.[]' if it is a list", name)
	}
	return textFormat, nil
}

func (f file) format() (found format, err error) {
	err = f.read(func(r io.Reader) error {
		start, err := io.ReadAll(io.LimitReader(r, 1<<13))
		if err != nil {
			return fileError(f.name, err)
		}
		found, err = formatOf(string(start), f.name)
		return err
	})
	if found == textFormat && f.extension() == "jsonl" && f.size > 0 {
		found = jsonFormat // so that a faulty first line is named
	}
	return found, err
}

// A document is a file whose format is known.
type document struct {
	file
	format  format
	members []file // of an archive with several
}

// identify finds the format of a file. An archive of one file stands for that file.
func identify(f file) (document, error) {
	format, err := f.format()
	d := document{file: f, format: format}
	if err != nil || format != zipFormat && format != tarFormat {
		return d, err
	}
	if f.member {
		return d, fmt.Errorf("%s is an archive within an archive; unpack the outer one", f.name)
	}
	if d.members, err = members(f, format); err != nil || len(d.members) > 1 {
		return d, err
	}
	only := d.members[0]
	only.path, only.stored = f.path, only.path // columns are asked for after the archive's name
	return identify(only)
}

// table returns the columns of a document, or nil if it is just lines. With hopeful, columns are expected, and less evidence will do.
func (d document) table(asked []string, hopeful bool) (*table, error) {
	switch d.format {
	case tmxFormat:
		return tmxTable(d.file)
	case jsonFormat:
		return jsonTable(d.file)
	case zipFormat, tarFormat:
		return archiveTable(d), nil
	case textFormat:
		return delimitedTable(d.file, asked, hopeful)
	}
	return nil, nil
}
