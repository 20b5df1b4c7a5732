package wordpiece

import (
	"bytes"
	"slices"
	"strings"
)

// A trie finds the longest subword that starts a text. Chains without branches
// are one node, so its size follows the number of subwords and not their length.
type trie struct {
	nodes  []node // the root first; the children of a node lie side by side
	labels []byte // the first byte of each node's edge
}

type node struct {
	edge       string // the bytes between the parent and this node
	subword    int32  // index of the subword that ends here, or -1
	first, end int32  // the range of the children in nodes
}

// newTrie indexes subwords, which must be distinct and not empty.
func newTrie(subwords []string) trie {
	order := make([]int32, len(subwords))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int { return strings.Compare(subwords[a], subwords[b]) })

	t := trie{nodes: []node{{subword: -1}}, labels: []byte{0}}
	// grow hangs the subwords in below, which share depth bytes, under parent.
	var grow func(parent int, below []int32, depth int)
	grow = func(parent int, below []int32, depth int) {
		if len(subwords[below[0]]) == depth {
			t.nodes[parent].subword, below = below[0], below[1:]
		}
		first := len(t.nodes)
		var groups [][]int32
		for len(below) > 0 {
			head, n := subwords[below[0]][depth:], 1
			for n < len(below) && subwords[below[n]][depth] == head[0] {
				n++
			}
			edge := head[:commonPrefix(head, subwords[below[n-1]][depth:])]
			t.nodes = append(t.nodes, node{edge: edge, subword: -1})
			t.labels = append(t.labels, edge[0])
			groups, below = append(groups, below[:n]), below[n:]
		}
		t.nodes[parent].first, t.nodes[parent].end = int32(first), int32(len(t.nodes))
		for i, group := range groups {
			grow(first+i, group, depth+len(t.nodes[first+i].edge))
		}
	}
	grow(0, order, 0)
	return t
}

// longest returns the index and the length of the longest subword that starts
// text. For escaped text there always is one.
func (t trie) longest(text []byte) (subword int32, size int) {
	at := &t.nodes[0]
	for depth := 0; depth < len(text); {
		child := bytes.IndexByte(t.labels[at.first:at.end], text[depth])
		if child < 0 {
			break
		}
		at = &t.nodes[int(at.first)+child]
		end := depth + len(at.edge)
		if end > len(text) || end > depth+1 && string(text[depth:end]) != at.edge {
			break
		}
		depth = end
		if at.subword >= 0 {
			subword, size = at.subword, depth
		}
	}
	return subword, size
}

// commonPrefix returns the number of bytes that start both a and b.
func commonPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
