package corpus

import (
	"math/rand/v2"
	"testing"
)

func TestCleanSkipsOnlyWhatNeedsNoChange(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	parts := []string{"a", "o", "õ", "я", "ᐃ", " ", " ", "\t", "\x1c", "\x00", "\u0085", "\u00a0", "\u0300", "\u0303", "\u2000", "\u212b", "\u1100", "\u1161", "\u11a8", "가", "\u0bc6", "\u0bbe", "\u0958", "\U0001d15e", "\xff"}
	for range 20_000 {
		line := ""
		for range r.IntN(7) {
			line += parts[r.IntN(len(parts))]
		}
		if got, want := Clean(line), respace(line); got != want {
			t.Fatalf("%q: got %q, want %q", line, got, want)
		}
	}
	if got := Clean(" o\u0303un\u00a0 ja\tpirn "); got != "õun ja pirn" {
		t.Errorf("got %q", got)
	}
}

func BenchmarkClean(b *testing.B) {
	for name, line := range map[string]string{
		"Latin":    "Vana kits sööb jõe ääres rohtu, kuni päike metsa taha loojub ja õhtu jahedaks läheb.",
		"Cyrillic": "Старая коза ест траву у реки, пока солнце не сядет за лес и вечер не станет прохладным.",
		"spaced":   "Vana kits sööb jõe ääres rohtu,  kuni päike metsa taha loojub ja õhtu jahedaks läheb. ",
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(line)))
			for b.Loop() {
				Clean(line)
			}
		})
	}
}
