package inspect

import (
	"fmt"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// checkJob requires one refusal that starts with want, or none if want is empty.
func checkJob(t *testing.T, name string, job Job, want string) {
	t.Helper()
	got := Refusals(job)
	if want == "" && len(got) > 0 || want != "" && (len(got) != 1 || !strings.HasPrefix(got[0].Error(), want) || got[0].Remedy == "") {
		t.Errorf("%s: got %v, want %q", name, got, want)
	}
}

func TestLanguagesMustAgree(t *testing.T) {
	seed := uint64(0)
	text := func(name string, source, target language, n int) []Report {
		seed++
		return []Report{reportOn(t, name, parallel(source, target, n, seed))}
	}
	mono := func(l language, n int) []MonoReport { return monoReportOn(t, parallel(l, l, n, 99).Sources()) }
	child := text("child", northern, western, 120)
	for name, c := range map[string]struct {
		job  Job
		want string
	}{
		"good": {Job{Parents: text("parent", eastern, western, 200), Children: child, Dev: text("dev", northern, western, 10),
			Test: text("test", northern, western, 10), Mono: mono(western, 20)}, ""},
		"nothing":              {Job{}, ""},
		"mono alone":           {Job{Mono: mono(eastern, 20)}, ""},
		"no shared language":   {Job{Children: child, Parents: text("parent", eastern, southern, 200)}, ""},
		"too little to tell":   {Job{Children: child, Test: text("test", western, northern, 2), Mono: mono(northern, 2)}, ""},
		"dev":                  {Job{Children: child, Dev: text("dev", western, northern, 10)}, "dev: its sides are swapped"},
		"second test":          {Job{Children: child, Test: append(text("a", northern, western, 10), text("b", western, northern, 10)...)}, "b: its sides are swapped"},
		"second child":         {Job{Children: append(text("a", northern, western, 50), text("b", western, northern, 50)...)}, "b: its sides are swapped"},
		"test with no child":   {Job{Dev: child, Test: text("test", western, northern, 10)}, "test: its sides are swapped"},
		"parent's source":      {Job{Children: child, Parents: text("parent", western, eastern, 200)}, "parent: its sides are swapped: its source is in the target language of child"},
		"parent's target":      {Job{Children: child, Parents: text("parent", syllabic, northern, 200)}, "parent: its sides are swapped: its target is in the source language of child"},
		"parents alone":        {Job{Parents: append(text("a", eastern, western, 50), text("b", western, southern, 50)...)}, "b: its sides are swapped"},
		"mono in the source":   {Job{Children: child, Mono: mono(northern, 20)}, "mono: it is in the source language of child"},
		"mono in the parent's": {Job{Children: child, Parents: text("parent", eastern, western, 200), Mono: mono(eastern, 20)}, "mono: it is in a language of parent"},
		"mono in a third":      {Job{Children: child, Mono: mono(southern, 50)}, "mono: it is not in the target language of child"},
		"mono in other script": {Job{Children: child, Mono: mono(syllabic, 6)}, "mono: it is not in the target language of child"},
		"shifted":              {Job{Test: []Report{reportOn(t, "test", shift(parallel(northern, western, 200, 1), 80, 200, 2))}}, "test: it is misaligned: from about line 81 to 200, each translation lies 2 further down"},
	} {
		checkJob(t, name, c.job, c.want)
	}
}

func TestWhatIsNotTextIsRefused(t *testing.T) {
	c := parallel(northern, western, 60, 7)
	for format, want := range map[string]string{
		"%[1]d":                           "holds ids",
		"doc7_%[1]d.txt":                  "holds ids",
		"1SA 3:%[1]d":                     "holds ids",
		"%[1]d %[2]s":                     "has an id",
		"GEN 1:%[1]d %[2]s":               "has an id",
		`<seg id="%[1]d">%[2]s</seg>`:     "holds XML",
		`{"id": %[1]d, "text": "%[2]s"}`:  "holds JSON",
		"%[2]s %[1]d":                     "",
		"<b>%[1]d</b> %[2]s":              "",
		`"%[2]s", ta ütles kell %[1]d.30`: "",
	} {
		lines := c.Sources()
		for i := range lines {
			lines[i] = fmt.Sprintf(format, i+1, lines[i])
		}
		start := func(subject string) string {
			if want == "" {
				return ""
			}
			return subject + want
		}
		checkJob(t, format, Job{Children: []Report{reportOn(t, "c", corpus.Zip(lines, c.Targets()))}}, start("c: its source "))
		checkJob(t, format, Job{Parents: []Report{reportOn(t, "c", corpus.Zip(c.Targets(), lines))}}, start("c: its target "))
		checkJob(t, format, Job{Mono: monoReportOn(t, lines)}, start("mono: it "))
	}
	for i := range c {
		c[i].Source = []string{"train", "dev"}[i%2]
	}
	checkJob(t, "labels", Job{Children: []Report{reportOn(t, "c", c)}}, "c: one side holds labels")
}

func TestToyLanguagesPass(t *testing.T) {
	var parents []Report
	for _, lang := range []string{"fi", "cs", "et", "iu", "km"} {
		s, err := catalog.Catalog{}.Load(t.Context(), catalog.Toy, lang)
		if err != nil {
			t.Fatal(err)
		}
		child := reportOn(t, lang, s.Train)
		job := Job{Parents: parents, Children: []Report{child}, Dev: []Report{reportOn(t, "dev", s.Dev)},
			Test: []Report{reportOn(t, "test", s.Test)}, Mono: monoReportOn(t, s.MonoEnglish)}
		checkJob(t, lang, job, "")
		job.Mono = monoReportOn(t, s.Mono)
		checkJob(t, lang, job, "mono: it is in the source language")
		if child.Source.Unspaced != (lang == "km") {
			t.Errorf("%s: unspaced is %v", lang, child.Source.Unspaced)
		}
		parents = append(parents, child)
	}
}
