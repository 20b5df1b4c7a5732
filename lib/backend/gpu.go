package backend

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// defaultConfig is CUDA if this program can and may use an NVIDIA GPU.
func defaultConfig() string {
	if XLA && len(cards()) > 0 {
		return "xla:cuda"
	}
	return "go"
}

// A cuda is a major version of CUDA, with the least that JAX's plugin for it needs.
type cuda struct {
	version    int
	capability float64
	driver     int
}

var cuda12, cuda13 = cuda{12, 5.2, 525}, cuda{13, 7.5, 580}

// supports reports whether no card is known to be too old. The driver is another matter.
func (v cuda) supports(cards []card) bool {
	return !slices.ContainsFunc(cards, func(c card) bool { return c.capability > 0 && c.capability < v.capability })
}

// check says why the cards or their driver are too old for v, if they are.
func (v cuda) check(cards []card) error {
	for _, c := range cards {
		if !v.supports([]card{c}) {
			return fmt.Errorf("CUDA %d needs a card of compute capability %.1f, and this one has %.1f", v.version, v.capability, c.capability)
		}
		if c.driver < v.driver {
			return fmt.Errorf("CUDA %d needs NVIDIA's driver %d or newer, and this one is %d", v.version, v.driver, c.driver)
		}
	}
	return nil
}

// A plugin is XLA for CUDA, as a PJRT library.
type plugin struct {
	cuda
	path string
	site string // the folder of Python's packages, if it is JAX's
}

const installRemedy = `run heirloom doctor --install-cuda, or pip install "jax[cuda12]", where there is a network and the same home folder`

// choosePlugin returns a plugin for the cards, and installs one only if it must.
func choosePlugin(cards []card) (plugin, error) {
	found := slices.Concat(jaxPlugins(), installedPlugins())
	i := slices.IndexFunc(found, func(p plugin) bool { return p.check(cards) == nil })
	if i < 0 { // data centres often add libraries with which an old driver runs a new CUDA, so it is worth trying
		i = slices.IndexFunc(found, func(p plugin) bool { return p.supports(cards) })
	}
	if i >= 0 {
		return found[i], nil
	}
	if len(cards) == 0 {
		return plugin{}, errors.New("nvidia-smi lists no GPU that CUDA_VISIBLE_DEVICES allows")
	}
	v := cuda13
	if v.check(cards) != nil {
		v = cuda12
	}
	if err := v.check(cards); err != nil {
		return plugin{}, err
	}
	if !mayInstall() {
		return plugin{}, fmt.Errorf("no plugin for this card is installed, and %s forbids a download: %s", noInstall, installRemedy)
	}
	p, err := install(v)
	if err != nil {
		err = fmt.Errorf("%w; %s", err, installRemedy)
	}
	return p, err
}

// explain adds the likely reason and its remedy to a failure to open p.
func (p plugin) explain(err error, cards []card) error {
	reason := p.check(cards)
	if reason == nil {
		return err
	}
	if cuda12.check(cards) != nil {
		return fmt.Errorf("%w; %w", err, cuda12.check(cards))
	}
	return fmt.Errorf("%w; %w: update it, or %s", err, reason, installRemedy)
}

// jaxPlugins returns those of the JAX that python3 would import, the newest first. They save a download of gigabytes.
func jaxPlugins() (found []plugin) {
	out, _ := exec.Command("python3", "-c", `import sys; print("\n".join(filter(None, sys.path)))`).Output()
	for line := range strings.Lines(string(out)) {
		site := strings.TrimSpace(line)
		paths, _ := filepath.Glob(filepath.Join(site, "jax_plugins", "xla_cuda*", "xla_cuda_plugin.so"))
		for _, path := range slices.Backward(paths) {
			p := plugin{cuda13, path, site}
			if filepath.Base(filepath.Dir(path)) == "xla_cuda12" {
				p.cuda = cuda12
			}
			found = append(found, p)
		}
	}
	return found
}

// setEnvironment does for JAX's plugin what JAX would: XLA must be told where pip put CUDA's compiler.
// go-xla's own search for it does not fit pip's layout, so that is turned off.
func (p plugin) setEnvironment() {
	if p.site == "" {
		return
	}
	_ = os.Setenv("GOPJRT_CUDA_CHECKS", "0") // Setenv fails only on a malformed name
	compilers, _ := filepath.Glob(filepath.Join(p.site, "nvidia", "*", "nvvm"))
	if p.cuda == cuda12 {
		slices.Reverse(compilers) // its cuda_nvcc comes after cu13
	}
	if flags := os.Getenv("XLA_FLAGS"); len(compilers) > 0 && !strings.Contains(flags, "xla_gpu_cuda_data_dir") {
		_ = os.Setenv("XLA_FLAGS", strings.TrimSpace(flags+" --xla_gpu_cuda_data_dir="+filepath.Dir(compilers[0])))
	}
}
