package lower

import (
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// A kernel whose warps pass registers to each other starts with all that its directives allow.
// Where they set no limit, and in some other cases, ptxas ignores setmaxnreg and allots registers as usual.

// registersAtEntry returns how many a kernel starts with if ptxas honours setmaxnreg, or 0 if it cannot.
func registersAtEntry(entry *syntax.Function) int {
	if entry.MaxRegisters == 0 && entry.MaxThreads[0] == 0 && entry.RequiredThreads[0] == 0 {
		return 0
	}
	return registerLimit(entry) / allocationUnit * allocationUnit
}

// mostRequested returns the largest count of a setmaxnreg in some code, or 0.
func mostRequested(code []trace.Inst) (registers int) {
	for i := range code {
		if code[i].Class == trace.SetRegisters {
			registers = max(registers, int(code[i].Work))
		}
	}
	return registers
}

// DropIgnoredSetMaxNReg turns each setmaxnreg of a kernel's code into a no-op if ptxas ignores them.
// Registers is what it reports for the kernel, or 0 if that is not known.
func DropIgnoredSetMaxNReg(entry *syntax.Function, code []trace.Inst, registers int) {
	if atEntry := registersAtEntry(entry); atEntry > 0 && (registers == 0 || registers >= atEntry) {
		return
	}
	for i := range code {
		if code[i].Class == trace.SetRegisters {
			code[i].Class, code[i].Work = trace.Nop, 0
		}
	}
}
