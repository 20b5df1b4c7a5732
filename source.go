// Package heirloom holds the library's own source code, from which the keys of stages are computed.
// The library is under lib.
package heirloom

import "embed"

// Source is the library as it was compiled, with the versions of what it depends on.
//
//go:embed go.mod lib/*/*.go
var Source embed.FS
