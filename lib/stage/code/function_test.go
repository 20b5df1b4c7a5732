package code

import (
	"os"
	"strings"
	"testing"
)

func even(n int) bool { return n == 0 || odd(n-1) }
func odd(n int) bool  { return n != 0 && even(n-1) }

func inlined(n int) int     { return n * 3 }
func leaf(n int) int        { return inlined(n) }
func identity[T any](v T) T { return v }

func above(limit int) func(int) bool { return func(n int) bool { return n > limit } }

type counter struct{ n int }

func (c counter) Get() int { return c.n }
func (c *counter) Add()    { c.n++ }

type outer struct{ counter }

type generic[T any] struct{}

func (generic[T]) Get() (zero T) { return zero }

func TestEachFunctionHasItsOwnHash(t *testing.T) {
	x := NewIndex(edited(t, library, "", ""))
	var inner func(int) int
	enclosing := func(n int) int {
		inner = func(n int) int { return n + 1 }
		return n
	}
	enclosing(0)
	multiline := func(
		n int,
	) int {
		return n + 2
	}
	sameLine := []any{func(n int) bool { return n > 0 }, func(s string) bool { return s == "" }}
	seen := map[string]int{}
	for i, function := range append(sameLine, even, odd, inlined, leaf, inner, multiline, counter.Get, (*counter).Add,
		func(n int) int { return identity(n) + 1 },
		func(n int) int { return inlined(n) + 1 },
	) {
		hash, inputs, err := x.Func(function)
		if earlier, taken := seen[hash]; err != nil || inputs != nil || taken {
			t.Errorf("function %d: inputs %v, error %v, has the hash of %d: %v", i, inputs, err, earlier, taken)
		}
		seen[hash] = i
	}
	again := func(n int) int {
		return n + 1 // as inner does
	}
	if hash, _, _ := x.Func(again); seen[hash] != 6 {
		t.Errorf("a copy of function 6 has the hash of function %d", seen[hash])
	}
}

func TestInputs(t *testing.T) {
	x := NewIndex(edited(t, library, "", ""))
	for want, function := range map[string]any{
		"limit":                  above(3),
		"what os.Getenv returns": func() string { return os.Getenv("LIMIT") },
	} {
		if _, inputs, err := x.Func(function); err != nil || strings.Join(inputs, ",") != want {
			t.Errorf("got %v and %v, want %s", inputs, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	x := NewIndex(edited(t, library, "", ""))
	twins := []any{func(n int) bool { return n > 0 }, func(n int) bool { return n < 0 }}
	aliased := []any{func(r rune) bool { return r > 0 }, func(r int32) bool { return r < 0 }}
	for i, c := range []struct {
		function any
		want     string
	}{
		{nil, "not a function"}, {(func())(nil), "not a function"}, {counter{1}.Get, "receiver"}, {new(counter).Add, "receiver"},
		{twins[0], "cannot be told"}, {twins[1], "cannot be told"}, {aliased[0], "cannot be told"},
		{identity[int], "generic"}, {generic[int].Get, "generic"},
	} {
		if _, _, err := x.Func(c.function); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("function %d: got %v, want %q", i, err, c.want)
		}
	}
	for want, receiver := range map[string]any{"nil": nil, "no method of its own": outer{}, "generic": generic[int]{}} {
		if _, _, err := x.Method(receiver, "Get"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%T: got %v, want %q", receiver, err, want)
		}
	}
}

func TestMethod(t *testing.T) {
	x := NewIndex(edited(t, library, "", ""))
	name, get, err := x.Method(counter{}, "Get")
	_, byPointer, _ := x.Method(new(counter), "Get")
	_, add, _ := x.Method(new(counter), "Add")
	if err != nil || name != "counter.Get" || get != byPointer || get == add {
		t.Errorf("%s has %s, by a pointer %s, and Add %s; error %v", name, get, byPointer, add, err)
	}
}
