package stage

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A fake makes steps that write two files each, and that trust any file that an earlier attempt left.
type fake struct {
	*Store
	t       *testing.T
	machine string // enters every result, as rounding does

	mu      sync.Mutex
	written []string
}

const first, second = "first.txt", "sub/second.npz"

func newFake(t *testing.T) *fake {
	return &fake{Store: &Store{Dir: filepath.Join(t.TempDir(), "stages")}, t: t}
}

func (f *fake) step(name string, needs ...Step) Step {
	step := Step{Name: name, Identity: Identity{Kind: name}}
	for _, need := range needs {
		step.Needs, step.After = append(step.Needs, need.Key), append(step.After, need.Key)
	}
	step.Key, _ = step.Identity.Key()
	step.Compute = func(_ context.Context, dir string, _ *Record) error {
		text := name + f.machine
		for _, need := range needs {
			text += "(" + f.read(need, first) + ")"
		}
		for _, file := range []string{first, second} {
			if _, err := os.Stat(filepath.Join(dir, file)); err == nil {
				continue
			}
			f.mu.Lock()
			f.written = append(f.written, name+"/"+file)
			f.mu.Unlock()
			if err := writeText(filepath.Join(dir, file), text); err != nil {
				return err
			}
		}
		return nil
	}
	return step
}

// chain stores a parent, a child and a grandchild.
func (f *fake) chain() (a, b, c Step) {
	a = f.step("a")
	b = f.step("b", a)
	c = f.step("c", b)
	f.fill(a, b, c)
	f.written = nil
	return a, b, c
}

func (f *fake) fill(steps ...Step) {
	f.t.Helper()
	for _, step := range steps {
		must(f.t, f.Fill(f.t.Context(), step))
	}
}

// interrupt leaves a step with all its files but no record.
func (f *fake) interrupt(step Step) {
	f.t.Helper()
	compute := step.Compute
	step.Compute = func(ctx context.Context, dir string, r *Record) error {
		return errors.Join(compute(ctx, dir, r), writeText(filepath.Join(dir, Scratch, "part"), ""), context.Canceled)
	}
	if err := f.Fill(f.t.Context(), step); !errors.Is(err, context.Canceled) {
		f.t.Fatalf("got %v, want an interruption", err)
	}
}

// read returns what the store serves, or else its error.
func (f *fake) read(step Step, file string) string {
	path, err := f.Path(step.Key, file)
	if err != nil {
		return err.Error()
	}
	text, _ := os.ReadFile(path)
	return string(text)
}

func (f *fake) file(step Step, name string) string { return filepath.Join(f.Folder(step.Key), name) }

// overwrite changes a file in place, as damage does.
func (f *fake) overwrite(step Step, name, text string) {
	f.t.Helper()
	file, err := os.OpenFile(f.file(step, name), os.O_WRONLY|os.O_CREATE, 0o644) // emptying it first would wait for the disk
	must(f.t, err)
	_, err = file.WriteString(text)
	must(f.t, errors.Join(err, file.Truncate(int64(len(text))), file.Close()))
}

// states returns the state of each listed stage, by its key.
func (f *fake) states() map[string]State {
	f.t.Helper()
	runs, err := f.List(newIndex())
	must(f.t, err)
	states := map[string]State{}
	for _, run := range runs {
		states[run.Key] = run.State
	}
	return states
}

// contents returns all that is in and beside the store.
func (f *fake) contents() map[string]string {
	all, home := map[string]string{}, os.DirFS(filepath.Dir(f.Dir))
	must(f.t, fs.WalkDir(home, ".", func(name string, _ fs.DirEntry, err error) error {
		text, _ := fs.ReadFile(home, name) // a folder has none
		all[name] = string(text)
		return err
	}))
	delete(all, ".")
	return all
}

// damaged returns every truncation of a text, and the text with each bit flipped.
func damaged(text []byte) (all []string) {
	for i := range text {
		all = append(all, string(text[:i]))
		for bit := range 8 {
			text[i] ^= 1 << bit
			all = append(all, string(text))
			text[i] ^= 1 << bit
		}
	}
	return all
}
