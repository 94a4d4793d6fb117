package sass

import "slices"

// definitions holds the op that writes each value, or nil if several do.
type definitions map[value]*op

// definitions returns those of a routine whose live ranges have been separated.
func (r *routine) definitions() definitions {
	all := definitions{}
	for _, b := range r.blocks {
		for _, o := range b.ops {
			for _, v := range o.results {
				_, again := all[v]
				all[v] = either(again || slices.Contains(r.incoming, v), nil, o)
			}
		}
	}
	return all
}

// of returns the op that computes a value, seen through copies, if it has one of some names. Otherwise it returns nil.
func (all definitions) of(v value, names ...string) *op {
	o := all[v]
	for range len(all) {
		if o == nil || !o.isCopy() {
			break
		}
		o = all[o.sources[0]]
	}
	return either(o != nil && slices.Contains(names, o.name), o, nil)
}
