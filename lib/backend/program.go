package backend

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
)

// A Program is a graph function, compiled once for each combination of input shapes.
//
// Like GoMLX's graph functions, it panics with an error; Try catches it.
type Program struct {
	backend *Backend
	*executable
}

type executable struct {
	exec     *graph.Exec
	shared   bool
	compiled sync.Map // by the inputs' shapes, a function that compiles once
}

// A Build adds a computation to a graph.
type Build func(inputs []*graph.Node) []*graph.Node

// Program prepares build to run on b. Nothing is compiled before the first Run.
func (b *Backend) Program(name string, build Build) *Program {
	exec := graph.MustNewExec(b.Compute, func(inputs []*graph.Node) []*graph.Node {
		b.compilations.Add(1)
		return build(inputs)
	})
	return &Program{b, &executable{exec: exec.WithName(name).SetMaxCache(-1)}}
}

// Shared is Program for a graph that depends only on its name, the key and its inputs' shapes. Where compiling is
// slow, all who ask for it get the same one, on any device of one stream, until the process ends. A key of "" shares nothing.
func (b *Backend) Shared(name, key string, build Build) *Program {
	p := b.Program(name, build)
	if p.shared = key != "" && !b.CompilesQuickly(); p.shared {
		first, _ := b.programs.LoadOrStore([3]any{b.Compute, name, key}, p.executable)
		p.executable = first.(*executable)
	}
	return p
}

// Run runs the program on the kept inputs followed by the spent ones. The outputs stay on the device.
// The spent tensors must not be used again: the backend frees their memory, or writes outputs into it.
func (p *Program) Run(kept []*tensors.Tensor, spent ...*tensors.Tensor) []*tensors.Tensor {
	b, args := p.backend, make([]any, 0, len(kept)+len(spent))
	if b.executions.Add(1); !b.CompilesQuickly() {
		p.compile(slices.Concat(kept, spent))
		defer Free(spent...) // XLA takes only the buffers that it can reuse
		kept, spent = slices.Concat(kept, spent), nil
	}
	for _, t := range kept {
		args = append(args, t)
	}
	for _, t := range spent {
		buffer, err := graph.DonateTensorBuffer(t, b.Compute, b.device)
		check(err)
		args = append(args, buffer)
	}
	outputs, _, err := p.exec.CallWithGraphOnDevice(b.device, args...) // CallOnDevice ignores the device
	check(err)
	return outputs
}

// compile is apart from running so that it can be announced and timed.
func (p *Program) compile(inputs []*tensors.Tensor) {
	all := make([]shapes.Shape, len(inputs))
	for i, t := range inputs {
		all[i] = t.Shape()
	}
	once, _ := p.compiled.LoadOrStore(fmt.Sprint(all), sync.OnceValue(func() error {
		if p.backend.OnCompile != nil {
			p.backend.OnCompile(p.exec.Name())
		}
		start := time.Now()
		_, err := p.exec.Compile(all...)
		p.backend.compileTime.Add(int64(time.Since(start)))
		return err
	}))
	check(once.(func() error)())
}

// Close frees the compiled graphs, unless they are shared.
func (p *Program) Close() {
	if !p.shared {
		p.exec.Finalize()
	}
}

// While adds a loop to a graph: as long as goOn is true, body replaces the state. Of the nodes outside the loop, they
// can read only the fixed ones, through their first argument.
func While(fixed, state []*graph.Node, goOn func(fixed, state []*graph.Node) *graph.Node, body func(fixed, state []*graph.Node) []*graph.Node) []*graph.Node {
	all, n := slices.Concat(fixed, state), len(fixed)
	closure := func(build Build) *graph.Function {
		return graph.NewClosure(state[0].Graph(), func(g *graph.Graph) []*graph.Node {
			parameters := make([]*graph.Node, len(all))
			for i, x := range all {
				parameters[i] = graph.Parameter(g, g.UniqueName("carried"), x.Shape())
			}
			return build(parameters)
		})
	}
	return graph.While(
		closure(func(in []*graph.Node) []*graph.Node { return []*graph.Node{goOn(in[:n:n], in[n:])} }),
		closure(func(in []*graph.Node) []*graph.Node { return slices.Concat(in[:n], body(in[:n:n], in[n:])) }), all...)[n:]
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
