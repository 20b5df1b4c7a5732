package backend

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var (
	h100          = []card{{capability: 9, driver: 580}}
	h100OldDriver = []card{{capability: 9, driver: 550}}
	v100          = []card{{capability: 7, driver: 580}}
)

func makeDirs(t *testing.T, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if err := os.MkdirAll(path, 0o755); err != nil {
			t.Fatal(err)
		}
	}
}

// fakeInstaller prints and leaves folders as go-xla's does, and notes the versions that it is asked for.
func fakeInstaller(t *testing.T, failure error) *[]int {
	original, versions := downloadCUDA, new([]int)
	t.Cleanup(func() { downloadCUDA = original })
	downloadCUDA = func(version int, dir string) error {
		if *versions = append(*versions, version); os.Stdout != os.Stderr {
			t.Error("the installer would print to standard output")
		}
		if failure == nil {
			makeDirs(t, filepath.Join(dir, "nvidia", pluginFile), filepath.Join(dir, "nvidia", map[int]string{12: "cuda_nvcc", 13: "cu13"}[version]))
		}
		return failure
	}
	return versions
}

func TestTheNewestPluginThatFitsIsInstalledOnce(t *testing.T) {
	for _, c := range []struct {
		cards []card
		want  int
	}{{h100, 13}, {h100OldDriver, 12}, {v100, 12}, {slices.Concat(h100, v100), 12}} {
		fakeMachine(t, "", "")
		installed, stdout := fakeInstaller(t, nil), os.Stdout
		for range 2 {
			if p, err := choosePlugin(c.cards); err != nil || p.version != c.want || !exists(p.path) {
				t.Errorf("%v: got %+v, %v", c.cards, p, err)
			}
		}
		if !slices.Equal(*installed, []int{c.want}) || os.Stdout != stdout {
			t.Errorf("%v: installed %v", c.cards, *installed)
		}
	}
}

func TestCardsOfTwoAgesShareAHomeFolder(t *testing.T) {
	fakeMachine(t, "", "")
	installed := fakeInstaller(t, nil)
	for i, cards := range [][]card{h100, v100, h100, v100} {
		if p, err := choosePlugin(cards); err != nil || p.version != 13-i%2 {
			t.Errorf("%v: got %+v, %v", cards, p, err)
		}
	}
	if !slices.Equal(*installed, []int{13, 12}) {
		t.Errorf("installed %v", *installed)
	}
}

func TestWithNoPluginTheErrorSaysWhy(t *testing.T) {
	fakeMachine(t, "", "")
	installed := fakeInstaller(t, errors.New("no network"))
	refused := func(cards []card, want string) {
		t.Helper()
		if _, err := choosePlugin(cards); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want an error with %q", cards, err, want)
		}
	}
	refused(nil, "lists no GPU")
	refused([]card{{capability: 3.7, driver: 470}}, "compute capability 5.2, and this one has 3.7")
	refused([]card{{driver: 470}}, "driver 525 or newer, and this one is 470")
	refused(h100, "no network; run heirloom doctor --install-cuda")
	t.Setenv(noInstall, "1")
	refused(h100, "forbids a download")
	if len(*installed) != 1 {
		t.Errorf("tried to install %v", *installed)
	}
}

func TestJAXSavesTheDownload(t *testing.T) {
	site := t.TempDir()
	addJAX := func(version int, compiler string) {
		makeDirs(t, filepath.Join(site, "jax_plugins", fmt.Sprint("xla_cuda", version), "xla_cuda_plugin.so"), filepath.Join(site, "nvidia", compiler, "nvvm"))
	}
	fakeMachine(t, "", "echo /nowhere; echo "+site)
	installed := fakeInstaller(t, nil)
	uses := func(cards []card, version int, compiler string) plugin {
		t.Helper()
		t.Setenv("XLA_FLAGS", "--other")
		p, err := choosePlugin(cards)
		p.setEnvironment()
		if err != nil || !strings.Contains(p.path, fmt.Sprint("xla_cuda", version)) || len(*installed) > 0 ||
			os.Getenv("XLA_FLAGS") != "--other --xla_gpu_cuda_data_dir="+filepath.Join(site, "nvidia", compiler) {
			t.Errorf("%v: got %+v, %v, with XLA_FLAGS=%s", cards, p, err, os.Getenv("XLA_FLAGS"))
		}
		return p
	}
	addJAX(13, "cu13")
	uses(h100, 13, "cu13")
	if err := uses(h100OldDriver, 13, "cu13").explain(errors.New("no device"), h100OldDriver); !strings.Contains(err.Error(), "this one is 550: update it, or run") {
		t.Errorf("got %v", err)
	}
	addJAX(12, "cuda_nvcc")
	uses(h100, 13, "cu13")
	uses(h100OldDriver, 12, "cuda_nvcc")
	uses(v100, 12, "cuda_nvcc")
}

func TestALoginNodeInstallsForOfflineNodes(t *testing.T) {
	fakeMachine(t, "exit 9", "")
	installed := fakeInstaller(t, nil)
	for _, c := range []struct {
		backend string
		want    []int
	}{{"go", nil}, {"xla:cpu", nil}, {"", []int{12}}, {"xla:cuda", []int{12}}} {
		t.Setenv("GOMLX_BACKEND", c.backend)
		if err := PrepareOfflineGPUs(); err != nil || !slices.Equal(*installed, c.want) {
			t.Errorf("GOMLX_BACKEND=%s: installed %v, %v", c.backend, *installed, err)
		}
	}
	fakeInstaller(t, errors.New("no network"))
	for _, cards := range [][]card{h100, v100} {
		if _, err := choosePlugin(cards); err != nil {
			t.Errorf("on a node with %v: %v", cards, err)
		}
	}
}
