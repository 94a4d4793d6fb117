package sass

import (
	"fmt"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/tensor"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass/listing"
)

var warpgroupOpcodes = opcodeTable{
	"HGMMA": (*translator).multiplyGroupHalves, "QGMMA": (*translator).multiplyGroupQuarters,
	"IGMMA": (*translator).multiplyGroupIntegers, "BGMMA": (*translator).multiplyGroupBits,
	"WARPGROUP": (*translator).awaitProducts, "USETMAXREG": (*translator).setRegisters,
}

func (t *translator) multiplyGroupHalves() {
	sums, factors := t.floatType(), t.takeType(syntax.Type.Float, syntax.F16)
	t.multiplyInGroup(sums, factors, factors, "")
}

func (t *translator) multiplyGroupQuarters() {
	t.multiplyInGroup(t.floatType(), t.floatType(), t.floatType(), "")
}

func (t *translator) multiplyGroupIntegers() {
	t.multiplyInGroup(syntax.S32, t.integerType(), t.integerType(), t.flag("SAT", ".satfinite"))
}

func (t *translator) multiplyGroupBits() {
	t.require(t.Take("AND") && t.Take("POPC"))
	t.multiplyInGroup(syntax.S32, syntax.B1, syntax.B1, ".and.popc")
}

// multiplyInGroup translates "D, A, gdesc[UR], C, accumulates, gsb0". Four uniform registers hold the descriptors of A and B.
// The listing leaves out A unless it is in registers, the predicate if it is true, and gsb0 unless the product closes its group.
func (t *translator) multiplyInGroup(sums, a, b syntax.Type, modifiers string) {
	const warpRows, mostColumns = 16, 256
	var n, k int
	t.First(func(m string) bool { _, err := fmt.Sscanf(m, "64x%dx%d", &n, &k); return err == nil })
	d := t.nextRegister()
	if d == discarded { // the assembler's way to close a group that has no product at its end
		t.nothing()
		t.do("wgmma.commit_group")
		return
	}
	if !t.require(n > 0 && n <= mostColumns) {
		return
	}
	var factor *listing.Operand
	if t.nextIs(listing.Register) {
		factor = t.next(listing.Register)
	}
	descriptors := t.next(listing.Descriptor)
	first, words := registerOf(listing.UniformRegister, descriptors.Number), wordsOf(warpRows*n, sums)
	addends, results := vector(t.readWords(t.nextRegister(), words)...), t.temporaries(syntax.B32, words)
	operands := []operand{written(vector(results...)), {}, in(t.readLong(first.plus(2))), in(t.optionalPredicate())}
	if factor == nil {
		operands[1] = in(t.readLong(first))
	} else {
		operands[1] = vector(t.readWords(registerOf(factor.Kind, factor.Number), tensor.FactorRegisters)...)
	}
	choice := func(set bool, yes, no int64) operand { return in(t.long(uint64(either(set, yes, no)))) }
	if a.Float() {
		operands = append(operands, choice(descriptors.Has("negA") || factor != nil && factor.Negate, -1, 1), choice(descriptors.Has("negB"), -1, 1))
	}
	if a.Bits() == 16 && factor == nil {
		operands = append(operands, choice(descriptors.Has("tnspA"), 1, 0))
	}
	if a.Bits() == 16 {
		operands = append(operands, choice(descriptors.Has("tnspB"), 1, 0))
	}
	if t.described.Commits = t.nextIs(listing.Word); t.described.Commits {
		t.next(listing.Word)
	}
	t.do(fmt.Sprintf("wgmma.mma_async.m64n%dk%d.%s.%s.%s%s.%s", n, k, sums, a, b, modifiers, tensor.SeparateAddends), append(operands, addends)...)
	t.setWords(d, results)
}

// awaitProducts translates WARPGROUP. With .ARRIVE it is a fence, which the executor does without.
func (t *translator) awaitProducts() {
	if !t.Take("ARRIVE") && t.require(t.Take("DEPBAR") && t.Take("LE")) {
		t.next(listing.Word)
		t.do("wgmma.wait_group", in(t.word(uint32(t.immediate()))))
	}
}

// setRegisters translates USETMAXREG. A request for more is tried until it succeeds, which is one wait in the trace.
func (t *translator) setRegisters() {
	t.ignore("CTAPOOL")
	direction := takeAs(t, map[string]string{"DEALLOC": "dec", "TRY_ALLOC": "inc"})
	t.set(t.optionalFlag(), t.truth(true))
	t.do("setmaxnreg."+direction+".u32", in(t.word(uint32(t.immediate()))))
}
