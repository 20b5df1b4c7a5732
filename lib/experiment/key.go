package experiment

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"sync"

	"github.com/heirloom-mt/heirloom"
	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/stage"
	"github.com/heirloom-mt/heirloom/lib/stage/code"
)

// unfollowed is the code that enters no key: it stores, fetches, shows or estimates, or only picks settings,
// whose values are in the key.
var unfollowed = []string{
	"data", "lib/stage", "lib/recipe", "lib/report",
	"lib/backend/cards.go", "lib/backend/flags.go", "lib/backend/gpu.go", "lib/backend/install.go", "lib/backend/xla.go", "lib/backend/noxla.go",
	"lib/catalog/apt.go", "lib/catalog/cache.go", "lib/catalog/check.go", "lib/catalog/config.go", "lib/catalog/download.go",
	"lib/catalog/files.go", "lib/catalog/obtain.go", "lib/catalog/retry.go",
	"lib/exchange/hub.go", "lib/exchange/card.go",
	"lib/experiment/cells.go", "lib/experiment/deliver.go", "lib/experiment/demands.go", "lib/experiment/downloads.go", "lib/experiment/hardware.go", "lib/experiment/key.go", "lib/experiment/lab.go",
	"lib/experiment/plan.go", "lib/experiment/recipe.go",
}

// Code is the source of the running program, which cannot change, and so is parsed once.
var Code = sync.OnceValue(func() *code.Index { return code.NewIndex(heirloom.Source, unfollowed...) })

// extractorOf is the hash of the code that extracts the catalogue's corpora.
func extractorOf(index *code.Index) string {
	_, hash, _ := index.Method(catalog.Catalog{}, "Load") // the library's source is always at hand
	return hash
}

// Key names a stage's folder in the store.
func (lab *Lab) Key(s Stage) (string, error) { return newIdentifier(lab).key(s) }

// An identifier works out each stage's key once, though many paths lead to one corpus. It serves one plan, since a
// lab's scale and seed may change.
type identifier struct {
	lab   *Lab
	known map[string][]identified // by name, as stages are not comparable
}

type identified struct {
	stage Stage
	step  stage.Step
}

func newIdentifier(lab *Lab) identifier { return identifier{lab, map[string][]identified{}} }

func (id identifier) key(s Stage) (string, error) {
	step, err := id.identify(s)
	return step.Key, err
}

// identify returns a step with only its name, identity and key. It does not read the store.
func (id identifier) identify(s Stage) (_ stage.Step, err error) {
	step := stage.Step{Name: s.String(), Identity: stage.Identity{Kind: kindOf(s), Code: map[string]string{}}}
	for _, known := range id.known[step.Name] {
		if reflect.DeepEqual(known.stage, s) {
			return known.step, nil
		}
	}
	for _, need := range s.Needs(id.lab) {
		key, err := id.key(need)
		if err != nil {
			return stage.Step{}, err
		}
		step.Needs = append(step.Needs, key)
	}
	if step.Settings, err = id.settings(plugin{s, "Compute"}, step.Code); err == nil {
		step.Key, err = step.Identity.Key()
	}
	if err != nil {
		return stage.Step{}, fmt.Errorf("%s: %w", s, err)
	}
	id.known[step.Name] = append(id.known[step.Name], identified{s, step})
	return step, nil
}

// settings describes a stage or a part of one, and adds the hash of its code to hashes.
func (id identifier) settings(of plugin, hashes map[string]string) (any, error) {
	name, hash, err := id.lab.code.Method(of.value, of.method)
	if hashes[name] = hash; err != nil {
		return nil, err
	}
	describer := stage.Describer{Code: id.lab.code, Special: func(value any) (described any, ok bool, err error) {
		switch v := value.(type) {
		case plugin:
			described, err = id.settings(v, hashes)
		case Stage:
			described, err = id.key(v)
		default:
			return nil, false, nil
		}
		return described, true, err
	}}
	if s, isStage := of.value.(Stage); isStage && of.method != "Compute" {
		return id.key(s)
	}
	if configured, ok := of.value.(Configured); ok {
		settings, err := configured.Settings(id.lab)
		if err != nil {
			return nil, err
		}
		return describer.Describe(settings)
	}
	fields, err := describer.Fields(of.value)
	scale, scaleErr := describer.Describe(id.lab.Scale)
	return map[string]any{"fields": fields, "scale": scale, "seed": id.lab.Seed}, cmp.Or(err, scaleErr)
}

var notInKind = regexp.MustCompile(`\[.*|[^a-z0-9]`)

// kindOf is the name of a stage's type, with which its key starts.
func kindOf(s Stage) string {
	name := reflect.Indirect(reflect.ValueOf(s)).Type().Name()
	return cmp.Or(notInKind.ReplaceAllString(strings.ToLower(name), ""), "stage")
}
