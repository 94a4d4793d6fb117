package trace

import "slices"

// Lowering is the machine code that stands in for a kernel's source
// instructions. A source instruction may give any number of machine
// instructions, none included, and they may be reordered within a region.
type Lowering struct {
	// Code has registers of its own, and is in address order.
	Code []Inst
	// From gives, for each instruction of Code, the source instruction whose
	// lanes and addresses it takes.
	From []int
	// Regions holds the first source instruction of each region, in order, from 0.
	// A warp that enters a region issues all of its machine code; the part whose
	// source it branched over is predicated off.
	Regions []int
}

// Kernel is the static code of a launch, with all the functions that it calls.
type Kernel struct {
	name    string
	source  []Inst // what logs refer to
	machine []Inst // what is timed
	index   []uint32
	paths   map[pathKey]uint32

	classes ClassSet // of the ops in its paths
	async   bool     // it has an instruction of which Class.IsAsync holds

	continuations map[continuationKey]continuation // the paths of templates

	routes    [recentRoutes]route // of the warps that were added last
	nextRoute int                 // to be replaced

	// Set if the kernel is lowered.
	from    []int
	regions []*region // by source instruction
	taken   []step    // by source instruction, its step in the region being lowered

	codeLines map[uint32]uint32
	reuse     reuseCache // after the last instruction of machine
}

// region is a run of source instructions and the run of machine code for it.
type region struct {
	source, sourceEnd   int
	machine, machineEnd int
}

// NewKernel describes a kernel whose instructions lie one after another.
// Lowering may be nil. One Kernel serves any number of launches.
func (b *Builder) NewKernel(name string, code []Inst, lowering *Lowering) *Kernel {
	k := &Kernel{name: name, source: code, paths: map[pathKey]uint32{}, codeLines: map[uint32]uint32{}}
	k.continuations = map[continuationKey]continuation{}
	if lowering != nil {
		code = lowering.Code
		k.mapLowering(lowering)
	}
	k.machine = slices.Clone(code)
	k.index = make([]uint32, len(code))
	for i := range k.machine {
		k.machine[i].PC = uint32(i) * InstructionBytes
		k.machine[i].FollowsBranch = i > 0 && code[i-1].Class == Branch
		k.reuse.read(&k.machine[i])
		k.async = k.async || code[i].Class.IsAsync()
	}
	return k
}

// Append adds an instruction, with its own PC, to a kernel that is not lowered,
// and returns its index. It is for front ends that meet code as they go.
func (k *Kernel) Append(inst Inst) int {
	k.reuse.read(&inst)
	k.machine = append(k.machine, inst)
	k.source, k.async = k.machine, k.async || inst.Class.IsAsync()
	k.index = append(k.index, 0)
	return len(k.machine) - 1
}

func (k *Kernel) mapLowering(l *Lowering) {
	k.from = l.From
	k.regions = make([]*region, len(k.source))
	k.taken = make([]step, len(k.source))
	machine := 0
	for i, start := range l.Regions {
		r := &region{source: start, sourceEnd: len(k.source), machine: machine}
		if i+1 < len(l.Regions) {
			r.sourceEnd = l.Regions[i+1]
		}
		for machine < len(l.From) && l.From[machine] < r.sourceEnd {
			machine++
		}
		r.machineEnd = machine
		for source := start; source < r.sourceEnd; source++ {
			k.regions[source] = r
		}
	}
}

// lower appends to dst the machine steps that stand for the source steps.
func (k *Kernel) lower(dst, steps []step) []step {
	for len(steps) > 0 {
		r := k.regions[steps[0].inst]
		clear(k.taken[r.source:r.sourceEnd])
		for next := r.source; len(steps) > 0 && int(steps[0].inst) >= next && int(steps[0].inst) < r.sourceEnd; {
			k.taken[steps[0].inst] = steps[0]
			next, steps = int(steps[0].inst)+1, steps[1:]
		}
		for machine := r.machine; machine < r.machineEnd; machine++ {
			s := k.taken[k.from[machine]]
			if !k.machine[machine].Class.hasOperands() {
				s.size, s.space = 0, NoSpace
			}
			s.inst = uint32(machine)
			dst = append(dst, s)
		}
	}
	return dst
}
