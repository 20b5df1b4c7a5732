package backend

import (
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
)

// A Program is a graph function, compiled once for each combination of input shapes.
//
// Like GoMLX's graph functions, what is in this file panics with an error; Try catches it.
type Program struct {
	backend *Backend
	exec    *graph.Exec
}

// Program prepares build to run on b. Nothing is compiled before the first Run.
func (b *Backend) Program(name string, build func(inputs []*graph.Node) []*graph.Node) *Program {
	exec := graph.MustNewExec(b.Compute, func(inputs []*graph.Node) []*graph.Node {
		b.compilations.Add(1)
		return build(inputs)
	})
	return &Program{b, exec.WithName(name).SetMaxCache(-1)}
}

// Run runs the program on the kept inputs followed by the spent ones. The outputs stay on the device.
// The spent tensors must not be used again: the backend frees their memory, or writes outputs into it.
func (p *Program) Run(kept []*tensors.Tensor, spent ...*tensors.Tensor) []*tensors.Tensor {
	args := make([]any, 0, len(kept)+len(spent))
	for _, t := range kept {
		args = append(args, t)
	}
	for _, t := range spent {
		buffer, err := graph.DonateTensorBuffer(t, p.backend.Compute, 0)
		check(err)
		args = append(args, buffer)
	}
	return p.exec.MustCall(args...)
}

// Close frees the compiled graphs.
func (p *Program) Close() { p.exec.Finalize() }

// Upload copies host data of the given dimensions to the device.
func Upload[T int32 | uint64 | float32 | float64 | bool](b *Backend, data []T, dimensions ...int) *tensors.Tensor {
	dtype := dtypes.FromGenericsType[T]()
	buffer, err := b.Compute.BufferFromFlatData(0, data, shapes.Make(dtype, dimensions...))
	check(err)
	t, err := tensors.FromBuffer(buffer)
	check(err)
	return t
}

// Download copies a tensor to the host, and leaves no second copy with the tensor.
func Download[T int32 | float32 | float64](b *Backend, t *tensors.Tensor) []T {
	buffer, err := t.Buffer(b.Compute, 0)
	check(err)
	data := make([]T, t.Size())
	check(buffer.ToFlatData(data))
	return data
}

// Free releases tensors now. The garbage collector does not see device memory, so it would come too late.
func Free(ts ...*tensors.Tensor) {
	for _, t := range ts {
		_ = t.FinalizeAll() // fails only if the tensor is already spent
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
