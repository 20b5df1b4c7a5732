package code

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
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
	for seen := range r.seen {
		if local != nil && seen.ident == local.ident {
			return
		}
	}
	replaced, changed := d.pkg.assignments(name, d.nodes[0].Pos())
	switch {
	case replaced != "":
		r.err = cmp.Or(r.err, errReassigned(name, replaced))
	case local != nil && (local.kind != token.VAR || !changed && isLiteral(local)):
		r.add(local)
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
	if changed || d.detail == "no value" || isEmpty(d.nodes[0]) || r.index.readsOutside(d) {
		r.unknown[d.ident.Name] = true
	}
	return !r.unknown[d.ident.Name]
}

// isEmpty reports whether a value is a container that is there to be filled.
func isEmpty(value ast.Node) bool {
	switch v := value.(type) {
	case *ast.UnaryExpr:
		return isEmpty(v.X)
	case *ast.CompositeLit:
		return len(v.Elts) == 0
	case *ast.CallExpr:
		return baseName(v.Fun) == "make" || baseName(v.Fun) == "new"
	}
	return false
}

// readsOutside reports whether a variable's value comes from a file, a flag or the like.
func (x *Index) readsOutside(d *decl) bool {
	if x.hashes[d] == nil {
		x.hashes[d] = new(reach) // for a function that refers to its own variable
		x.hashes[d] = x.reach(nil, &decl{file: d.file, kind: token.FUNC, nodes: d.nodes})
	}
	return x.hashes[d].reads != ""
}

// assignments tells where a variable is given another value after a position, and whether it or its contents ever change.
func (p *pkg) assignments(variable *ast.Ident, after token.Pos) (replaced string, changed bool) {
	for _, f := range p.files {
		perIteration := map[ast.Node]bool{} // each turn of a loop has its own variable
		for node := range ast.Preorder(f.File) {
			var targets []ast.Expr
			switch n := node.(type) {
			case *ast.ForStmt:
				perIteration[n.Post] = true
			case *ast.AssignStmt:
				targets = n.Lhs
			case *ast.IncDecStmt:
				targets = []ast.Expr{n.X}
			case *ast.UnaryExpr:
				if n.Op == token.AND {
					targets = []ast.Expr{&ast.StarExpr{X: n.X}}
				}
			}
			for _, target := range targets {
				name := rootOf(target)
				if name == nil || name.Name != variable.Name || name.Obj != nil && (name.Obj != variable.Obj || name.Obj.Pos() == name.Pos()) {
					continue
				}
				if changed = true; target == ast.Expr(name) && name.Pos() > after && !perIteration[node] {
					replaced = f.where(name.Pos())
				}
			}
		}
	}
	return replaced, changed
}

// rootOf is x for x, x.field, x[i] and *x.
func rootOf(target ast.Expr) *ast.Ident {
	switch t := ast.Unparen(target).(type) {
	case *ast.Ident:
		return t
	case *ast.SelectorExpr:
		return rootOf(t.X)
	case *ast.IndexExpr:
		return rootOf(t.X)
	case *ast.StarExpr:
		return rootOf(t.X)
	}
	return nil
}
