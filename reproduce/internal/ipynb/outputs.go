package ipynb

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/report"
)

var crash = regexp.MustCompile(`(?m)^(panic: |fatal error: |exit status \d+|signal: )`)

// Failure returns the first sign in the outputs that a cell failed. Jupyter's exit code is not
// enough: GoNB reports success for a failing ! line or a misspelt % command, and only complains
// on stderr. So a set-up cell, which holds such lines, may write nothing there.
func (n *Notebook) Failure() error {
	for i, cell := range n.Cells {
		var stderr string
		for _, out := range cell.Outputs {
			if out.Type == "error" {
				return fmt.Errorf("cell %d failed: %s%s", i+1, stderr, strings.Join(out.Traceback, "\n"))
			}
			if out.Stream == "stderr" {
				stderr += string(out.Text)
			}
		}
		if crash.MatchString(stderr) || (stderr != "" && cell.Tagged("setup")) {
			return fmt.Errorf("cell %d failed: %s", i+1, stderr)
		}
	}
	return nil
}

// Tidy removes what would differ between two runs with the same results: timings, progress,
// the points at which a stream was cut, and the machine's paths, which paths rewrites.
// It keeps cell ids, and supplies those that are missing.
func (n *Notebook) Tidy(paths *strings.Replacer) {
	n.Minor = max(n.Minor, 5) // the first with ids
	if info, ok := n.Metadata["language_info"].(map[string]any); ok {
		info["pygments_lexer"] = "go" // GoNB leaves it empty, and nbconvert then colours the cells as Python
	}
	for i := range n.Cells {
		cell := &n.Cells[i]
		delete(cell.Metadata, "execution")
		if cell.ID == "" {
			cell.ID = fmt.Sprintf("%.4x", sha256.Sum256(fmt.Append(nil, i, cell.Source)))
		}
		if cell.Type != "code" {
			continue
		}
		cell.Outputs = lasting(cell.Outputs)
		for j := range cell.Outputs {
			out := &cell.Outputs[j]
			out.Text = Text(paths.Replace(string(out.Text)))
			for mime, text := range out.Data {
				if strings.HasPrefix(mime, "text/") {
					out.Data[mime] = Text(paths.Replace(string(text)))
				}
			}
		}
	}
}

// lasting drops the transient outputs and joins neighbouring pieces of a stream.
func lasting(outputs []Output) []Output {
	kept := []Output{}
	for _, out := range outputs {
		switch last := len(kept) - 1; {
		case strings.HasPrefix(string(out.Data["text/html"]), report.TransientTag):
		case out.Stream != "" && last >= 0 && kept[last].Stream == out.Stream:
			kept[last].Text += out.Text
		default:
			kept = append(kept, out)
		}
	}
	return kept
}
