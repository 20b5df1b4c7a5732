package recipe

import (
	"cmp"
	"iter"
	"reflect"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/train"
)

// fields yields each setting of a recipe, in order, under a name such as "dropout.residual".
func fields(r *train.Recipe) iter.Seq2[string, reflect.Value] {
	return func(yield func(string, reflect.Value) bool) { walk("", reflect.ValueOf(r).Elem(), yield) }
}

func walk(prefix string, v reflect.Value, yield func(string, reflect.Value) bool) bool {
	for field, value := range v.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		name = prefix + cmp.Or(field.Tag.Get("setting"), name)
		switch {
		case name == "model.vocab": // which is the vocabulary's
		case field.Anonymous:
			if !walk(prefix, value, yield) {
				return false
			}
		case value.Kind() == reflect.Struct:
			if !walk(name+".", value, yield) {
				return false
			}
		case !yield(name, value):
			return false
		}
	}
	return true
}
