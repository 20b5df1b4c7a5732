package backend

import (
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/tensors"
)

// Moving tensors between the host and the device. These panic with an error; Try catches it.

// Upload copies host data of the given dimensions to the device.
func Upload[T int32 | uint64 | float32 | float64 | bool](b *Backend, data []T, dimensions ...int) *tensors.Tensor {
	dtype := dtypes.FromGenericsType[T]()
	buffer, err := b.Compute.BufferFromFlatData(b.device, data, shapes.Make(dtype, dimensions...))
	check(err)
	t, err := tensors.FromBuffer(buffer)
	check(err)
	return t
}

// Download copies a tensor to the host, and leaves no second copy with the tensor.
func Download[T int32 | float32 | float64](b *Backend, t *tensors.Tensor) []T {
	buffer, err := t.Buffer(b.Compute, b.device)
	check(err)
	data := make([]T, t.Size())
	check(buffer.ToFlatData(data))
	return data
}

// View is Download with no copy, for a backend on the CPU. The values last until the tensor is spent or freed.
func View[T float32 | bool](b *Backend, t *tensors.Tensor) []T {
	buffer, err := t.Buffer(b.Compute, b.device)
	check(err)
	data, err := buffer.Data()
	check(err)
	return data.([]T)[:t.Size()]
}

// Free releases tensors now. The garbage collector does not see device memory, so it would come too late.
func Free(ts ...*tensors.Tensor) {
	for _, t := range ts {
		_ = t.FinalizeAll() // fails only if the tensor is already spent
	}
}
