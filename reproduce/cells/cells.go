// Package cells holds the notebooks' code as ordinary Go, so that the command can run it
// without Jupyter. All and the packages below this one are generated from notebooks/.
package cells

import (
	"embed"
	"fmt"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/experiment"
)

//go:generate go run ./generate ../../notebooks .

// Source holds the notebooks' code, since the keys of stages follow the functions in it.
//
//go:embed */cells.go
var Source embed.FS

// Folder is this package's, in the module.
const Folder = "reproduce/cells"

// A Notebook is the code of one file in notebooks/, less its set-up and exercises.
type Notebook struct {
	Name     string                      // such as "00-quickstart"
	Declared []any                       // the value of every top-level variable, in order
	Cells    []func(lab *experiment.Lab) // the body of every %% cell, in order
}

// Find returns the notebook with the given name or number: "00-quickstart", "quickstart", "00" or "0".
// A number also finds its further parts, so "2" finds 02 and 02b.
func Find(nameOrNumber string) (found []Notebook, _ error) {
	var names []string
	for _, n := range All() {
		part, subject, _ := strings.Cut(n.Name, "-")
		switch number := part[:2]; nameOrNumber {
		case n.Name, subject, part, strings.TrimPrefix(part, "0"), number, strings.TrimPrefix(number, "0"):
			found = append(found, n)
		}
		names = append(names, n.Name)
	}
	if found == nil {
		return nil, fmt.Errorf("no notebook is called %q; the choices are %s", nameOrNumber, strings.Join(names, ", "))
	}
	return found, nil
}
