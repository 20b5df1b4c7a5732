//go:build cgo

package backend

import (
	"fmt"

	"github.com/gomlx/go-xla/installer"
)

func init() {
	downloadCUDA = func(version int, dir string) error {
		return installer.CudaInstall(fmt.Sprint("cuda", version), "latest", dir, true, installer.Normal)
	}
}
