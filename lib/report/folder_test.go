package report

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyOurOwnUnchangedFilesAreReplaced(t *testing.T) {
	d := Display{Dir: t.TempDir()}
	for _, text := range []string{"first", "second", "second"} {
		if err := d.WriteFile("sub/a.txt", []byte(text)); err != nil || string(read(t, d.Dir, "sub/a.txt")) != text {
			t.Fatalf("writing %q: %v", text, err)
		}
	}
	if ledger := string(read(t, d.Dir, ledgerFile)); ledger != ledgerLine("sub/a.txt", []byte("second")) {
		t.Errorf("the ledger is %q", ledger)
	}
	for _, name := range []string{"sub/a.txt", "theirs.txt"} {
		if err := os.WriteFile(filepath.Join(d.Dir, name), []byte("my notes"), 0o644); err != nil {
			t.Fatal(err)
		}
		for _, err := range []error{d.CanWrite("new.txt", name), d.WriteFile(name, []byte("third"))} {
			if err == nil || !strings.Contains(err.Error(), name+" was not written by Heirloom") || string(read(t, d.Dir, name)) != "my notes" {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}
