package input

import (
	"errors"
	"fmt"
	"io"
	"slices"
)

// ReadAligned returns the lines of files that must match line by line, each given as for [OpenLines], and notes for
// the user. Blank lines at the end of one, beyond the length of the shortest, are dropped. If the first is SGML,
// the segments of other SGML files are put in its order.
func ReadAligned(stdin io.Reader, specs ...string) (texts [][]string, notes []string, err error) {
	sides, files := make([]side, len(specs)), make([][]line, len(specs))
	usedStdin, shortest := false, 0
	for i, spec := range specs {
		s, err := parseLines(spec)
		if err == nil && s.path == stdinPath {
			if usedStdin {
				err = errors.New("standard input is named twice, and can be read once; give the other as a file")
			}
			usedStdin = true
		}
		if err == nil {
			sides[i], err = s.openSide(stdin)
		}
		if err == nil {
			files[i], err = sides[i].lines.Collect()
		}
		if err != nil {
			return nil, nil, err
		}
		if notes = append(notes, sides[i].notes...); len(files[i]) < len(files[shortest]) {
			shortest = i
		}
	}
	first := slices.IndexFunc(sides, func(s side) bool { return s.sgml })
	for i, lines := range files {
		n := len(files[shortest])
		if slices.ContainsFunc(lines[n:], func(l line) bool { return !isBlank(l.text) }) {
			a, b := min(i, shortest), max(i, shortest)
			return nil, nil, unevenError(sides[a].name, len(files[a]), sides[b].name, len(files[b]))
		}
		if lines = lines[:n]; sides[i].sgml {
			if at := firstContradiction(files[first], lines); at >= 0 {
				// Plain lines in first place may follow either order.
				sorted, ok := inOrderOf(files[first][:n], files[i])
				if !ok || first > 0 {
					return nil, nil, orderError(sides[first].name, files[first][at], sides[i].name, lines[at])
				}
				lines, notes = sorted, append(notes, fmt.Sprintf("%s: its segments were put in the order of %s", sides[i].name, sides[first].name))
			}
		}
		text := make([]string, n)
		for j, l := range lines {
			text[j] = l.text
		}
		texts = append(texts, text)
	}
	return texts, slices.Compact(notes), nil
}

func firstContradiction(model, lines []line) int {
	for i, l := range lines {
		if l.id.contradicts(model[i].id) {
			return i
		}
	}
	return -1
}

// inOrderOf sorts lines as model has them, if each has an id of its own that both know.
func inOrderOf(model, lines []line) ([]line, bool) {
	byID := map[segmentID]line{}
	for _, l := range lines {
		byID[l.id] = l
	}
	sorted := make([]line, len(model))
	for i, m := range model {
		var ok bool
		if sorted[i], ok = byID[m.id]; !ok {
			return nil, false
		}
		delete(byID, m.id)
	}
	return sorted, true
}
