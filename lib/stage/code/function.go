package code

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"path"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// Func returns the hash of a function, and the inputs that it has besides its source and its arguments:
// variables whose values the source does not show, and any call by which it reads from outside the program.
func (x *Index) Func(function any) (hash string, inputs []string, err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	value := reflect.ValueOf(function)
	if value.Kind() != reflect.Func || value.IsNil() {
		return "", nil, errors.New("it is not a function")
	}
	r := x.hashes[value.Pointer()]
	if r == nil {
		d, err := x.declarationOf(value)
		if err != nil {
			return "", nil, err
		}
		r = x.reach(false, nil, d)
		x.hashes[value.Pointer()] = r
	}
	if inputs = slices.Sorted(maps.Keys(r.unknown)); r.reads != "" {
		inputs = append(inputs, "what "+r.reads+" returns")
	}
	return r.sum, inputs, r.err
}

// frameOf tells a line within a function. Its first instruction may belong to another that was inlined there.
func frameOf(function reflect.Value) runtime.Frame {
	frames := runtime.CallersFrames([]uintptr{function.Pointer() + 1, 0})
	for {
		if frame, more := frames.Next(); frame.Func != nil || !more {
			return frame
		}
	}
}

// packageAt returns the package of a running function, and notes it for Type.
func (x *Index) packageAt(frame runtime.Frame) (*pkg, error) {
	p, err := x.packageOf(frame.File)
	if err == nil && !p.library {
		folder, rest := path.Split(frame.Function)
		name, _, _ := strings.Cut(rest, ".")
		if f := p.files[path.Base(frame.File)]; f != nil && (name == f.Name.Name || name == path.Base(path.Dir(frame.File))) { // and not its caller's, by inlining
			x.running[folder+name] = p
		}
	}
	return p, err
}

// startsAt reports whether a function of the source may be that of a frame.
func (p *pkg) startsAt(node ast.Node, frame runtime.Frame) bool {
	first, last := p.positions.Position(node.Pos()).Line, p.positions.Position(node.End()).Line
	if start := reflect.ValueOf(frame).FieldByName("startLine"); start.CanInt() { // which the runtime shows only to the profiler
		return first == int(start.Int())
	}
	return first <= frame.Line && frame.Line <= last
}

var literalName = regexp.MustCompile(`\.(func)?\d+(\[\.\.\.\])?$`)

func (x *Index) declarationOf(function reflect.Value) (*decl, error) {
	frame := frameOf(function)
	if !strings.HasSuffix(frame.File, ".go") {
		return nil, errors.New("it is a method with a receiver that no key can see; call it from a function literal")
	}
	p, err := x.packageAt(frame)
	if err != nil {
		return nil, err
	}
	f := p.files[path.Base(frame.File)]
	if f == nil || f.unfollowed {
		return nil, fmt.Errorf("a key cannot follow %s; call it from a function literal", frame.Function)
	}
	var found []*decl
	isLiteral := literalName.MatchString(frame.Function)
	if !isLiteral && strings.Contains(frame.Function, "[") {
		return nil, errors.New("it is generic, and no key can see its type arguments; call it from a function literal")
	}
	for node := range ast.Preorder(f.File) {
		if !p.startsAt(node, frame) {
			continue
		}
		if declared, ok := node.(*ast.FuncDecl); ok && !isLiteral {
			found = append(found, &decl{f, token.FUNC, declared.Name, "", []ast.Node{node}})
		} else if literal, ok := node.(*ast.FuncLit); ok && isLiteral {
			found = append(found, &decl{f, token.FUNC, nil, "", []ast.Node{literal}})
		}
	}
	if len(found) > 1 && isLiteral {
		found = slices.DeleteFunc(found, func(d *decl) bool { return !f.mayHaveSignature(d.nodes[0].(*ast.FuncLit).Type, function.Type()) })
	}
	if len(found) != 1 {
		return nil, fmt.Errorf("it cannot be told from another function at %s:%d; give each lines of its own, or a name at the top level", path.Base(frame.File), frame.Line)
	}
	return found[0], nil
}

// mayHaveSignature compares the names of the parameters' and the results' types, where those are sure to be the runtime's.
func (f *file) mayHaveSignature(written *ast.FuncType, t reflect.Type) bool {
	var have []ast.Expr
	for _, list := range []*ast.FieldList{written.Params, written.Results} {
		for i := 0; list != nil && i < len(list.List); i++ {
			have = append(have, slices.Repeat([]ast.Expr{list.List[i].Type}, max(1, len(list.List[i].Names)))...)
		}
	}
	return slices.EqualFunc(have, slices.Concat(slices.Collect(t.Ins()), slices.Collect(t.Outs())), func(have ast.Expr, want reflect.Type) bool {
		if want.Kind() == reflect.Pointer {
			want = want.Elem()
		}
		name := baseName(have)
		root := rootOf(have)
		isLocal := root != nil && root.Obj != nil && f.Scope.Lookup(root.Name) != root.Obj
		return name == plainName(want) || isLocal || slices.Contains([]string{"", "any", "byte", "rune"}, name) ||
			slices.ContainsFunc(f.pkg.names[name], (*decl).isAlias)
	})
}
