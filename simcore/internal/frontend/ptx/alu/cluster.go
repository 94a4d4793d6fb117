package alu

import (
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// rank decodes mapa and getctarank, which set and get the rank of the block in an address of shared
// memory. A generic address has it in the same bits.
func (d *decoder) rank() Op {
	d.Take("shared::cluster")
	unit := trace.ClusterAddress(1, 0)
	mask := (trace.MaxClusterBlocks - 1) * unit
	switch {
	case d.t != syntax.U32 && d.t != syntax.U64:
		return Op{}
	case d.in.Op == "getctarank":
		return d.op(trace.Logic, 1, unary(func(address uint64) uint64 { return address & mask / unit }))
	}
	op := d.op(trace.IntAdd, 2, binary(func(address, rank uint64) uint64 { return address&^mask | rank*unit&mask }))
	op.Sources[1] = syntax.U32
	return op
}
