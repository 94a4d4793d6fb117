package policy

// firstInFirstOut evicts the line that was filled longest ago. It is LRU that
// takes no notice of hits.
type firstInFirstOut struct{ leastRecentlyUsed }

func newFirstInFirstOut(Params) Replacer { return new(firstInFirstOut) }

func (*firstInFirstOut) Hit(int) {}
