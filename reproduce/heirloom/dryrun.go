package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/slurm"
)

// showPlan lists what a run would download and compute, and what that would take. The cluster may be nil.
func showPlan(lab *experiment.Lab, plan *experiment.Plan, ratesFile string, cluster *slurm.Cluster) error {
	var jobs map[string]string
	rates, measured, err := findRates(plan, ratesFile)
	if err == nil && cluster != nil {
		jobs, err = cluster.States(lab.Context(), plan.Steps)
	}
	if err != nil {
		return err
	}

	downloads := report.Table{Title: "Downloads", Header: []string{"Corpus and licence", "File", "Size", "State"}}
	files := plan.Downloads()
	slices.SortFunc(files, func(a, b catalog.File) int { return cmp.Or(cmp.Compare(a.Title, b.Title), cmp.Compare(a.Name, b.Name)) })
	var fetched int64
	for i, f := range files {
		text, size, state := f.Title+": "+f.Licence, bytesOf(f.Bytes()), "at hand"
		if i > 0 && f.Title == files[i-1].Title {
			text = ""
		}
		if f.Size == 0 {
			size = "~" + size
		}
		if !lab.Catalog.Has(f) {
			if fetched, state = fetched+f.Bytes(), "to download"; f.ByHand {
				state, downloads.Caption = "by hand", "By hand: register at "+f.URL+", and save the files in $HEIRLOOM_DATA."
			}
		}
		downloads.Rows = append(downloads.Rows, []string{text, f.Name, size, state})
	}
	if downloads.Rows != nil {
		if err := lab.Display.Show(downloads); err != nil {
			return err
		}
	}

	stages, missing := report.Table{Title: "Stages at scale " + lab.Scale.Name, Header: []string{"Stage", "Key", "State", "Disk", "Time"}}, 0
	for _, step := range plan.Steps {
		row := []string{step.Name, step.Key, "stored", "", ""}
		if !step.Stored {
			cost := plan.Cost(rates, step)
			if row[2], row[3], missing = cmp.Or(jobs[step.Key], "to do"), bytesOf(cost.Bytes), missing+1; cost.Likely > 0 {
				row[4] = roughly(cost.Likely)
			}
		}
		stages.Rows = append(stages.Rows, row)
	}
	cost := plan.Cost(rates, plan.Steps.Missing()...)
	stages.Caption = fmt.Sprintf("%d of %d stages are stored.", len(plan.Steps)-missing, len(plan.Steps))
	if missing > 0 {
		stages.Caption += fmt.Sprintf(" The rest need about %s of disk, and %s of downloads.", bytesOf(cost.Bytes), bytesOf(fetched))
	}
	if cost.Most > 0 {
		stages.Caption += fmt.Sprintf(" One after another they take about %s", roughly(cost.Likely))
		if rates.Train > 0 {
			stages.Caption += fmt.Sprintf(", and %s if every model runs to its step limit, at %.0f tokens a second in training and %.0f in decoding, %s",
				roughly(cost.Most), rates.Train, rates.Decode, measured)
		}
		stages.Caption += "."
	}
	return lab.Display.Show(stages)
}

// findRates reads the rates from a file, or else measures them if the plan has use for them, and says which it did.
func findRates(plan *experiment.Plan, file string) (rates experiment.Rates, how string, err error) {
	if file != "" {
		text, err := os.ReadFile(file)
		if err == nil && (json.Unmarshal(text, &rates) != nil || !(min(rates.Train, rates.Decode) > 0)) {
			err = fmt.Errorf("%s does not give train_tokens_per_s and decode_tokens_per_s; save the output of heirloom bench --json in it", file)
		}
		return rates, "as in " + file, err
	}
	rates, err = plan.Measure()
	return rates, "as measured on this machine", err
}

func roughly(seconds float64) string {
	switch {
	case seconds < 90:
		return fmt.Sprintf("%.0f s", max(seconds, 1))
	case seconds < 90*60:
		return fmt.Sprintf("%.0f min", seconds/60)
	case seconds < 72*3600:
		return fmt.Sprintf("%.1f h", seconds/3600)
	}
	return fmt.Sprintf("%.0f days", seconds/86400)
}

func bytesOf(n int64) string {
	if n >= 1e9 {
		return fmt.Sprintf("%.1f GB", float64(n)/1e9)
	}
	if n < 1e6 {
		return "<1 MB"
	}
	return fmt.Sprintf("%.0f MB", float64(n)/1e6)
}
