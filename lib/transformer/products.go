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

// einsum is Einsum for attention's products, which are of rank 4. For the reason that onEvenRows gives, it makes the
// last two axes even, since any of them becomes the rows of some gradient.
func einsum(equation string, a, b *Node) *Node {
	if !onGo(a) {
		return Einsum(equation, a, b)
	}
	sizes := map[byte]int{} // by the letters of an equation such as "rhlk,rhtk->rhlt"
	even := func(x *Node, letters string) *Node {
		for axis := 2; axis < 4; axis++ {
			if sizes[letters[axis]] = x.Shape().Dim(axis); x.Shape().Dim(axis)%2 == 1 {
				x = GrowRight(x, axis, 1, 0)
			}
		}
		return x
	}
	y := Einsum(equation, even(a, equation), even(b, equation[5:]))
	if rows, columns := sizes[equation[13]], sizes[equation[14]]; rows%2 == 1 || columns%2 == 1 {
		return Slice(y, AxisRange(), AxisRange(), AxisRange(0, rows), AxisRange(0, columns))
	}
	return y
}

// isSmall tells whether the Go backend would use its kernel for small products. XLA gets the plain product: it has
// no such kernel, and on a CPU it can miscompile the batched one.
func isSmall(a, b *Node) bool { return onGo(a) && a.Shape().Dim(0)*b.Shape().Size() < 4<<20 }

func onGo(x *Node) bool { return x.Graph().Backend().Name() == "Go Backend" }
