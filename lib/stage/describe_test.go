package stage

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/heirloom-mt/heirloom/lib/stage/code"
)

func newIndex() *code.Index {
	return code.NewIndex(fstest.MapFS{
		"go.mod":     {Data: []byte("module example.com/m")},
		"lib/a/a.go": {Data: []byte("package a\ntype T int\nfunc (T) Compute() {}")},
	})
}

type (
	left   struct{}
	right  struct{}
	masked int
	hidden struct {
		n       int
		Skipped int `json:"-"`
		Renamed int `json:"Other"`
		Other   int
		nested  *hidden
		held    any
	}
)

func (left) String() string                 { return "" }
func (right) String() string                { return "" }
func (masked) MarshalJSON() ([]byte, error) { return []byte("0"), nil }

func longer(limit any) *Func {
	return NewFunc("filter", func() any { return limit }, limit)
}

func TestDifferentSettingsHaveDifferentDescriptions(t *testing.T) {
	d, seen := Describer{Code: newIndex()}, map[string]any{}
	for _, value := range []any{
		hidden{}, hidden{n: 1}, hidden{Skipped: 1}, hidden{Renamed: 1}, hidden{Other: 1}, hidden{nested: &hidden{}}, hidden{nested: &hidden{n: 1}},
		hidden{held: 0}, hidden{held: left{}}, hidden{held: right{}}, hidden{held: (*hidden)(nil)}, hidden{held: (*Func)(nil)},
		map[[2]string]int{{"a b", "c"}: 1}, map[[2]string]int{{"a", "b c"}: 1}, map[any]int{1: 1, "1": 2}, map[any]int{1: 2, "1": 1},
		"\xff", "\xfe", `"\xff"`, masked(1), masked(2), math.Inf(1), math.Inf(-1), math.NaN(), 1i, float32(0.1), true,
		[]int{1, 2}, []int{2, 1}, longer(1), longer(2), longer(1.0), longer([]string{"a"}), longer(left{}), longer(right{}),
		func() int { return 1 },
		func() int { return 2 },
	} {
		described, err := d.Describe(value)
		must(t, err)
		text, err := json.Marshal(described)
		must(t, err)
		if other, taken := seen[string(text)]; taken {
			t.Errorf("%#v and %#v are both %s", value, other, text)
		}
		seen[string(text)] = value
	}
}

func TestDescriptionIsPlainJSON(t *testing.T) {
	d := Describer{Code: newIndex(), Special: func(value any) (any, bool, error) { return "special", value == left{}, nil }}
	described, err := d.Describe(struct {
		Rate   float32 `json:"rate,omitempty"`
		Unset  int
		Nested map[string]any
	}{Rate: 0.1, Nested: map[string]any{"a": left{}, "b": []int{1}}})
	must(t, err)
	if text, _ := json.Marshal(described); string(text) != `{"Nested":{"a":"special","b":[1]},"rate":0.1}` {
		t.Errorf("got %s", text)
	}
}

func TestFuncKeepsItsFirstDescription(t *testing.T) {
	d, counts := Describer{Code: newIndex()}, map[string]int{"a": 1}
	f := longer(counts)
	first, err := d.Describe(f)
	counts["a"]++
	if second, _ := d.Describe(f); err != nil || first != second {
		t.Errorf("got %v, then %v; error %v", first, second, err)
	}
}

func TestImpossibleSettings(t *testing.T) {
	d, cycle := Describer{Code: newIndex()}, &hidden{}
	cycle.nested, cycle.held = cycle, cycle
	for want, value := range map[string]any{
		"refers to itself":  cycle,
		"cannot be a sett":  hidden{held: make(chan int)},
		"two keys":          map[*int]int{new(int): 1, new(int): 2},
		"depends on limit,": NewFunc("filter", longer(1).function),
	} {
		if _, err := d.Describe(value); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := d.Fields((*hidden)(nil)); err == nil {
		t.Error("a nil stage has fields")
	}
}
