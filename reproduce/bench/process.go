package bench

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// A command is a program with its arguments, and variables to add to its environment.
type command struct{ args, env []string }

func (c command) build(ctx context.Context) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.args[0], c.args[1:]...)
	cmd.Env, cmd.Stderr = append(os.Environ(), c.env...), new(bytes.Buffer)
	cmd.WaitDelay = 2 * time.Second // torch.compile's workers hold the pipes open after their parent has gone
	return cmd
}

// output runs the command to its end.
func (c command) output(ctx context.Context) ([]byte, *exec.Cmd, error) {
	cmd := c.build(ctx)
	out, err := cmd.Output()
	if err != nil {
		return nil, nil, cmp.Or(ctx.Err(), failure(cmd, err))
	}
	return out, cmd, nil
}

// failure adds to an error the end of what the command logged.
func failure(cmd *exec.Cmd, err error) error {
	lines := strings.Split(strings.TrimSpace(fmt.Sprint(cmd.Stderr)), "\n")
	return fmt.Errorf("running %s: %w\n%s", filepath.Base(cmd.Path), err, strings.Join(lines[max(0, len(lines)-25):], "\n"))
}

// peakMB is the most resident memory that a process had. Linux starts that count at its parent's, so one that may be
// smaller than the race itself logs its own, as /proc gives it.
func peakMB(cmd *exec.Cmd) float64 {
	var own float64
	if _, logged, found := strings.Cut(fmt.Sprint(cmd.Stderr), "VmHWM:"); found {
		if _, err := fmt.Sscan(logged, &own); err == nil {
			return own * 1024 / 1e6
		}
	}
	mb := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1e6
	if runtime.GOOS != "darwin" { // which alone counts bytes, not KiB
		mb *= 1024
	}
	return mb
}

// A contestant is a process that warms up and prints an empty Measurement. Then, for each line that it reads, it does a timed
// run and prints its Measurement. The line is a batch size, for a peer that needs one.
type contestant struct {
	cmd     *exec.Cmd
	turns   io.WriteCloser
	out     io.ReadCloser
	answers *bufio.Scanner
	limit   time.Duration
}

// start returns a contestant once it has warmed up. One that takes longer than limit for that or for a run is killed.
func start(ctx context.Context, c command, limit time.Duration) (_ *contestant, err error) {
	p := &contestant{cmd: c.build(ctx), limit: limit}
	if p.turns, err = p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if p.out, err = p.cmd.StdoutPipe(); err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	p.answers = bufio.NewScanner(p.out)
	if _, err := p.answer(); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *contestant) turn(batch int) (Measurement, error) {
	_, _ = fmt.Fprintln(p.turns, batch) // if it has ended, answer says why
	return p.answer()
}

func (p *contestant) answer() (m Measurement, _ error) {
	alarm := time.AfterFunc(p.limit, func() { _, _ = p.cmd.Process.Kill(), p.out.Close() })
	defer alarm.Stop()
	for p.answers.Scan() {
		if json.Unmarshal(p.answers.Bytes(), &m) == nil { // libraries print other things
			return m, nil
		}
	}
	if !alarm.Stop() {
		_ = p.cmd.Wait()
		return m, fmt.Errorf("it gave no answer within %s", p.limit)
	}
	return m, failure(p.cmd, cmp.Or(p.cmd.Wait(), io.ErrUnexpectedEOF))
}

// stop lets the process end, and returns its peak memory.
func (p *contestant) stop() float64 {
	_ = p.turns.Close()
	_ = p.cmd.Wait() // its answers stand, however it ends
	return peakMB(p.cmd)
}
