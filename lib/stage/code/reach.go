package code

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A reach is all the code that some declarations can run. Without types it errs on the safe side: it takes a method
// if its receiver's type is mentioned, and any value's method of that name is selected.
type reach struct {
	index    *Index
	home     *pkg // where it starts
	whole    bool // takes every method of a user's type, as the code that will be handed a value is not known
	seen     map[*decl]bool
	captured map[token.Pos]bool // the local declarations that were followed
	selected map[string]bool
	waiting  []*decl         // methods of reached types, until their name is selected
	lines    map[string]bool // what is hashed

	unknown map[string]bool // a user's variables whose values the source does not show
	reads   string          // a call by which the code reads from outside the program
	err     error
	sum     string
}

// The standard library calls methods of these names through its interfaces.
var implicit = strings.Fields(`Read ReadAt ReadByte ReadRune ReadFrom Seek Write WriteByte WriteString WriteTo Close Len Less Swap Push Pop
	Is As Unwrap Int63 Uint64 Transform MarshalJSON UnmarshalJSON MarshalText UnmarshalText MarshalBinary UnmarshalBinary`)

// And fmt calls these, to print a value.
var printing = strings.Fields("String GoString Error Format")

var readsOutside = regexp.MustCompile(`^(os\.(Args|Environ|ExpandEnv|Get\w+|Hostname|LookupEnv|Open\w*|Read\w+|DirFS|Stat|Lstat|Stdin|User\w+)|` +
	`time\.(Now|Since|Until)|fmt\.Scan\w*|path/filepath\.(Glob|Walk|WalkDir)|archive/zip\.OpenReader|hash/maphash\.MakeSeed|` +
	`math/rand(/v2)?\.(N|(Int|Uint|Float|Norm|Exp|Perm|Shuffle|Read)\w*)|` +
	`(flag|github\.com/spf13/pflag|io/ioutil|net|net/http|os/exec|crypto/rand|database/sql)\.\w+)$`)

// reach follows roots, which are of one package, and those of their methods that are selected.
func (x *Index) reach(whole bool, selected []string, roots ...*decl) *reach {
	r := &reach{index: x, whole: whole, seen: map[*decl]bool{}, captured: map[token.Pos]bool{},
		selected: map[string]bool{}, lines: map[string]bool{}, unknown: map[string]bool{}}
	for _, name := range slices.Concat(implicit, selected) {
		r.selected[name] = true
	}
	for _, d := range roots {
		r.home = d.pkg
		r.lines["from "+r.line(d)] = true // two functions that call each other reach the same code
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

// line is what is hashed of a declaration. A user's own package has no name, as it has another in a notebook's copy.
func (r *reach) line(d *decl) string {
	if d.unfollowed {
		return ""
	}
	name := d.pkg.name
	if d.pkg == r.home && !d.pkg.library {
		name = ""
	}
	return name + " " + strings.Join(d.words(), " ")
}

// calls reports whether a method may be called. Printing only names the library's values, and users' stages.
func (r *reach) calls(method *decl) bool {
	name, own := method.ident.Name, !method.pkg.library
	if name == "String" {
		receiver := baseName(method.nodes[0].(*ast.FuncDecl).Recv.List[0].Type)
		return own && !slices.ContainsFunc(method.pkg.methods[receiver], func(d *decl) bool { return d.ident.Name == "Needs" })
	}
	return r.selected[name] || own && (r.whole || slices.Contains(printing, name))
}

func (r *reach) add(d *decl) {
	if r.seen[d] {
		return
	}
	r.seen[d] = true
	switch {
	case d.unfollowed && d.kind == token.FUNC: // what it hands over may have methods that are followed
		r.reads = cmp.Or(r.reads, d.ident.Name)
		if function, ok := d.nodes[0].(*ast.FuncDecl); ok {
			r.walk(d, function.Type)
		}
		return
	case d.kind == token.VAR && !d.pkg.library && !r.shows(d):
		return
	case !d.unfollowed:
		r.lines[r.line(d)] = true
	}
	switch d.kind {
	case token.TYPE:
		r.waiting = append(r.waiting, d.pkg.methods[d.ident.Name]...)
	case token.VAR: // such as a table that each file adds to
		order := "" // in which they run
		for _, init := range d.pkg.inits {
			if init.mentions(d.ident.Name, map[*decl]bool{}) {
				order += r.line(init)
				r.add(init)
			}
		}
		r.lines[order] = true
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
			} else if !d.pkg.library {
				r.err = cmp.Or(r.err, fmt.Errorf("a key cannot follow %s, which is not written in Go", n.Name.Name))
			}
			return false
		case *ast.Field: // its names refer to nothing
			r.walk(d, n.Type)
			return false
		case *ast.SelectorExpr:
			paths := d.importsNamed(n.X)
			for _, importPath := range paths {
				r.lines[fmt.Sprint(n.X, " is ", importPath, " in ", d.ident)] = true // two files may give one name to two packages
				r.use(d, importPath, n.Sel.Name)
			}
			if paths == nil {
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

// importsNamed returns the path of the import that an expression names. If a package is not named as its path
// suggests, it may be any of them.
func (f *file) importsNamed(x ast.Expr) []string {
	name, ok := x.(*ast.Ident)
	switch {
	case !ok || name.Obj != nil || f.pkg.names[name.Name] != nil:
		return nil
	case f.imports[name.Name] != "":
		return []string{f.imports[name.Name]}
	case name.IsExported() || types.Universe.Lookup(name.Name) != nil:
		return nil
	}
	return f.guessed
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
	if readsOutside.MatchString(importPath + "." + name) {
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
