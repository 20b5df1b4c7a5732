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
		r = x.reach(nil, d)
		x.hashes[value.Pointer()] = r
	}
	if inputs = slices.Sorted(maps.Keys(r.unknown)); r.reads != "" {
		inputs = append(inputs, "what "+r.reads+" returns")
	}
	return r.sum, inputs, r.err
}

// Method returns the hash of one method of a value, and a name for the two. A library's name starts with its folder.
func (x *Index) Method(receiver any, method string) (name, hash string, err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	t := reflect.TypeOf(receiver)
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	typeName, _, _ := strings.Cut(t.Name(), "[")
	for _, of := range []reflect.Type{t, reflect.PointerTo(t)} {
		for m := range of.Methods() {
			if frame := frameOf(m.Func); strings.HasSuffix(frame.File, ".go") { // and not the compiler's wrapper
				p, err := x.packageOf(frame.File)
				if err != nil {
					return "", "", err
				}
				return x.method(p, typeName, method)
			}
		}
	}
	return "", "", fmt.Errorf("the type %s has no method of its own", t)
}

// Current returns the hash that a name from Method has in this program. It is "" for all but the library's names.
func (x *Index) Current(name string) (hash string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	parts := strings.Split(name, ".")
	if len(parts) != 3 || !strings.HasPrefix(name, "lib/") {
		return ""
	}
	p, err := x.libraryPackage(parts[0])
	if err != nil {
		return "gone"
	}
	_, hash, _ = x.method(p, parts[1], parts[2])
	return hash
}

func (x *Index) method(p *pkg, typeName, method string) (name, hash string, err error) {
	key := [3]any{p, typeName, method}
	if x.hashes[key] == nil {
		x.hashes[key] = x.reach([]string{method}, p.names[typeName]...)
	}
	r := x.hashes[key]
	if len(r.unknown) > 0 && r.err == nil {
		r.err = fmt.Errorf("it uses %s, whose value its source does not show; make that a field of %s",
			strings.Join(slices.Sorted(maps.Keys(r.unknown)), " and "), typeName)
	}
	return strings.TrimPrefix(p.name+"."+typeName+"."+method, "."), r.sum, r.err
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

var literalName = regexp.MustCompile(`\.(func)?\d+(\[\.\.\.\])?$`)

func (x *Index) declarationOf(function reflect.Value) (*decl, error) {
	frame := frameOf(function)
	if !strings.HasSuffix(frame.File, ".go") {
		return nil, errors.New("it is a method with a receiver that no key can see; call it from a function literal")
	}
	p, err := x.packageOf(frame.File)
	if err != nil {
		return nil, err
	}
	f := p.files[path.Base(frame.File)]
	if f == nil {
		return nil, fmt.Errorf("a key cannot follow %s; call it from a function literal", frame.Function)
	}
	var found []*decl
	isLiteral := literalName.MatchString(frame.Function)
	for node := range ast.Preorder(f.File) {
		if p.positions.Position(node.Pos()).Line > frame.Line || p.positions.Position(node.End()).Line < frame.Line {
			continue
		}
		if declared, ok := node.(*ast.FuncDecl); ok && !isLiteral {
			found = append(found, &decl{f, token.FUNC, declared.Name, "", []ast.Node{node}})
		} else if literal, ok := node.(*ast.FuncLit); ok && isLiteral {
			found = append(found, &decl{f, token.FUNC, nil, "", []ast.Node{literal}})
		}
	}
	if len(found) > 1 && isLiteral {
		found = slices.DeleteFunc(found, func(d *decl) bool { return !hasSignature(d.nodes[0].(*ast.FuncLit).Type, function.Type()) })
	}
	if len(found) != 1 {
		return nil, fmt.Errorf("it cannot be told from another function at %s:%d; give each lines of its own, or a name at the top level", path.Base(frame.File), frame.Line)
	}
	return found[0], nil
}

// hasSignature compares the names of the parameters' and the results' types.
func hasSignature(written *ast.FuncType, t reflect.Type) bool {
	var have, want []string
	for _, list := range []*ast.FieldList{written.Params, written.Results} {
		for i := 0; list != nil && i < len(list.List); i++ {
			have = append(have, slices.Repeat([]string{baseName(list.List[i].Type)}, max(1, len(list.List[i].Names)))...)
		}
	}
	for _, one := range slices.Concat(slices.Collect(t.Ins()), slices.Collect(t.Outs())) {
		if one.Kind() == reflect.Pointer {
			one = one.Elem()
		}
		want = append(want, one.Name())
	}
	return slices.Equal(have, want)
}
