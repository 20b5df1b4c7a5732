package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/stage"
)

// A costlyStage is a stage such as a notebook defines.
type costlyStage struct{}

func (costlyStage) String() string                                       { return "alignment" }
func (costlyStage) Needs(*experiment.Lab) []experiment.Stage             { return nil }
func (costlyStage) Compute(*experiment.Lab, string, *stage.Record) error { return nil }
func (costlyStage) Demands(*experiment.Lab) experiment.Demands {
	return experiment.Demands{Bytes: 3e9, Seconds: 7200}
}

func TestADryRunCountsANotebooksOwnStage(t *testing.T) {
	t.Setenv("HEIRLOOM_HOME", t.TempDir())
	scale, err := recipe.LoadScale("smoke")
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	lab := experiment.NewLab(t.Context(), scale, 1, report.Display{Out: &out})
	plan, err := lab.Plan(costlyStage{})
	if err == nil {
		err = showPlan(lab, plan, "", nil)
	}
	if want := regexp.MustCompile(`(?s)alignment.*to do\W+3\.0 GB\W+2\.0 h.*3\.0\sGB\sof\sdisk.*about\s2\.0\sh`); err != nil || !want.MatchString(out.String()) {
		t.Errorf("got %v and\n%s", err, &out)
	}
}
