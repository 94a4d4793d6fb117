package affine

import (
	"math"
	"math/bits"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/tma"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// bulkCopy is a request of each active lane to the tensor memory accelerator. Its operands are named as in its Form.
type bulkCopy struct {
	tma.Form
	in                  *instruction
	far, near, mbarrier memoryOperand
	coordinates         []slot
	size, multicast     slot
}

func (d *decoder) bulkCopy() {
	in := d.in
	form, ok := tma.ReadForm(in.Instruction, in.ReadModifiers())
	if !ok { // st.async or red.async
		d.refused = true
		return
	}
	c := &bulkCopy{Form: form, in: in}
	switch {
	case c.Rank > 0:
		c.far = d.address(c.Far, syntax.SpaceGeneric, tma.MapAlignment)
		for _, o := range tma.Coordinates(in.Operands[c.Far]) {
			c.coordinates = append(c.coordinates, d.source(o, syntax.S32).slot)
		}
	case c.Class == trace.BulkToPeer:
		c.far = d.address(c.Far, syntax.SpaceShared, tma.ChunkBytes)
	default:
		c.far = d.address(c.Far, syntax.SpaceGlobal, tma.ChunkBytes)
	}
	if c.Near != tma.Absent {
		c.near = d.address(c.Near, syntax.SpaceShared, tma.ChunkBytes)
		if c.near.clusterWide = c.near.clusterWide && !c.WritesFar(); c.Rank > 0 {
			c.near.align = tma.BoxAlignment
		}
	}
	if c.Size != tma.Absent {
		c.size = d.source(in.Operands[c.Size], syntax.U32).slot
	}
	if c.MBarrier != tma.Absent {
		c.mbarrier = d.address(c.MBarrier, syntax.SpaceShared, ptx.MBarrierBytes)
	}
	if c.Multicast != tma.Absent {
		c.multicast = d.source(in.Operands[c.Multicast], syntax.U16).slot
	}
	in.action, in.record = async, c.record
}

// record checks and records the copies of some lanes, which must all move alike.
func (c *bulkCopy) record(w *warp, active uint64) {
	var moved variation
	w.copies = w.copies[:0]
	for lane := range each(active) {
		request, v := c.request(w, lane)
		if w.err != nil {
			return
		}
		if w.copies = append(w.copies, request); lane == lowest(active) {
			moved = v
		}
		w.bound(w.add(v, moved, -1), onlyZero)
	}
	w.template.Bulk(w.traceIndex(), active, w.motion(moved), w.copies...)
}

// request returns a lane's copy, and how its global address varies.
func (c *bulkCopy) request(w *warp, lane int) (trace.Copy, variation) {
	t, v := c.transfer(w, lane)
	request, receiver := trace.Copy{Bytes: t.Bytes, Mapped: c.Rank > 0}, w.rank
	if c.Near != tma.Absent {
		receiver, _ = w.locateShared(&c.near, lane, uint64(t.Span))
	}
	if c.Class == trace.BulkToPeer {
		receiver, _ = w.locateShared(&c.far, lane, uint64(t.Bytes))
	} else if t.Global.RowBytes > 0 {
		global := memoryOperand{space: syntax.SpaceGlobal, significant: 1<<w.Entry.AddressBits() - 1, align: tma.ChunkBytes, writes: c.WritesFar()}
		m, offset := w.keepInside(&global, t.Global.Address, v, t.Reach())
		request.Box = t.Global
		if request.Box.Address = m.TraceAddress + offset; global.writes && m.Buffer != nil {
			w.noteWrite(c.in, m.Buffer)
		}
	}
	if c.MBarrier != tma.Absent {
		c.complete(w, lane, receiver, &request)
	}
	return request, v
}

// complete sets the blocks that receive a copy, given the one that its destination names, and their mbarrier.
func (c *bulkCopy) complete(w *warp, lane, receiver int, request *trace.Copy) {
	owner, offset := w.locateShared(&c.mbarrier, lane, ptx.MBarrierBytes)
	ranks := uint16(1) << receiver
	if c.Multicast != tma.Absent {
		ranks, owner = uint16(w.fixed(c.multicast, 1<<lane)[lane]), receiver
	}
	if owner != receiver || ranks == 0 || bits.Len16(ranks) > w.Trace.ClusterBlocks() {
		w.fail(errFault)
	}
	if request.MBarrier = offset; ranks != 1<<w.rank {
		request.Ranks = ranks
	}
}

// transfer returns the bytes that a lane moves, and how their global address varies.
func (c *bulkCopy) transfer(w *warp, lane int) (t tma.Transfer, v variation) {
	var err error
	if c.Rank == 0 {
		base := w.read(c.far.base, 1<<lane)
		v, _ = variationAt(base.parts, lane)
		t, err = tma.Linear((base.values[lane]+c.far.offset)&c.far.significant, uint32(w.fixed(c.size, 1<<lane)[lane]))
	} else if m := w.readTensorMap(c.in, &c.far, lane); w.err == nil {
		var at [tma.MaxRank]int32
		for axis, s := range c.coordinates[:min(c.Rank, m.Rank)] {
			coordinate := w.read(s, 1<<lane)
			along, _ := variationAt(coordinate.parts, lane)
			at[axis] = int32(coordinate.values[lane])
			v = w.add(v, w.keepClipping(&m, axis, int64(at[axis]), along), int64(m.Stride(axis)))
		}
		t, err = m.At(at[:c.Rank])
	}
	if err != nil {
		w.fail(errFault)
	}
	if t.Global.RowBytes == 0 || c.Class == trace.BulkToPeer {
		return t, constant
	}
	return t, v
}

// keepClipping makes sure that as much of a box lies in the tensor, along one axis, in all blocks
// and trips. It returns how the coordinate then varies.
func (w *warp) keepClipping(m *tma.Map, axis int, at int64, v variation) variation {
	switch size, last := int64(m.Size[axis]), min(m.LastInside(axis), math.MaxInt32); {
	case at >= 0 && at <= last:
		w.bound(v, interval{-at, last - at})
	case at >= size:
		w.bound(v, interval{size - at, math.MaxInt32 - at})
	default:
		w.fix(&v)
	}
	if axis == 0 {
		w.keepMultiple(v, tma.ChunkBytes/int64(m.Stride(0)))
	}
	return v
}

// readTensorMap returns the map that a lane points at.
func (w *warp) readTensorMap(in *instruction, a *memoryOperand, lane int) tma.Map {
	m, offset, moved := w.locateBytes(a, lane, tma.MapBytes)
	encoded := new(tma.Encoded)
	if w.scratchBuffers[m.Buffer] {
		encoded = w.builtMap(in, wordPlace{m.Buffer, offset}, moved)
	} else if data := w.finalContent(in, &m); w.err == nil {
		if w.fix(&moved); m.Buffer != nil {
			m.Buffer.Fill(int64(offset), tma.MapBytes)
		}
		encoded = (*tma.Encoded)(data[offset:])
	}
	decoded, err := encoded.Decode()
	if err != nil {
		w.fail(errFault)
	}
	return decoded
}
