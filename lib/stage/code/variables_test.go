package code

import (
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strings"
	"testing"
)

// follow reaches from the literal that a user's source passes to Filter.
func follow(t *testing.T, source string) *reach {
	t.Helper()
	p := new(pkg)
	files := map[string]string{"a.go": `package main; import ("flag"; "fmt"; "math/rand"; "os"; "regexp"; "slices"; "sort"); ` + source, "_ignored.go": "{"}
	if first, second, ok := strings.Cut(files["a.go"], "ELSEWHERE"); ok {
		files["a.go"], files["b.go"] = first, "package main;"+second
	}
	if err := p.parse(edited(t, files, "", ""), false, nil); err != nil {
		t.Fatal(err)
	}
	for node := range ast.Preorder(p.files["a.go"].File) {
		if call, ok := node.(*ast.CallExpr); ok && baseName(call.Fun) == "Filter" {
			return NewIndex(edited(t, library, "", "")).reach(false, nil, &decl{p.files["a.go"], token.FUNC, nil, "", []ast.Node{call.Args[0]}})
		}
	}
	t.Fatal("the source does not call Filter")
	return nil
}

func TestVariables(t *testing.T) {
	const uses, table = "Filter(func() bool { return v != nil })", `var v = map[int]int{1: 2}; var w = ` + "Filter(func() bool { return v[1] > 0 });"
	for want, sources := range map[string][]string{
		"shown": {
			"var v = 3; func f() { fmt.Println(v); g(v);" + uses + "}; func g(n int) { n++ }",
			"func f() { v := 3;" + uses + "}",
			"func f() { const v = 3;" + uses + "}",
			"var v = 3; func f() {" + uses + "}; func g() { v := 1; v = 2 }",
			`var v = regexp.MustCompile("a"); var w = Filter(func(s string) bool { return v.MatchString(s) })`,
			`var v = []string{"a"}; var w = Filter(func(s string) bool { return slices.Contains(v, s) })`,
			table + "func f(out []int) { fmt.Println(v); n := v[1]; n++; out[0] = v[1]; g(v) }; func g(m map[int]int) int { return len(m) }",
			"type T struct{ n int }; func (t *T) get() int { return t.n }; var v = T{1}; var w = Filter(func() bool { return v.get() > 0 })",
		},
		"v": {
			"func f(v int) {" + uses + "}",
			"func f() { for v := range 3 {" + uses + "} }",
			"func f() { for v := 0; v < 3; v++ {" + uses + "} }",
			"func f() { v := 1; for range 3 { v *= 2 };" + uses + "}",
			"func f(v int) { inner := func() bool { return v > 0 }; Filter(func() bool { return inner() }) }",
			"func f[v any]() { Filter(func() bool { return new(v) != nil }) }",
			"var v int; func f() {" + uses + "}",
			`var v = flag.Int("n", 1, ""); func f() {` + uses + "}",
			`var v = 1; func f() { flag.IntVar(&v, "n", 1, "");` + uses + "}",
			`var v = load(); func load() []byte { b, _ := os.ReadFile("x"); return b }; func f() {` + uses + "}",
			"var v = rand.Intn(9); func f() {" + uses + "}",
			"var v = rand.New(rand.NewSource(1)); func f() {" + uses + "}",
			"var v = []int{2, 1}; func f() { sort.Ints(v);" + uses + "}",
			"var v = []int{2, 1}; func f() { v[1:][0] = 3;" + uses + "}",
			"var v = []int{2, 1}; func f() { _ = slices.Delete(v, 0, 1);" + uses + "}",
			"var v = [][]int{{1}}; func f() { for _, row := range v { row[0] = 2 };" + uses + "}",
			"type T struct{ n int }; func (t *T) grow() int { t.n++; return 0 }; var v = T{1}; func f() { _ = v.grow();" + uses + "}",
			table + "func f() { v[1] = 3 }",
			table + "ELSEWHERE func f() { delete(v, 1) }",
			table + "func f() { alias := v; alias[1] = 3 }",
			table + "func f() { _ = g(v) }; func g(m map[int]int) int { m[1] = 3; return 0 }",
			table + "func f() { g := func(m map[int]int) int { m[1] = 3; return 0 }; _ = g(v) }",
			table + "func get() map[int]int { return v }; func f() { get()[1] = 3 }",
			table + "func f() { s := T{m: v}; s.m[1] = 3 }",
		},
		"refused": {
			"var v = 1; func f() {" + uses + "}; ELSEWHERE func g() { v = 2 }",
			"var v = 1; func f() { for v = range 3 {" + uses + "} }",
			"var v = 1; func f() { (v) = 2;" + uses + "}",
			"func f() { v := 1;" + uses + "; v = 2 }",
			"func f() { v := 1; for range 3 { v++;" + uses + "} }",
			"func f() { v := 0; for ; v < 3; v++ {" + uses + "} }",
			"func f() { v := 1; set := func() { v = 2 };" + uses + "; set() }",
			"func f() { v := 1; Filter(func() bool { v++; return v > 5 }) }",
			"func v(); func f() {" + uses + "}",
		},
	} {
		for _, source := range sources {
			r := follow(t, source)
			got := strings.Join(slices.Sorted(maps.Keys(r.unknown)), " ")
			if r.err != nil {
				got = "refused"
			} else if got == "" {
				got = "shown"
			}
			if got != want {
				t.Errorf("got %s (%v), want %s:\n%s", got, r.err, want, source)
			}
		}
	}
}

func TestUserEdits(t *testing.T) {
	for _, c := range []struct{ source, from, to string }{
		{"func f() { v := 1; Filter(func() int { return v }) }", "1", "2"},
		{"func f() { const ( a = iota; b ); Filter(func() int { return b }) }", "a = iota; b", "b = iota; a"},
		{"func f() { type T int8; Filter(func() any { return T(0) }) }", "int8", "int16"},
		{"func f() { v := 1; g := func() int { return v }; h := func() int { return g() }; Filter(func() int { return h() }) }", "1", "2"},
		{"func f() { v := 1; g := func() int { return v }; { v := 2; Filter(func() int { return g() - v }) } }",
			"1; g := func() int { return v }; { v := 2", "2; g := func() int { return v }; { v := 1"},
		{`type T int; func (T) String() string { return "a" }; var w = Filter(func() string { return fmt.Sprint(T(0)) })`, `"a"`, `"b"`},
		{`type T int; func (T) Error() string { return "a" }; var w = Filter(func() string { return fmt.Sprint(T(0)) })`, `"a"`, `"b"`},
		{`var w = Filter(func() error { return fmt.Errorf("a") })`, `"a"`, `"b"`},
	} {
		before, after := follow(t, c.source), follow(t, strings.Replace(c.source, c.from, c.to, 1))
		if before.err != nil || len(before.unknown) > 0 || before.sum == after.sum {
			t.Errorf("hashes %s and %s, unknown %v, error %v:\n%s", before.sum, after.sum, before.unknown, before.err, c.source)
		}
	}
}
