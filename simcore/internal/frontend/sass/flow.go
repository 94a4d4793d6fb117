package sass

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass/listing"
)

// flow is how control passes through a routine. All is by the index of a machine instruction.
type flow struct {
	reached                []bool
	blockAt                map[int]*block
	onSlowPath, onFastPath map[int]bool // see slowpath.go
}

// labelOf returns the instruction that the last operand names, or -1.
func labelOf(in *listing.Instruction) int {
	if n := len(in.Operands); n > 0 && in.Operands[n-1].Kind == listing.Label {
		return int(in.Operands[n-1].Int) / listing.InstructionBytes
	}
	return -1
}

// targetsOf returns where an instruction may branch to.
func (k *kernel) targetsOf(index int) (targets []int) {
	in := &k.Code[index]
	if in.Opcode == "BRA" || in.Opcode == "CALL" && len(in.Operands) == 1 && !k.startsRoutine(in.Operands[0].Int) {
		targets = append(targets, labelOf(in))
	}
	for _, address := range in.Targets {
		targets = append(targets, address/listing.InstructionBytes)
	}
	return slices.DeleteFunc(targets, func(i int) bool { return i < 0 || i >= len(k.Code) })
}

// fallsThrough reports whether any lane may go on to the next instruction.
func (k *kernel) fallsThrough(index int) bool {
	in := &k.Code[index]
	if in.Guard.Number != listing.PT || in.Guard.Not || in.Has("DIV") || in.Has("CONV") || len(in.Operands) > 0 &&
		(in.Operands[0].Kind == listing.Predicate || in.Operands[0].Kind == listing.UniformPredicate) {
		return true
	}
	return len(k.targetsOf(index)) == 0 && in.Opcode != "EXIT" && in.Opcode != "RET" && (in.Opcode != "BPT" || !in.Has("TRAP"))
}

// findFlow finds the instructions that the routine reaches, and where its blocks start.
func (t *translator) findFlow() {
	t.flow = flow{make([]bool, len(t.Code)), map[int]*block{t.start: {}}, map[int]bool{}, map[int]bool{}}
	entries := make([]int, len(t.Code)) // by branches
	for queue := []int{t.start}; len(queue) > 0; queue = queue[1:] {
		for i := queue[0]; i < len(t.Code) && !t.reached[i]; i++ {
			t.reached[i] = true
			targets := t.targetsOf(i)
			for _, target := range targets {
				t.blockAt[target], queue = &block{}, append(queue, target)
				entries[target]++
			}
			if !t.fallsThrough(i) {
				break
			}
			if len(targets) > 0 || t.Code[i].Opcode == "RET" {
				t.blockAt[i+1] = &block{}
			}
		}
	}
	for i, in := range t.Code {
		if t.reached[i] && in.Opcode == "BRA" && !t.silent {
			t.findSlowPath(i, entries)
		}
	}
}

// translateRoutine gives a routine its blocks: one that loads constants, those of its code, and for a function one that returns.
func (k *kernel) translateRoutine(r *routine) {
	t := &translator{builder: newBuilder(r), kernel: k, preloaded: map[place]value{}, loaded: map[place]value{}}
	t.findFlow()
	if r.start != 0 {
		t.exit = &block{}
	}
	prologue := &block{successors: []*block{t.blockAt[r.start]}}
	t.begin(prologue)
	for index, reached := range t.reached {
		if next := t.blockAt[index]; reached && next != nil {
			t.begin(next)
			t.members, t.last = none, nil
			clear(t.loaded)
		}
		if !reached {
			continue
		}
		t.instruction(index)
		goesOn := t.fallsThrough(index) || t.onSlowPath[index]
		if next := t.blockAt[index+1]; next != nil || !goesOn || index+1 == len(t.Code) {
			t.endBlock(either(goesOn && index+1 < len(t.Code), next, nil))
		}
	}
	if t.exit != nil {
		t.begin(t.exit)
		t.addEntryAndReturn(prologue)
	}
	if first := prologue.successors[0]; r.blocks[1] != first {
		prologue.ops = append(prologue.ops, &op{name: "bra", guard: none, targets: []*block{first}, inst: r.start})
	}
}

func (t *translator) endBlock(next *block) {
	if t.end(t.last); next != nil {
		t.block.successors = append(t.block.successors, next)
	}
	if t.last != nil {
		t.block.successors = append(t.block.successors, t.last.targets...)
	}
}

// addEntryAndReturn has a function pack the pairs of the registers that it is given, and return those that it changes.
func (t *translator) addEntryAndReturn(prologue *block) {
	var returned []value
	for r := range t.changed.all() {
		returned = append(returned, value(r))
	}
	t.add(&op{name: "ret", sources: returned, guard: none})
	t.block = prologue
	for r := range t.used.all() {
		if r < firstPredicate && r%2 == 0 && t.used.has(r+1) {
			t.add(&op{name: moveOf(syntax.B64), results: []value{value(r.pair())}, sources: []value{value(r), value(r + 1)}, guard: none, removable: true})
		}
	}
}
