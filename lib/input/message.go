package input

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// printable returns a name as it is or, if any of it cannot be seen, quoted with escapes. So it keeps to one line of a message.
func printable(name string) string {
	if !utf8.ValidString(name) || strings.ContainsFunc(name, func(r rune) bool { return !strconv.IsGraphic(r) }) {
		return strconv.Quote(name)
	}
	return name
}

// excerpt quotes the start of a text.
func excerpt(text string) string {
	const most = 30
	if text = corpus.Clean(text); utf8.RuneCountInString(text) > most {
		text = fmt.Sprintf("%.*s…", most, text)
	}
	return strconv.Quote(text)
}

// fileError puts name in place of the raw path that the system reports.
func fileError(name string, err error) error {
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		err = path.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

// missingError names the folder in which a relative path was sought, which in a notebook is seldom the one expected.
func missingError(name, path string) error {
	err := fileError(name, stat(path))
	if whole, absErr := filepath.Abs(path); absErr == nil && !filepath.IsAbs(path) && errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; looked in %s", err, printable(filepath.Dir(whole)))
	}
	return err
}

func lineError(name string, line int, format string, args ...any) error {
	return fmt.Errorf("%s, line %d: %w", name, line, fmt.Errorf(format, args...))
}

func unevenError(a string, aLines int, b string, bLines int) error {
	return fmt.Errorf("%s has %d lines but %s has %d; each line of one must match the same line of the other", a, aLines, b, bLines)
}

func isBlank(text string) bool { return strings.TrimLeftFunc(text, corpus.IsSpace) == "" }
