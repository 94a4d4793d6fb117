package sass

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/tensor"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass/listing"
)

var matrixOpcodes = opcodeTable{
	"HMMA": (*translator).multiplyHalves, "QMMA": (*translator).multiplyQuarters, "IMMA": (*translator).multiplyIntegers,
	"BMMA": (*translator).multiplyBits, "DMMA": (*translator).multiplyDoubles,
	"LDSM": (*translator).loadMatrices, "STSM": (*translator).storeMatrices, "MOVM": (*translator).transposeMatrix,
}

// shape takes the modifier that gives m, n and k, as in 16816 or 16x8x16.
func (t *translator) shape() (s tensor.Shape) {
	t.require(t.First(func(modifier string) bool {
		digits := strings.ReplaceAll(modifier, "x", "")
		for m, prefix := range map[int]string{8: "88", 16: "168"} {
			if k, err := strconv.ParseUint(strings.TrimPrefix(digits, prefix), 10, 9); err == nil && strings.HasPrefix(digits, prefix) {
				s = tensor.Shape{M: m, N: 8, K: int(k)}
			}
		}
		return s.K > 0
	}) != "")
	return s
}

// fragment takes the registers that hold a matrix of so many elements.
func (t *translator) fragment(elements int, typ syntax.Type) operand {
	o := t.next(listing.Register)
	t.require(!o.Absolute && (!o.Negate || typ.Float()))
	values := t.elements(registerOf(o.Kind, o.Number), wordsOf(elements, typ), typ == syntax.F64)
	for i, v := range values {
		values[i] = t.withSign(o, either(typ == syntax.TF32, syntax.F32, typ), v)
	}
	return vector(values...)
}

func wordsOf(elements int, typ syntax.Type) int { return elements * typ.Bits() / (32 * tensor.Lanes) }

// multiplyMatrices translates D = A×B + C, with sums of one type and factors of others.
func (t *translator) multiplyMatrices(s tensor.Shape, sums, a, b syntax.Type, modifiers string) {
	d, results := t.nextRegister(), t.newElements(wordsOf(s.M*s.N, sums), sums == syntax.F64)
	name := fmt.Sprintf("mma.sync.aligned.m%dn%dk%d.row.col.%s.%s.%s.%[4]s%[7]s", s.M, s.N, s.K, sums, a, b, modifiers)
	t.do(name, written(vector(results...)), t.fragment(s.M*s.K, a), t.fragment(s.N*s.K, b), t.fragment(s.M*s.N, sums))
	t.require(t.is(t.optionalPredicate(), 1))
	t.setElements(d, results)
}

func (t *translator) multiplyHalves() {
	s, sums := t.shape(), t.floatType()
	if s.M == 8 {
		t.voltaStep(sums, t.floatType())
		return
	}
	factors := t.takeType(syntax.Type.Float, syntax.F16)
	t.multiplyMatrices(s, sums, factors, factors, "")
}

func (t *translator) multiplyQuarters() {
	t.multiplyMatrices(t.shape(), t.floatType(), t.floatType(), t.floatType(), "")
}

func (t *translator) multiplyIntegers() {
	t.multiplyMatrices(t.shape(), syntax.S32, t.integerType(), t.integerType(), t.flag("SAT", ".satfinite"))
}

func (t *translator) multiplyBits() {
	t.require(t.Take("POPC"))
	t.multiplyMatrices(t.shape(), syntax.S32, syntax.B1, syntax.B1, "."+strings.ToLower(t.OneOf("AND", "XOR"))+".popc")
}

func (t *translator) multiplyDoubles() {
	t.multiplyMatrices(t.shape(), syntax.F64, syntax.F64, syntax.F64, takeAs(t, roundings))
}

// voltaStep translates HMMA.884, which computes two of the registers of PTX's mma.m8n8k4.
func (t *translator) voltaStep(to, from syntax.Type) {
	const elements, multiplyAdds = 4 * 8 * 8, 4 * 8 * 8 * 4
	step, d := takeAs(t, map[string]int{"STEP0": 0, "STEP1": 1, "STEP2": 2, "STEP3": 3}), t.nextRegister()
	layout := func() string { return either(len(t.left) > 0 && t.left[0].Has("COL"), ".col", ".row") }
	layoutA, a, layoutB, b := layout(), t.fragment(elements/2, syntax.F16), layout(), t.fragment(elements/2, syntax.F16)
	results, addends := t.temporaries(syntax.B32, wordsOf(elements, to)), make([]value, wordsOf(elements, from))
	if !t.require(2*step < len(results)) {
		return
	}
	for i := range addends {
		addends[i] = t.word(0)
	}
	each := 2 * len(addends) / len(results)
	copy(addends[step*each:], t.readWords(t.nextRegister(), each))
	t.do(fmt.Sprintf("mma.sync.aligned.m8n8k4%s%s.%s.f16.f16.%s", layoutA, layoutB, to, from), written(vector(results...)), a, b, vector(addends...))
	t.setWords(d, results[2*step:][:2])
	t.described.Work = uint32(multiplyAdds * 2 / len(results))
	t.described.Flops = uint16(2 * t.described.Work / tensor.Lanes)
}

// matrixModifiers takes those of LDSM or STSM, and returns PTX's and the number of matrices.
func (t *translator) matrixModifiers() (modifiers string, count int) {
	layout := t.OneOf("M88", "MT88")
	t.require(t.Take("16") && layout != "")
	count = takeAs(t, map[string]int{"": 1, "2": 2, "4": 4})
	return fmt.Sprintf(".sync.aligned.m8n8.x%d%s.shared.b16", count, either(layout == "MT88", ".trans", "")), count
}

func (t *translator) loadMatrices() {
	modifiers, count := t.matrixModifiers()
	d, results := t.nextRegister(), t.temporaries(syntax.B32, count)
	t.do("ldmatrix"+modifiers, written(vector(results...)), t.address(shared))
	t.setWords(d, results)
}

func (t *translator) storeMatrices() {
	modifiers, count := t.matrixModifiers()
	t.do("stmatrix"+modifiers, t.address(shared), vector(t.readWords(t.nextRegister(), count)...))
}

func (t *translator) transposeMatrix() {
	t.require(t.Take("16") && t.Take("MT88"))
	d, result := t.nextRegister(), t.newValue(syntax.B32)
	t.do("movmatrix.sync.aligned.m8n8.trans.b16", out(result), in(t.integer()))
	t.set(d, result)
}
