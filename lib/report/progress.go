package report

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"html"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"gonum.org/v1/plot/plotter"
)

// How often progress is shown. A pipe's lines stay, so they are rare.
const (
	terminalEvery = 200 * time.Millisecond
	notebookEvery = time.Second
	pipeEvery     = 20 * time.Second
)

// A Progress shows how far one task has come. It is safe for concurrent use.
type Progress struct {
	// Metric names the dev score. Set it before the first Point.
	Metric string

	label   string
	total   int
	end     int // see AtLeast
	console *console
	blockID string // its block in a notebook

	mu        sync.Mutex
	every     time.Duration
	shown     time.Time
	recent    []reading // the latest, at most keptReadings
	last      reading
	loss      float64
	curve     Series
	curveHTML string
	closed    bool
}

// A reading is the work done by some time.
type reading struct {
	at           time.Time
	done, tokens int
}

// Progress starts showing work of at most total steps; 0 means that no bound is known.
// The caller must close it.
func (d Display) Progress(label string, total int) *Progress {
	p := &Progress{Metric: "BLEU", label: printable(label), total: total, console: d.console(), every: pipeEvery, shown: time.Now()}
	switch {
	case gonbui.IsNotebook:
		p.every, p.blockID = notebookEvery, gonbui.UniqueId()
		p.show()
	case p.console.isTerminal():
		p.every = terminalEvery
		p.show()
	}
	return p
}

// Update reports the steps and tokens done in all. It is cheap enough to call on every step.
func (p *Progress) Update(done, tokens int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.last = reading{time.Now(), done, tokens}
	p.recent = append(p.recent[max(0, len(p.recent)-keptReadings):], p.last)
	p.showIfDue()
}

// Loss reports the recent training loss, unless it is 0.
func (p *Progress) Loss(loss float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.loss = loss
}

// AtLeast gives the step at which the work ends unless the dev score rises. As that moves, no total is shown.
func (p *Progress) AtLeast(total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.total, p.end = 0, total
}

// Point reports a dev score of y at step x. The latest stands beside the bar, and a notebook
// plots them all. Values that are not finite are ignored.
func (p *Progress) Point(x, y float64) {
	if plotter.CheckFloats(x, y) != nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.curve.X, p.curve.Y = append(p.curve.X, x), append(p.curve.Y, y)
	p.curveHTML = ""
	p.showIfDue()
}

// Close removes the display and logs summary, unless that is empty. A notebook keeps nothing,
// so that its outputs are the same whether a result was computed or loaded. Later calls do nothing.
func (p *Progress) Close(summary string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return
	}
	p.closed = true
	if gonbui.IsNotebook {
		showTransient(p.blockID, "")
		showTransient(newsID(), "")
		gonbui.Sync()
		return
	}
	p.console.closeBar(p, printable(summary))
}

func (p *Progress) showIfDue() {
	if !p.closed && time.Since(p.shown) >= p.every {
		p.show()
	}
}

func (p *Progress) show() {
	p.shown = time.Now()
	switch columns, _ := p.console.size(); {
	case gonbui.IsNotebook:
		showTransient(p.blockID, p.html())
	case columns > 0:
		p.console.setBar(p, p.bar(columns-1))
	default:
		p.console.note(p.label + ": " + p.status())
	}
}

// status gives the count, rate, time left and latest score, as far as they are known.
func (p *Progress) status() string {
	status := fmt.Sprint(p.last.done)
	if p.total > 0 {
		status += fmt.Sprintf("/%d", p.total)
	}
	if perStep, perToken := p.pace(); perStep > 0 {
		if perToken > 0 {
			status += fmt.Sprintf(", %.0f tokens/s", 1/perToken)
		}
		if left := max(p.total, p.end) - p.last.done; left > 0 {
			status += fmt.Sprintf(", %v left", time.Duration(perStep*float64(left)*float64(time.Second)).Round(time.Second))
			if p.end > 0 {
				status += " if dev gains no more"
			}
		}
	}
	if p.loss != 0 {
		status += fmt.Sprintf(", loss %.2f", p.loss)
	}
	if n := len(p.curve.Y); n > 0 {
		status += fmt.Sprintf(", dev %s %.1f", printable(p.Metric), p.curve.Y[n-1])
	}
	return status
}

const keptReadings = 500

// pace is the recent seconds for a step and for a token. It leaves out the slowest hundredth of the updates, and at
// least the three slowest, in which graphs were compiled.
func (p *Progress) pace() (perStep, perToken float64) {
	type interval struct{ seconds, steps, tokens float64 }
	var intervals []interval
	for i := 1; i < len(p.recent); i++ {
		if a, b := p.recent[i-1], p.recent[i]; b.done > a.done {
			intervals = append(intervals, interval{b.at.Sub(a.at).Seconds(), float64(b.done - a.done), float64(b.tokens - a.tokens)})
		}
	}
	slices.SortFunc(intervals, func(a, b interval) int { return cmp.Compare(a.seconds/a.steps, b.seconds/b.steps) })
	var sum interval
	for _, one := range intervals[:max(0, len(intervals)-max(3, len(intervals)/100))] {
		sum = interval{sum.seconds + one.seconds, sum.steps + one.steps, sum.tokens + one.tokens}
	}
	if sum.tokens > 0 {
		perToken = sum.seconds / sum.tokens
	}
	return sum.seconds / max(sum.steps, 1), perToken
}

// bar fits the label, a bar and the status into width, shortening the bar and then the label.
func (p *Progress) bar(width int) string {
	const shortest, longest = 5, 20
	status := p.status()
	if p.total <= 0 {
		return p.label + ": " + status
	}
	room := width - twwidth.Width(status) - 2
	length := min(max(room-twwidth.Width(p.label), shortest), longest)
	label := p.label
	if twwidth.Width(label) > room-length {
		label = twwidth.Truncate(label, max(room-length-1, shortest)) + "…"
	}
	full := min(max(length*p.last.done/p.total, 0), length)
	return label + " " + strings.Repeat("█", full) + strings.Repeat("░", length-full) + " " + status
}

func (p *Progress) html() string {
	value := "" // a bar without a value is shown as busy
	if p.total > 0 {
		value = fmt.Sprintf(` value="%d" max="%d"`, p.last.done, p.total)
	}
	if p.curveHTML == "" && len(p.curve.X) > 1 {
		figure := Figure{Plots: []Plot{Curves{XLabel: "Step", YLabel: "Dev " + p.Metric, Series: []Series{p.curve}}}}
		if png, err := figure.png(figureHeight*2/3, notebookDPI*3/4); err == nil {
			p.curveHTML = `<img alt="Dev score so far" src="data:image/png;base64,` + base64.StdEncoding.EncodeToString(png) + `">`
		}
	}
	return fmt.Sprintf("<p>%s <progress%s></progress> %s</p>%s", html.EscapeString(p.label), value, html.EscapeString(p.status()), p.curveHTML)
}
