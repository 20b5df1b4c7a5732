package experiment

// Remember computes a value the first time that a lab is asked for its key, and keeps it in memory. The key must be
// comparable, of the caller's own type, and hold all that the value depends on.
func Remember[T any](lab *Lab, key any, compute func() (T, error)) (T, error) {
	return once(lab, key, compute)
}
