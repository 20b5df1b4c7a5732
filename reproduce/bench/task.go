package bench

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"strconv"

	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/report"
)

// Task is Heirloom's side of a Race, in a process of its own, and works in dir.
//
// The task "prepare" writes the workload of the model that arg names, and "prepare-translation" the text for the model in dir.
// For "train", "decode" and "matmul" arg is the beam, and the process is a contestant.
func Task(ctx context.Context, task, dir, arg string, turns io.Reader, display report.Display) error {
	if task == "prepare" || task == "prepare-translation" {
		return prepare(ctx, task, dir, arg, display)
	}
	var w Workload
	err := readJSON(dir, workloadFile, &w)
	if err == nil && task == "train" {
		err = readJSON(dir, pairsFile, &w.Pairs)
	}
	if err != nil {
		return err
	}
	beam, err := strconv.Atoi(arg)
	if err != nil {
		return err
	}
	b, err := openBackend(w.Model, task)
	if err != nil {
		return err
	}
	return w.warmUp(ctx, b, task, beam, func(t timer) error {
		out := json.NewEncoder(display.Out)
		err := out.Encode(Measurement{})
		for lines := bufio.NewScanner(turns); err == nil && lines.Scan(); {
			var m Measurement
			if m, err = t(); err == nil {
				err = out.Encode(m)
			}
		}
		return err
	})
}

func prepare(ctx context.Context, task, dir, model string, display report.Display) error {
	lab, err := newLab(ctx, model, display)
	if err != nil {
		return err
	}
	if task == "prepare-translation" {
		return prepareTranslation(lab, dir)
	}
	b, err := backend.Open()
	if err != nil {
		return err
	}
	w, err := newWorkload(lab, model, b.IsGPU())
	if err != nil {
		return err
	}
	return w.save(dir)
}
