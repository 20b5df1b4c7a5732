//go:build cgo

package backend

import (
	"errors"
	"os"
	"slices"
	"testing"
)

func TestXLAOnTheCPUInstallsNoCUDA(t *testing.T) {
	fakeMachine(t, "echo 'GPU-a, 81559, 580.65.06, 9.0'", "")
	cuda, original, offline := fakeInstaller(t, nil), downloadPlugin, errors.New("no network")
	t.Cleanup(func() { downloadPlugin = original })
	var asked []string
	downloadPlugin = func(name string) error {
		if asked = append(asked, name); os.Stdout != os.Stderr {
			t.Error("the installer would print to standard output")
		}
		return offline
	}
	if _, err := New("xla:cpu"); !errors.Is(err, offline) || !slices.Equal(asked, []string{"cpu"}) || len(*cuda) > 0 {
		t.Errorf("installed %v and CUDA %v: %v", asked, *cuda, err)
	}
}
