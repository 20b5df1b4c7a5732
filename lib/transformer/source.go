package transformer

import "embed"

// Source holds the files that the notebooks quote, so that what they show is what runs.
//
//go:embed model.go loss.go
var Source embed.FS
