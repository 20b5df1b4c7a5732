package main

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// marian is a model that Transformers trained on toy Finnish.
const marian = "../../lib/exchange/testdata/marian"

func TestFromAMarianParentToAnExportInANewScript(t *testing.T) {
	t.Setenv("HEIRLOOM_HOME", t.TempDir())
	parent, iu := filepath.Join(t.TempDir(), "opus <b>"), toy(t, "iu")
	must(0, os.CopyFS(parent, os.DirFS(marian)))
	write(t, filepath.Join(parent, "README.md"), "---\nlicense: apache-2.0\n---\n")
	for side := range 2 {
		if side == 1 {
			iu.Train, iu.Dev, iu.Test = iu.Train.Reverse(), iu.Dev.Reverse(), iu.Test.Reverse()
		}
		out, exported := t.TempDir(), filepath.Join(t.TempDir(), "hf")
		args := []string{"transfer", "--scale", "smoke", "--parent-model", parent, "--child", pairFiles(t, iu.Train), "--dev", pairFiles(t, iu.Dev), "--test", pairFiles(t, iu.Test), "--out", out}
		succeed(t, "", append(args, "--no-baseline")...)
		if bleu := scores(out, "transfer", 3); bleu["Transfer"] < bleu["Only Parent"]+10 || !strings.Contains(read(out, "transfer.md"), "if it has seen these sentences") {
			t.Errorf("side %d: got\n%s", side, read(out, "transfer.md"))
		}
		if vocab := must(train.LoadModel(filepath.Join(out, "model", train.ModelFile))).Vocab; side == 0 &&
			(len(vocab.Encode("kumi")) < 3 || len(vocab.EncodeAs(wordpiece.Target, "teacher")) != 1) {
			t.Errorf("Finnish should be dropped, and English kept: %q", vocab.Pieces("kumi"))
		}

		succeed(t, "", "export", "--model", filepath.Join(out, "model"), "--out", exported)
		refused(t, []string{"export", "--model", filepath.Join(out, "model"), "--out", exported}, "is in use")
		bleu := strconv.FormatFloat(scores(out, "transfer", 3)["Transfer"], 'f', 2, 64)
		for _, want := range []string{"license: apache-2.0", `opus \<b\>`, "the user's files", "learning\\_rate", bleu + " BLEU"} {
			if !strings.Contains(read(exported, "README.md"), want) {
				t.Errorf("no %q in\n%s", want, read(exported, "README.md"))
			}
		}
		translate := func(model string) string {
			return succeed(t, lines(iu.Test[:20].Sources()), "translate", "--beam", "1", "--model", model)
		}
		if translate(exported) != translate(filepath.Join(out, "model")) {
			t.Errorf("side %d: the export translates otherwise", side)
		}
		if side == 0 { // the reverse model writes the new script, which the parent's target side lacks
			succeed(t, "", append(with(args, "--out", out+"/mono", "--steps", "100"), "--mono", file(t, lines(iu.MonoEnglish[:20])))...)
			if synthetic := read(out, "mono", "backtranslation", "source.txt"); !strings.ContainsAny(synthetic, "ᐱᐳᐸᑎᑐᑕᑭᑯᑲᒥᒧᒪᓂᓄᓇᓯᓱᓴᓕᓗ") {
				t.Errorf("the backtranslation is\n%s", synthetic)
			}
		}
	}
}

func TestNBestAlphaAndEnsembles(t *testing.T) {
	dev := toy(t, "fi").Dev
	text := lines([]string{dev[0].Source, "", dev[1].Source + "! " + strings.ToUpper(dev[2].Source)})
	translate := func(flags ...string) string {
		return succeed(t, text, append([]string{"translate", "--model", marian}, flags...)...)
	}
	best, list := translate(), translate("--nbest", "3")
	var numbers, firsts []string
	last := 0.0
	for line := range strings.Lines(list) {
		fields := strings.Split(line, "\t")
		score := must(strconv.ParseFloat(fields[1], 64))
		if !slices.Contains(numbers, fields[0]) {
			firsts = append(firsts, fields[2])
		} else if score > last {
			t.Errorf("the scores rise:\n%s", list)
		}
		numbers, last = append(numbers, fields[0]), score
	}
	if strings.Join(numbers, "") != "1112333" || strings.Join(firsts, "") != best || !strings.HasPrefix(best, dev[0].Target) {
		t.Errorf("the list is\n%s\nand the best\n%s", list, best)
	}
	if translate("--nbest", "3", "--alpha", "0") == list {
		t.Error("--alpha changes no score")
	}
	if got := translate("--nbest", "3", "--model", marian); got != list {
		t.Errorf("with itself, the model gives\n%s\nand alone\n%s", got, list)
	}
	for want, flags := range map[string][]string{"needs one vocabulary": {"--model", saved(t, untrained())}, "widen the beam": {"--nbest", "9"},
		"at least 1": {"--nbest", "0"}, "from 0 to 10": {"--alpha", "Inf"}} {
		refused(t, append([]string{"translate", "--model", marian}, flags...), want)
	}
}

func TestSeedsOfOneCommandMakeAnEnsemble(t *testing.T) {
	args, first := quickTransfer(t, toy(t, "et").Train)
	second := t.TempDir()
	succeed(t, "", args...)
	succeed(t, "", append(with(args, "--out", second), "--set", "seed=2")...)
	translate := func(models ...string) string {
		args := []string{"translate", "--nbest", "1", "--beam", "1"}
		for _, m := range models {
			args = append(args, "--model", filepath.Join(m, "model"))
		}
		return succeed(t, "kumi\n", args...)
	}
	if both := translate(first, second); both == translate(first) || both == translate(second) {
		t.Errorf("the ensemble is one of its members: %s", both)
	}
}
