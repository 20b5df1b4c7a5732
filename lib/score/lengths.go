package score

// Lengths are the numbers of tokens in the counted translations and references, which the brevity penalty compares.
func (c *Counts) Lengths() (translations, references int) { return c[0].hyp, c[0].ref }
