package inspect

// A hashSet holds 64-bit hashes in 11 to 21 bytes each, which is 256 MiB for 20 million.
// Its shards grow one at a time, so that it is never held twice.
type hashSet [256]shard

// add reports whether hash is new.
func (s *hashSet) add(hash uint64) bool { return s[hash>>56].add(hash) }

// A shard is a hash table with linear probing.
type shard struct {
	slots []uint64 // 0 is free
	size  int
}

func (s *shard) add(hash uint64) bool {
	if 4*s.size >= 3*len(s.slots) {
		old := s.slots
		*s = shard{slots: make([]uint64, max(16, 2*len(old)))}
		for _, h := range old {
			if h != 0 {
				s.add(h)
			}
		}
	}
	hash = max(hash, 1)
	mask := uint64(len(s.slots) - 1)
	i := hash & mask
	for ; s.slots[i] != 0; i = (i + 1) & mask {
		if s.slots[i] == hash {
			return false
		}
	}
	s.slots[i] = hash
	s.size++
	return true
}
