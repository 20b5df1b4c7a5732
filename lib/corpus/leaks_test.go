package corpus

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestHeldOutMatches(t *testing.T) {
	h := NewHeldOut(Corpus{
		{"Eelnõu 12 võeti vastu.", "The ferry leaves at 9 on Sundays."},
		{"Aitäh, härra esimees.", "Thank you, Mr. Speaker."},
		{"Punkt 4", "…"},
	}, Corpus{{"渡轮每个星期天上午9点出发。", "ខ្ញុំចង់ទៅផ្សារនៅថ្ងៃស្អែកជាមួយម្ដាយ"}, {"谢谢你", "អរគុណ"}})
	for line, want := range map[string]bool{
		"thank you mr speaker":                                true,
		"Thank you, Mr. Speaker. I have a question.":          false,
		"He said: the ferry leaves at 9 on Sundays, and left": true,
		"So the ferry leaves at 10.30 on Sundays.":            true,
		"The ferry leaves at 9 on Mondays.":                   false,
		"The ferry leaves at 9":                               false,
		"EELNÕU ۳۴۵ võeti vastu":                              true,
		"Punkt 4.":                                            true,
		"Punkt 5":                                             false,
		"他说渡轮每个星期天上午10点出发，然后走了":                               true,
		"គាត់ថាខ្ញុំចង់ទៅផ្សារនៅថ្ងៃស្អែកជាមួយម្ដាយ។": true,
		"谢谢你的帮助": false,
		"…":      false,
		"":       false,
	} {
		if h.Has(line) != want || h.Shares(Pair{"muu", line}) != want {
			t.Errorf("%q: want %v", line, want)
		}
	}
}

func randomLine(r *rand.Rand, vocabulary []string, words int) string {
	line := make([]string, words)
	for i := range line {
		line[i] = vocabulary[r.IntN(len(vocabulary))]
	}
	return strings.Join(line, " ")
}

// Three words make many sentences that start with one another.
func TestHeldOutEqualsANaiveSearch(t *testing.T) {
	r, words := rand.New(rand.NewPCG(1, 0)), []string{"üks", "Kaks,", "kolm"}
	var set Corpus
	for range 30 {
		set = append(set, Pair{randomLine(r, words, 3+r.IntN(6)), randomLine(r, words, 3+r.IntN(6))})
	}
	h, sentences := NewHeldOut(set), append(set.Sources(), set.Targets()...)
	for range 2000 {
		line := randomLine(r, words, 1+r.IntN(15))
		want := slices.ContainsFunc(sentences, func(s string) bool {
			return s == line || CountWords(s) >= 5 && strings.Contains(line, s)
		})
		if h.Has(line) != want {
			t.Fatalf("%q: want %v", line, want)
		}
	}
}

func BenchmarkHeldOut(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 0))
	words := Words("the of and to in a is that for it government people said would Tuesday 2018 école võib because between")
	c := make(Corpus, 20000)
	for i := range c {
		c[i] = Pair{randomLine(r, words, 22), randomLine(r, words, 22)}
	}
	h := NewHeldOut(c[:2000])
	for i := 0; b.Loop(); i++ {
		h.Shares(c[2000+i%18000])
	}
}
