package wordpiece

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// awkward holds the characters that escapes, the file format or the tokeniser treat specially.
const awkward = "aab  _\\u;019'\"\n\r\t\x00\x1c\u0085\u00a0\u2028\ufeff\ufffd\u0303\u200c\u0f0b\u093fõᐃᓄ語😀…<>"

func randomText(random *rand.Rand, characters string, maxLength int) string {
	from := []rune(characters)
	text := make([]rune, random.IntN(maxLength+1))
	for i := range text {
		text[i] = from[random.IntN(len(from))]
	}
	return string(text)
}

func awkwardVocab(rule Rule) *Vocab {
	random := rand.New(rand.NewPCG(1, 0))
	lines := make([]string, 300)
	for i := range lines {
		lines[i] = randomText(random, awkward, 30)
	}
	return buildBy(rule, lines, 300)
}

func fishVocab() *Vocab {
	return newVocab(newBuilder(map[string]int{"kala": 5, "kalad": 3, "kana": 2, "maja": 4, "majad": 2}).build(4), Tensor2Tensor)
}

func TestPretokens(t *testing.T) {
	for text, want := range map[string][]string{
		"":              nil,
		" ":             {" "},
		"Tere, maailm!": {"Tere", ", ", "maailm", "!"},
		"a_b 3.5":       {"a", "_", "b", "3", ".", "5"},
		" a  b c ":      {" ", "a", "  ", "b", "c", " "},
	} {
		if got := slices.Collect(Tensor2Tensor.pretokens(text)); !slices.Equal(got, want) {
			t.Errorf("pretokens(%q) = %q, want %q", text, got, want)
		}
	}
}

// The expected values come from Tensor2Tensor 1.11.
func TestSmallVocabulary(t *testing.T) {
	v := fishVocab()
	want := strings.Fields(`<pad>_ <EOS>_ kala_ ka ad_ maja_ a l n m j _ u p k d \ S O E > < ; 9 8 7 6 5 4 3 2 1 0`)
	if !slices.Equal(v.subwords, want) {
		t.Errorf("subwords = %q, want %q", v.subwords, want)
	}
	for text, want := range map[string][]int32{
		"kalad majad": {3, 7, 4, 9, 6, 10, 4},
		"kana õ_":     {3, 8, 6, 11, 16, 30, 28, 27, 22, 11, 16, 12, 11},
	} {
		if got := v.Encode(text); !slices.Equal(got, want) {
			t.Errorf("Encode(%q) = %v, want %v", text, got, want)
		}
	}
	if got := v.Pieces("kala kalad"); !slices.Equal(got, []string{"kala_", "ka", "l", "ad_"}) {
		t.Errorf("Pieces = %q", got)
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add("<pad> <EOS>_ \\10; \\u")
	f.Add("cut \xe2\x82")
	random := rand.New(rand.NewPCG(2, 0))
	for range 300 {
		f.Add(randomText(random, awkward+"žΣ\U0010ffff", 40))
	}
	vocabs := []*Vocab{awkwardVocab(Tensor2Tensor), awkwardVocab(KeepMarks), fishVocab(), Build(nil, 100)}
	f.Fuzz(func(t *testing.T, text string) {
		want := string([]rune(text)) // text itself, if it is valid
		for _, v := range vocabs {
			ids := v.Encode(text)
			if got := v.Decode(ids); got != want || slices.Contains(ids, Pad) || slices.Contains(ids, EOS) {
				t.Errorf("%q became %v and then %q", text, ids, got)
			}
		}
	})
}

func TestDecodeLine(t *testing.T) {
	v := fishVocab()
	for spelt, want := range map[string]string{
		`a\10;a\13;\8232;a_`: "a a  a",
		`\55296;_`:           "〓", // a surrogate
		`\99999999999999;_`:  "〓",
		`a\12_\;\`:           `a\12\;\`,
		`a__a`:               "a a",
	} {
		ids := []int32{Pad, -1, int32(v.Size())}
		for _, r := range spelt {
			ids = append(ids, int32(slices.Index(v.subwords, string(r))))
		}
		if got := v.DecodeLine(append(ids, EOS)); got != want {
			t.Errorf("%s decoded to %q, want %q", spelt, got, want)
		}
	}

	v = awkwardVocab(KeepMarks)
	random := rand.New(rand.NewPCG(3, 0))
	for range 1000 {
		ids := make([]int32, 20)
		for i := range ids {
			ids[i] = random.Int32N(int32(v.Size()))
		}
		if line := v.DecodeLine(ids); !utf8.ValidString(line) || strings.ContainsAny(line, "\n\r\u0085\u2028") {
			t.Fatalf("%v decoded to %q", ids, line)
		}
	}
}

func TestFileKeepsAnyCharacter(t *testing.T) {
	for _, rule := range []Rule{Tensor2Tensor, KeepMarks} {
		v := awkwardVocab(rule)
		var file bytes.Buffer
		if err := v.Write(&file); err != nil {
			t.Fatal(err)
		}
		loaded, err := Read(&file)
		if err != nil {
			t.Fatal(err)
		}
		if loaded.Rule() != rule || !slices.Equal(loaded.subwords, v.subwords) || !slices.Equal(loaded.Encode(awkward), v.Encode(awkward)) {
			t.Error("the vocabulary changed in its file")
		}
		if loaded.Hash() != v.Hash() || v.Hash() == fishVocab().Hash() {
			t.Error("the hash does not follow the subwords")
		}
	}
}

func TestReadRefusesDamage(t *testing.T) {
	file := string(fishVocab().file())
	for damaged, want := range map[string]string{
		"":                                                "does not start with <pad>",
		strings.Replace(file, "pad", "x", 1):              "does not start with <pad>",
		strings.TrimSuffix(file, "'0'\n"):                 "lacks the subword '0'",
		strings.TrimSuffix(file, "'\n"):                   "line 33",
		headerPrefix + "3 bytes\n" + file:                 "has format 3, and this Heirloom reads up to 2",
		headerPrefix + "2 keep-mark\n" + file:             "line 1",
		headerPrefix + "2 keep-marks\n" + file + "'ka'\n": "line 35: \"ka\" is also on line 5",
		file + headerPrefix + "2 keep-marks\n":            "line 34",
		file + "'ka'\n":                                   "also on line 4",
		file + "'\xff'\n":                                 "line 34: not valid UTF-8",
	} {
		if _, err := Read(strings.NewReader(damaged)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
