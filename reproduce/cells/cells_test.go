package cells

import (
	"strings"
	"testing"
)

func TestFind(t *testing.T) {
	const want = "00-quickstart"
	for _, name := range []string{want, "quickstart", "00", "0"} {
		if n, err := Find(name); err != nil || len(n) != 1 || n[0].Name != want || len(n[0].Cells) == 0 {
			t.Errorf("Find(%q) = %v, %v", name, n, err)
		}
	}
	for name, parts := range map[string]string{"2": "02 02b", "02": "02 02b", "02-transformer": "02", "2b": "02b", "02b": "02b"} {
		found, err := Find(name)
		var got []string
		for _, n := range found {
			got = append(got, strings.Split(n.Name, "-")[0])
		}
		if err != nil || strings.Join(got, " ") != parts {
			t.Errorf("Find(%q) = %v, %v; want %s", name, got, err, parts)
		}
	}
	for _, name := range []string{"", "quick", "000", "99"} {
		if _, err := Find(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Find(%q) gave %v, want an error that lists the choices", name, err)
		}
	}
}
