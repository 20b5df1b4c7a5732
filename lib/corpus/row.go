package corpus

// A Row is a pair with the line of the user's file on which it starts, counted from 1. Either side may be empty.
type Row struct {
	Pair
	Line int
}
