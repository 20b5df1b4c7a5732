package main

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

func TestScoreNamesItsTokeniserAndReferences(t *testing.T) {
	ref, second, hyp := file(t, "小狗在花园里追一个球。\n"), file(t, "一只狗在院子里追球。\n"), file(t, "小狗在院子里追一只球。\n")
	for _, test := range []struct {
		flags              []string
		bleu, chrF         float64 // by sacreBLEU 2.6.0
		nrefs, tok, logged string
	}{
		{nil, 26.6584, 24.1582, "nrefs:1", "tok:zh", "uses the zh tokeniser"},
		{[]string{"--ref", second, "--ref", ref}, 68.8725, 52.6826, "nrefs:3", "tok:zh", "uses the zh tokeniser"},
		{[]string{"--tokenize", "char"}, 26.6584, 24.1582, "nrefs:1", "tok:char", ""},
		{[]string{"--tokenize", "13a"}, 0.0000, 24.1582, "nrefs:1", "tok:13a", "--tokenize zh suits it"},
	} {
		out, log, _ := heirloom(t, "", append([]string{"score", "--json", ref, hyp}, test.flags...)...)
		var got []systemScore
		if err := json.Unmarshal([]byte(out), &got); err != nil || len(got) != 1 {
			t.Fatalf("%v: got %s%s", test.flags, out, log)
		}
		s := got[0]
		if math.Abs(s.BLEU-test.bleu) > 1e-4 || math.Abs(s.ChrF-test.chrF) > 1e-4 || !strings.Contains(log, test.logged) ||
			!strings.HasPrefix(s.Signature, "BLEU|"+test.nrefs) || !strings.Contains(s.Signature, test.tok) ||
			!strings.HasPrefix(s.ChrFSignature, "chrF2|"+test.nrefs) || !strings.HasPrefix(s.ChrFPlusPlusSignature, "chrF2++|"+test.nrefs) {
			t.Errorf("%v: got %s%s", test.flags, out, log)
		}
	}
}

func TestScoreWarnsOrRefuses(t *testing.T) {
	ref := file(t, "The goat is old.\nThe boat is red.\n")
	for _, test := range []struct {
		args   []string
		status int
		logged string
	}{
		{[]string{file(t, "The goat is old .\nThe boat is red .\n")}, 0, "detokenise"},
		{[]string{ref, "--ref", file(t, "\nIt is a red boat.\n")}, 0, "line 1: blank"},
		{[]string{ref, "--ref", file(t, "An old goat.\n")}, 1, "has 2 lines but"},
		{[]string{ref, "--tokenize", "intl"}, 1, "13a, zh or char"},
	} {
		_, log, status := heirloom(t, "", append([]string{"score", ref}, test.args...)...)
		if status != test.status || !strings.Contains(log, test.logged) || strings.Count(log, "\n") != 1 {
			t.Errorf("status %d with %q, want %d with %q", status, log, test.status, test.logged)
		}
	}
}

func TestScoreReadsOnlyTheSentencesOfEachFormat(t *testing.T) {
	c := corpus.Corpus{{Source: "The old goat is in a boat.", Target: "The old goat is in the boat."}, {Source: "It rains.", Target: "Rain falls on R&D."}}
	bleu := func(stdin, ref, hyp string) float64 {
		var got []systemScore
		must(0, json.Unmarshal([]byte(succeed(t, stdin, "score", "--json", ref, hyp)), &got))
		return got[0].BLEU
	}
	want := bleu("", file(t, lines(c.Targets())), file(t, lines(c.Sources())))
	tagged, column := bleu("", file(t, sgml(c.Targets())), file(t, sgml(c.Sources()))), bleu(lines(c.Sources()), file(t, tsv(c))+":2", "-")
	if want < 10 || tagged != want || column != want {
		t.Errorf("plain lines score %g, SGML %g, and a column %g", want, tagged, column)
	}
}
