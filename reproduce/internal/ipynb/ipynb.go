// Package ipynb reads, checks and tidies Jupyter notebooks.
package ipynb

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/google/renameio/v2/maybe"
)

// A Notebook is a file in nbformat 4. Fields are in alphabetical order, as Jupyter writes them.
type Notebook struct {
	Cells    []Cell         `json:"cells"`
	Metadata map[string]any `json:"metadata"`
	Format   int            `json:"nbformat"`
	Minor    int            `json:"nbformat_minor"`
}

// A Cell holds code or prose.
type Cell struct {
	Attachments    json.RawMessage `json:"attachments,omitzero"`
	Type           string          `json:"cell_type"`
	ExecutionCount json.RawMessage `json:"execution_count,omitzero"`
	ID             string          `json:"id,omitzero"`
	Metadata       map[string]any  `json:"metadata"`
	Outputs        []Output        `json:"outputs,omitzero"`
	Source         Text            `json:"source"`
}

// An Output is a display, a piece of a stream or an error. GoNB's displays are all strings.
type Output struct {
	Data       Bundle          `json:"data,omitzero"`
	ErrorName  *string         `json:"ename,omitzero"`
	ErrorValue *string         `json:"evalue,omitzero"`
	Count      json.RawMessage `json:"execution_count,omitzero"`
	Metadata   json.RawMessage `json:"metadata,omitzero"`
	Stream     string          `json:"name,omitzero"`
	Type       string          `json:"output_type"`
	Text       Text            `json:"text,omitzero"`
	Traceback  []string        `json:"traceback,omitzero"`
}

// A Bundle is one display in several formats, by MIME type.
type Bundle map[string]Text

// MarshalJSON writes images as single strings, as Jupyter does.
func (b Bundle) MarshalJSON() ([]byte, error) {
	formats := map[string]any{}
	for mime, text := range b {
		formats[mime] = text
		if !strings.HasPrefix(mime, "text/") {
			formats[mime] = string(text)
		}
	}
	return encode(formats)
}

// Text is a string that a notebook stores whole or as a list of lines.
type Text string

// UnmarshalJSON accepts both forms.
func (t *Text) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, (*string)(t))
	}
	var lines []string
	err := json.Unmarshal(data, &lines)
	*t = Text(strings.Join(lines, ""))
	return err
}

// MarshalJSON writes lines, which keep diffs small.
func (t Text) MarshalJSON() ([]byte, error) {
	return encode(slices.AppendSeq([]string{}, strings.Lines(string(t))))
}

// Tagged reports whether the cell has the tag.
func (c Cell) Tagged(tag string) bool {
	tags, _ := c.Metadata["tags"].([]any)
	return slices.Contains(tags, any(tag))
}

// Read loads the notebook at path.
func Read(path string) (*Notebook, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var n Notebook
	if err := json.Unmarshal(data, &n); err != nil {
		return nil, fmt.Errorf("%s is not a notebook: %w", path, err)
	}
	if n.Format != 4 {
		return nil, fmt.Errorf("%s is in nbformat %d, not 4", path, n.Format)
	}
	return &n, nil
}

// Write replaces the file at path atomically.
func (n *Notebook) Write(path string) error {
	data, err := encode(n)
	if err != nil {
		return err
	}
	return maybe.WriteFile(path, data, 0o644)
}

func encode(v any) ([]byte, error) {
	var b bytes.Buffer
	e := json.NewEncoder(&b)
	e.SetEscapeHTML(false)
	e.SetIndent("", " ")
	err := e.Encode(v)
	return b.Bytes(), err
}
