package code

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
)

// A reach is all the code that some declarations can run. Without types it errs on the safe side: it takes a method
// if its receiver's type is mentioned, and any value's method of that name is selected.
type reach struct {
	index    *Index
	seen     map[*decl]bool
	selected map[string]bool
	waiting  []*decl         // methods of reached types, until their name is selected
	lines    map[string]bool // what is hashed

	unknown map[string]bool // a user's variables whose values the source does not show
	reads   string          // a call by which the code reads from outside the program
	err     error
	sum     string
}

// The standard library calls methods of these names through its interfaces.
var implicit = strings.Fields("Read ReadAt Write WriteTo Close Len Less Swap Push Pop MarshalJSON UnmarshalJSON MarshalText UnmarshalText")

var readsOutside = strings.Fields("os.Args os.Getenv os.LookupEnv os.Open os.OpenFile os.ReadDir os.ReadFile os.Stdin time.Now flag. net/http. os/exec.")

func (x *Index) reach(selected []string, roots ...*decl) *reach {
	r := &reach{index: x, seen: map[*decl]bool{}, selected: map[string]bool{}, lines: map[string]bool{}, unknown: map[string]bool{}}
	for _, name := range slices.Concat(implicit, selected) {
		r.selected[name] = true
	}
	for _, d := range roots {
		r.add(d)
	}
	for grew := true; grew; {
		grew = false
		for _, d := range r.waiting {
			if !r.seen[d] && r.calls(d) {
				r.add(d)
				grew = true
			}
		}
	}
	r.sum = fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(slices.Sorted(maps.Keys(r.lines)), "\n"))))
	return r
}

// calls reports whether a method may be called. String only names the library's values, and users' stages.
func (r *reach) calls(method *decl) bool {
	if method.ident.Name == "String" {
		receiver := baseName(method.nodes[0].(*ast.FuncDecl).Recv.List[0].Type)
		return !method.pkg.library && !slices.ContainsFunc(method.pkg.methods[receiver], func(d *decl) bool { return d.ident.Name == "Needs" })
	}
	return r.selected[method.ident.Name]
}

func (r *reach) add(d *decl) {
	if r.seen[d] {
		return
	}
	r.seen[d] = true
	switch {
	case d.unfollowed && d.kind == token.FUNC: // what it hands over may have methods that are followed
		r.reads = cmp.Or(r.reads, d.ident.Name)
		r.walk(d, d.nodes[0].(*ast.FuncDecl).Type)
		return
	case d.kind == token.VAR && !d.pkg.library && !r.shows(d):
		return
	case !d.unfollowed:
		r.lines[d.tokens()] = true
	}
	switch d.kind {
	case token.TYPE:
		r.waiting = append(r.waiting, d.pkg.methods[d.ident.Name]...)
	case token.VAR: // such as a table that each file adds to
		for _, init := range d.pkg.inits {
			if slices.Contains(strings.Fields(init.tokens()), d.ident.Name) {
				r.add(init)
			}
		}
	}
	for _, node := range d.nodes {
		r.walk(d, node)
	}
}

func (r *reach) walk(d *decl, root ast.Node) {
	ast.Inspect(root, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncDecl:
			if n.Recv != nil {
				r.walk(d, n.Recv)
			}
			if r.walk(d, n.Type); n.Body != nil {
				r.walk(d, n.Body)
			}
			return false
		case *ast.Field: // its names refer to nothing
			r.walk(d, n.Type)
			return false
		case *ast.SelectorExpr:
			if qualifier, ok := n.X.(*ast.Ident); ok && qualifier.Obj == nil && d.imports[qualifier.Name] != "" {
				r.lines[qualifier.Name+" is "+d.imports[qualifier.Name]] = true
				r.use(d, d.imports[qualifier.Name], n.Sel.Name)
			} else {
				r.selected[n.Sel.Name] = true
				r.walk(d, n.X)
			}
			return false
		case *ast.Ident:
			r.resolve(d, n)
		}
		return true
	})
}

func (r *reach) resolve(d *decl, name *ast.Ident) {
	switch {
	case name.Obj != nil && d.Scope.Lookup(name.Name) != name.Obj:
		if at := name.Obj.Pos(); !slices.ContainsFunc(d.nodes, func(n ast.Node) bool { return n.Pos() <= at && at < n.End() }) {
			r.capture(d, name)
		}
	case d.pkg.names[name.Name] != nil:
		for _, declared := range d.pkg.names[name.Name] {
			r.add(declared)
		}
	case types.Universe.Lookup(name.Name) == nil && name.IsExported():
		for _, importPath := range d.dotImports {
			r.use(d, importPath, name.Name)
		}
	}
}

// use follows a name of another package, or else notes that package's version.
func (r *reach) use(from *decl, importPath, name string) {
	if slices.Contains(readsOutside, importPath+"."+name) || slices.Contains(readsOutside, importPath+".") {
		r.reads = cmp.Or(r.reads, importPath+"."+name)
	}
	p, version, err := r.index.imported(from.pkg, importPath)
	if r.err = cmp.Or(r.err, err); p == nil {
		r.lines[importPath+" "+version] = true
		return
	}
	for _, d := range p.names[name] {
		r.add(d)
	}
}
