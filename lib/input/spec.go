package input

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// A selection is a path, with the columns or languages that were asked for, if any.
type selection struct {
	path    string
	columns []string
}

const stdinPath = "-"

func stat(path string) error {
	if path == stdinPath {
		return nil
	}
	_, err := os.Stat(path)
	return err
}

// parseFile reads FILE, or FILE: and n columns. A path may have colons and commas of its own, so the files that exist decide.
func parseFile(spec string, n int) (selection, bool) {
	if stat(spec) == nil {
		return selection{path: spec}, true
	}
	for i := len(spec) - 1; i > 0; i-- {
		if spec[i] != ':' || stat(spec[:i]) != nil {
			continue
		}
		if columns := strings.Split(spec[i+1:], ","); len(columns) == n {
			return selection{spec[:i], columns}, true
		}
	}
	return selection{}, false
}

// parseLines reads FILE or FILE:COLUMN.
func parseLines(spec string) (selection, error) {
	if s, ok := parseFile(spec, 1); ok {
		return s, nil
	}
	if s, ok := parseFile(spec, 2); ok {
		return selection{}, fmt.Errorf("%s names two columns, where one language is expected; give %s:COLUMN", printable(spec), printable(s.path))
	}
	return selection{}, missingError(printable(spec), spec)
}

// parsePairs reads FILE, FILE:SRC,TGT, or SRC,TGT where each is what parseLines takes.
func parsePairs(spec string) ([]selection, error) {
	whole, isWhole := parseFile(spec, 2)
	if isWhole && whole.columns == nil {
		return []selection{whole}, nil
	}
	missing := spec
	for i, r := range spec {
		if r != ',' {
			continue
		}
		source, hasSource := parseFile(spec[:i], 1)
		target, hasTarget := parseFile(spec[i+1:], 1)
		switch {
		case hasSource && hasTarget:
			// memory.tmx:et,en names two languages, even beside a file called en.
			if source.columns == nil || target.columns != nil || isNumber(source.columns[0]) && !isNumber(target.path) {
				return []selection{source, target}, nil
			}
		case hasSource:
			missing = spec[i+1:]
		case hasTarget || strings.Count(spec, ",") == 1:
			missing = spec[:i]
		}
	}
	if isWhole {
		return []selection{whole}, nil
	}
	if s, ok := parseFile(spec, 1); ok {
		return nil, fmt.Errorf("%s names one column, where a source and a target are expected; give %s:SRC,TGT", printable(spec), printable(s.path))
	}
	err := missingError(strconv.Quote(missing), missing)
	if strings.Contains(spec, ", ") {
		err = fmt.Errorf("%w; give SRC,TGT with no space after the comma", err)
	}
	return nil, err
}

func isNumber(s string) bool {
	_, err := strconv.Atoi(s)
	return err == nil
}
