package train

import "embed"

// Source holds the files that the notebooks quote, so that what they show is what runs.
//
//go:embed optimizer.go adam.go adafactor.go state.go
var Source embed.FS
