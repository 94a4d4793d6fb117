package sass

import (
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass/listing"
)

var warpOpcodes = opcodeTable{
	"S2R": (*translator).readSpecial, "S2UR": (*translator).readSpecial, "CS2R": (*translator).readCounter,
	"SHFL": (*translator).shuffle, "VOTE": (*translator).vote, "VOTEU": (*translator).vote,
	"MATCH": (*translator).match, "REDUX": (*translator).reduce,
	"WARPSYNC": (*translator).syncWarp, "ENDCOLLECTIVE": (*translator).endCollective,
	"BAR": (*translator).barrier, "B2R": (*translator).readBarrierResult, "NANOSLEEP": (*translator).sleep,
}

// specialRegisters holds those that PTX has too.
var specialRegisters = map[string]string{
	"SR_TID.X": "%tid.x", "SR_TID.Y": "%tid.y", "SR_TID.Z": "%tid.z",
	"SR_CTAID.X": "%ctaid.x", "SR_CTAID.Y": "%ctaid.y", "SR_CTAID.Z": "%ctaid.z",
	"SR_LANEID": "%laneid", "SR_EQMASK": "%lanemask_eq", "SR_LTMASK": "%lanemask_lt", "SR_LEMASK": "%lanemask_le",
	"SR_GTMASK": "%lanemask_gt", "SR_GEMASK": "%lanemask_ge",
	"SR_VIRTUALSMID": "%smid", "SR_SMEMSZ": "%total_smem_size", "SR_CgaCtaId": "%cluster_ctarank",
}

// counters holds the special registers that change by themselves.
var counters = map[string]string{
	"SR_CLOCKLO": "%clock64", "SR_CLOCKHI": "%clock_hi", "SR_GLOBALTIMERLO": "%globaltimer", "SR_GLOBALTIMERHI": "%globaltimer_hi",
}

func (t *translator) readSpecial() {
	d, name := t.nextRegister(), t.next(listing.Word).Name
	switch {
	case specialRegisters[name] != "":
		t.set(d, t.special(specialRegisters[name]))
	case counters[name] != "":
		t.set(d, t.low(t.counter(name)))
	case name == "SR_VIRTID":
		t.set(d, t.shiftLeft(t.special("%warpid"), t.word(8)))
	case name == "SR_VIRTCFG":
		t.set(d, t.shiftLeft(t.special("%nwarpid"), t.word(8)))
	case name == "SR_SWINHI":
		t.set(d, t.word(ptx.MachineSharedWindow>>32))
	case name == "SRZ" || strings.HasPrefix(name, "SR_PM"):
		t.set(d, t.word(0))
	default:
		t.refuse("the special register %s", name)
	}
}

func (t *translator) counter(name string) value {
	return t.copyOf(t.fixed(syntax.B64, syntax.Operand{Kind: syntax.KindSpecial, Name: counters[name]}))
}

// readCounter translates CS2R, which reads 64 bits unless it has .32.
func (t *translator) readCounter() {
	if t.Take("32") {
		t.readSpecial()
	} else if d, name := t.nextRegister(), t.next(listing.Word).Name; counters[name] != "" {
		t.setLong(d, t.counter(name))
	} else if t.require(name == "SRZ") {
		t.setLong(d, t.long(0))
	}
}

// exchange adds an op in which lanes see each other's values. Those are the lanes that execute it together,
// unless they have just waited for others, which the executor may hold at another instruction of the kind.
func (t *translator) exchange(name string, operands ...operand) {
	if t.members != none {
		name, operands = name+".sync", append(operands, in(t.members))
	}
	t.do(name, operands...)
}

func (t *translator) shuffle() {
	name := "shfl." + strings.ToLower(t.OneOf("IDX", "UP", "DOWN", "BFLY")) + ".b32"
	flag, d, result, inRange := t.nextFlag(), t.nextRegister(), t.newValue(syntax.B32), t.newValue(syntax.Pred)
	t.exchange(name, written(pair(result, inRange)), in(t.integer()), in(t.integer()), in(t.integer()))
	t.set(d, result)
	t.set(flag, inRange)
}

