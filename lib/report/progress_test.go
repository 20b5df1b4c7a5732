package report

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
)

// These tests sleep on synctest's fake clock, which takes no time.

func TestPipeGetsRareLinesWithATimeLeftThatIgnoresCompiling(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		p := Display{Log: &log}.Progress("child", 1000)
		for step := 500; step < 555; step++ {
			p.Update(step, step*300)
			if step == 530 {
				p.Point(530, 12.34)
				p.AtLeast(600)
				p.Loss(3.456)
			}
			if step == 501 { // a graph is compiled
				time.Sleep(10 * time.Second)
			}
			time.Sleep(time.Second)
		}
		p.Close("child: done")
		p.Close("twice")
		time.Sleep(time.Minute)
		p.Update(600, 0)
		want := "child: 510/1000, 300 tokens/s, 8m10s left\n" +
			"child: 530/1000, 300 tokens/s, 7m50s left\n" +
			"child: 550, 300 tokens/s, 50s left if dev gains no more, loss 3.46, dev BLEU 12.3\n" +
			"child: done\n"
		if diff := cmp.Diff(want, log.String()); diff != "" {
			t.Error(diff)
		}
	})
}

func TestTerminalStacksBarsBelowOtherOutput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var screen strings.Builder
		d := NewDisplay("", &screen, &screen)
		d.shared.size = func() (int, int) { return 80, 24 }
		a, b := d.Progress("a", 4), d.Progress("b", 0)
		const both = "a █████░░░░░░░░░░░░░░░ 1/4\nb: 0\r\x1b[1A"
		time.Sleep(time.Second)
		for _, step := range []struct {
			do   func()
			want string
		}{
			{func() { a.Update(1, 0) }, both},
			{func() { d.Logf("news\x1b") }, "news\\x1b\n" + both},
			{func() { _ = d.Show(Text("result")) }, "result\n\n" + eraseBelow + both},
			{func() { a.Close("a: done") }, "a: done\nb: 0\r"},
			{func() { b.Close("") }, "\r"},
		} {
			screen.Reset()
			step.do()
			if diff := cmp.Diff(eraseBelow+step.want, screen.String()); diff != "" {
				t.Error(diff)
			}
		}
	})
}

func TestBarKeepsItsStatusOnANarrowTerminal(t *testing.T) {
	p := Display{}.Progress(strings.Repeat("long label ", 10), 10)
	p.Update(12, 0)
	p.Point(12, 3)
	if got := p.bar(50); twwidth.Width(got) != 50 || !strings.HasSuffix(got, "… █████ 12/10, dev BLEU 3.0") {
		t.Errorf("bar(50) = %q", got)
	}
}

func TestNotebookBarGainsACurve(t *testing.T) {
	p := Display{}.Progress("<a>", 10)
	p.Update(4, 0)
	p.Point(2, 1)
	p.Point(4, 3)
	for _, want := range []string{"&lt;a&gt;", `<progress value="4" max="10">`, "dev BLEU 3.0", "data:image/png;base64,iVBOR"} {
		if !strings.Contains(p.html(), want) {
			t.Errorf("the HTML lacks %q", want)
		}
	}
}

func TestStagesSideBySideWriteWholeLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		d := NewDisplay("", nil, &log)
		var stages sync.WaitGroup
		want := map[string]int{}
		for i := range 8 {
			want[fmt.Sprintf("stage %d: 1/2\n", i)], want[fmt.Sprintf("done %d\n", i)] = 1, 1
			stages.Go(func() {
				p := d.Progress(fmt.Sprint("stage ", i), 2)
				time.Sleep(pipeEvery)
				p.Update(1, 0)
				p.Close(fmt.Sprint("done ", i))
			})
		}
		stages.Wait()
		got := map[string]int{}
		for line := range strings.Lines(log.String()) {
			got[line]++
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	})
}
