package code

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Method returns the hash of one method of a value, and a name for the two. A library's name starts with its folder.
func (x *Index) Method(receiver any, method string) (name, hash string, err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	t := reflect.TypeOf(receiver)
	if t == nil {
		return "", "", errors.New("it is nil")
	} else if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Name() != plainName(t) {
		return "", "", fmt.Errorf("%s is generic, and no key can follow its type arguments; embed it in a type with a String method of its own", plainName(t))
	}
	p, err := x.packageOfMethods(t)
	if err != nil {
		return "", "", err
	} else if p == nil {
		return "", "", fmt.Errorf("the type %s has no method of its own", t)
	}
	return x.method(p, t.Name(), method)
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

// method follows one of a type's methods, or for "" all of them.
func (x *Index) method(p *pkg, typeName, method string) (name, hash string, err error) {
	key := [3]any{p, typeName, method}
	if x.hashes[key] == nil {
		selected := []string{method}
		for _, d := range p.methods[typeName] {
			if method == "" {
				selected = append(selected, d.ident.Name)
			}
		}
		x.hashes[key] = x.reach(method == "", selected, p.names[typeName]...)
	}
	r := x.hashes[key]
	if len(r.unknown) > 0 && r.err == nil {
		r.err = fmt.Errorf("it uses %s, whose value its source does not show; make that a field of %s",
			strings.Join(slices.Sorted(maps.Keys(r.unknown)), " and "), typeName)
	}
	return strings.TrimPrefix(p.name+"."+typeName+"."+method, "."), r.sum, r.err
}

// Types returns the hashes of the user's types that t is made of, and of the library's if asked, each with all its methods.
// Code that gets a value through an interface or a captured variable calls them without naming its type.
func (x *Index) Types(t reflect.Type, withLibrary bool) (hashes []string, err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for queue, i := []reflect.Type{t}, 0; i < len(queue); i++ {
		t := queue[i]
		if slices.Index(queue, t) < i {
			continue
		}
		if t.PkgPath() != "" {
			p, err := x.packageOfType(t)
			if err != nil {
				return nil, err
			} else if p == nil || p.library && !withLibrary {
				continue
			}
			_, hash, err := x.method(p, plainName(t), "")
			if err != nil {
				return nil, err
			}
			hashes = append(hashes, hash)
		}
		queue = append(queue, partsOf(t)...)
	}
	return hashes, nil
}

func partsOf(t reflect.Type) (parts []reflect.Type) {
	switch t.Kind() {
	case reflect.Map:
		return []reflect.Type{t.Key(), t.Elem()}
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return []reflect.Type{t.Elem()}
	case reflect.Struct:
		for field := range t.Fields() {
			parts = append(parts, field.Type)
		}
	}
	return parts
}

// packageOfType returns nil for a type of the standard library or of a published module.
func (x *Index) packageOfType(t reflect.Type) (*pkg, error) {
	running := x.running[t.PkgPath()]
	folder, inModule := strings.CutPrefix(t.PkgPath(), x.module.Module.Mod.Path+"/")
	if inModule && strings.HasPrefix(folder, "lib/") && !strings.HasSuffix(folder, "_test") {
		if p, err := x.libraryPackage(folder); running == nil || err != nil || p.names[plainName(t)] != nil { // and not its tests'
			return p, err
		}
	}
	if running != nil {
		return running, nil
	}
	if inModule {
		return x.packageOfMethods(t)
	}
	for _, from := range append(slices.Collect(maps.Values(x.running)), new(pkg)) {
		if p, _, err := x.imported(from, t.PkgPath()); p != nil || from.files == nil && err == nil && t.PkgPath() != "main" {
			return p, err
		}
	}
	return x.packageOfMethods(t)
}

// packageOfMethods finds a type's package by its exported methods, and returns nil if it has none of its own.
func (x *Index) packageOfMethods(t reflect.Type) (*pkg, error) {
	for _, of := range []reflect.Type{t, reflect.PointerTo(t)} {
		for m := range of.Methods() {
			if !m.Func.IsValid() { // of an interface
				break
			}
			if frame := frameOf(m.Func); strings.HasSuffix(frame.File, ".go") { // and not the compiler's wrapper
				return x.packageAt(frame)
			}
		}
	}
	return nil, nil
}

// plainName is a type's name without its type arguments.
func plainName(t reflect.Type) string {
	name, _, _ := strings.Cut(t.Name(), "[")
	return name
}