func (t *translator) vote() {
	mode, d := takeAs(t, map[string]string{"ALL": "all", "ANY": "any", "EQ": "uni"}), discarded
	if !t.nextIsPredicate() {
		d = t.nextRegister()
	}
	flag, p := t.nextFlag(), t.predicate()
	if d != discarded {
		ballot := t.newValue(syntax.B32)
		if t.is(p, 1) && t.members == none {
			t.do("activemask.b32", out(ballot))
		} else {
			t.exchange("vote.ballot.b32", out(ballot), in(p))
		}
		t.set(d, ballot)
	}
	if flag != discarded {
		outcome := t.newValue(syntax.Pred)
		t.exchange("vote."+mode+".pred", out(outcome), in(p))
		t.set(flag, outcome)
	}
}

func (t *translator) match() {
	mode, wide := strings.ToLower(t.OneOf("ANY", "ALL")), t.Take("U64")
	flag, d, lanes, agree := t.optionalFlag(), t.nextRegister(), t.newValue(syntax.B32), t.newValue(syntax.Pred)
	x := t.elements(t.nextRegister(), either(wide, 2, 1), wide)[0]
	t.exchange("match."+mode+either(wide, ".b64", ".b32"), written(pair(lanes, agree)), in(x))
	t.set(d, lanes)
	t.set(flag, agree)
}

func (t *translator) reduce() {
	operation := takeAs(t, map[string]string{"": "and", "AND": "and", "OR": "or", "XOR": "xor", "SUM": "add", "MIN": "min", "MAX": "max"})
	d, total := t.nextRegister(), t.newValue(syntax.B32)
	t.exchange("redux."+operation+wordType(t.Take("S32")), out(total), in(t.integer()))
	t.set(d, total)
}

// syncWarp translates WARPSYNC. In a routine, and with .COLLECTIVE, it gathers lanes from several places for the exchange that follows.
// With .EXCLUSIVE, each group of lanes goes on by itself until the next BSYNC.
func (t *translator) syncWarp() {
	members := t.ones(syntax.B32)
	if !t.Take("ALL") && !t.nextIs(listing.Label) {
		members = t.integer()
	}
	if t.in.Has("COLLECTIVE") {
		t.next(listing.Label)
	}
	t.members = either(t.OneOf("COLLECTIVE", "EXCLUSIVE") != "" || t.start != 0, members, none)
	t.do("bar.warp.sync", in(members))
}

func (t *translator) endCollective() { t.members = none }

func (t *translator) barrier() {
	t.ignore("DEFER_BLOCKING")
	kind := takeAs(t, map[string]string{"SYNC": "sync", "ARV": "arrive", "RED": "red"})
	operands := []operand{in(t.and(t.integer(), t.word(0xf)))}
	if len(t.left) > 0 && !t.nextIsPredicate() {
		threads := t.integer()
		if len(t.in.Operands) > 1 && t.in.Operands[0].Kind == listing.Register && t.in.Operands[1].Kind == listing.Register {
			threads = t.field(threads, 4, 12, false) // one register holds both
		}
		operands = append(operands, in(threads))
	}
	if kind != "red" {
		t.do("bar."+kind, operands...)
		return
	}
	operation := takeAs(t, map[string]string{"POPC": "popc.u32", "AND": "and.pred", "OR": "or.pred"})
	result := t.newValue(either(operation == "popc.u32", syntax.B32, syntax.Pred))
	t.do("bar.red."+operation, append(append([]operand{out(result)}, operands...), in(t.predicate()))...)
	if operation != "popc.u32" {
		result = t.asWord(result)
	}
	t.set(barrierResult, result)
}

func (t *translator) readBarrierResult() {
	t.require(t.Take("RESULT"))
	result := t.read(barrierResult)
	t.set(t.nextRegister(), result)
	t.set(t.optionalFlag(), t.isNonzero(result))
}

func (t *translator) sleep() {
	t.ignore("WARP", "RAND", "SYNCS")
	t.do("nanosleep.u32", in(t.integer()))
}
