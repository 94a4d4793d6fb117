package sass

import "slices"

// The assembler divides words by multiplying by a reciprocal, which it refines from a floating-point one:
//
//	I2F.RP  f, d;  MUFU.RCP f, f;  IADD3 f, f, 0xffffffe;  F2I guess, f
//	IMAD    error, guess, -d
//	IMAD.HI reciprocal, guess, error, {0, guess}
//	IMAD.HI quotient, reciprocal, x
//
// That quotient may be up to 2 too small, and predicated additions correct it. Package affine cannot follow
// such an error, so the estimate is replaced by the true quotient, which the corrections leave alone.

// restoreDivisions does that for a routine whose live ranges have been separated.
func (r *routine) restoreDivisions() {
	definitions := r.definitions()
	divisors := map[*op]value{} // by the op that converts it
	for _, b := range r.blocks {
		for _, o := range b.ops {
			for i := 0; i < 2 && o.name == "mul.hi.u32"; i++ {
				start := r.startOfReciprocal(o.sources[i], definitions)
				if start == nil {
					continue
				}
				if _, known := divisors[start]; !known {
					divisors[start] = r.newValue(r.values[o.results[0]].typ)
				}
				o.name, o.sources = "div.u32", []value{o.sources[1-i], divisors[start]}
			}
		}
	}
	for _, b := range r.blocks {
		for i := 0; i < len(b.ops); i++ {
			if divisor, known := divisors[b.ops[i]]; known { // its register may be used again before the division
				kept := &op{name: "mov.b32", results: []value{divisor}, sources: []value{b.ops[i].sources[0]}, guard: none, removable: true, inst: b.ops[i].inst}
				b.ops = slices.Insert(b.ops, i+1, kept)
			}
		}
	}
}

// startOfReciprocal returns the conversion of the divisor if a value is its refined reciprocal, and otherwise nil.
func (r *routine) startOfReciprocal(v value, definitions definitions) *op {
	sum := definitions.of(v, "add.s32")
	if sum == nil || definitions.of(sum.sources[0], "mul.hi.u32") == nil {
		return nil
	}
	step := definitions.of(sum.sources[1], "cvt.rzi.u32.f32")
	for _, names := range [][]string{{"add.s32"}, {"rcp.approx.ftz.f32"}, {"cvt.rp.f32.u32", "cvt.rp.f32.s32"}} {
		if step == nil || step.name == "add.s32" && !r.is(step.sources[1], 0xffffffe) {
			return nil
		}
		step = definitions.of(step.sources[0], names...)
	}
	return step
}
