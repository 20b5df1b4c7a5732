package backend

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// fakeMachine has an empty home folder and only two programs, which run the given shell code. No variable is set for it.
func fakeMachine(t *testing.T, nvidiaSMI, python string) {
	t.Helper()
	dir := t.TempDir()
	for name, code := range map[string]string{"nvidia-smi": nvidiaSMI, "python3": python} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+code+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
	t.Setenv("HOME", t.TempDir())
	for _, name := range []string{"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "GOMLX_BACKEND", "GOPJRT_CUDA_CHECKS", "XLA_FLAGS", noInstall, searchPath} {
		t.Setenv(name, "") // so that it is restored
		if err := os.Unsetenv(name); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCardsAreReadFromAnyDriver(t *testing.T) {
	for code, want := range map[string][]card{
		"echo 'GPU-a, 81559, 580.65.06, 9.0'":  {{9, 81559, 580, "GPU-a"}},
		"echo 'GPU-a, [N/A], 580.95.05, 12.1'": {{12.1, 0, 580, "GPU-a"}},
		`case $1 in *compute_cap*) echo 'Field "compute_cap" is not a valid field to query.'; exit 2;; esac; echo 'GPU-a, 11178, 470.57.02'`: {{0, 11178, 470, "GPU-a"}},
		"echo 'No devices were found'; exit 6": nil,
	} {
		fakeMachine(t, code, "")
		if got := cards(); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", code, got, want)
		}
		if onGPU := defaultConfig() == "xla:cuda"; onGPU != (XLA && want != nil) {
			t.Errorf("%s: the default backend is %s", code, defaultConfig())
		}
	}
}

func TestOnlyVisibleCardsCount(t *testing.T) {
	fakeMachine(t, "echo 'GPU-aa, 11178, 550.54, 6.1'; echo 'GPU-bb, 40960, 550.54, 8.0'", "")
	old, fast := card{6.1, 11178, 550, "GPU-aa"}, card{8, 40960, 550, "GPU-bb"}
	for _, c := range []struct {
		visible, order string
		want           []card
	}{
		{"", "", nil}, {"-1", "", nil}, {"NoDevFiles", "", nil},
		{"0", "", []card{fast}}, {"0", "PCI_BUS_ID", []card{old}}, {"1, 0", "", []card{old, fast}}, {"0,7,1", "", []card{fast}},
		{"GPU-a", "", []card{old}}, {"MIG-cc", "", []card{{capability: 8, driver: 550}}},
	} {
		t.Setenv("CUDA_VISIBLE_DEVICES", c.visible)
		t.Setenv("CUDA_DEVICE_ORDER", c.order)
		if got := cards(); !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
