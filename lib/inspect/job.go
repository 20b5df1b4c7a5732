package inspect

import (
	"fmt"
	"slices"
)

// A Job holds the reports on all the text of one run. Any part may be absent.
type Job struct {
	Parents, Children, Dev, Test []Report
	Mono                         []MonoReport // meant to be in the child's target language
}

// A Refusal is a reason not to train. Each rests on a statistic, so a user may overrule it.
type Refusal struct {
	File   string // the Name of a report
	Cause  string
	Remedy string
}

func (r Refusal) Error() string { return fmt.Sprintf("%s: %s; %s", r.File, r.Cause, r.Remedy) }

// Refusals returns the mistakes in a job, and none where the text is too little or too alike to tell.
// Sides are compared with those of the first child, or failing that of the first dev or test set or parent.
func Refusals(job Job) []Refusal {
	var refusals []Refusal
	// The languages of a misread file mean nothing, so it is compared with no other.
	readable := func(reports []Report) (kept []Report) {
		for _, r := range reports {
			if refusal, ok := r.misread(); ok {
				refusals = append(refusals, refusal)
				continue
			}
			if r.Alignment.Misaligned() {
				refusals = append(refusals, Refusal{r.Name, "it is misaligned: " + r.Alignment.Shifts[0].String(),
					"look for lines that are missing, split or out of order on one side near there"})
			}
			if min(r.Source.Profile.lines, r.Target.Profile.lines) >= leastProfileLines {
				kept = append(kept, r)
			}
		}
		return kept
	}
	parents, own := readable(job.Parents), readable(slices.Concat(job.Children, job.Dev, job.Test))
	for i, r := range slices.Concat(own, parents) {
		switch {
		case i == 0:
		case i < len(own):
			refusals = append(refusals, swapped(r, own[0], true)...)
		case len(own) > 0:
			refusals = append(refusals, swapped(r, own[0], false)...)
		default:
			refusals = append(refusals, swapped(r, parents[0], false)...)
		}
	}
	for _, m := range job.Mono {
		if refusal, ok := m.misread(m.Name, "it"); ok {
			refusals = append(refusals, refusal)
		} else if len(own) > 0 && m.Profile.lines >= leastProfileLines {
			refusals = append(refusals, wrongLanguage(m, own, parents)...)
		}
	}
	return refusals
}

const chooseColumns = "choose the two columns of text, as in FILE:2,3"

func (r Report) misread() (Refusal, bool) {
	if r.Placeholder.Count > 9*r.Usable {
		return Refusal{r.Name, fmt.Sprintf("one side holds labels such as %.40q, not sentences", r.Placeholders[0]), chooseColumns}, true
	}
	if refusal, ok := r.Source.misread(r.Name, "its source"); ok {
		return refusal, true
	}
	return r.Target.misread(r.Name, "its target")
}

func (s Side) misread(file, subject string) (Refusal, bool) {
	var cause, remedy string
	switch s.Content {
	case Text:
		return Refusal{}, false
	case IDs:
		cause, remedy = "holds ids or numbers, not sentences", chooseColumns+", or give a file of sentences"
	case IDPrefix:
		cause, remedy = "has an id or number before each sentence", "remove the ids, or give their column a tab and "+chooseColumns
	case Tags:
		cause, remedy = "holds XML or SGML tags", "remove the tags, or give a whole TMX or WMT SGML file"
	case JSON:
		cause, remedy = "holds JSON", "give one JSON Lines file with both languages, as in FILE.jsonl:et,en, or extract the text"
	}
	return Refusal{file, fmt.Sprintf("%s %s, as in %.60q", subject, cause, s.Example), remedy}, true
}

// swapped compares the sides of r with those of a reference. If both should have the same two languages, it is
// enough that each side is nearer to the opposite one. Otherwise one language must clearly be shared across.
func swapped(r, reference Report, sameLanguages bool) []Refusal {
	source, target := r.Source.Profile, r.Target.Profile
	refSource, refTarget := reference.Source.Profile, reference.Target.Profile
	sources, targets := source.Similarity(refSource), target.Similarity(refTarget)
	sourceAcross, targetAcross := source.Similarity(refTarget), target.Similarity(refSource)
	straight := max(sources, targets)
	var cause string
	switch {
	case sameLanguages && sourceAcross > sources && targetAcross > targets && sourceAcross+targetAcross > sources+targets+0.25:
		cause = "its sides are swapped: its source is in the target language of %s, and its target in the source language"
	case source.same(refTarget) && sourceAcross > straight+0.15:
		cause = "its sides are swapped: its source is in the target language of %s, and a shared language must be on the same side"
	case target.same(refSource) && targetAcross > straight+0.15:
		cause = "its sides are swapped: its target is in the source language of %s, and a shared language must be on the same side"
	default:
		return nil
	}
	return []Refusal{{r.Name, fmt.Sprintf(cause, reference.Name), "give one of the two the other way round, as TGT,SRC or FILE:2,1"}}
}

// wrongLanguage checks monolingual text against the target side of the first of the child's own corpora.
func wrongLanguage(m MonoReport, own, parents []Report) []Refusal {
	child, target := own[0], own[0].Target.Profile
	refuse := func(format string, args ...any) []Refusal {
		return []Refusal{{m.Name, fmt.Sprintf(format, args...), fmt.Sprintf("give monolingual text in the target language, that of %.60q", child.Sample.Target)}}
	}
	toTarget := m.Profile.Similarity(target)
	if toSource := m.Profile.Similarity(child.Source.Profile); toSource > max(0.5, toTarget+0.15) {
		return refuse("it is in the source language of %s", child.Name)
	}
	// Another corpus of the child's may be nearer to the monolingual text's domain.
	if slices.ContainsFunc(own, func(r Report) bool { return m.Profile.same(r.Target.Profile) }) {
		return nil
	}
	for _, parent := range parents {
		for _, side := range []Profile{parent.Source.Profile, parent.Target.Profile} {
			// Beside a narrow child, a broad parent is nearer to any text in the same language.
			if side.broad() == target.broad() && m.Profile.same(side) && m.Profile.Similarity(side) > toTarget+0.25 && side.Similarity(target) < 0.6 {
				return refuse("it is in a language of %s, and not in the target language of %s", parent.Name, child.Name)
			}
		}
	}
	if m.Profile.differs(target) {
		return refuse("it is not in the target language of %s", child.Name)
	}
	return nil
}
