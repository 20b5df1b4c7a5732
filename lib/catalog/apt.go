package catalog

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/heirloom-mt/heirloom/data"
)

// aptTimeout keeps an unreachable mirror from holding up the download from the archive.
const aptTimeout = 3 * time.Minute

// apt downloads packages of one version from the system's mirrors. It keeps its
// own package lists in a temporary folder, so it needs no root.
type apt struct {
	version string
	dir     string // made by the first download
}

func (a *apt) download(ctx context.Context, p data.DebianPackage) ([]byte, error) {
	if a.dir == "" {
		var err error
		if a.dir, err = os.MkdirTemp("", "heirloom-apt-"); err != nil {
			return nil, err
		}
		if err := os.MkdirAll(filepath.Join(a.dir, "lists", "partial"), 0o755); err != nil {
			return nil, err
		}
		// One broken repository fails the update, while the others still serve.
		// If none does, the download says so.
		_ = a.run(ctx, "update")
	}
	if err := a.run(ctx, "download", p.Name+"="+a.version); err != nil {
		return nil, err
	}
	return readChecked(filepath.Join(a.dir, aptFileName(p, a.version)), p)
}

func (a *apt) run(ctx context.Context, args ...string) error {
	ctx, cancel := context.WithTimeout(ctx, aptTimeout)
	defer cancel()
	options := []string{"-qq", "-oDir::State::Lists=" + filepath.Join(a.dir, "lists"), "-oDir::Cache=" + a.dir}
	command := exec.CommandContext(ctx, "apt-get", append(options, args...)...)
	command.Dir = a.dir
	command.WaitDelay = time.Second // apt's helpers can outlive it and hold its output open
	output, err := command.CombinedOutput()
	if err != nil && len(output) > 0 {
		return fmt.Errorf("%w: %.200s", err, oneLine(string(output)))
	}
	return err
}

func (a *apt) close() {
	if a.dir != "" {
		_ = os.RemoveAll(a.dir)
	}
}

// aptFileName is the name under which apt-get download saves a package.
func aptFileName(p data.DebianPackage, version string) string {
	return fmt.Sprintf("%s_%s_all.deb", p.Name, strings.ReplaceAll(version, ":", "%3a"))
}
