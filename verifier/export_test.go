package verifier

// Eager returns threads that are given tasks of a few lines.
func (t Threads) Eager() Threads {
	t.minTask = 300
	return t
}
