package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/stage"
)

func TestBadTextIsRefusedBeforeAnyWork(t *testing.T) {
	et := toy(t, "et")
	args, out := quickTransfer(t, et.Train)
	var numbered, objects []string
	for i, p := range et.Train {
		numbered, objects = append(numbered, fmt.Sprintf("%d\t%s", i, p.Source)), append(objects, fmt.Sprintf(`{"et": %q}`, p.Source))
	}
	sources, targets := file(t, lines(et.Train.Sources())), file(t, lines(et.Train.Targets()))
	late, swapped, wrong := pairFiles(t, corpus.Zip(et.Train.Sources()[1:], et.Train.Targets())), pairFiles(t, et.Test.Reverse()), file(t, lines(et.Mono))
	parent := pairFiles(t, toy(t, "fi").Train.Reverse())
	const overrule = "give transfer --force"
	for _, test := range []struct {
		flags     []string
		want      string
		statistic bool
	}{
		{[]string{"--child", late}, "is misaligned: from about line 1", true},
		{[]string{"--test", late, "--child", pairFiles(t, toy(t, "cs").Train)}, "lies 1 further down", true},
		{[]string{"--test", swapped}, swapped + ": its sides are swapped", true},
		{[]string{"--dev", swapped}, swapped + ": its sides are swapped", true},
		{[]string{"--child", sources + "," + targets, "--child", swapped}, swapped + ": its sides are swapped", true},
		{[]string{"--parent", parent}, parent + ": its sides are swapped", true},
		{[]string{"--mono", wrong}, wrong + ": it is in the source language", true},
		{[]string{"--child", file(t, lines(numbered)) + ":1,2"}, "holds ids", true},
		{[]string{"--child", file(t, lines(numbered))}, "ids or labels beside one text", false},
		{[]string{"--child", file(t, tsv(et.Train[:200])) + "," + file(t, tsv(et.Train[200:]))}, "give two corpora separately", false},
		{[]string{"--child", file(t, lines(objects)) + "," + targets}, "is JSON Lines", false},
		{[]string{"--child", pairFiles(t, et.Train[:30])}, "give at least 100", false},
		{[]string{"--test", sources + "," + targets, "--dev", pairFiles(t, et.Dev)}, "leaves none to train on", false},
		{[]string{"--dev", sources + "," + file(t, "a\n")}, "has 400 lines but", false},
		{[]string{"--dev", swapped, "--dev", swapped}, "given twice", false},
		{[]string{"--child", late, "--child", late}, "give them once", false},
		{[]string{"--mono", file(t, "a\n\xff\n")}, "line 2: not valid UTF-8", false},
		{[]string{"--mono", file(t, "\u200b\n")}, "is empty", false},
		{[]string{"--mono", file(t, strings.Repeat("the cat ", 1000))}, "too long to be a sentence", false},
		{[]string{"--size", "huge"}, "choose tiny, small, base or big", false},
		{[]string{"--steps", "0"}, "--steps must be", false},
		{[]string{"--vocab", "5"}, "--vocab is 5", false},
		{[]string{"--out", ""}, "usage: heirloom transfer", false},
	} {
		_, log, status := heirloom(t, "", with(args, test.flags...)...)
		message := strings.Split(strings.TrimSpace(log), "\n")
		if test.statistic && strings.Contains(message[len(message)-1], overrule) {
			message = message[:len(message)-1]
		}
		if status != 1 || len(message) != 1 || !strings.Contains(log, test.want) || strings.Contains(log, overrule) != test.statistic {
			t.Errorf("status %d, want 1 and one error with %q:\n%s", status, test.want, log)
		}
		if slices.ContainsFunc(stored(), func(r stage.Run) bool { return strings.HasPrefix(r.Key, "model-") }) || len(contents(out)) > 0 {
			t.Fatalf("%q: it went on", test.want)
		}
	}
}

func TestForceIsRecordedInTheTables(t *testing.T) {
	et := toy(t, "et")
	args, out := quickTransfer(t, et.Train)
	succeed(t, "", append(args, "--force", "--test", pairFiles(t, et.Test))...)
	if table := read(out, "transfer.md"); strings.Contains(table, "Forced") {
		t.Errorf("no check was overruled:\n%s", table)
	}
	succeed(t, "", append(args, "--force", "--test", named(t, "swapped.tsv", tsv(et.Test.Reverse())))...)
	for _, name := range []string{"transfer.md", "transfer.tex", "transfer-dev.md"} {
		if table := read(out, name); !strings.Contains(table, "Forced past a check") || !strings.Contains(table, "swapped.tsv: its sides are swapped") {
			t.Errorf("%s:\n%s", name, table)
		}
	}
}
