package exchange

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/nlpodyssey/gopickle/types"
)

// pytorch_model.bin is a pickle of tensors, each a view of a storage, whose bytes lie beside the pickle.
// gopickle's own reader of it takes memory for whatever size is claimed, so only its unpickler is used.

type storage struct {
	dtype string
	data  []byte
}

// A view is a tensor whose storage may not have been read yet.
type view struct {
	tensor
	of *storage
}

// parseTorch reads both of torch.save's formats.
func parseTorch(file []byte) (tensors map[string]tensor, err error) {
	defer func() { // the pickle may hold any type anywhere, and the sizes may be anything
		if recover() != nil {
			tensors, err = nil, errors.New("it is cut short, or is not a PyTorch state_dict")
		}
	}()
	read, storages := readLegacy, map[string]*storage{}
	if bytes.HasPrefix(file, []byte("PK")) {
		read = readZip
	}
	state, err := read(file, storages)
	if err != nil {
		return nil, err
	}
	tensors = map[string]tensor{}
	add := func(name, value any) {
		if v, ok := value.(view); ok {
			v.data = v.of.data
			tensors[name.(string)] = v.tensor
		}
	}
	if ordered, ok := state.(*types.OrderedDict); ok {
		for name, entry := range ordered.Map {
			add(name, entry.Value)
		}
		return tensors, nil
	}
	for _, entry := range *state.(*types.Dict) {
		add(entry.Key, entry.Value)
	}
	return tensors, nil
}

// readZip reads the format since PyTorch 1.6: FOLDER/data.pkl, and FOLDER/data/KEY for each storage.
func readZip(file []byte, storages map[string]*storage) (state any, err error) {
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, err
	}
	claimed := 0.0
	for _, member := range archive.File {
		claimed += float64(member.UncompressedSize64)
	}
	if claimed > 4*float64(len(file)) { // weights hardly compress
		return nil, errors.New("it claims more than it holds")
	}
	index := archive.File[slices.IndexFunc(archive.File, func(f *zip.File) bool { return path.Base(f.Name) == "data.pkl" })].Name
	text, err := fs.ReadFile(archive, index)
	if err == nil {
		state, _, err = unpickle(text, storages)
	}
	for key, s := range storages {
		if err == nil {
			s.data, err = fs.ReadFile(archive, path.Join(path.Dir(index), "data", key))
		}
	}
	return state, err
}

// readLegacy reads five pickles: a magic number, a version, facts about the system, the tensors, and the keys of the
// storages. Each storage then follows, after the number of its elements.
func readLegacy(file []byte, storages map[string]*storage) (state any, err error) {
	var values [5]any
	for i := range values {
		if values[i], file, err = unpickle(file, storages); err != nil {
			return nil, err
		}
	}
	for _, key := range *values[4].(*types.List) {
		s := storages[key.(string)]
		size := int(binary.LittleEndian.Uint64(file)) * elementSize[s.dtype]
		s.data, file = file[8:][:size], file[8:][size:]
	}
	return values[3], nil
}

var errCode = errors.New("holds more than tensors of floats, and nothing in it is run")

// findClass gives stand-ins for the few names that a state_dict uses.
func findClass(module, name string) (any, error) {
	if dtype := map[string]string{"FloatStorage": "F32", "HalfStorage": "F16", "BFloat16Storage": "BF16"}[name]; module == "torch" && dtype != "" {
		return storage{dtype: dtype}, nil
	}
	switch module + "." + name {
	case "torch._utils._rebuild_tensor_v2":
		return rebuildTensor{}, nil
	case "collections.OrderedDict":
		return &types.OrderedDictClass{}, nil
	}
	return nil, fmt.Errorf("%w: it asks for %.60q", errCode, module+"."+name)
}

type rebuildTensor struct{}

// Call takes a storage, an offset, a shape and strides.
func (rebuildTensor) Call(args ...any) (any, error) {
	ints := func(tuple any) (list []int) {
		for _, n := range *tuple.(*types.Tuple) {
			list = append(list, n.(int))
		}
		return list
	}
	s := args[0].(*storage)
	return view{tensor{dtype: s.dtype, offset: args[1].(int), dims: ints(args[2]), strides: ints(args[3])}, s}, nil
}
