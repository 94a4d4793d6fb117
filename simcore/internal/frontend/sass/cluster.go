package sass

import (
	"cmp"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
)

var clusterOpcodes = opcodeTable{
	"UCGABAR_ARV":  func(t *translator) { t.do("barrier.cluster.arrive") },
	"UCGABAR_WAIT": func(t *translator) { t.do("barrier.cluster.wait") },
	// These let a launch overlap the one before it.
	"ACQBULK": (*translator).nothing, "PREEXIT": (*translator).nothing,
}

// clusterSpecials holds the words of bank 0 that describe clusters, from sm_90 on.
var clusterSpecials = map[int]string{
	0x140: "%is_explicit_cluster", 0x144: "%cluster_nctaid.x", 0x148: "%cluster_nctaid.y", 0x14c: "%cluster_nctaid.z",
	0x15c: "%nclusterid.x", 0x160: "%nclusterid.y", 0x164: "%nclusterid.z", 0x188: "%cluster_nctarank",
}

// clusterReciprocalsAt is where bank 0 has, for each axis, the reciprocal of a cluster's blocks as a float.
const clusterReciprocalsAt = 0x150

// clusterWord returns a word of bank 0 that describes clusters, or zero for any other.
func (t *translator) clusterWord(offset int) value {
	const axes = "xyz"
	switch axis := (offset - clusterReciprocalsAt) / 4; {
	case t.Arch < 90:
	case clusterSpecials[offset] != "":
		return t.special(clusterSpecials[offset])
	case offset >= clusterReciprocalsAt && axis < len(axes):
		return t.compute32("rcp.rp.f32", t.convert(".rn", syntax.F32, syntax.U32, t.special("%cluster_nctaid."+axes[axis:axis+1])))
	}
	return t.word(0)
}

// restoreClusterPositions has a routine read its cluster's position from PTX's special register. The assembler
// multiplies the block's position by one of those reciprocals, in floating point, which package affine cannot follow.
func (r *routine) restoreClusterPositions() {
	definitions := r.definitions()
	// special returns the name of the special register that some operations, the last first, have made a value from.
	special := func(v value, names ...string) string {
		for _, name := range append(names, "cvt.rn.f32.u32", "mov.u32") {
			o := definitions.of(v, name)
			if o == nil {
				return ""
			}
			v = o.sources[0]
		}
		return cmp.Or(r.values[v].fixed, &syntax.Operand{}).Name
	}
	for _, b := range r.blocks {
		for _, o := range b.ops {
			for i := 0; i < 2 && o.name == "cvt.rzi.u32.f32"; i++ {
				product := definitions.of(o.sources[0], "mul.rn.f32")
				if product == nil {
					break
				}
				if axis, ok := strings.CutPrefix(special(product.sources[i]), "%ctaid"); ok && special(product.sources[1-i], "rcp.rp.f32") == "%cluster_nctaid"+axis {
					o.name, o.sources = "mov.u32", []value{r.newValue(syntax.B32)}
					r.values[o.sources[0]].fixed = &syntax.Operand{Kind: syntax.KindSpecial, Name: "%clusterid" + axis}
				}
			}
		}
	}
}
