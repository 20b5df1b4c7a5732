package corpus

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestUnspaced(t *testing.T) {
	for line, want := range map[string]bool{"今天天气很好，我们去公园。": true, "今天 天气 很 好": false, "ខ្ញុំ\u200bស្រឡាញ់\u200bភាសា ខ្មែរ": true, "Tere õhtust": false, "": false} {
		if Unspaced([]string{line}) != want {
			t.Errorf("%q: want %v", line, want)
		}
	}
}

func foreignTo(t *testing.T, authentic []string) func(string) bool {
	t.Helper()
	filter, err := ScriptsIn(StreamOf(authentic))
	if err != nil {
		t.Fatal(err)
	}
	return filter.Foreign()
}

func TestForeignScriptsComeFromTheText(t *testing.T) {
	inuktitut := append(slices.Repeat([]string{"ᖁᔭᓐᓇᒦᒃ, ᐅᖃᖅᑏ."}, 100), "CBC")
	for _, c := range []struct {
		text []string
		line string
		want bool
	}{
		{inuktitut, "ᐅᖃᖅᑎ Trump", true},
		{inuktitut, "ᐅᖃᖅᑎ 2018, “ᐄ”", false},
		{[]string{"Tere õhtust"}, "Žürii", false},
		{[]string{"Tere õhtust"}, "Tere, мир", true},
		{[]string{"東京でラーメンを食べる"}, "コーヒーを飲む", false},
	} {
		if got := foreignTo(t, c.text)(c.line); got != c.want {
			t.Errorf("%q: got %v", c.line, got)
		}
	}
}

func TestABorrowedLetterIsTheLanguagesOwn(t *testing.T) {
	const plain = "a yeelame tɩ b na n kẽnga raaga beoogo n da koodo la nemdo"
	foreign := foreignTo(t, append(slices.Repeat([]string{plain}, 75), slices.Repeat([]string{plain + " sιda"}, 25)...))
	for line, want := range map[string]bool{"pιuuga": false, "Ιιsa": false, "a λόγος": true, "a мир": true} {
		if foreign(line) != want {
			t.Errorf("%q: want %v", line, want)
		}
	}
}

func TestTheScriptFilterPassesItsOwnTextAndStillDropsEnglish(t *testing.T) {
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 0))
		lines := slices.Repeat([]string{"ᖁᔭᓐᓇᒦᒃ ᐅᖃᖅᑏ ᓄᓇᕗᒻᒥ ᒐᕙᒪᒃᑯᑦ ᐱᓕᕆᐊᖏᑦ ᐊᒻᒪ ᐃᓕᓐᓂᐊᕐᕕᒃ ᐃᖃᓗᖕᓂ ᒪᓕᒐᓕᐅᕐᕕᖕᒥ ᐅᓪᓗᒥ"}, 50+r.IntN(1000))
		for range len(lines) / 10 {
			lines[r.IntN(len(lines))] += " " + string([]rune{'A' + r.Int32N(26), 'A' + r.Int32N(26), 'A' + r.Int32N(26)})
		}
		foreign := foreignTo(t, lines)
		if passed := len(slices.DeleteFunc(slices.Clone(lines), foreign)); 100*passed < 99*len(lines) {
			t.Errorf("seed %d: %d of %d lines pass", seed, passed, len(lines))
		}
		if !foreign("ᐅᖃᖅᑏ government") {
			t.Errorf("seed %d: an English word passes", seed)
		}
	}
}
