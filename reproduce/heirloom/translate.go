package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/input"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/spf13/cobra"
)

func translateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "translate --model DIR|HUB-NAME... [FILE]",
		Short: "Translate a file or standard input, one line out for each line in",
		Args:  arguments(0, 1),
	}
	options := search.Usual()
	names := cmd.Flags().StringArray("model", nil, "a model's `folder`, such as results/model, or a Marian model's folder or Hub name; repeat it for an ensemble")
	cmd.Flags().IntVar(&options.Beam, "beam", options.Beam, "hypotheses to keep; 1 is greedy search")
	cmd.Flags().Float64Var(&options.Alpha, "alpha", options.Alpha, "the exponent of the length penalty, from 0 to 10; more gives longer translations")
	cmd.Flags().IntVar(&options.NBest, "nbest", 0, "print so many translations of each line, each as line number, score and text, with tabs between")
	noSplit := cmd.Flags().Bool("no-split", false, "translate each line as one sentence, as for a test set")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch err := options.Check(); {
		case !(options.Alpha >= 0 && options.Alpha <= 10):
			return fmt.Errorf("--alpha is %g: choose from 0 to 10", options.Alpha)
		case cmd.Flags().Changed("nbest") && options.NBest < 1:
			return errors.New("--nbest must be at least 1")
		case err != nil:
			return err
		}
		display := report.Display{Log: cmd.ErrOrStderr()}
		models, err := loadEnsemble(cmd.Context(), *names, display)
		if err != nil {
			return err
		}
		lines, notes, err := input.ScanLines(append(args, "-")[0], cmd.InOrStdin())
		if err != nil {
			return err
		}
		for _, note := range notes {
			display.Logf("%s", note)
		}
		b, err := experiment.OpenBackend(display)
		if err != nil {
			return err
		}
		if os.Getenv("GOGC") == "" {
			debug.SetGCPercent(20) // the backend's 10 is for training's larger heap, and would take a tenth of greedy search
		}
		searcher, err := search.NewEnsemble(b, models, options)
		if err != nil {
			return err
		}
		defer searcher.Close()
		done := 0
		translateGroup := func(ctx context.Context, lines []string) ([]string, error) {
			lists, err := searcher.TranslateText(ctx, lines, !*noSplit)
			if options.NBest == 0 {
				return search.Best(lists), err
			}
			done += len(lines)
			return numbered(lists, 1+done-len(lines)), err
		}
		return translate(cmd.Context(), translateGroup, 2*searcher.GroupSize(), lines, cmd.OutOrStdout())
	}
	return cmd
}

func loadEnsemble(ctx context.Context, names []string, display report.Display) (_ []transformer.Trained, err error) {
	if len(names) == 0 || slices.Contains(names, "") {
		return nil, errors.New("no model was named: give --model a model's folder, such as results/model after make")
	}
	models := make([]transformer.Trained, len(names))
	for i, name := range names {
		if models[i], _, err = loadModel(ctx, name, display); err != nil {
			return nil, err
		}
	}
	if tags := models[0].Vocab.Tags(); len(tags) > 1 {
		display.Logf("This model knows %d tags. If it writes several languages, start each line with one, such as %s.", len(tags), tags[0])
	}
	return models, search.CheckVocabs(models, names)
}

// numbered lays out n-best lists, of which the first is for line number first.
func numbered(lists [][]search.Scored, first int) (lines []string) {
	for i, list := range lists {
		for _, s := range list {
			lines = append(lines, fmt.Sprintf("%d\t%.4f\t%s", first+i, s.Score, s.Text))
		}
	}
	return lines
}

// translate works through the input a group of lines at a time, so that its length does not matter.
// Lines before a bad one are translated before the error is returned.
func translate(ctx context.Context, translateGroup func(context.Context, []string) ([]string, error), groupLines int, lines iter.Seq2[string, error], out io.Writer) error {
	groupBytes := 512 * groupLines
	const pause = 100 * time.Millisecond // after which someone who is typing gets an answer

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	read := make(chan string)
	var readErr error
	go func() {
		defer close(read)
		for line, err := range lines {
			if readErr = err; err != nil {
				return
			}
			select {
			case read <- line:
			case <-ctx.Done():
				return
			}
		}
	}()

	for more := true; more; {
		var group []string
		var idle <-chan time.Time
		for size := 0; more && len(group) < groupLines && size < groupBytes; {
			select {
			case line, ok := <-read:
				if more = ok; ok {
					group, size, idle = append(group, line), size+len(line), time.After(pause)
				}
			case <-idle:
				size = groupBytes
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		translations, err := translateGroup(ctx, group)
		if err == nil && len(group) > 0 {
			_, err = io.WriteString(out, strings.Join(translations, "\n")+"\n")
		}
		if err != nil {
			return err
		}
	}
	return readErr
}
