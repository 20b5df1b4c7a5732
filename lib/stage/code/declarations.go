package code

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A pkg is a parsed package.
type pkg struct {
	name    string // "" for the user's own, which is main in a notebook and has another name in its copy
	dir     string // if it is on the disk
	library bool

	positions *token.FileSet
	files     map[string]*file
	names     map[string][]*decl // files for several systems may each declare one
	methods   map[string][]*decl // by the name of the receiver's type
	inits     []*decl
}

// A file is one of a package's.
type file struct {
	*ast.File
	pkg        *pkg
	text       []byte
	imports    map[string]string // paths by name
	dotImports []string
	guessed    []string // the paths of imports whose names are not written
	unfollowed bool
}

// A decl is one name's declaration, however the source groups it with others.
type decl struct {
	*file
	kind   token.Token // CONST, VAR, TYPE or FUNC
	ident  *ast.Ident  // nil for a function literal
	detail string      // what its nodes do not show, such as iota
	nodes  []ast.Node
}

func (d *decl) isAlias() bool {
	return d.kind == token.TYPE && d.nodes[0].(*ast.TypeSpec).Assign.IsValid()
}

func (p *pkg) parse(files fs.FS, withTests bool, follows func(file string) bool) error {
	p.positions, p.files, p.names, p.methods = token.NewFileSet(), map[string]*file{}, map[string][]*decl{}, map[string][]*decl{}
	names, _ := fs.Glob(files, "*.go") // the pattern is well formed
	if names == nil {
		return errors.New("there is no Go file")
	}
	for _, name := range names {
		if !withTests && strings.HasSuffix(name, "_test.go") || name[0] == '.' || name[0] == '_' { // as the go command does
			continue
		}
		f := &file{pkg: p, imports: map[string]string{}, unfollowed: follows != nil && !follows(name)}
		var err error
		if f.text, err = fs.ReadFile(files, name); err == nil {
			f.File, err = parser.ParseFile(p.positions, name, f.text, 0)
		}
		if err != nil {
			return err
		}
		p.files[name] = f
		f.index()
	}
	for name, decls := range p.names {
		for _, d := range decls {
			if d.isAlias() {
				base := baseName(d.nodes[0].(*ast.TypeSpec).Type)
				p.methods[base] = append(p.methods[base], p.methods[name]...)
			}
		}
	}
	return nil
}

// packageName guesses as goimports does: the last element of the path, without a version or a prefix such as "go-".
var packageName = regexp.MustCompile(`^(?:.*/)??(?:go-)?([\pL\pN_]+)[^/]*(?:/v\d+)?$`)

func (f *file) index() {
	for _, spec := range f.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		name := packageName.ReplaceAllString(importPath, "$1")
		if spec.Name != nil {
			name = spec.Name.Name
		} else {
			f.guessed = append(f.guessed, importPath)
		}
		if f.imports[name] = importPath; name == "." {
			f.dotImports = append(f.dotImports, importPath)
		}
	}
	add := func(to map[string][]*decl, name string, d *decl) { to[name] = append(to[name], d) }
	for _, declaration := range f.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			function := &decl{f, token.FUNC, d.Name, "", []ast.Node{d}}
			switch {
			case d.Recv != nil:
				add(f.pkg.methods, baseName(d.Recv.List[0].Type), function)
			case d.Name.Name == "init":
				f.pkg.inits = append(f.pkg.inits, function)
			default:
				add(f.pkg.names, d.Name.Name, function)
			}
		case *ast.GenDecl:
			for _, one := range f.split(d) {
				if one.ident.Name != "_" {
					add(f.pkg.names, one.ident.Name, one)
				} else if one.kind == token.VAR { // it is there for what its value does
					f.pkg.inits = append(f.pkg.inits, &decl{f, token.FUNC, one.ident, "", one.nodes})
				}
			}
		}
	}
}

// split gives each name of a group its own declaration, since the notebooks' kernel regroups them.
func (f *file) split(group *ast.GenDecl) (decls []*decl) {
	var last *ast.ValueSpec // which a constant with no value repeats
	for iota, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			decls = append(decls, &decl{f, token.TYPE, spec.Name, "", []ast.Node{spec}})
		case *ast.ValueSpec:
			if spec.Values != nil || group.Tok == token.VAR {
				last = spec
			}
			for i, name := range spec.Names {
				d := f.variable(group.Tok, name, last.Values, i, len(spec.Names))
				if last.Type != nil {
					d.nodes = append(d.nodes, last.Type)
				}
				if group.Tok == token.CONST && slices.Contains(d.words(), "iota") {
					d.detail = fmt.Sprint("iota ", iota)
				}
				decls = append(decls, d)
			}
		}
	}
	return decls
}

// variable declares the i-th of n names that get the given values.
func (f *file) variable(kind token.Token, name *ast.Ident, values []ast.Expr, i, n int) *decl {
	switch len(values) {
	case 0:
		return &decl{f, kind, name, "no value", nil}
	case n:
		return &decl{f, kind, name, "", []ast.Node{values[i]}}
	}
	return &decl{f, kind, name, fmt.Sprint("result ", i), []ast.Node{values[0]}}
}

// baseName is T for T, *T, T[U] and pkg.T.
func baseName(typ ast.Expr) string {
	switch t := typ.(type) {
	case *ast.Ident:
		return t.Name
	case *ast.SelectorExpr:
		return t.Sel.Name
	case *ast.StarExpr:
		return baseName(t.X)
	case *ast.ParenExpr:
		return baseName(t.X)
	case *ast.IndexExpr:
		return baseName(t.X)
	case *ast.IndexListExpr:
		return baseName(t.X)
	}
	return ""
}

func (f *file) where(at token.Pos) string {
	position := f.pkg.positions.Position(at)
	return fmt.Sprintf("%s:%d", path.Base(position.Filename), position.Line)
}
