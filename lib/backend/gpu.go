package backend

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// defaultConfig is CUDA if this program can and may use an NVIDIA GPU.
func defaultConfig() string {
	visible, set := os.LookupEnv("CUDA_VISIBLE_DEVICES")
	hidden := set && (visible == "" || visible == "-1")
	if XLA && !hidden && len(cards()) > 0 {
		return "xla:cuda"
	}
	return "go"
}

// jaxPlugin returns the CUDA plugin of the JAX that python3 would import, or "" if there is none.
func jaxPlugin() string {
	out, err := exec.Command("python3", "-c", `import sys; print("\n".join(filter(None, sys.path)))`).Output()
	if err != nil {
		return ""
	}
	for dir := range strings.Lines(string(out)) {
		pattern := filepath.Join(strings.TrimSpace(dir), "jax_plugins", "xla_cuda*", "xla_cuda_plugin.so")
		if found, _ := filepath.Glob(pattern); len(found) > 0 {
			return found[len(found)-1] // the newest CUDA
		}
	}
	return ""
}

// useJAXPlugin returns jaxPlugin, and prepares the environment as JAX would: XLA must be told where pip put CUDA's
// compiler. go-xla's own search for it does not fit pip's layout, so that is turned off.
func useJAXPlugin() string {
	plugin := jaxPlugin()
	if plugin == "" {
		return ""
	}
	_ = os.Setenv("GOPJRT_CUDA_CHECKS", "0") // Setenv fails only on a malformed name
	site := filepath.Dir(filepath.Dir(filepath.Dir(plugin)))
	compilers, _ := filepath.Glob(filepath.Join(site, "nvidia", "*", "nvvm"))
	if flags := os.Getenv("XLA_FLAGS"); len(compilers) > 0 && !strings.Contains(flags, "xla_gpu_cuda_data_dir") {
		_ = os.Setenv("XLA_FLAGS", strings.TrimSpace(flags+" --xla_gpu_cuda_data_dir="+filepath.Dir(compilers[0])))
	}
	return plugin
}
