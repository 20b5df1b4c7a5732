package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/heirloom-mt/heirloom/reproduce/internal/ipynb"
)

// A notebook is the code that goes into one package.
type notebook struct {
	Name, Number, Package string

	Imports []string // as written in an import block
	Vars    []string
	Cells   []cell

	owners map[string]string // who declared each top-level name
}

// A letter after the number marks a further part of a notebook, as in 02b.
var notebookName = regexp.MustCompile(`^((\d\d[b-z]?)-([a-z][a-z0-9-]*))\.ipynb$`)

func load(file string) (*notebook, error) {
	base := filepath.Base(file)
	parts := notebookName.FindStringSubmatch(base)
	if parts == nil {
		return nil, fmt.Errorf("%s: name a notebook with two digits and lower-case words, like 01-balanced-vocabulary.ipynb", base)
	}
	n := &notebook{Name: parts[1], Number: parts[2], Package: strings.ReplaceAll(parts[3], "-", "")}
	if token.IsKeyword(n.Package) || types.Universe.Lookup(n.Package) != nil ||
		slices.Contains([]string{"main", "init", "generate", "internal", "testdata", "vendor"}, n.Package) {
		return nil, fmt.Errorf("%s: %s cannot name its package; rename the notebook", base, n.Package)
	}
	n.Imports = []string{strconv.Quote(experiment)}
	n.owners = map[string]string{
		"experiment": importOwner(experiment), "lab": "the set-up cell",
		"main": "%%", "Declared": "the generator", "Cells": "the generator",
	}
	source, err := ipynb.Read(file)
	if err != nil {
		return nil, err
	}
	for i, c := range source.Cells {
		if c.Type != "code" || c.Tagged("exercise") {
			continue
		}
		if err := n.add(c, i+1); err != nil {
			return nil, fmt.Errorf("%s, cell %d: %w", base, i+1, err)
		}
	}
	return n, nil
}

// add takes in the code cell at a position counted from 1, prose included.
func (n *notebook) add(source ipynb.Cell, position int) error {
	if source.Tagged("setup") {
		return n.addImports(setupImports(string(source.Source)))
	}
	c, err := parseCell(string(source.Source))
	if err != nil {
		return err
	}
	if err := n.addImports(c.imports); err != nil {
		return err
	}
	c.Func = fmt.Sprint("cell", position)
	if c.Runs {
		if err := n.declare(c.Func, "the generator"); err != nil {
			return err
		}
	}
	for _, name := range c.names {
		if err := n.declare(name, fmt.Sprint("cell ", position)); err != nil {
			return err
		}
	}
	n.Vars, n.Cells = append(n.Vars, c.vars...), append(n.Cells, c)
	return nil
}

func importOwner(path string) string { return "the import of " + path }

var majorVersion = regexp.MustCompile(`/v\d+$`)

// addImports lets cells repeat an import, as GoNB does.
func (n *notebook) addImports(specs []*ast.ImportSpec) error {
	for _, spec := range specs {
		imported, alias := strings.Trim(spec.Path.Value, "\"`"), ""
		if spec.Name != nil {
			alias = spec.Name.Name
		}
		name := cmp.Or(alias, path.Base(majorVersion.ReplaceAllString(imported, "")))
		if name == "_" || name == "." {
			name += imported
		}
		if n.owners[name] == importOwner(imported) {
			continue
		}
		if err := n.declare(name, importOwner(imported)); err != nil {
			return err
		}
		n.Imports = append(n.Imports, alias+" "+spec.Path.Value)
	}
	return nil
}

// declare refuses a second declaration: GoNB would let it replace the first, which a package cannot do.
func (n *notebook) declare(name, owner string) error {
	if first, ok := n.owners[name]; ok {
		return fmt.Errorf("%s is already declared by %s; choose another name", name, first)
	}
	n.owners[name] = owner
	return nil
}
