package wordpiece

// BuildWithMinCount is [Build] without the search for a size: a subword must occur minCount times.
func BuildWithMinCount(lines []string, minCount int) *Vocab {
	return newVocab(newBuilder(countPretokens(lines)).build(max(minCount, 1)), Tensor2Tensor)
}
