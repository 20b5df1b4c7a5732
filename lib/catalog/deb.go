package catalog

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/blakesmith/ar"
	"github.com/ulikunitz/xz"
)

// walkDeb visits each file that a Debian package would install. Nothing is written to disk.
func walkDeb(ctx context.Context, deb []byte, visit func(path string, file io.Reader) error) error {
	const payload = "data.tar.xz"
	members := ar.NewReader(bytes.NewReader(deb))
	for {
		member, err := members.Next()
		if err != nil {
			return fmt.Errorf("looking for %s: %w", payload, err)
		}
		if member.Name == payload {
			break
		}
	}
	unpacked, err := xz.NewReader(members)
	if err != nil {
		return err
	}
	return eachMember(tar.NewReader(cancellable{ctx, unpacked}), func(file io.Reader, name string) error {
		if err := visit(name, file); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return nil
	})
}
