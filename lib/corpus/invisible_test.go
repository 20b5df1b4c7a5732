package corpus

import "testing"

func TestBlankMeansNothingVisible(t *testing.T) {
	for _, line := range []string{"", " \t\u00a0", "\u200b", "\u200f \u00ad", "\u2066\u2069\ufeff", "\ufe0f\u3164", "\x1b\x00\u009b"} {
		if !Blank(line) {
			t.Errorf("%q is not blank", line)
		}
	}
	for _, line := range []string{"a", "\u200f.", "\u0301", "\u06dd", "\ue000", "\xff"} {
		if Blank(line) {
			t.Errorf("%q is blank", line)
		}
	}
	if Invisible('\t') || Invisible('\u0085') {
		t.Error("white space is invisible, so removing what is would join words")
	}
}
