package corpus

import (
	"slices"
	"testing"
)

func TestRepeats(t *testing.T) {
	for line, want := range map[string]bool{
		"":                                    false,
		"it is very very very good":           true,
		"of the town of the town of the town": true,
		"ᐅᖃᖅᑎ ᓄᓇᕗᒻᒥᐅᓂᐅᓂᐅᓂᐅᓂᐅᓂᐅᓂᒃ": true,
		"very very good":                     false,
		"ha ha ha":                           false,
		"1 000 000 000 000 000 ............": false,
		"Mississippi and banana":             false,
	} {
		if Repeats(line) != want {
			t.Errorf("%q: want %v", line, want)
		}
	}
}

func TestMatchQuotes(t *testing.T) {
	for _, c := range [][3]string{
		{`ᐅᖃᖅᑐᖅ “ᐄ”`, `He said "yes".`, `He said “yes”.`},
		{`"a" and „b“`, `“x” ja “y”`, `"x" ja „y“`},
		{`“a”`, `"x" and ("y")`, `“x” and (“y”)`},
		{`none`, `"x"`, `"x"`},
		{`“a”`, `it's none`, `it's none`},
	} {
		if got := MatchQuotes(c[0], c[1]); got != c[2] {
			t.Errorf("%q: got %q", c, got)
		}
	}
}

func TestWithoutIgnoresCaseAndPunctuation(t *testing.T) {
	c := Corpus{{"Tere!", "Hello"}, {"aitäh", "Thank you."}, {"jah", "yes"}}
	if got := c.Without(SetOf(Corpus{{"TERE", "Hi"}, {"tänan", "thank  you"}})); !slices.Equal(got, c[2:]) || len(c) != 3 {
		t.Errorf("got %v", got)
	}
}

func TestDrawWordsIsTheShortestSampleThatSuffices(t *testing.T) {
	c := Corpus{{"a", "1"}, {"b", "1 2"}, {"c", "1 2 3"}, {"d", "1 2 3 4"}}
	for n := 1; n <= 10; n++ {
		picked, _ := StreamOf(c).Pick(DrawWords(n, []int32{1, 2, 3, 4}, 7)).Collect()
		got := Corpus(picked)
		if !slices.Equal(got, c.Sample(len(got), 7)) || got.TargetWords() < n || got[:len(got)-1].TargetWords() >= n {
			t.Errorf("%d words: got %v", n, got)
		}
	}
}
