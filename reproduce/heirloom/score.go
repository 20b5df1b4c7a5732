package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/input"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/score"
	"github.com/spf13/cobra"
	"golang.org/x/text/unicode/norm"
)

// A systemScore is what score prints about one file.
type systemScore struct {
	File         string   `json:"file"`
	BLEU         float64  `json:"bleu"`
	Low          float64  `json:"low"`
	High         float64  `json:"high"`
	ChrF         float64  `json:"chrf"`
	ChrFPlusPlus float64  `json:"chrf++"`
	P            *float64 `json:"p,omitempty"`

	Signature             string `json:"signature"` // BLEU's
	ChrFSignature         string `json:"chrf_signature"`
	ChrFPlusPlusSignature string `json:"chrf++_signature"`
}

func scoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "score REF HYP [HYP...]",
		Short: "Compute BLEU and chrF as sacreBLEU does, and test each HYP against the first",
		Args:  arguments(2, math.MaxInt),
	}
	moreRefs := cmd.Flags().StringArray("ref", nil, "a `file` with a further reference for each line; may be repeated")
	tokenize := cmd.Flags().String("tokenize", "", "BLEU's `tokeniser`: 13a, zh or char (default: what suits the references' script)")
	lowercase := cmd.Flags().Bool("lowercase", false, "ignore case in BLEU, as the WMT18 paper does")
	asJSON := cmd.Flags().Bool("json", false, "print a list with one object for each HYP")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		log := report.Display{Log: cmd.ErrOrStderr()}
		refs, systems, err := readScored(cmd.InOrStdin(), slices.Concat(args[:1], *moreRefs), args[1:], log)
		if err != nil {
			return err
		}
		tokeniser, err := chooseTokeniser(*tokenize, refs, log)
		if err != nil {
			return err
		}
		scores, err := scoreSystems(score.BLEU(*lowercase).WithTokeniser(tokeniser), refs, systems, args[1:], log)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), scores)
		}
		return report.Display{Out: cmd.OutOrStdout()}.Show(scoreTable(scores))
	}
	return cmd
}

// readScored reads the references and the systems' translations, and warns of what would lower a score unseen.
func readScored(stdin io.Reader, refFiles, hypFiles []string, log report.Display) (refs, systems [][]string, err error) {
	paths := slices.Concat(refFiles, hypFiles)
	if err := checkOneStdin(slices.Clone(paths)...); err != nil {
		return nil, nil, err
	}
	files, notes, err := input.ReadAligned(stdin, paths...)
	if err != nil {
		return nil, nil, err
	}
	for _, note := range notes {
		log.Logf("%s", note)
	}
	refs, systems = files[:len(refFiles)], files[len(refFiles):]
	if len(refs[0]) == 0 {
		return nil, nil, fmt.Errorf("%s is empty: give a reference with one sentence on each line", refFiles[0])
	}
	for i, lines := range files {
		if at := slices.IndexFunc(lines, func(line string) bool { return !norm.NFC.IsNormalString(line) }); at >= 0 {
			log.Logf("%s, line %d: not in Unicode's form NFC. As in sacreBLEU, a decomposed accent does not match a composed one.", paths[i], at+1)
		}
	}
	for i, lines := range refs {
		if at := slices.IndexFunc(lines, corpus.Blank); at >= 0 && len(refs) > 1 {
			log.Logf("%s, line %d: blank. As in sacreBLEU, it counts as a reference of no words, which can weaken the brevity penalty.", paths[i], at+1)
		}
	}
	return refs, systems, nil
}

// chooseTokeniser returns the named tokeniser or, given no name, the one that suits the references.
func chooseTokeniser(name string, refs [][]string, log report.Display) (score.Tokeniser, error) {
	suited := score.TokeniserFor(refs...)
	if name == "" {
		if suited != score.Tokeniser13a {
			log.Logf("The references' script has no spaces between words, so BLEU uses the %s tokeniser; --tokenize chooses another.", suited)
		}
		return suited, nil
	}
	named, err := score.ParseTokeniser(name)
	if err == nil && named == score.Tokeniser13a && suited != named {
		log.Logf("The references' script has no spaces between words, so 13a takes whole phrases for tokens; --tokenize %s suits it.", suited)
	}
	return named, err
}

func scoreSystems(metric score.Metric, refs, systems [][]string, names []string, log report.Display) ([]systemScore, error) {
	bleu, chrF, chrFPlusPlus := metric.Against(refs...), score.ChrF().Against(refs...), score.ChrFPlusPlus().Against(refs...)
	estimates, err := bleu.Bootstrap(systems...)
	if err != nil {
		return nil, err
	}
	scores := make([]systemScore, len(systems))
	for i, e := range estimates {
		s := systemScore{File: names[i], BLEU: e.Score, Low: e.Low, High: e.High,
			Signature: bleu.Signature(), ChrFSignature: chrF.Signature(), ChrFPlusPlusSignature: chrFPlusPlus.Signature()}
		if s.ChrF, err = chrF.Corpus(systems[i]); err != nil {
			return nil, err
		}
		if s.ChrFPlusPlus, err = chrFPlusPlus.Corpus(systems[i]); err != nil {
			return nil, err
		}
		if i > 0 {
			s.P = &e.P
		}
		if caveat := metric.Caveat(systems[i]); caveat != "" {
			log.Logf("%s: %s", s.File, caveat)
		}
		scores[i] = s
	}
	return scores, nil
}

func scoreTable(scores []systemScore) report.Table {
	table := report.Table{
		Header:  []string{"File", "BLEU", "95% interval", "chrF", "chrF++", "p"},
		Caption: scores[0].Signature + "\n" + scores[0].ChrFSignature + "\n" + scores[0].ChrFPlusPlusSignature,
	}
	for _, s := range scores {
		p := ""
		if s.P != nil {
			p = fmt.Sprintf("%.3f", *s.P)
		}
		table.Rows = append(table.Rows, []string{s.File, fmt.Sprintf("%.2f", s.BLEU), fmt.Sprintf("%.2f to %.2f", s.Low, s.High),
			fmt.Sprintf("%.2f", s.ChrF), fmt.Sprintf("%.2f", s.ChrFPlusPlus), p})
	}
	if len(scores) > 1 {
		table.Caption += fmt.Sprintf("\np: the share of %d paired resamples in which a file does not beat the first.", score.Resamples)
	}
	return table
}

func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
