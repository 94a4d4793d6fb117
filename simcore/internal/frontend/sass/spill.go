package sass

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/sass/listing"
)

// When the assembler runs out of registers it spills values to the stack, addresses and data side by side.
// The accesses are executed and recorded like any other, but the words are also kept as registers are,
// and a load takes its values from those. So package affine can tell which of them an address comes from.

const (
	stackPointer = 1
	// spillWords is how many words of the kernel's frame are so kept.
	spillWords = 2048
)

// hasPrivateFrame reports whether the kernel's own code reaches its frame only in whole words at fixed offsets,
// and gives nobody a pointer to it.
func (k *kernel) hasPrivateFrame() bool {
	code, accessed := k.Code, false
	if len(k.Routines) > 0 {
		code = code[:min(k.Routines[0].Offset/listing.InstructionBytes, len(code))]
	}
	isPointer := func(o listing.Operand) bool { return o.Kind == listing.Register && o.Number == stackPointer }
	for i := range code {
		switch in := &code[i]; {
		case in.Opcode == "LDL" || in.Opcode == "STL":
			accessed = true
			if slices.ContainsFunc(in.Operands, isPointer) || !slices.ContainsFunc(in.Operands, isInFrame) ||
				slices.ContainsFunc([]string{"U8", "S8", "U16", "S16"}, in.Has) {
				return false
			}
		case len(in.Operands) > 0 && isPointer(in.Operands[0]):
			if accessed || k.hasOpenStack(in) {
				return false
			}
		case slices.ContainsFunc(in.Operands, isPointer):
			return false
		}
	}
	return accessed
}

func isInFrame(o listing.Operand) bool {
	a := &o.Address
	return o.Kind == listing.Memory && a.Base == stackPointer && a.Uniform == listing.URZ && a.Scale == 1 && a.Offset >= 0
}

// spilled returns what keeps the i-th word of the instruction's access, or discarded.
func (t *translator) spilled(s space, address operand, i int) register {
	if word := address.offset/4 + int64(i); s == local && t.start == 0 && t.privateFrame && word < spillWords {
		return firstSpilled + register(word)
	}
	return discarded
}
