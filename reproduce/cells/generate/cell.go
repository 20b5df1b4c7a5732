package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A cell is a code cell taken apart.
type cell struct {
	Declarations string // what stands between the imports and %%
	Runs         bool   // whether there is a %%
	Func, Body   string // the function that holds what follows %%

	imports     []*ast.ImportSpec
	names, vars []string // all that it declares, and the variables among them
}

// preamble makes a cell a Go file without moving its lines.
const preamble = "package p;"

// command returns the GoNB command on a line, or "". Like GoNB, it looks only at the first
// column, even inside a string or a comment.
func command(line string) string {
	line = strings.TrimPrefix(line, "//gonb:")
	if strings.HasPrefix(line, "%") || strings.HasPrefix(line, "!") {
		return strings.TrimSpace(line)
	}
	return ""
}

func parseCell(source string) (cell, error) {
	var c cell
	var head, body string
	for i, line := range strings.Split(source, "\n") {
		switch cmd := command(line); {
		case cmd == "%%" && !c.Runs:
			c.Runs = true
		case cmd != "":
			return c, fmt.Errorf("line %d: %q cannot run outside the kernel; a cell may have one bare %%%%, unless it is tagged setup or exercise", i+1, cmd)
		case c.Runs:
			body += line + "\n"
		default:
			head += line + "\n"
		}
	}
	head = preamble + head
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", head+"func _(lab any) {\n"+body+"}", parser.SkipObjectResolution)
	if list := scanner.ErrorList(nil); errors.As(err, &list) {
		return c, fmt.Errorf("line %d: %s", list[0].Pos.Line, list[0].Msg)
	}
	if line := lineUsingLab(fset, file); line > 0 {
		return c, fmt.Errorf("line %d: only the code after %%%% may use lab; a declaration reads no settings", line)
	}

	start := len(preamble)
	for _, decl := range file.Decls {
		if d, ok := decl.(*ast.GenDecl); ok && d.Tok == token.IMPORT {
			start = fset.Position(d.End()).Offset
		}
		c.collect(decl)
	}
	if slices.Contains(c.names, "init") {
		return c, errors.New("func init would run whenever the command starts; put its work after %%")
	}
	c.Declarations, c.Body, c.imports = head[start:], strings.TrimSpace(body), file.Imports
	return c, nil
}

// collect records the names that decl declares.
func (c *cell) collect(decl ast.Decl) {
	if f, ok := decl.(*ast.FuncDecl); ok {
		name := f.Name.Name
		if f.Recv.NumFields() > 0 {
			receiver, _, _ := strings.Cut(types.ExprString(f.Recv.List[0].Type), "[")
			name = strings.TrimPrefix(receiver, "*") + "." + name
		}
		c.record(name, token.FUNC)
	}
	if d, ok := decl.(*ast.GenDecl); ok {
		for _, spec := range d.Specs {
			switch s := spec.(type) {
			case *ast.TypeSpec:
				c.record(s.Name.Name, d.Tok)
			case *ast.ValueSpec:
				for _, name := range s.Names {
					c.record(name.Name, d.Tok)
				}
			}
		}
	}
}

func (c *cell) record(name string, kind token.Token) {
	if name == "_" {
		return
	}
	c.names = append(c.names, name)
	if kind == token.VAR {
		c.vars = append(c.vars, name)
	}
}

// lineUsingLab returns a line on which a declaration uses the set-up cell's lab, or 0.
// The type checker knows the scopes; its other complaints are about names from other cells.
func lineUsingLab(fset *token.FileSet, file *ast.File) int {
	pkg := types.NewPackage("p", "p")
	lab := types.NewVar(token.NoPos, pkg, "lab", types.NewInterfaceType(nil, nil))
	pkg.Scope().Insert(lab)
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
	_ = types.NewChecker(&types.Config{Error: func(error) {}}, fset, pkg, info).Files([]*ast.File{file})
	for node := range ast.Preorder(file) {
		if name, ok := node.(*ast.Ident); ok && info.Uses[name] == lab {
			return fset.Position(name.Pos()).Line
		}
	}
	return 0
}

// setupImports returns the imports of a set-up cell, which GoNB remembers for the later cells.
func setupImports(source string) []*ast.ImportSpec {
	lines := slices.DeleteFunc(strings.Split(source, "\n"), func(line string) bool { return command(line) != "" })
	// The rest of the cell is the kernel's business, and need not parse.
	file, _ := parser.ParseFile(token.NewFileSet(), "", preamble+strings.Join(lines, "\n"), parser.ImportsOnly)
	return file.Imports
}
