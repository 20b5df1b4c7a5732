package transformer

import (
	. "github.com/gomlx/gomlx/core/graph"
)

// Matrix products that give the same bits on any number of threads. Training magnifies a difference in one last bit
// until it is as large as that between two seeds.

// Product multiplies the rows of a with b along b's given axis: a·b for 0, and a·bᵀ for 1.
//
// The Go backend's kernel for small products rounds a row by its index in a thread's share. It never splits
// a matrix of a batch, so a small product is made a batch of two.
func Product(a, b *Node, axis int) *Node {
	small := isSmall(a, b)
	return onEvenRows(a, func(a *Node) *Node {
		if !small {
			return DotGeneral(a, []int{1}, nil, b, []int{axis}, nil)
		}
		rows := a.Shape().Dim(0)
		halves := DotGeneral(Reshape(a, 2, rows/2, -1), []int{2}, []int{0}, BroadcastPrefix(b, 2), []int{axis + 1}, []int{0})
		return Reshape(halves, rows, -1)
	})
}

// onEvenRows returns f(a), for an f that maps each row by itself. On the Go backend it adds a row to an odd number,
// since the kernel for large products rounds a row differently if that is all of a thread's share.
func onEvenRows(a *Node, f func(*Node) *Node) *Node {
	rows := a.Shape().Dim(0)
	if rows%2 == 0 || !onGo(a) {
		return f(a)
	}
	return Slice(f(GrowRight(a, 0, 1, 0)), AxisRange(0, rows))
}

// headProduct is Product for each row and head of a and b, which are [R, H, ·, ·]. For the reason that onEvenRows gives,
// it makes a's matrices even.
func headProduct(a, b *Node, axis int) *Node {
	rows := a.Shape().Dim(2)
	if rows%2 == 1 && onGo(a) {
		return SliceAxis(headProduct(GrowRight(a, 2, 1, 0), b, axis), 2, AxisRange(0, rows))
	}
	return DotGeneral(a, []int{3}, []int{0, 1}, b, []int{2 + axis}, []int{0, 1})
}

// isSmall tells whether the Go backend would use its kernel for small products. XLA gets the plain product: it has
// no such kernel, and on a CPU it can miscompile the batched one.
func isSmall(a, b *Node) bool { return onGo(a) && a.Shape().Dim(0)*b.Shape().Size() < 4<<20 }

// FusedRows is the most rows for which the Go backend's fused gradient of a matrix is summed by one thread.
const FusedRows = 511

// fusedIsExact tells whether that gradient, which needs no transpose, gives the same bits on any number of threads.
func fusedIsExact(x, w *Node) bool {
	rows := x.Shape().Dim(0)
	return onGo(x) && !isSmall(x, w) && x.DType() == w.DType() && rows <= FusedRows && rows%2 == 0 && w.Shape().Dim(0)%2 == 0
}

func onGo(x *Node) bool { return x.Graph().Backend().Name() == "Go Backend" }
