package trace

// Source is an operand that is read from the general register file.
type Source struct {
	Register uint8 // the first, by its number in the machine code
	Count    uint8 // registers in a row; 0 if the operand is anything else, RZ included
	Reuse    bool  // the instruction leaves it in the reuse cache
}

// Sources holds an instruction's operands A, B and C.
type Sources [3]Source
