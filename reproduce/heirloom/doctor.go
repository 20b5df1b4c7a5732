package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/reproduce/bench"
	"github.com/spf13/cobra"
)

func doctorCommand() *cobra.Command {
	var installCUDA bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the build, the backend and the folders, and say how to mend what is wrong",
		Args:  arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if installCUDA {
				if err := backend.InstallCUDA(); err != nil {
					return err
				}
			}
			table := report.Table{Header: []string{"Check", "State", "Finding"}}
			var problems error
			for _, c := range []struct {
				name string
				run  func(context.Context) (string, error)
			}{{"build", checkBuild}, {"backend", checkBackend}, {"HEIRLOOM_HOME", checkHome}, {"HEIRLOOM_DATA", checkData}} {
				state := "ok"
				finding, err := c.run(cmd.Context())
				if err != nil {
					state, finding, problems = "PROBLEM", err.Error(), errors.New("doctor found a problem")
				}
				table.Rows = append(table.Rows, []string{c.name, state, finding})
			}
			return cmp.Or(report.Display{Out: cmd.OutOrStdout()}.Show(table), problems)
		},
	}
	cmd.Flags().BoolVar(&installCUDA, "install-cuda", false, "first install XLA for CUDA 12, for an older GPU or for nodes with no network; this machine needs no GPU")
	return cmd
}

func checkBuild(context.Context) (string, error) {
	backends := "the Go backend and XLA"
	if !backend.XLA {
		backends = "the Go backend alone, as there was no C compiler"
	}
	return fmt.Sprintf("%s, %s/%s, %d cores; %s", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0), backends), nil
}

func checkBackend(ctx context.Context) (string, error) {
	b, err := backend.Open()
	if err != nil {
		return "", err
	}
	if warnings := b.Warnings(); len(warnings) > 0 {
		return "", errors.New(strings.Join(warnings, "; "))
	}
	finding, err := bench.Verify(ctx, b)
	if err != nil {
		return "", fmt.Errorf("%s: %w", b, err)
	}
	return fmt.Sprintf("%s: %s", b, finding), nil
}

func checkHome(context.Context) (string, error) {
	home := experiment.Home()
	err := os.MkdirAll(home, 0o755)
	if err == nil {
		var probe string
		if probe, err = os.MkdirTemp(home, ".doctor"); err == nil {
			err = os.Remove(probe)
		}
	}
	if err != nil {
		return "", fmt.Errorf("%w; set it to a folder that can be written", err)
	}
	return home + " can be written", nil
}

func checkData(context.Context) (string, error) {
	dir := os.Getenv("HEIRLOOM_DATA")
	if dir == "" {
		return "not set; corpora are downloaded when they are needed", nil
	}
	files, err := os.ReadDir(dir)
	if err != nil {
		return "", fmt.Errorf("%w; set it to the folder with the corpora that you fetched, or unset it", err)
	}
	return fmt.Sprintf("%s holds %d files", dir, len(files)), nil
}
