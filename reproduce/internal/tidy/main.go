// Tidy prepares an executed notebook for committing. It runs at the top of the checkout:
//
//	tidy EXECUTED.ipynb COMMITTED.ipynb
//
// If a cell failed, it leaves the committed file as it is.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/heirloom-mt/heirloom/reproduce/internal/ipynb"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "tidy:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 2 {
		return errors.New("usage: tidy EXECUTED.ipynb COMMITTED.ipynb")
	}
	n, err := ipynb.Read(args[0])
	if err != nil {
		return err
	}
	if err := n.Failure(); err != nil {
		return fmt.Errorf("%s: %w", args[1], err)
	}
	checkout, err := os.Getwd()
	if err != nil {
		return err
	}
	var paths []string
	for _, p := range [][2]string{ // the first match wins, so home comes last
		{os.Getenv("HEIRLOOM_HOME"), "$HEIRLOOM_HOME/"},
		{os.Getenv("HEIRLOOM_DATA"), "$HEIRLOOM_DATA/"},
		{checkout + "/notebooks", ""}, // where JupyterLab's terminal opens
		{checkout, ""},
		{os.Getenv("HOME"), "~/"},
	} {
		if dir := strings.TrimSuffix(p[0], "/"); dir != "" {
			paths = append(paths, dir+"/", p[1])
		}
	}
	n.Tidy(strings.NewReplacer(paths...))
	return n.Write(args[1])
}
