// Package report shows tables, figures and progress: as HTML and images under the GoNB kernel,
// as text elsewhere, and as files for a paper or a slide.
package report

import (
	"fmt"
	"io"
	"path/filepath"
	"regexp"

	"github.com/janpfeifer/gonb/gonbui"
)

// An Item is something to show: a [Text], [Code], [Table], [ScoreTable] or [Figure].
type Item interface {
	// fileName is the stem of the item's files, or "" if it has none.
	fileName() string
	check() error
	files() ([]file, error)
	// text is the item for a terminal of the given width; saved lists the files just written.
	text(width int, saved []string) (string, error)
	rich() (bundle, error)
}

// A file is one format of an item.
type file struct {
	ext  string
	data []byte
}

// A Display is where items and progress go. A literal works; [NewDisplay] makes one that
// goroutines can share.
type Display struct {
	Dir string    // the folder for files; with "", none are written
	Out io.Writer // results, outside a notebook; nil discards them
	Log io.Writer // progress, outside a notebook; nil discards it

	shared *console
	claim  *Claim // unless nil, holds back the files until it is committed
}

// NewDisplay returns a Display whose copies take turns at out and log, and give each live
// [Progress] its own line of a terminal. The bars of a literal Display share one line, and its
// writers must be safe for concurrent use, as files are.
func NewDisplay(dir string, out, log io.Writer) Display {
	return Display{Dir: dir, Out: out, Log: log, shared: newConsole(log)}
}

func (d Display) console() *console {
	if d.shared != nil {
		return d.shared
	}
	return newConsole(d.Log)
}

// Show displays item, and writes its files if the display has a Dir and the item a Name.
func (d Display) Show(item Item) error {
	if err := item.check(); err != nil {
		return err
	}
	saved, err := d.save(item)
	if err != nil {
		return err
	}
	if gonbui.IsNotebook {
		return showInNotebook(item)
	}
	if d.Out == nil {
		return nil
	}
	text, err := item.text(textWidth(d.Out), saved)
	if err != nil {
		return err
	}
	return d.console().print(d.Out, text+"\n")
}

// Logf reports one line of progress news. In a notebook it lasts until the next news or item.
func (d Display) Logf(format string, args ...any) {
	news := printable(fmt.Sprintf(format, args...))
	if gonbui.IsNotebook {
		showTransient(newsID(), paragraphHTML(news))
		return
	}
	d.console().note(news)
}

var validName = regexp.MustCompile(`^[\pL\pN][\pL\pN._-]*$`)

// save writes the item's files and returns their paths.
func (d Display) save(item Item) ([]string, error) {
	name := item.fileName()
	if name != "" && !validName.MatchString(name) {
		return nil, fmt.Errorf("%q cannot name a result file: start with a letter or digit, and use only those and . _ -", name)
	}
	if name == "" || d.Dir == "" {
		return nil, nil
	}
	files, err := item.files()
	if err != nil {
		return nil, fmt.Errorf("rendering %s: %w", name, err)
	}
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = filepath.Join(d.Dir, name+f.ext)
		if err := d.WriteFile(name+f.ext, f.data); err != nil {
			return nil, err
		}
	}
	return paths, nil
}
