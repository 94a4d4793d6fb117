package sass

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass/listing"
)

var mbarrierOpcodes = opcodeTable{"SYNCS": (*translator).mbarrier, "ARRIVES": (*translator).arriveAfterCopies}

// clusterShared is the shared memory of any block of the cluster.
const clusterShared = shared + "::cluster"

// mbarrier translates SYNCS.
func (t *translator) mbarrier() {
	t.ignore("TRANS64")
	switch t.OneOf("EXCH", "ARRIVE", "PHASECHK", "CCTL") {
	case "EXCH":
		t.initialiseMBarrier()
	case "ARRIVE":
		t.arrive()
	case "PHASECHK":
		ended, name := t.newValue(syntax.Pred), either(t.Take("TRYWAIT"), "mbarrier.try_wait.", "mbarrier.test_wait.")
		t.set(t.nextFlag(), ended)
		t.do(name+ptx.UpperWord+".shared.b64", out(ended), t.address(shared), in(t.integer()))
	default:
		t.require(t.Take("IV"))
		t.do("mbarrier.inval.shared.b64", t.address(shared))
	}
}

// initialiseMBarrier translates the store of a whole state. From bit 1, that has what the count of arrivals lacks of 2^20.
func (t *translator) initialiseMBarrier() {
	const countBits = 20
	t.require(t.Take("64") && t.nextRegister() == discarded)
	address, state := t.address(shared), t.readWords(t.nextRegister(), 2)
	t.do("mbarrier.init.shared.b64", address, in(t.minus(t.word(1<<countBits), t.field(state[0], 1, countBits, false))))
}

// arrive translates SYNCS.ARRIVE. Its modifier says how many arrivals (A) it makes and how many bytes (T) it expects:
// none, one, as many as its register says (R), or that many fewer (X). Without one, it is A1TR.
func (t *translator) arrive() {
	t.ignore("RED", "TMASK")
	name, kind := either(t.Take("OPTOUT"), "mbarrier.arrive_drop", "mbarrier.arrive"), t.OneOf("A1T0", "ART0", "A0TR", "A0TX", "A0T1")
	d, token, address, amount := t.nextRegister(), t.newValue(syntax.B64), t.address(shared), in(t.integer())
	const suffix = string(clusterShared) + ".b64"
	switch kind {
	case "":
		t.do(name+".expect_tx"+suffix, out(token), address, amount)
	case "A1T0":
		t.do(name+suffix, out(token), address)
	case "ART0":
		t.do(name+suffix, out(token), address, amount)
	case "A0TR":
		t.do("mbarrier.expect_tx"+suffix, address, amount)
	case "A0TX":
		t.do("mbarrier.complete_tx"+suffix, address, amount)
	} // A0T1 holds the phase open for the ARRIVES that follows, which does that by itself here
	if d != discarded {
		t.require(kind == "" || kind[1] != '0')
		t.setLong(d, token)
	}
}

// arriveAfterCopies translates ARRIVES.
func (t *translator) arriveAfterCopies() {
	t.require(t.Take("LDGSTSBAR") && t.Take("64"))
	counts := t.OneOf("ARVCNT", "TRANSCNT") != "TRANSCNT"
	t.do("cp.async.mbarrier.arrive"+either(counts, ".noinc", "")+".shared.b64", t.address(shared))
}

// yieldsForMBarrier reports whether code that starts with YIELD tests an mbarrier before it branches.
// That YIELD is then no sign of a loop that polls memory.
func yieldsForMBarrier(code []listing.Instruction) bool {
	i := slices.IndexFunc(code, func(in listing.Instruction) bool { return in.Opcode == "BRA" || in.Has("PHASECHK") })
	return i >= 0 && code[i].Opcode == "SYNCS"
}
