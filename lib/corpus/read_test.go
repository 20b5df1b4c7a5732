package corpus

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func collect(r io.Reader) (lines []string, err error) {
	for line, err := range Lines(r, "in.txt") {
		if err != nil {
			return lines, err
		}
		lines = append(lines, line)
	}
	return lines, nil
}

func TestLines(t *testing.T) {
	for name, test := range map[string]struct {
		text string
		want []string
	}{
		"empty file":       {"", nil},
		"only a BOM":       {"\ufeff", nil},
		"blank lines":      {"\n\na\n\n", []string{"", "", "a", ""}},
		"no final newline": {"a\nb", []string{"a", "b"}},
		"CRLF":             {"a\r\nb\r\n", []string{"a", "b"}},
		"other breaks":     {"a\rb\u2028c\u0085d\fe\n", []string{"a\rb\u2028c\u0085d\fe"}},
		"UTF-8 BOM":        {"\ufeffõun\n", []string{"õun"}},
		"UTF-16LE":         {"\xff\xfe\xf5\x00\r\x00\n\x00\x0a\x14", []string{"õ", "ᐊ"}},
		"UTF-16BE":         {"\xfe\xff\x00\xf5\x00\n\x14\x0a", []string{"õ", "ᐊ"}},
		"left as it is":    {" o\u0303 \ufffd\n", []string{" o\u0303 \ufffd"}},
	} {
		got, err := collect(iotest.OneByteReader(strings.NewReader(test.text)))
		if err != nil || !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, test.want)
		}
	}
}

func TestLinesErrors(t *testing.T) {
	for want, r := range map[string]io.Reader{
		"in.txt, line 2: not valid UTF-8":    strings.NewReader("\ufeffok\n\xf5un\n"),
		"in.txt, line 2: longer than 16 MiB": strings.NewReader("ok\n" + strings.Repeat("a", MaxLineBytes+1)),
		"in.txt, line 2: disk fault":         io.MultiReader(strings.NewReader("ok\nhalf"), iotest.ErrReader(errors.New("disk fault"))),
	} {
		lines, err := collect(r)
		if err == nil || !strings.HasPrefix(err.Error(), want) || !slices.Equal(lines, []string{"ok"}) {
			t.Errorf("got %d lines and %v; want one line and %q", len(lines), err, want)
		}
	}
}
