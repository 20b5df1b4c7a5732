// Heirloom reproduces two papers on transfer learning for low-resource machine translation, and translates
// and scores text. Run heirloom help for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/spf13/cobra"
)

func main() { os.Exit(run(experiment.Interruptible(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }

// run runs a command line and returns its exit status. Results go to stdout, and progress to stderr.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:           "heirloom",
		Short:         "Hand a translation model down from a rich language pair to a poor one",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(reproduceCommand(), transferCommand(), translateCommand(), exportCommand(), scoreCommand(), checkCommand(), runsCommand(), benchCommand(), doctorCommand(), jobCommand())
	refuseRepeats(root)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	_, _ = fmt.Fprintln(stderr, "heirloom:", experiment.Explain(err))
	if errors.Is(err, context.Canceled) {
		return 130
	}
	return 1
}
