package affine

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/alu"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// Kernel is an entry whose slice has been found: the instructions that its branches, guards and
// addresses depend on.
type Kernel struct {
	entry     *ptx.Entry
	code      []instruction
	skip      []bool // by instruction of Entry.Operations, whether it is outside the slice
	skippedBy []int  // see findSlowPaths

	// The slice's registers are numbered anew, as slots. So are its other operands, which never change.
	slots  []syntax.Operand
	slotOf map[int]slot // by register
	heads  int          // of loops

	localWords []slot // nil unless the slice loads from local memory
	clocks     []int  // see findClocks
	isAsync    bool   // it has an instruction of which Class.IsAsync holds

	lastPublication int // see builtmap.go
}

// slot numbers a value that each lane has.
type slot int

const none slot = -1

// action is what following an instruction takes, besides recording it.
type action uint8

const (
	recordOnly action = iota
	compute
	branch
	exit
	access
	barrier
	activeMask
	liveMask
	expectJoin
	awaitJoin
	broadcast
	poll
	async
	giveUp
)

type instruction struct {
	*syntax.Instruction
	index   int // in the trace's code
	action  action
	guard   slot
	results []slot // only if they are in the slice
	sources []source

	run  alu.Func // of compute
	rule rule

	target, rejoin int // of branch; the target also of expectJoin
	accesses       []memoryOperand

	record func(w *warp, active uint64) // of async

	// Some instructions wait for other lanes: those that members names, or else all.
	meets, needsAllLanes bool
	members              slot

	head, tail int // if a loop starts here, its number from 1, and its last backward branch
}

type source struct {
	slot
	syntax.Type
	negated bool
}

// NewKernel finds the slice of an entry.
func NewKernel(e *ptx.Entry) *Kernel {
	described := e.Operations()
	k := &Kernel{entry: e, code: make([]instruction, len(e.Body)), skip: make([]bool, len(described)), slotOf: map[int]slot{}}
	k.skippedBy = findSlowPaths(e.Body)
	k.lastPublication = lastPublication(e, described[:len(e.Body)])
	k.clocks = findClocks(e.Body)
	k.findSlice(described[:len(e.Body)])
	for pc := range k.code {
		k.decode(pc, &described[pc])
	}
	k.joinReciprocals(described)
	for pc, in := range k.code {
		if in.action == branch && in.target <= pc && k.leadsForward(in.target, pc) {
			head := &k.code[in.target]
			if head.tail = pc; head.head == 0 {
				k.heads++
				head.head = k.heads
			}
		}
	}
	return k
}

// leadsForward reports whether one instruction leads to a later one with no backward branch. If not, a branch
// back from there closes no loop: it returns from a rare case that the assembler has moved out of the way.
func (k *Kernel) leadsForward(from, to int) bool {
	reached := make([]bool, to+1-from)
	reached[0] = true
	for i, in := range k.code[from:to] {
		if !reached[i] {
			continue
		}
		if in.action == branch && in.target > from+i && in.target <= to {
			reached[in.target-from] = true
		}
		reached[i+1] = reached[i+1] || in.guard != none || in.action != branch && in.action != exit
	}
	return reached[to-from]
}

// Skip returns what [ptx.Launch] needs to execute the slice alone. It is nil if the slice may need
// any memory but the kernel's parameters, and so perhaps the values of other instructions.
func (k *Kernel) Skip() []bool {
	for _, in := range k.code {
		if in.action == giveUp || k.lastPublication >= 0 || in.action == access && in.results != nil && in.accesses[0].space != syntax.SpaceParam {
			return nil
		}
	}
	return k.skip
}

// findSlice marks the registers that steer, and then all that any of them is ever computed from.
func (k *Kernel) findSlice(described []trace.Inst) {
	writers := map[trace.Reg][]int{}
	var queue []trace.Reg
	for pc, inst := range described {
		for _, r := range inst.Writes {
			writers[r] = append(writers[r], pc)
		}
		for _, o := range steering(&k.entry.Body[pc], &inst) {
			if !k.isOptional(pc) {
				queue = appendRegisters(queue, o)
			}
		}
		if k.skip[pc], k.isAsync = !k.buildsMap(pc), k.isAsync || inst.Class.IsAsync(); !k.skip[pc] {
			queue = append(queue, inst.Reads...)
		}
	}
	seen := map[trace.Reg]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		if r := queue[0]; !seen[r] {
			seen[r] = true
			for _, pc := range writers[r] {
				k.skip[pc], queue = false, append(queue, described[pc].Reads...)
				if branch := k.skippedBy[pc]; branch >= 0 {
					queue = append(queue, described[branch].Reads...)
				}
				if isLocal(&k.entry.Body[pc], "ld") && k.localWords == nil && k.entry.LocalBytes() <= mostLocalBytes {
					k.addLocalWords()
					queue = k.addLocalStores(queue, described)
				}
			}
		}
	}
}

// addLocalStores puts the stores to local memory in the slice, and appends the registers that they read.
func (k *Kernel) addLocalStores(queue []trace.Reg, described []trace.Inst) []trace.Reg {
	for pc := range described {
		if isLocal(&k.entry.Body[pc], "st") {
			k.skip[pc], queue = false, append(queue, described[pc].Reads...)
		}
	}
	return queue
}

// steering returns the operands that decide which lanes run an instruction, and what it records.
func steering(in *syntax.Instruction, inst *trace.Inst) (operands []syntax.Operand) {
	if in.Guard != nil {
		operands = append(operands, *in.Guard)
	}
	switch {
	case inst.Class.IsAsync():
		return append(operands, asyncSteering(in, inst.Class)...)
	case in.Op == "cp", in.Op == "mbarrier" && in.Has("inval"):
		return append(operands, in.Operands...)
	case in.Op == "bar" || in.Op == "barrier":
		return append(operands, barrierOperands(in)...)
	case isExchange(in) && in.Has("sync"), in.Op == "wmma" && inst.Class != trace.Tensor && len(in.Operands) > 2:
		operands = append(operands, in.Operands[len(in.Operands)-1]) // the members, or the stride
	}
	if i, isAccess := addressOperand(in, inst); isAccess {
		operands = append(operands, in.Operands[i])
	}
	return operands
}

func isExchange(in *syntax.Instruction) bool {
	return slices.Contains([]string{"shfl", "vote", "match", "redux", "elect"}, in.Op)
}

// barrierOperands returns a barrier's number and threads, or the members of a warp's barrier.
func barrierOperands(in *syntax.Instruction) []syntax.Operand {
	if in.Has("red") {
		return in.Operands[1 : len(in.Operands)-1]
	}
	return in.Operands
}

func appendRegisters(list []trace.Reg, o syntax.Operand) []trace.Reg {
	if o.Kind == syntax.KindRegister {
		list = append(list, trace.Reg(o.Reg))
	}
	for _, element := range o.Elements {
		list = appendRegisters(list, element)
	}
	return list
}
