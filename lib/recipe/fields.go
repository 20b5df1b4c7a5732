package recipe

import (
	"cmp"
	"iter"
	"reflect"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/train"
)

// fields yields each setting of a recipe, in order, under the name that tables and --set use.
func fields(r *train.Recipe) iter.Seq2[string, reflect.Value] {
	return func(yield func(string, reflect.Value) bool) { walk(reflect.ValueOf(r).Elem(), yield) }
}

func walk(v reflect.Value, yield func(string, reflect.Value) bool) bool {
	for field, value := range v.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch name = cmp.Or(field.Tag.Get("setting"), name); {
		case name == "vocab", name == "-": // which are the vocabulary's and an imported model's
		case value.Kind() == reflect.Struct:
			if !walk(value, yield) {
				return false
			}
		case !yield(name, value):
			return false
		}
	}
	return true
}
