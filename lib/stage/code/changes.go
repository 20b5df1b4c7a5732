package code

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
)

// assignments tells where a variable may be given another value once the program has passed a position, and whether
// it or its contents are ever assigned to.
func (p *pkg) assignments(variable *ast.Ident, after token.Pos) (replaced string, changed bool) {
	for _, f := range p.files {
		ast.PreorderStack(f.File, nil, func(node ast.Node, around []ast.Node) bool {
			for _, target := range targetsOf(node) {
				if name := rootOf(target); refers(name, variable) && (name.Obj == nil || name.Obj.Pos() != name.Pos()) {
					if changed = true; ast.Unparen(target) == ast.Expr(name) && runsAfter(name, after, around) {
						replaced = max(replaced, f.where(name.Pos()))
					}
				}
			}
			return true
		})
	}
	return replaced, changed
}

// targetsOf returns what a node assigns to, or takes the address of.
func targetsOf(node ast.Node) []ast.Expr {
	switch n := node.(type) {
	case *ast.AssignStmt:
		return n.Lhs
	case *ast.RangeStmt:
		if n.Tok == token.ASSIGN {
			return []ast.Expr{n.Key, n.Value}
		}
	case *ast.IncDecStmt:
		return []ast.Expr{n.X}
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			return []ast.Expr{&ast.StarExpr{X: n.X}}
		}
	}
	return nil
}

// runsAfter reports whether an assignment, within the given nodes, may run once the program has passed a position.
func runsAfter(target *ast.Ident, at token.Pos, around []ast.Node) bool {
	if target.Obj == nil || !at.IsValid() {
		return true
	}
	declared := target.Obj.Pos()
	for _, node := range around {
		switch n := node.(type) {
		case *ast.ForStmt:
			if holds(n.Init, declared) && holds(n.Post, target.Pos()) {
				return false // each turn of a loop has its own variable
			}
			if holds(n, at) && !holds(n, declared) {
				return true
			}
		case *ast.RangeStmt:
			if holds(n, at) && !holds(n, declared) {
				return true
			}
		case *ast.FuncLit:
			if !holds(n, declared) {
				return true
			}
		}
	}
	return target.Pos() > at
}

func holds(node ast.Node, at token.Pos) bool {
	return node != nil && node.Pos() <= at && at < node.End()
}

// refers reports whether a name means a variable. The parser does not resolve those of another file.
func refers(name, variable *ast.Ident) bool {
	return name != nil && name.Name == variable.Name && (name.Obj == nil || name.Obj == variable.Obj)
}

// rootOf is x for x, x.field, x[i], x[i:], x.(T) and *x.
func rootOf(target ast.Expr) *ast.Ident {
	switch t := ast.Unparen(target).(type) {
	case *ast.Ident:
		return t
	case *ast.SelectorExpr:
		return rootOf(t.X)
	case *ast.IndexExpr:
		return rootOf(t.X)
	case *ast.SliceExpr:
		return rootOf(t.X)
	case *ast.TypeAssertExpr:
		return rootOf(t.X)
	case *ast.StarExpr:
		return rootOf(t.X)
	}
	return nil
}

// isScalar reports whether a value is plainly one that has no contents to change.
func isScalar(value ast.Node) bool {
	switch v := value.(type) {
	case *ast.BasicLit, *ast.FuncLit, *ast.BinaryExpr:
		return true
	case *ast.UnaryExpr:
		return v.Op != token.AND && v.Op != token.ARROW
	case *ast.Ident:
		return v.Name == "true" || v.Name == "false"
	}
	return false
}

// mayChange reports whether a variable's contents may be changed, under its own name or one that it is handed to.
func (x *Index) mayChange(p *pkg, variable *ast.Ident, seen map[token.Pos]bool) bool {
	if variable == nil || variable.Name == "_" || seen[variable.Pos()] {
		return false
	}
	seen[variable.Pos()] = true
	within := func(e ast.Expr) bool { return refers(rootOf(e), variable) }
	itself := func(e ast.Expr) bool { name, _ := e.(*ast.Ident); return refers(name, variable) }
	for _, f := range p.files {
		discarded := map[ast.Expr]bool{}
		for node := range ast.Preorder(f.File) {
			if slices.ContainsFunc(targetsOf(node), func(e ast.Expr) bool { return within(e) && !itself(e) }) {
				return true
			}
			var others []*ast.Ident // names for the same contents
			escapes := false
			switch n := node.(type) {
			case *ast.ExprStmt:
				discarded[n.X] = true
			case *ast.AssignStmt:
				for i, value := range n.Rhs {
					if name, isName := n.Lhs[i].(*ast.Ident); isName && within(value) {
						others = append(others, name)
					} else {
						escapes = escapes || itself(value)
					}
				}
			case *ast.ValueSpec:
				if slices.ContainsFunc(n.Values, within) {
					others = n.Names
				}
			case *ast.RangeStmt:
				if within(n.X) {
					others = append(others, rootOf(n.Value))
				}
			case *ast.ReturnStmt:
				escapes = slices.ContainsFunc(n.Results, itself)
			case *ast.CompositeLit:
				escapes = slices.ContainsFunc(n.Elts, func(e ast.Expr) bool {
					pair, keyed := e.(*ast.KeyValueExpr)
					return itself(e) || keyed && itself(pair.Value)
				})
			case *ast.CallExpr:
				others, escapes = x.handedTo(f, n, within, discarded[n])
			}
			if escapes || slices.ContainsFunc(others, func(other *ast.Ident) bool { return x.mayChange(p, other, seen) }) {
				return true
			}
		}
	}
	return false
}

// Functions and methods of other packages that return something, and yet change what they are given.
var changers = regexp.MustCompile(`^(slices\.(Compact|Delete|Insert|Replace)\w*|copy|.*\.(Unmarshal|Decode|Add|Set\w*|Swap|LoadOrStore|Write\w*|Push\w*|Pop|Remove))$`)

// handedTo returns the parameters by which a call gets a variable, or else whether a function that is not at hand may change it.
func (x *Index) handedTo(f *file, call *ast.CallExpr, within func(ast.Expr) bool, discarded bool) (parameters []*ast.Ident, changes bool) {
	selector, isSelector := call.Fun.(*ast.SelectorExpr)
	isReceiver, isArgument := isSelector && within(selector.X), slices.ContainsFunc(call.Args, within)
	if !isReceiver && !isArgument {
		return nil, false
	}
	callees := f.pkg.names[baseName(call.Fun)]
	if isSelector {
		callees = f.pkg.methodsNamed(selector.Sel.Name)
		for _, importPath := range f.importsNamed(selector.X) {
			if p, _, _ := x.imported(f.pkg, importPath); importPath == "fmt" || importPath == "log" || p != nil {
				return nil, p != nil && !p.library
			}
			callees = nil
		}
	}
	for _, callee := range callees {
		if callee.kind != token.FUNC {
			return nil, callee.kind == token.VAR
		}
		function := callee.nodes[0].(*ast.FuncDecl)
		if isReceiver {
			parameters = append(parameters, function.Recv.List[0].Names...)
		}
		for _, field := range function.Type.Params.List {
			if basic, ok := field.Type.(*ast.Ident); isArgument && (!ok || basic.Name == "any" || types.Universe.Lookup(basic.Name) == nil) {
				parameters = append(parameters, field.Names...)
			}
		}
	}
	if name, ok := call.Fun.(*ast.Ident); ok && callees == nil && name.Obj != nil {
		return nil, true // a local function
	}
	// A call whose result is dropped is there for its effect.
	return parameters, callees == nil && discarded || changers.MatchString(types.ExprString(call.Fun))
}
