//go:build !cgo

package backend

import (
	"errors"

	"github.com/gomlx/compute"
)

// XLA tells whether this build has the XLA backends, which need cgo.
const XLA = false

func openXLA(string, []string) (compute.Backend, string, error) {
	return nil, "", errors.New("this program was built without a C compiler, so it has no XLA: install one and build again")
}
