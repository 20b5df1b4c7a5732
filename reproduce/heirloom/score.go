package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/corpus"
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
	Signature    string   `json:"signature"`
}

func scoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "score REF HYP [HYP...]",
		Short: "Compute BLEU and chrF as sacreBLEU does, and test each HYP against the first",
		Args:  arguments(2, math.MaxInt),
	}
	lowercase := cmd.Flags().Bool("lowercase", false, "ignore case in BLEU, as the WMT18 paper does")
	asJSON := cmd.Flags().Bool("json", false, "print a list with one object for each HYP")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		scores, err := scoreFiles(score.BLEU(*lowercase), args[0], args[1:], report.Display{Log: cmd.ErrOrStderr()})
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), scores)
		}
		table := report.Table{Header: []string{"File", "BLEU", "95% interval", "chrF", "chrF++", "p"}, Caption: "BLEU: " + scores[0].Signature}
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
		return report.Display{Out: cmd.OutOrStdout()}.Show(table)
	}
	return cmd
}

func scoreFiles(bleu score.Metric, refFile string, hypFiles []string, log report.Display) ([]systemScore, error) {
	paths := append([]string{refFile}, hypFiles...)
	files, err := corpus.ReadAligned(paths...)
	if err != nil {
		return nil, err
	}
	refs, systems := files[0], files[1:]
	if len(refs) == 0 {
		return nil, fmt.Errorf("%s is empty: give a reference with one sentence on each line", refFile)
	}
	for i, lines := range files {
		if at := slices.IndexFunc(lines, func(line string) bool { return !norm.NFC.IsNormalString(line) }); at >= 0 {
			log.Logf("%s, line %d: not in Unicode's form NFC. As in sacreBLEU, a decomposed accent does not match a composed one.", paths[i], at+1)
		}
	}
	estimates, err := bleu.Bootstrap(refs, systems...)
	if err != nil {
		return nil, err
	}
	scores := make([]systemScore, len(systems))
	for i, e := range estimates {
		s := systemScore{File: hypFiles[i], BLEU: e.Score, Low: e.Low, High: e.High, Signature: bleu.Signature()}
		if s.ChrF, err = score.ChrF().Corpus(systems[i], refs); err != nil {
			return nil, err
		}
		if s.ChrFPlusPlus, err = score.ChrFPlusPlus().Corpus(systems[i], refs); err != nil {
			return nil, err
		}
		if i > 0 {
			s.P = &e.P
		}
		if caveat := bleu.Caveat(systems[i]); caveat != "" {
			log.Logf("%s: %s", s.File, caveat)
		}
		scores[i] = s
	}
	return scores, nil
}

func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
