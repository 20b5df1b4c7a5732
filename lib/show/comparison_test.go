package show

import (
	"testing"

	"github.com/heirloom-mt/heirloom/lib/score"
)

// The tables themselves are checked where the command runs the quick start.

func TestVerdicts(t *testing.T) {
	for want, e := range map[string]score.Estimate{
		"holds":           {P: 0.049, PWorse: 0.951},
		"not significant": {P: 0.05, PWorse: 0.95},
		"does not hold":   {P: 1, PWorse: 0},
	} {
		if got := verdict(e); got != want {
			t.Errorf("%+v: got %q, want %q", e, got, want)
		}
	}
	if got := verdict(score.Estimate{P: 1, PWorse: 1}); got != "not significant" {
		t.Errorf("identical systems: got %q", got)
	}
}
