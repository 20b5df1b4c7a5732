package stage

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/heirloom-mt/heirloom/lib/stage/code"
)

// A Func is a user's function as a setting, with the values that it reads and that its source does not show.
type Func struct {
	name     string // for messages, such as "filter"
	function any
	values   []any

	once sync.Once // the function may change its own values as it runs
	hash string
	err  error
}

// NewFunc makes a setting of a function.
func NewFunc(name string, function any, values ...any) *Func {
	return &Func{name: name, function: function, values: values}
}

// A Describer turns settings of any type into JSON's types, for an Identity. It leaves out nothing, not even
// unexported fields, and gives a function as the hash of its code.
type Describer struct {
	Code *code.Index
	// Special, unless nil, may describe a value in another way.
	Special func(value any) (described any, ok bool, err error)

	ofFunc bool // the values are a Func's, whose source may not name their types
}

// Describe returns the description of a value.
func (d Describer) Describe(value any) (any, error) { return d.describe(reflect.ValueOf(value), 0) }

// Fields is Describe, but does not ask Special about the value itself.
func (d Describer) Fields(value any) (any, error) {
	v := reflect.Indirect(reflect.ValueOf(value))
	if !v.IsValid() {
		return nil, errors.New("a setting is nil")
	}
	return d.contents(v, 0)
}

func (d Describer) describe(v reflect.Value, depth int) (any, error) {
	switch {
	case depth > 100:
		return nil, errors.New("a setting refers to itself")
	case !v.IsValid() || v.IsZero() && v.Kind() > reflect.Array && v.Kind() != reflect.String && v.Kind() != reflect.Struct:
		return nil, nil
	}
	if f, ok := v.Interface().(*Func); ok && f != nil {
		f.once.Do(func() { f.hash, f.err = d.function(f) })
		return f.hash, f.err
	}
	if d.Special != nil {
		if described, ok, err := d.Special(v.Interface()); ok {
			return described, err
		}
	}
	return d.contents(v, depth+1)
}

func (d Describer) contents(v reflect.Value, depth int) (_ any, err error) {
	inner := func(v reflect.Value) any {
		if err != nil {
			return nil
		}
		var described any
		described, err = d.describe(v, depth)
		return described
	}
	var described any
	switch v.Kind() {
	case reflect.Pointer:
		described = inner(v.Elem())
	case reflect.Interface:
		if described = inner(v.Elem()); err == nil {
			return d.typed(v, described)
		}
	case reflect.Slice, reflect.Array:
		var items []any
		for _, item := range v.Seq2() {
			items = append(items, inner(item))
		}
		described = items
	case reflect.Map:
		items := map[string]any{}
		for key, item := range v.Seq2() {
			described := inner(key)
			name, _ := described.(string)
			if key.Kind() != reflect.String {
				text, _ := json.Marshal(described) // it has JSON's types
				name = string(text)
			}
			if _, taken := items[name]; taken && err == nil {
				return nil, fmt.Errorf("two keys of a %s are both %s, so it cannot be a setting", v.Type(), name)
			}
			items[name] = inner(item)
		}
		described = items
	case reflect.Struct:
		fields, own := map[string]any{}, reflect.New(v.Type()).Elem()
		own.Set(v)
		tags := map[string]int{}
		for field := range v.Type().Fields() {
			tags[jsonName(field)]++
		}
		for field, value := range own.Fields() {
			if !value.IsZero() {
				name := jsonName(field)
				if _, taken := v.Type().FieldByName(name); taken || tags[name] > 1 {
					name = ""
				}
				fields[cmp.Or(name, field.Name)] = inner(reflect.NewAt(field.Type, value.Addr().UnsafePointer()).Elem())
			}
		}
		described = fields
	case reflect.Func:
		return d.function(NewFunc("function", v.Interface()))
	case reflect.Chan, reflect.UnsafePointer, reflect.Uintptr:
		return nil, fmt.Errorf("a %s cannot be a setting", v.Type())
	default:
		described = scalar(v)
	}
	return described, err
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(field.Tag.Get("json"), "-"), ",")
	return name
}

// scalar drops a value's own type, whose way of writing JSON may lose something.
func scalar(v reflect.Value) any {
	switch {
	case v.Kind() == reflect.Bool:
		return v.Bool()
	case v.CanInt():
		return v.Int()
	case v.CanUint():
		return v.Uint()
	case v.CanComplex():
		return fmt.Sprint(v.Complex())
	case v.CanFloat() && !(math.Abs(v.Float()) <= math.MaxFloat64):
		return fmt.Sprint(v.Float()) // which JSON lacks
	case v.Kind() == reflect.Float32:
		return float32(v.Float())
	case v.CanFloat():
		return v.Float()
	case !utf8.ValidString(v.String()) || strings.HasPrefix(v.String(), `"`): // JSON would make all stray bytes alike
		return strconv.Quote(v.String())
	}
	return v.String()
}

// typed adds to what an interface holds the name and the code of its type: two with the same fields do different things.
func (d Describer) typed(v reflect.Value, described any) (any, error) {
	t := v.Elem().Type()
	hashes, err := d.Code.Types(t, d.ofFunc)
	if hashes == nil && v.NumMethod() == 0 && !d.ofFunc {
		return described, err
	}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	name, _, _ := strings.Cut(cmp.Or(t.Name(), t.Kind().String()), "[")
	return map[string]any{strings.Join(append([]string{name}, hashes...), " "): described}, err
}

func (d Describer) function(f *Func) (string, error) {
	hash, inputs, err := d.Code.Func(f.function)
	if err != nil {
		return "", fmt.Errorf("the %s: %w", f.name, err)
	}
	if len(inputs) > len(f.values) {
		return "", fmt.Errorf("the %s depends on %s, which its source does not show, and its key must: pass each such value after the function, "+
			"as in Filter(keep, limit) or WithLoss(loss, gamma)", f.name, strings.Join(inputs, " and "))
	}
	if f.values == nil {
		return hash, nil
	}
	d.ofFunc = true
	values, err := d.Describe(f.values)
	text, jsonErr := json.Marshal(values)
	return fmt.Sprintf("%s with %.8x", hash, sha256.Sum256(text)), cmp.Or(err, jsonErr)
}
