package exchange

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/nlpodyssey/gopickle/pickle"
	"github.com/nlpodyssey/gopickle/types"
)

// unpickle reads the pickle that starts a file, and adds the storages that it names. It panics on some kinds of damage.
func unpickle(file []byte, storages map[string]*storage) (value any, rest []byte, err error) {
	size, err := pickleSize(file)
	if err != nil {
		return nil, nil, err
	}
	u := pickle.NewUnpickler(bytes.NewReader(file[:size]))
	u.FindClass = findClass
	u.PersistentLoad = func(id any) (any, error) { // "storage", its class, its key, and more
		class, key := id.(*types.Tuple).Get(1).(storage), id.(*types.Tuple).Get(2).(string)
		if storages[key] == nil {
			storages[key] = &class
		}
		return storages[key], nil
	}
	value, err = u.Load()
	return value, file[size:], err
}

// pickleSize walks over a pickle's opcodes, as the unpickler takes memory for a string before it looks whether that is
// there. It knows those of protocol 2 that torch.save writes.
func pickleSize(file []byte) (size int, _ error) {
	for size < len(file) {
		opcode, after := file[size], file[size+1:]
		oneOf := func(opcodes string) bool { return strings.IndexByte(opcodes, opcode) >= 0 }
		switch size++; {
		case opcode == '.':
			return size, nil
		case oneOf("()]}tRbQsuaeN\x85\x86\x87\x88\x89"):
		case oneOf("qhK\x80"):
			size++
		case oneOf("M"):
			size += 2
		case oneOf("rjJ"):
			size += 4
		case oneOf("G"):
			size += 8
		case oneOf("U\x8a"):
			size += 1 + int(after[0])
		case oneOf("X"):
			size += 4 + int(binary.LittleEndian.Uint32(after))
		case oneOf("c"): // a class, which is refused here, before any opcode that would build it
			lines := bytes.SplitAfterN(after, []byte("\n"), 3)
			if _, err := findClass(string(bytes.TrimSpace(lines[0])), string(bytes.TrimSpace(lines[1]))); err != nil {
				return 0, err
			}
			size += len(lines[0]) + len(lines[1])
		default:
			return 0, fmt.Errorf("it has the opcode %#x, which torch.save does not write for tensors", opcode)
		}
	}
	return 0, fmt.Errorf("it ends after %d bytes, in the middle", len(file))
}
