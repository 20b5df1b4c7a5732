package train

import "embed"

// Source holds the files that the notebooks quote, so that what they show is what runs.
//
//go:embed optimizer.go state.go
var Source embed.FS
