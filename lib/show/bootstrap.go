package show

import (
	"fmt"

	"github.com/heirloom-mt/heirloom/lib/evaluate"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
)

// Bootstrap is a histogram of what a row's last system gains over its first on each resample, by a function of your own.
// It fails unless those gains are the library's.
func Bootstrap(name string, r Row, gains func(references, first, last []string) []float64) experiment.View {
	r = r.ends()
	return view{r.Needs, func(lab *experiment.Lab) (report.Item, error) {
		loaded, err := r.load(lab)
		if err != nil {
			return nil, err
		}
		gain, err := evaluate.Gain(r.Last(), r.First(), 1).Test(lab)
		if err != nil {
			return nil, err
		}
		draws := gains(loaded.Text.Targets(), loaded.Lines[0], loaded.Lines[1])
		if err := evaluate.CheckDraws(draws, gain.Mean()); err != nil {
			return nil, err
		}
		bars := report.Series{Label: fmt.Sprintf("this cell's %d resamples, each equal to the library's", len(draws)), Style: childStyle, Bars: true}
		bars.X, bars.Y = evaluate.Histogram(draws, 30)
		low, high := gain.Mean().Interval()
		return figure(name, "The paired bootstrap, "+r.Label, report.Curves{
			XLabel: fmt.Sprintf("%s of %s, less that of %s", gain.Metric.Name(), r.Last().Name, r.First().Name), YLabel: "Resamples", Series: []report.Series{bars},
			Marks: []report.Mark{{Label: "no gain"}, {Label: "2.5%: " + twoPlaces(low), X: low}, {Label: "97.5%: " + twoPlaces(high), X: high}}}), nil
	}}
}
