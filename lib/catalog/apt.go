package catalog

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/heirloom-mt/heirloom/data"
)

// aptTimeout keeps an unreachable mirror from holding up the download from Debian's own hosts.
const aptTimeout = 3 * time.Minute

// osRelease describes the system. Tests point it elsewhere.
var osRelease = "/etc/os-release"

var errNoApt = errors.New("this system's apt cannot have the package")

// apt downloads a corpus's packages from the system's mirrors. It keeps its
// own package lists in a temporary folder, so it needs no root.
type apt struct {
	spec data.DebianCorpus
	logf func(string, ...any)
	dir  string // made by the first download
	err  error  // the last failure, after which apt is left alone
}

// runsRelease reports whether this system is a release of Debian, or takes its packages from that release.
func runsRelease(codename string) bool {
	text, _ := os.ReadFile(osRelease) // macOS has none
	return regexp.MustCompile(`(?m)^(VERSION|DEBIAN)_CODENAME="?` + regexp.QuoteMeta(codename) + `"?$`).Match(text)
}

// download returns a package's checked contents.
func (a *apt) download(ctx context.Context, p data.DebianPackage) (deb []byte, err error) {
	if _, err := exec.LookPath("apt-get"); err != nil || a.err != nil || !runsRelease(a.spec.Release) {
		return nil, errNoApt
	}
	if deb, a.err = a.get(ctx, p); a.err == nil {
		a.err = checkSum(bytes.NewReader(deb), p.Size, "SHA-256", sha256.New(), p.SHA256)
	}
	return deb, a.err
}

func (a *apt) get(ctx context.Context, p data.DebianPackage) ([]byte, error) {
	if a.dir == "" {
		var err error
		if a.dir, err = os.MkdirTemp("", "heirloom-apt-"); err != nil {
			return nil, err
		}
		if err := os.MkdirAll(filepath.Join(a.dir, "lists", "partial"), 0o755); err != nil {
			return nil, err
		}
		a.logf("Reading the package lists of this system's Debian mirror")
		// One broken repository fails the update, while the others still serve.
		// If none does, the download says so.
		_ = a.run(ctx, "update")
	}
	if err := a.run(ctx, "download", p.Name+"="+a.spec.Version); err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(a.dir, aptFileName(p, a.spec.Version)))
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
