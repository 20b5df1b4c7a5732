package backend

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	"github.com/gomlx/compute"
)

// go-xla's names for its variables, and for the CUDA plugin that it installs.
const noInstall, searchPath, pluginFile = "GOMLX_NO_AUTO_INSTALL", "PJRT_PLUGIN_LIBRARY_PATH", "pjrt_c_api_cuda_plugin.so"

// downloadCUDA installs a plugin and NVIDIA's libraries in dir/nvidia, the plugin last. It is nil where go-xla has none.
var downloadCUDA func(version int, dir string) error

func mayInstall() bool {
	_, forbidden := os.LookupEnv(noInstall)
	return !forbidden
}

// InstallCUDA installs the plugin for CUDA 12, unless it is there. It needs no GPU: that version suits the most cards and drivers.
func InstallCUDA() error {
	_, err := install(cuda12)
	return err
}

// PrepareOfflineGPUs is InstallCUDA on behalf of machines that share this one's home folder and have no network.
// It does nothing if they would not use CUDA, or if there is some plugin already.
func PrepareOfflineGPUs() error {
	config, _, _ := strings.Cut(os.Getenv(compute.ConfigEnvVar), ",")
	if downloadCUDA == nil || !mayInstall() || !slices.Contains([]string{"", "xla", "xla:cuda"}, config) ||
		len(jaxPlugins())+len(installedPlugins()) > 0 {
		return nil
	}
	if err := InstallCUDA(); err != nil {
		return fmt.Errorf("%w; set %s=1 if the nodes have no GPU, or have a network or JAX of their own", err, noInstall)
	}
	return nil
}

// home is where the plugin for v is installed: go-xla's own place for the version that it would choose, and another for
// the older, as machines of several ages can share a home folder. go-xla's links need the last name to be go-xla.
func (v cuda) home() string {
	user, _ := os.UserHomeDir() // install reports it
	if v == cuda12 {
		return filepath.Join(user, ".local", "lib", "cuda12", "go-xla")
	}
	return filepath.Join(user, ".local", "lib", "go-xla")
}

// installedPlugins returns those where go-xla or Heirloom would have put them.
func installedPlugins() (found []plugin) {
	dirs := filepath.SplitList(os.Getenv(searchPath))
	for _, home := range []string{cuda13.home(), cuda12.home(), "/usr/local/lib/go-xla"} {
		dirs = append(dirs, filepath.Join(home, "nvidia"))
	}
	for _, dir := range dirs {
		p := plugin{cuda: cuda12, path: filepath.Join(dir, pluginFile)}
		if exists(filepath.Join(dir, "cu13")) {
			p.cuda = cuda13
		}
		if filepath.IsAbs(p.path) && exists(p.path) {
			found = append(found, p)
		}
	}
	return found
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func install(v cuda) (plugin, error) {
	if downloadCUDA == nil {
		return plugin{}, errors.New("CUDA can be installed only on x86-64 Linux, by a program built with a C compiler")
	}
	p := plugin{cuda: v, path: filepath.Join(v.home(), "nvidia", pluginFile)}
	_, err := os.UserHomeDir()
	if err == nil {
		err = os.MkdirAll(v.home(), 0o755)
	}
	lock := flock.New(filepath.Join(v.home(), "install.lock")) // the installer starts by deleting what is there
	if err == nil {
		err = lock.Lock()
	}
	defer lock.Close()
	if err == nil && !exists(p.path) {
		fmt.Fprintf(os.Stderr, "Installing XLA and NVIDIA's libraries for CUDA %d in %s: some gigabytes, once. %s=1 prevents this.\n", v.version, v.home(), noInstall)
		err = offStdout(func() error { return downloadCUDA(v.version, v.home()) })
	}
	if err != nil {
		return plugin{}, fmt.Errorf("installing the plugin for CUDA %d: %w", v.version, err)
	}
	return p, nil
}

// offStdout runs go-xla's installer, which prints its progress among what may be JSON or translations.
func offStdout(installer func() error) error {
	stdout := os.Stdout
	defer func() { os.Stdout = stdout }()
	os.Stdout = os.Stderr
	return installer()
}
