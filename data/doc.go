// Package data embeds what describes the experiments: where the corpora are published, the settings of each
// scale, and the papers' numbers. It holds no corpus text.
package data

import _ "embed"

// Scales is the JSON that recipe.LoadScale reads.
//
//go:embed scales.json
var Scales string
