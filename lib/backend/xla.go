//go:build cgo

package backend

import (
	"strings"

	"github.com/gomlx/compute"
	"github.com/gomlx/go-xla/compute/xla"
	_ "github.com/gomlx/go-xla/compute/xla/autoinstall" // lets go-xla download its plugin on first use
)

// XLA tells whether this build has the XLA backends, which need cgo.
const XLA = true

// openXLA opens a PJRT plugin, given as "cpu", "cuda" or a path, with go-xla's options after commas.
func openXLA(config string, flags []string) (compute.Backend, string, error) {
	plugin, options, _ := strings.Cut(config, ",")
	if plugin == "cuda" {
		// A plugin that JAX has installed saves a download of gigabytes, and needs no network.
		if path := useJAXPlugin(); path != "" {
			plugin = path
			addFlags(path, flags...)
		}
	}
	b, err := xla.NewWithOptions(plugin+",tf32=false,"+options, nil)
	if err != nil {
		return nil, "", err
	}
	if b.IsCUDA() {
		return b, "xla:cuda", nil
	}
	return b, "xla:cpu", nil
}
