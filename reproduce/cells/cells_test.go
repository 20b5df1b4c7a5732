package cells

import (
	"strings"
	"testing"
)

func TestFind(t *testing.T) {
	const want = "00-quickstart"
	for _, name := range []string{want, "quickstart", "00", "0"} {
		if n, err := Find(name); err != nil || n.Name != want || len(n.Cells) == 0 {
			t.Errorf("Find(%q) = %q with %d cells, %v", name, n.Name, len(n.Cells), err)
		}
	}
	for _, name := range []string{"", "quick", "000", "99"} {
		if _, err := Find(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Find(%q) gave %v, want an error that lists the choices", name, err)
		}
	}
}
