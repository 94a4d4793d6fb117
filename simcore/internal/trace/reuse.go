package trace

// Source is an operand that is read from the general register file.
type Source struct {
	Register uint8 // the first, by its number in the machine code
	Count    uint8 // registers in a row; 0 if the operand is anything else, RZ included
	Reuse    bool  // the instruction leaves it in the reuse cache
	Reused   bool  // it is found there; the kernel fills this in
}

// Sources holds an instruction's operands A, B and C.
type Sources [3]Source

// reuseCache holds, for each operand position, the number of the register that is kept there plus 1, or 0.
type reuseCache [len(Sources{})]uint8

// read passes the operands of a kernel's next instruction through the cache, and marks those that
// it finds there. An entry lasts until the next read at its position, or the next branch.
func (c *reuseCache) read(inst *Inst) {
	if inst.Class == Branch {
		*c = reuseCache{}
	}
	for position := range inst.Sources {
		source := &inst.Sources[position]
		if source.Count == 0 {
			continue
		}
		source.Reused, c[position] = c[position] == source.Register+1, 0
		if source.Reuse {
			c[position] = source.Register + 1
		}
	}
}
