package exchange

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/compute/dtypes/float16"
)

// A tensor is as a file describes it. Nothing that it claims is believed, or takes memory, until floats has checked it.
type tensor struct {
	dtype   string // as safetensors names it
	dims    []int
	strides []int // in elements; nil for row-major
	offset  int   // in elements
	data    []byte
}

var elementSize = map[string]int{"F32": 4, "F16": 2, "BF16": 2}

// floats returns the values of a vector or a matrix in row-major order, if it has the shape that is wanted.
func (t tensor) floats(want []int) ([]float32, error) {
	size := elementSize[t.dtype]
	switch {
	case t.dims == nil:
		return nil, errors.New("is missing")
	case size == 0:
		return nil, fmt.Errorf("has the type %.20q, and not float32, float16 or bfloat16", t.dtype)
	case !slices.Equal(t.dims, want) || t.strides != nil && len(t.strides) != len(want):
		return nil, fmt.Errorf("has the shape %v, where %s gives %v", t.dims[:min(len(t.dims), 4)], configFile, want)
	}
	rows, columns, down, across := 1, want[len(want)-1], want[len(want)-1], 1
	if len(want) == 2 {
		rows = want[0]
	}
	if t.strides != nil {
		down, across = t.strides[0], t.strides[len(want)-1]
	}
	if last := float64(t.offset) + float64(rows-1)*float64(down) + float64(columns-1)*float64(across); min(t.offset, down, across) < 0 || last >= float64(len(t.data)/size) {
		return nil, errors.New("is cut short")
	}
	values := make([]float32, 0, rows*columns)
	for i := range rows {
		for j := range columns {
			switch element := t.data[size*(t.offset+i*down+j*across):]; t.dtype {
			case "F32":
				values = append(values, math.Float32frombits(binary.LittleEndian.Uint32(element)))
			case "F16":
				values = append(values, float16.Float16(binary.LittleEndian.Uint16(element)).Float32())
			default: // the upper half of a float32
				values = append(values, math.Float32frombits(uint32(binary.LittleEndian.Uint16(element))<<16))
			}
		}
	}
	return values, nil
}
