package code

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A user's function may read variables. Where their declarations do not show their values, the key must be told them.

// capture follows a name that a function literal takes from the function around it.
func (r *reach) capture(d *decl, name *ast.Ident) {
	var local *decl
	switch declared := name.Obj.Decl.(type) {
	case *ast.TypeSpec:
		local = &decl{d.file, token.TYPE, declared.Name, "", []ast.Node{declared}}
	case *ast.ValueSpec:
		for node := range ast.Preorder(d.File) {
			if group, ok := node.(*ast.GenDecl); ok && slices.Contains(group.Specs, ast.Spec(declared)) {
				all := d.split(group)
				local = all[slices.IndexFunc(all, func(one *decl) bool { return one.ident.Obj == name.Obj })]
			}
		}
	case *ast.AssignStmt:
		i := slices.IndexFunc(declared.Lhs, func(left ast.Expr) bool { return left.Pos() == name.Obj.Pos() })
		local = d.variable(token.VAR, declared.Lhs[i].(*ast.Ident), declared.Rhs, i, len(declared.Lhs))
	}
	replaced, changed := d.pkg.assignments(name, d.nodes[0].Pos())
	switch {
	case replaced != "":
		r.err = cmp.Or(r.err, errReassigned(name, replaced))
	case local != nil && (local.kind != token.VAR || !changed && isLiteral(local)):
		r.lines[r.line(d)+" takes "+r.line(local)] = true // two scopes may each have a variable of this name
		if !r.captured[name.Obj.Pos()] {
			r.captured[name.Obj.Pos()] = true
			r.add(local)
		}
	default:
		r.unknown[name.Name] = true
	}
}

func errReassigned(name *ast.Ident, where string) error {
	return fmt.Errorf("it uses %s, which is given another value at %s, so no key can follow it; use a new variable for each value", name.Name, where)
}

// isLiteral reports whether a variable starts as a number, a string or a function, whose contents nothing can change.
func isLiteral(d *decl) bool {
	if d.detail != "" {
		return false
	}
	switch d.nodes[0].(type) {
	case *ast.BasicLit, *ast.FuncLit:
		return true
	}
	return false
}

// shows reports whether a variable's declaration tells its value, and otherwise notes it as unknown.
func (r *reach) shows(d *decl) bool {
	replaced, changed := d.pkg.assignments(d.ident, token.NoPos)
	if replaced != "" {
		r.err = cmp.Or(r.err, errReassigned(d.ident, replaced))
	}
	if changed || d.detail == "no value" || isMutable(d.nodes[0]) || r.index.isShared(d) || r.index.readsOutside(d) ||
		!isScalar(d.nodes[0]) && r.index.mayChange(d.pkg, d.ident, map[token.Pos]bool{}) {
		r.unknown[d.ident.Name] = true
	}
	return !r.unknown[d.ident.Name]
}

// isShared reports whether a variable can be set by packages that a key does not see.
func (x *Index) isShared(d *decl) bool {
	isCells := d.Name.Name == "main" || d.pkg.name == "" && (d.pkg.dir == "" || strings.HasPrefix(d.pkg.dir, x.root))
	return !isCells && d.ident.IsExported() && d.Scope.Lookup(d.ident.Name) == d.ident.Obj
}

// isMutable reports whether a value is a container that is there to be filled, or a generator of random numbers.
func isMutable(value ast.Node) bool {
	switch v := value.(type) {
	case *ast.UnaryExpr:
		return isMutable(v.X)
	case *ast.CompositeLit:
		return len(v.Elts) == 0
	case *ast.CallExpr:
		return slices.Contains([]string{"make", "new", "rand.New"}, types.ExprString(v.Fun))
	}
	return false
}

// readsOutside reports whether a variable's value comes from a file, a flag or the like.
func (x *Index) readsOutside(d *decl) bool {
	if x.hashes[d] == nil {
		x.hashes[d] = new(reach) // for a function that refers to its own variable
		x.hashes[d] = x.reach(false, nil, &decl{file: d.file, kind: token.FUNC, nodes: d.nodes})
	}
	return x.hashes[d].reads != ""
}
