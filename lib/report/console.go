package report

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"golang.org/x/term"
)

// maxWidth is the widest that text is set, and its width in files and pipes.
const maxWidth = 100

// eraseBelow clears the terminal from the start of the cursor's line to the bottom.
const eraseBelow = "\r\x1b[J"

// A console keeps live bars below all other output of a terminal. Between writes the cursor
// rests on the first bar, so any writer can erase the bars without knowing how many there are.
type console struct {
	log io.Writer
	// size gives the terminal's columns and rows, or zeros if log is not a terminal.
	size func() (columns, rows int)

	mu   sync.Mutex
	bars []bar
}

type bar struct {
	owner *Progress
	line  string
}

func newConsole(log io.Writer) *console {
	if log == nil {
		log = io.Discard
	}
	return &console{log: log, size: func() (int, int) { return terminalSize(log) }}
}

func terminalSize(w io.Writer) (columns, rows int) {
	f, ok := w.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" {
		return 0, 0
	}
	columns, rows, err := term.GetSize(int(f.Fd()))
	if err != nil {
		return 0, 0
	}
	return columns, rows
}

func textWidth(w io.Writer) int {
	if columns, _ := terminalSize(w); columns > 0 {
		return min(columns, maxWidth)
	}
	return maxWidth
}

func (c *console) isTerminal() bool {
	columns, _ := c.size()
	return columns > 0
}

// print writes a result to w, which may be the same terminal as the log.
func (c *console) print(w io.Writer, text string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isTerminal() {
		c.write(eraseBelow)
		defer c.redraw("")
	}
	_, err := io.WriteString(w, text)
	return err
}

// note adds a lasting line to the log.
func (c *console) note(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.redraw(line + "\n")
}

// setBar adds or replaces owner's bar.
func (c *console) setBar(owner *Progress, line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.bars, func(b bar) bool { return b.owner == owner }); i >= 0 {
		c.bars[i].line = line
	} else {
		c.bars = append(c.bars, bar{owner, line})
	}
	c.redraw("")
}

// closeBar removes owner's bar and leaves summary, if there is one.
func (c *console) closeBar(owner *Progress, summary string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.bars = slices.DeleteFunc(c.bars, func(b bar) bool { return b.owner == owner })
	if summary != "" {
		summary += "\n"
	}
	c.redraw(summary)
}

// redraw logs lasting text and then the bars, in a single write.
func (c *console) redraw(lasting string) {
	columns, rows := c.size()
	if columns == 0 {
		c.write(lasting)
		return
	}
	// A bar that wrapped or scrolled off would leave the cursor on the wrong line.
	var lines []string
	for _, b := range c.bars[:min(len(c.bars), max(rows-1, 1))] {
		lines = append(lines, twwidth.Truncate(b.line, columns-1))
	}
	back := "\r"
	if len(lines) > 1 {
		back += fmt.Sprintf("\x1b[%dA", len(lines)-1)
	}
	c.write(eraseBelow + lasting + strings.Join(lines, "\n") + back)
}

func (c *console) write(s string) {
	_, _ = io.WriteString(c.log, s) // a closed log is no reason to stop hours of training
}
