package sass

import (
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass/listing"
)

var memoryOpcodes = opcodeTable{
	"LD": load(generic), "LDG": load(global), "LDS": load(shared), "LDL": load(local),
	"ST": store(generic), "STG": store(global), "STS": store(shared), "STL": store(local),
	"ATOM": atomic(generic), "ATOMG": atomic(global), "ATOMS": atomic(shared), "RED": reduction(generic), "REDG": reduction(global),
	"LDC": (*translator).loadConstant, "ULDC": (*translator).loadConstant,
	"LDGSTS": (*translator).copyToShared, "LDGDEPBAR": (*translator).commitCopies, "DEPBAR": (*translator).awaitScoreboard,
	"QSPC": (*translator).querySpace, "MEMBAR": (*translator).fence,
	"CCTL": (*translator).nothing, "CCTLL": (*translator).nothing, "CCTLT": (*translator).nothing,
	"ERRBAR": (*translator).nothing, "CGAERRBAR": (*translator).nothing,
}

// space is a state space, as PTX's modifier.
type space string

const (
	generic space = ""
	global  space = ".global"
	shared  space = ".shared"
	local   space = ".local"
)

// address takes the operand that is an address in a space.
func (t *translator) address(s space) operand {
	a := t.next(listing.Memory).Address
	t.require(a.Reference.Symbol == "")
	base, uniform := registerOf(listing.Register, a.Base), registerOf(listing.UniformRegister, a.Uniform)
	if a.Descriptor != listing.None {
		t.readWords(registerOf(listing.UniformRegister, a.Descriptor), 2) // it only tells how to cache
	}
	switch {
	case s != generic && s != global:
		return at(t.plus(t.times(t.read(base), t.word(uint32(a.Scale))), t.read(uniform)), a.Offset)
	case a.Narrow:
		return at(t.plus(t.extend(t.read(base), false), t.readLong(uniform)), a.Offset)
	}
	return at(t.plus(t.readLong(base), t.readLong(uniform)), a.Offset)
}

// payload is what a lane moves: so many registers, as elements of a type.
type payload struct {
	modifiers string
	words     int
}

var payloads = map[string]payload{
	"": {".b32", 1}, "32": {".b32", 1}, "64": {".v2.b32", 2}, "128": {".v4.b32", 4},
	"U8": {".u8", 1}, "S8": {".s8", 1}, "U16": {".u16", 1}, "S16": {".s16", 1},
}

// ignoreCaching takes the modifiers about caching and the order of accesses.
func (t *translator) ignoreCaching() {
	t.ignore("E", "U", "CONSTANT", "STRONG", "WEAK", "MMIO", "PRIVATE", "CTA", "SM", "GPU", "SYS", "EF", "EN", "EL", "LU", "EU", "NA", "LTC64B", "LTC128B", "LTC256B")
}

// coherence returns PTX's modifier for a load that must see what other threads store. Machine code does not
// mark one of shared memory, nor tell one of global memory from a load that merely bypasses L1.
// So that is judged from the code around it; see [kernel.findPolls].
func (t *translator) coherence(s space) string {
	switch strong := t.in.Has("STRONG") || t.in.Has("MMIO"); {
	case strong && (t.in.Has("SYS") || t.synchronises || t.inShortLoop[t.inst]), s == shared && t.inYieldingLoop[t.inst]:
		return ".volatile"
	case strong && t.in.Has("GPU"):
		return ".cg"
	}
	return ""
}

func load(s space) func(*translator) {
	return func(t *translator) {
		t.ignoreCaching()
		p, d, address := takeAs(t, payloads), t.nextRegister(), t.address(s)
		words, enabled := t.temporaries(syntax.B32, p.words), t.optionalPredicate() // the lanes that it rules out get zeros
		t.doIf(enabled, "ld"+t.coherence(s)+string(s)+p.modifiers, written(vector(words...)), address)
		for i, v := range words {
			if kept := t.spilled(s, address, i); kept != discarded {
				v = t.assuming(t.guard, true, t.get(kept))
			}
			t.set(d.plus(i), t.choose(enabled, v, t.word(0)))
		}
	}
}

func store(s space) func(*translator) {
	return func(t *translator) {
		t.ignoreCaching()
		p, address := takeAs(t, payloads), t.address(s)
		words := t.readWords(t.nextRegister(), p.words)
		t.do("st"+string(s)+p.modifiers, address, vector(words...))
		for i, v := range words {
			if kept := t.spilled(s, address, i); kept != discarded {
				t.assigned = append(t.assigned, assignment{kept, v})
			}
		}
	}
}

// update is what an atomic instruction does to memory.
type update struct {
	operation string
	payload
	wide bool // the payload is one value of 64 bits
}

var atomicPayloads = map[string]payload{
	"": {".u32", 1}, "32": {".u32", 1}, "S32": {".s32", 1}, "64": {".u64", 2}, "S64": {".s64", 2}, "128": {".v2.b64", 4},
	"F32": {".f32", 1}, "F64": {".f64", 2}, "F16x2": {".f16x2", 1}, "BF16x2": {".bf16x2", 1},
	"F32x2": {".v2.f32", 2}, "F32x4": {".v4.f32", 4}, "F16x4": {".v2.f16x2", 2}, "F16x8": {".v4.f16x2", 4},
	"BF16x4": {".v2.bf16x2", 2}, "BF16x8": {".v4.bf16x2", 4},
}

