package exchange

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"strings"
)

// A safetensors file is the length of a JSON header, the header, and the tensors' bytes. go-huggingface cannot write
// one, and its reader takes memory for whatever shape is claimed.

type safetensor struct {
	DType   string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
}

func parseSafetensors(file []byte) (map[string]tensor, error) {
	short := errors.New("it is cut short, or is not safetensors")
	if len(file) < 8 || binary.LittleEndian.Uint64(file) > uint64(len(file)-8) {
		return nil, short
	}
	end := 8 + binary.LittleEndian.Uint64(file)
	var header map[string]json.RawMessage
	if err := json.Unmarshal(file[8:end], &header); err != nil {
		return nil, err
	}
	delete(header, "__metadata__")
	data, tensors := file[end:], map[string]tensor{}
	for name, text := range header {
		var t safetensor
		if json.Unmarshal(text, &t) != nil || t.Offsets[0] < 0 || t.Offsets[0] > t.Offsets[1] || t.Offsets[1] > len(data) {
			return nil, short
		}
		tensors[name] = tensor{dtype: t.DType, dims: t.Shape, data: data[t.Offsets[0]:t.Offsets[1]]}
	}
	return tensors, nil
}

// A named is a tensor to write.
type named struct {
	name   string
	dims   []int
	values []float32
}

func writeSafetensors(w io.Writer, tensors []named) error {
	header, at := map[string]any{"__metadata__": map[string]string{"format": "pt"}}, 0
	for _, t := range tensors {
		header[t.name] = safetensor{"F32", t.dims, [2]int{at, at + 4*len(t.values)}}
		at += 4 * len(t.values)
	}
	text, err := json.Marshal(header)
	text = append(text, strings.Repeat(" ", -len(text)&7)...) // which aligns the data
	if err == nil {
		_, err = w.Write(append(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text...))
	}
	for i := 0; i < len(tensors) && err == nil; i++ {
		err = binary.Write(w, binary.LittleEndian, tensors[i].values)
	}
	return err
}
