package sass

import (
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

// clusterPosition returns the cluster's position if a word is that, and otherwise the word. The assembler
// finds it by multiplying the block's by a reciprocal, in floating point, which package affine cannot follow.
func (t *translator) clusterPosition(v value) value {
	source := func(v value, name string, i int) value {
		if v == none || t.from(v, name) == nil {
			return none
		}
		return t.from(v, name)[i]
	}
	product := source(v, "cvt.rzi.u32.f32", 0)
	for i := range 2 {
		blocks := source(source(source(source(product, "mul.rn.f32", i), "rcp.rp.f32", 0), "cvt.rn.f32.u32", 0), "mov.u32", 0)
		if blocks != none && t.values[blocks].fixed != nil && strings.HasPrefix(t.values[blocks].fixed.Name, "%cluster_nctaid") {
			if position := source(source(product, "mul.rn.f32", 1-i), "cvt.rn.f32.u32", 0); position != none {
				return t.compute32("div.u32", position, t.compute32("mov.u32", blocks))
			}
		}
	}
	return v
}
