//go:build cgo

package backend

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/gomlx/compute"
	"github.com/gomlx/go-xla/compute/xla"
	"github.com/gomlx/go-xla/installer"
)

// XLA tells whether this build has the XLA backends, which need cgo.
const XLA = true

// downloadPlugin installs one plugin by its name. go-xla's autoinstall is not linked, as it would fetch them all.
var downloadPlugin = func(name string) error { return installer.AutoInstallPlugin(name, "", true, installer.Normal) }

// openXLA opens a PJRT plugin, given as "cpu", "cuda" or a path, with go-xla's options after commas.
func openXLA(config string, flags []string) (compute.Backend, string, error) {
	name, options, _ := strings.Cut(config, ",")
	if name == "" {
		name = map[bool]string{false: "cpu", true: "cuda"}[len(cards()) > 0]
	}
	open := func(name string) (compute.Backend, string, error) {
		b, err := xla.NewWithOptions(name+",tf32=false,"+options, nil)
		if err != nil {
			return nil, "", err
		}
		if b.IsCUDA() {
			return b, "xla:cuda", nil
		}
		return b, "xla:cpu", nil
	}
	if name == "cuda" {
		cards := cards()
		p, err := choosePlugin(cards)
		if err != nil {
			return nil, "", err
		}
		p.setEnvironment()
		addFlags(p.path, flags...)
		b, name, err := open(p.path)
		if err != nil {
			err = p.explain(err, cards)
		}
		return b, name, err
	}
	if err := installByName(name); err != nil {
		return nil, "", err
	}
	return open(name)
}

// installByName leaves alone a plugin that the user has given by its path or its folder.
func installByName(name string) error {
	if filepath.IsAbs(name) || os.Getenv(searchPath) != "" || !mayInstall() {
		return nil
	}
	return offStdout(func() error { return downloadPlugin(name) })
}
