package search

import "embed"

// Source holds the files that the notebooks quote, so that what they show is what runs.
//
//go:embed beam.go
var Source embed.FS
