package tape

import "slices"

// Lowering is the machine code that stands in for a kernel's source
// instructions. A source instruction may give any number of machine
// instructions, none included, and they may be reordered within a basic block.
type Lowering struct {
	// Code has registers of its own, and is in address order.
	Code []Inst
	// From gives, for each instruction of Code, the source instruction whose
	// execution triggers it and whose lanes and addresses it takes.
	From []int
}

// Kernel is the static code of a launch, with all the functions that it calls.
type Kernel struct {
	name    string
	source  []Inst // what logs refer to
	machine []Inst // what is timed
	index   []uint32
	paths   map[pathKey]uint32

	// Set if the kernel is lowered.
	from    []int
	spans   []span  // by source instruction; a span is held by its first
	derived [][]int // by source instruction, its machine instructions

	codeLines map[uint32]uint32
}

// span is the smallest run of source instructions whose machine instructions
// form a run too.
type span struct {
	sources    int
	first, end int
}

// NewKernel describes a kernel whose instructions lie one after another.
// Lowering may be nil. One Kernel serves any number of launches.
func (b *Builder) NewKernel(name string, code []Inst, lowering *Lowering) *Kernel {
	k := &Kernel{name: name, source: code, paths: map[pathKey]uint32{}, codeLines: map[uint32]uint32{}}
	if lowering != nil {
		code = lowering.Code
		k.mapLowering(lowering.From)
	}
	k.machine = slices.Clone(code)
	k.index = make([]uint32, len(code))
	for i := range k.machine {
		k.machine[i].PC = uint32(i) * InstructionBytes
	}
	return k
}

// Append adds an instruction, with its own PC, to a kernel that is not lowered,
// and returns its index. It is for front ends that meet code as they go.
func (k *Kernel) Append(inst Inst) int {
	k.machine = append(k.machine, inst)
	k.source = k.machine
	k.index = append(k.index, 0)
	return len(k.machine) - 1
}

func (k *Kernel) mapLowering(from []int) {
	k.from = from
	k.spans = make([]span, len(k.source))
	k.derived = make([][]int, len(k.source))
	for m, source := range from {
		k.derived[source] = append(k.derived[source], m)
	}
	start, first, end, seen := 0, 0, 0, 0
	for source, machine := range k.derived {
		if len(machine) > 0 {
			end = max(end, machine[len(machine)-1]+1)
			seen += len(machine)
		}
		if seen == end {
			k.spans[start] = span{sources: source + 1 - start, first: first, end: end}
			start, first = source+1, end
		}
	}
}

// lower appends to dst the machine steps that stand for the source steps. Where
// a warp ran only a part of a span, its instructions keep their source order.
func (k *Kernel) lower(dst, steps []step) []step {
	emit := func(machine int, s step) {
		if class := k.machine[machine].Class; !class.accessesMemory() && class != Barrier {
			s.size, s.space = 0, NoSpace
		}
		s.inst = uint32(machine)
		dst = append(dst, s)
	}
	for len(steps) > 0 {
		start := int(steps[0].inst)
		if sp := k.spans[start]; sp.sources > 0 && consecutive(steps, sp.sources) {
			for m := sp.first; m < sp.end; m++ {
				emit(m, steps[k.from[m]-start])
			}
			steps = steps[sp.sources:]
			continue
		}
		for _, m := range k.derived[start] {
			emit(m, steps[0])
		}
		steps = steps[1:]
	}
	return dst
}

func consecutive(steps []step, n int) bool {
	if len(steps) < n {
		return false
	}
	for i, s := range steps[:n] {
		if s.inst != steps[0].inst+uint32(i) {
			return false
		}
	}
	return true
}