func (t *translator) update() update {
	t.ignoreCaching()
	t.ignore("FTZ", "RN")
	u := update{operation: strings.ToLower(t.OneOf("ADD", "MIN", "MAX", "INC", "DEC", "AND", "OR", "XOR", "EXCH", "CAS", "CAST")), payload: takeAs(t, atomicPayloads)}
	t.require(u.operation != "")
	u.wide = strings.HasSuffix(u.modifiers, "64")
	return u
}

// updateOperand takes a source of an atomic instruction.
func (t *translator) updateOperand(u update) operand {
	return vector(t.elements(t.nextRegister(), u.words, u.wide)...)
}

// elements returns so many registers in a row, as values of 32 bits or of 64.
func (t *translator) elements(first register, words int, wide bool) (values []value) {
	if !wide {
		return t.readWords(first, words)
	}
	for i := 0; i < words; i += 2 {
		values = append(values, t.readLong(first.plus(i)))
	}
	return values
}

// newElements returns temporaries for so many registers in a row. Once they are written, setElements takes them.
func (t *translator) newElements(words int, wide bool) []value {
	if wide {
		return t.temporaries(syntax.B64, words/2)
	}
	return t.temporaries(syntax.B32, words)
}

func (t *translator) setElements(first register, values []value) {
	for i, v := range values {
		t.setAs(first.plus(i*t.values[v].typ.Bits()/32), v)
	}
}

func atomic(s space) func(*translator) {
	return func(t *translator) {
		u, done, d := t.update(), t.optionalFlag(), t.nextRegister()
		t.set(done, t.truth(true))
		old := t.newElements(u.words, u.wide)
		operands := []operand{written(vector(old...)), t.address(s)}
		switch u.operation {
		case "cas", "cast":
			operands = append(operands, t.updateOperand(u), t.updateOperand(u))
		case "inc":
			if t.Take("POPC") { // it adds the number of lanes
				u.operation, operands = "add", append(operands, in(t.word(1)))
				break
			}
			fallthrough
		default:
			operands = append(operands, t.updateOperand(u))
		}
		t.do("atom"+string(s)+"."+strings.Replace(u.operation, "cast", "cas", 1)+u.modifiers, operands...)
		if u.operation == "cast" && t.require(len(old) == 1) { // its result is whether it stored
			t.ignore("SPIN")
			stored := t.test("setp.eq"+u.modifiers, old[0], operands[2].values[0])
			t.set(done, stored)
			old = []value{t.asWord(stored), t.word(0)}[:u.words]
		}
		t.setElements(d, old)
	}
}

func reduction(s space) func(*translator) {
	return func(t *translator) {
		u := t.update()
		t.do("red"+string(s)+"."+u.operation+u.modifiers, t.address(s), t.updateOperand(u))
	}
}

// copyToShared translates LDGSTS. With .ZFILL, the low bits of the global address tell how many of the last bytes are zeros.
func (t *translator) copyToShared() {
	t.ignoreCaching()
	name := either(t.Take("BYPASS"), "cp.async.cg.shared.global", "cp.async.ca.shared.global")
	size, to, from := uint32(4*takeAs(t, payloads).words), t.address(shared), t.address(global)
	wanted := t.word(size)
	if t.Take("ZFILL") {
		pointer := t.plus(from.values[0], t.long(uint64(from.offset)))
		zeros := t.and(pointer, t.long(uint64(size-1)))
		from, wanted = at(t.minus(pointer, zeros), 0), t.minus(wanted, t.low(zeros))
	}
	enabled := t.optionalPredicate()
	t.do(name, to, from, in(t.word(size)), in(t.choose(enabled, wanted, t.word(0))))
}

func (t *translator) commitCopies() { t.do("cp.async.commit_group") }

// writeScoreboard returns the scoreboard that counts an instruction until it has written its results.
func writeScoreboard(in *listing.Instruction) int { return int(in.Encoding[1] >> (110 - 64) & 7) }

// awaitScoreboard translates DEPBAR. Unless it waits for copies, it only waits for registers, as the model does by itself.
func (t *translator) awaitScoreboard() {
	if t.Take("LE") && t.nextIs(listing.Scoreboard) {
		scoreboard, pending := t.next(listing.Scoreboard).Number, t.immediate()
		if !t.awaitBulkCopies(scoreboard, pending) && t.countedBy[scoreboard]["LDGDEPBAR"] {
			t.do("cp.async.wait_group", in(t.word(uint32(pending))))
		}
	}
	t.nothing()
}

func (t *translator) querySpace() {
	t.ignore("E")
	s := takeAs(t, map[string]space{"G": global, "S": shared, "L": local, "D": clusterShared})
	flag, d, address, holds := t.optionalFlag(), t.nextRegister(), t.address(generic), t.newValue(syntax.Pred)
	t.require(s != generic && d == discarded)
	t.also("isspacep"+string(s), out(holds), in(t.plus(address.values[0], t.long(uint64(address.offset)))))
	t.set(flag, holds)
}

func (t *translator) fence() {
	t.nothing()
	t.do("membar")
}
