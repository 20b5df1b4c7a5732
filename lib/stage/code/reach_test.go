package code

import (
	"runtime/debug"
	"strings"
	"testing"
	"testing/fstest"
)

var library = map[string]string{
	"go.mod": "module example.com/m\nrequire (\n example.com/dep v1.0.0\n example.com/dep/nested v1.1.0\n example.com/idle v1.2.0\n)\n",
	"lib/a/a.go": `package a
import (
	"errors"
	"fmt"
	"sort"
	"example.com/dep"
	"example.com/dep/nested"
	"example.com/m/lib/b"
	. "example.com/m/lib/dot"
	"example.com/m/lib/folder"
	"example.com/m/lib/skipped"
)
const ( first = iota; second; third )
const limit, other = 10, 11
const word = "idiota"
var table = map[string]int{"x": 12}
type T struct { inner; size int8 }
func (t *T) Run() error {
	// a comment
	shadowed := 13
	use(shadowed, limit, second, word, table, helper(), t.promoted(), b.Get[int](), Dotted(), named.F(), skipped.F(), dep.F(), nested.F())
	sort.Sort(list{})
	use(Alias{}.aliased(), errors.New("wording"))
	return fmt.Errorf("phrase: %w", nil)
}
func (T) Unused() int { return 14 }
func (T) String() string { return "label" }
`,
	"lib/a/more.go": `package a
func helper() int { return 15 + helper() }
func shadowed() int { return 16 }
func use(...any) {}
type inner struct{}
func (*inner) promoted() int { return 17 }
type list []int
func (list) Less(i, j int) bool { return i < j }
type Alias = list
type second2 = list
func (second2) aliased() int { return 18 }
func init() { table["y"] = 19 }
func init() { register(20) }
func init() { println(21) }
var _ = register(22)
func register(n int) bool { table["y"] = n; return true }
`,
	"lib/a/a_test.go":        "package a\nfunc helper() int { return 23 }",
	"lib/b/b.go":             "package b\nfunc Get[N any]() int { return box[N]{}.open() }\ntype box[N any] struct{}\nfunc (box[N]) open() int { return 24 }\nfunc Idle() int { return 25 }",
	"lib/dot/dot.go":         "package dot\nfunc Dotted() int { return 26 }",
	"lib/folder/named.go":    "package named\nfunc F() int { return 27 }",
	"lib/skipped/skipped.go": "package skipped\nfunc F() int { return 28 }",
}

// edited returns files with one text replaced.
func edited(t *testing.T, files map[string]string, from, to string) fstest.MapFS {
	t.Helper()
	result, count := fstest.MapFS{}, 0
	for name, text := range files {
		count += strings.Count(text, from)
		result[name] = &fstest.MapFile{Data: []byte(strings.Replace(text, from, to, 1))}
	}
	if from != "" && count != 1 {
		t.Fatalf("%q occurs %d times", from, count)
	}
	return result
}

func TestLibraryEdits(t *testing.T) {
	hash := func(from, to string) string {
		x := NewIndex(edited(t, library, from, to), "lib/skipped")
		p, err := x.libraryPackage("lib/a")
		if err == nil {
			_, _, err = x.method(p, "T", "Run")
		}
		if err != nil {
			t.Fatal(err)
		}
		return x.Current("lib/a.T.Run")
	}
	before := hash("", "")
	for name, edit := range map[string][2]string{
		"body": {"13", "0"}, "constant": {"10,", "0,"}, "iota": {"second; third", "third; second"}, "variable": {"12", "0"},
		"type": {"int8", "int16"}, "helper in another file": {"15", "0"}, "embedded type's method": {"17", "0"},
		"method that sort calls": {"i < j", "i > j"}, "method of an alias": {"18", "0"},
		"init": {"19", "0"}, "init through a helper": {"(20", "(0"}, "blank variable": {"22", "0"},
		"order of inits":      {"table[\"y\"] = 19 }\nfunc init() { register(20)", "register(20) }\nfunc init() { table[\"y\"] = 19"},
		"generic type's code": {"24", "0"}, "dot import": {"26", "0"}, "package not named as its folder": {"27", "0"},
		"dependency": {"v1.0.0", "v1.0.1"}, "nested module": {"v1.1.0", "v1.1.1"}, "wrapping": {"%w", "%v"},
	} {
		if hash(edit[0], edit[1]) == before {
			t.Errorf("%s: the edit leaves the hash", name)
		}
	}
	for name, edit := range map[string][2]string{
		"comment": {"a comment", "another\n\n/* one */"}, "layout": {"sort.Sort(list{})", "sort.Sort(\nlist{},\n);"},
		"grouping":        {"const limit, other = 10, 11\nconst word = \"idiota\"", "const (\nother = 11\nword = \"idiota\"\nlimit = 10\n)"},
		"order":           {"func shadowed() int { return 16 }\nfunc use(...any) {}", "func use(...any) {}\nfunc shadowed() int { return 16 }"},
		"unused constant": {", 11", ", 0"}, "unused method": {"14", "0"}, "shadowed function": {"16", "0"}, "unrelated init": {"21", "0"},
		"test": {"23", "0"}, "unused function": {"25", "0"}, "unfollowed package": {"28", "0"}, "unused dependency": {"v1.2.0", "v1.2.1"},
		"message": {"wording", "words"}, "format": {"phrase", "words"}, "name": {"label", "words"},
	} {
		if hash(edit[0], edit[1]) != before {
			t.Errorf("%s: the edit changes the hash", name)
		}
	}
}

func TestCurrentKnowsOnlyTheLibrary(t *testing.T) {
	x := NewIndex(edited(t, library, "", ""))
	if got := x.Current("T.Run"); got != "" {
		t.Errorf("a user's method has the hash %q", got)
	}
	if got := x.Current("lib/removed.T.Run"); got != "gone" {
		t.Errorf("a removed package has the hash %q", got)
	}
}

func TestVersionIsTheOneBuiltWith(t *testing.T) {
	x := NewIndex(edited(t, library, "", ""))
	x.built = []*debug.Module{
		{Path: "example.com/dep", Version: "v1.5.0"},
		{Path: "example.com/idle", Version: "v1.2.0", Replace: &debug.Module{Path: "../idle", Version: "(devel)"}},
		{Path: "example.com/forked", Version: "v1.0.0", Replace: &debug.Module{Path: "example.com/fork", Version: "v1.0.1"}},
		{Path: "helpers", Version: "(devel)"},
	}
	for importPath, want := range map[string]string{
		"example.com/dep/x": "v1.5.0", "example.com/dep/nested": "v1.1.0", "example.com/forked": "example.com/fork v1.0.1", "strings": "",
		"example.com/idle": "refused", "helpers": "refused", "C": "refused", "example.com/unknown": "refused",
	} {
		_, got, err := x.imported(new(pkg), importPath)
		if err != nil {
			got = "refused"
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", importPath, got, want)
		}
	}
}
