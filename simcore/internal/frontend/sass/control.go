package sass

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass/listing"
)

var controlOpcodes = opcodeTable{
	"BRA": (*translator).branch, "BRX": (*translator).indirectBranch, "BRXU": (*translator).indirectBranch,
	"CALL": (*translator).call, "RET": (*translator).ret, "LEPC": (*translator).readProgramCounter,
	"EXIT": (*translator).exitThread, "BPT": (*translator).trap,
	"BSSY": (*translator).expectJoin, "BSYNC": (*translator).awaitJoin, "BMOV": (*translator).moveBarrier,
	// Lanes leave a region when they come to the end of one around it, so BREAK has nothing to do.
	"BREAK": (*translator).nothing, "NOP": (*translator).nothing, "YIELD": (*translator).nothing, "PMTRIG": (*translator).nothing,
}

// label takes an operand that names an instruction, and returns that instruction's index.
func (t *translator) label() int { return int(t.next(listing.Label).Int) / listing.InstructionBytes }

// jump ends the block with a branch of the lanes in which a predicate holds.
func (t *translator) jump(taken value, target *block) {
	if t.require(target != nil) {
		t.last = t.guarded(&op{name: "bra", guard: none, targets: []*block{target}}, taken)
		t.main = t.last
	}
}

func (t *translator) branch() {
	t.ignore("U")
	taken := t.and(t.guard, t.optionalPredicate())
	if t.Take("ANY") {
		taken = t.isNonzero(t.lanesWith(taken))
	}
	if test := t.OneOf("DIV", "CONV"); test != "" {
		taken = t.bitsOf(term{t.hasDiverged(taken), test == "CONV"})
	}
	switch target := t.blockAt[t.label()]; {
	case t.onSlowPath[t.inst]: // the fast path follows, for the other lanes
	case t.onSlowPath[t.inst+1]:
		t.skipSlowPath(taken, target)
	default:
		t.jump(taken, target)
	}
}

// hasDiverged takes a mask of lanes, if there is one, and returns whether any of them is elsewhere or lacks a predicate.
func (t *translator) hasDiverged(p value) value {
	members, live := t.ones(syntax.B32), t.newValue(syntax.B32)
	if !t.nextIs(listing.Label) {
		members = t.integer()
	}
	t.add(newOp("livemask", out(live)))
	return t.isNonzero(t.and(t.and(members, live), t.not(t.lanesWith(p))))
}

// lanesWith returns the mask of the path's lanes in which a predicate holds.
func (b *builder) lanesWith(p value) value {
	lanes := b.newValue(syntax.B32)
	if b.is(p, 1) {
		b.add(newOp("activemask.b32", out(lanes)))
	} else {
		b.add(newOp("vote.ballot.b32", out(lanes), in(p)))
	}
	return lanes
}

// indirectBranch translates BRX, whose register and immediate add up to a distance from the next instruction.
func (t *translator) indirectBranch() {
	address, offset := t.low(t.readLong(t.nextRegister())), int64(t.in.Address+listing.InstructionBytes)
	if t.nextIs(listing.Integer) {
		offset += t.immediate()
	}
	var targets []*block
	index := t.word(uint32(len(t.in.Targets)))
	for i, target := range t.in.Targets {
		targets = append(targets, t.blockAt[target/listing.InstructionBytes])
		index = t.choose(t.test("setp.eq.u32", address, t.word(uint32(int64(target)-offset))), t.word(uint32(i)), index)
	}
	if t.require(len(targets) > 0 && !slices.Contains(targets, nil)) {
		t.last = t.guarded(&op{name: "brx.idx", sources: []value{index}, guard: none, targets: targets}, t.guard)
		t.main = t.last
	}
}

func (t *translator) exitThread() {
	t.ignore("KEEPREFCOUNT")
	t.doIf(t.optionalPredicate(), "exit")
}

func (t *translator) trap() {
	t.nothing()
	if t.in.Has("TRAP") {
		t.do("trap")
	}
}

// expectJoin translates BSSY, whose label follows its BSYNC.
func (t *translator) expectJoin() {
	barrier, end := t.next(listing.Barrier).Number, t.label()-1
	if end < 0 || t.require(t.is(t.guard, 1)) && !t.reached[end] {
		return
	}
	if sync := &t.Code[end]; sync.Opcode == "BSYNC" && len(sync.Operands) == 1 && sync.Operands[0].Number == barrier {
		t.do("bssy").meetsAt = end
	}
}

func (t *translator) awaitJoin() {
	t.next(listing.Barrier)
	t.require(t.is(t.guard, 1))
	t.do("bsync")
	t.members = none
}

// moveBarrier translates BMOV, by which a function saves its caller's convergence barriers. The executor keeps those of each call apart.
func (t *translator) moveBarrier() {
	if t.nextIs(listing.Register) {
		t.set(t.nextRegister(), t.word(0))
	}
	t.nothing()
}

// readProgramCounter translates LEPC. It only ever makes an address to return to, which the executor knows by itself.
func (t *translator) readProgramCounter() {
	t.setLong(t.nextRegister(), t.long(uint64(t.in.Address)))
	t.nothing()
}
