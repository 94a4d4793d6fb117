package ptx

import (
	"math/bits"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/tma"
	"github.com/smfarm/smfarm/simcore/internal/overlay"
	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// copiedBytesPerCost is how much of a bulk copy counts as one instruction against the limit of a block.
const copiedBytesPerCost = 128

// bulk decodes cp.async.bulk and its kin. A copy is done at once; only the trace waits for it.
func (d *decoder) bulk() {
	class := trace.BulkCommit
	switch d.OneOf("commit_group", "wait_group") {
	case "":
		d.bulkCopy()
		return
	case "wait_group":
		if class, d.op.inst.Work = trace.BulkWait, uint32(d.operand(0).Bits); d.Take("read") {
			class = trace.BulkReadWait
		}
	}
	d.require(d.Take("async") && d.Take("bulk"))
	d.does(class, func(*warp, uint64) {})
}

// bulkCopy is a request of each active lane to the tensor memory accelerator. Its operands are named as in its Form.
type bulkCopy struct {
	tma.Form
	far, near, mbarrier *access
	coordinates         []row
	size, multicast     row
}

func (d *decoder) bulkCopy() {
	form, ok := tma.ReadForm(d.in, d.Modifiers)
	if !d.require(ok && (form.Type == syntax.NoType || isReducible(form.Reduction, form.Type))) {
		return
	}
	c := &bulkCopy{Form: form}
	switch {
	case c.Rank > 0:
		c.far = d.tensorMap(d.operand(c.Far))
		for _, o := range tma.Coordinates(d.operand(c.Far)) {
			c.coordinates = append(c.coordinates, d.asControlInput(d.value(o, syntax.S32)))
		}
	case c.Class == trace.BulkToPeer:
		c.far = d.address(c.Far, syntax.SpaceShared, tma.ChunkBytes)
	default:
		c.far = d.address(c.Far, syntax.SpaceGlobal, tma.ChunkBytes)
	}
	c.far.writes = c.Rank == 0 && c.WritesFar()
	if c.Near != tma.Absent {
		c.near = d.address(c.Near, syntax.SpaceShared, tma.ChunkBytes)
		if c.near.writes, c.near.clusterWide = !c.WritesFar(), c.near.clusterWide && !c.WritesFar(); c.Rank > 0 {
			c.near.align = tma.BoxAlignment
		}
	}
	if c.Size != tma.Absent {
		c.size = d.asControlInput(d.source(c.Size, syntax.U32))
	}
	if c.MBarrier != tma.Absent {
		c.mbarrier = d.mbarrierAddress(c.MBarrier, syntax.SpaceShared)
	}
	if c.Multicast != tma.Absent {
		c.multicast = d.asControlInput(d.source(c.Multicast, syntax.U16))
	}
	d.op.cost, d.op.recordsItself = 2*slowCost, true
	d.does(c.Class, c.run)
}

// isReducible reports whether a bulk copy can combine elements of a type in some way.
func isReducible(reduction string, t syntax.Type) bool {
	return combination(reduction, t) != nil && !t.Packed() && t.Bits() >= 16 && t.Bits() <= 64 && (t.Float() || t.Bits() >= 32)
}

func (c *bulkCopy) run(w *warp, active uint64) {
	w.requests = w.requests[:0]
	for lane := range vector.Each(active) {
		r := request{bulkCopy: c, w: w, lane: lane, element: c.Type}
		if !r.describe() || !r.perform() {
			return
		}
		w.requests = append(w.requests, r.record)
	}
	if w.log != nil {
		w.log.Bulk(w.task.inst, active, w.requests...)
	}
}

// request is one lane's bulk copy. Its methods report false once the launch has failed.
type request struct {
	*bulkCopy
	w    *warp
	lane int

	tma.Transfer
	element syntax.Type
	record  trace.Copy
}

// describe finds the bytes to move.
func (r *request) describe() bool {
	w, f := r.w, r.w.frame
	var err error
	if r.Rank == 0 {
		r.Transfer, err = tma.Linear(w.pointerOf(r.far, r.lane), uint32(f.get(r.size, r.lane)))
	} else if m := w.readTensorMap(r.far, r.lane); m != nil {
		var at [tma.MaxRank]int32
		for axis, coordinate := range r.coordinates {
			at[axis] = int32(f.get(coordinate, r.lane))
		}
		r.Transfer, err = m.At(at[:r.Rank])
		if r.element = m.Type.Element(); r.Reduction != "" && !isReducible(r.Reduction, r.element) {
			w.failLane(r.lane, "cannot %s the elements of a tensor of %s", r.Reduction, r.element)
		}
	}
	if err != nil {
		w.failLane(r.lane, "%v", err)
	}
	r.record = trace.Copy{Bytes: r.Bytes, Mapped: r.Rank > 0}
	return w.err == nil
}

func (r *request) perform() bool {
	w := r.w
	var far, near region
	var farAt, nearAt uint64
	if r.Class == trace.BulkToPeer {
		farAt = w.locateBytes(&far, r.far, r.lane, r.Global.Address, uint64(r.Bytes))
	} else if r.Global.RowBytes > 0 {
		farAt = r.locateGlobal(&far)
	}
	if r.near != nil {
		nearAt = w.locateBytes(&near, r.near, r.lane, w.pointerOf(r.near, r.lane), uint64(r.Span))
	}
	if w.err != nil || r.Class == trace.BulkPrefetch {
		return w.err == nil
	}
	if !w.task.skipped {
		w.spent += int(r.Bytes) / copiedBytesPerCost
	}
	switch r.Class {
	case trace.BulkLoad:
		r.load(&far, farAt, near.block, uint32(nearAt))
	case trace.BulkToPeer:
		r.store(&far, farAt, uint32(nearAt))
		r.complete(far.block, r.ranksOf(far.block))
	default:
		r.store(&far, farAt, uint32(nearAt))
	}
	return w.err == nil
}

// locateGlobal checks and records the global side, and returns its offset in its buffer.
func (r *request) locateGlobal(far *region) uint64 {
	a := access{space: syntax.SpaceGlobal, significant: 1<<r.w.module.AddressBits - 1, align: tma.ChunkBytes, writes: r.WritesFar()}
	at := r.w.locateBytes(far, &a, r.lane, r.Global.Address, r.Reach())
	r.record.Box = r.Global
	r.record.Box.Address = far.place + at
	return at
}

// locateBytes checks that so many bytes from a lane's pointer lie in one memory, and returns their offset in it.
func (w *warp) locateBytes(r *region, a *access, lane int, pointer, size uint64) uint64 {
	sized := *a
	sized.size, w.pointers[lane] = size, pointer
	if w.findRegion(r, a, pointer); r.space == trace.NoSpace || w.within(&sized, r, 1<<lane) == 0 {
		w.failAccess(&sized, r, lane)
	}
	return pointer - r.origin
}

// ranksOf returns the blocks that receive the copy, given the one that its destination names.
func (r *request) ranksOf(named *block) uint64 {
	if r.Multicast == tma.Absent {
		return 1 << named.rank
	}
	ranks, blocks := uint64(uint16(r.w.frame.get(r.multicast, r.lane))), len(named.cluster.blocks)
	if ranks == 0 || bits.Len64(ranks) > blocks {
		r.w.failLane(r.lane, "multicasts to the blocks of the mask %#x, in a cluster of %d", ranks, blocks)
		return 0
	}
	return ranks
}

func (r *request) load(far *region, farAt uint64, named *block, offset uint32) {
	w, ranks := r.w, r.ranksOf(named)
	if !w.task.skipped {
		if b := far.buffer; b != nil && !w.inPlace(b, overlay.Reads) {
			w.abort()
			return
		}
		r.fillRows(far.buffer, farAt)
		for rank := range vector.Each(ranks) {
			to := named.cluster.blocks[rank]
			r.Load(to.shared, offset, far.data[farAt:])
			if w.tracking {
				to.tainted.set(uint64(offset), uint64(r.Span), r.readsTaint(far, farAt))
			}
		}
	}
	r.complete(named, ranks)
}

func (r *request) fillRows(b *Buffer, at uint64) {
	if b != nil && b.lazy != nil {
		for row := range r.Rows() {
			b.Fill(int64(at+row), int64(r.Global.RowBytes))
		}
	}
}

func (r *request) readsTaint(far *region, at uint64) bool {
	for row := range r.Rows() {
		if far.buffer.everTainted && r.w.device.tainted.any(far.place+at+row, uint64(r.Global.RowBytes)) {
			return true
		}
	}
	return false
}

// store copies from the block's own shared memory, or combines that with what is there.
func (r *request) store(far *region, farAt uint64, offset uint32) {
	w, b, size := r.w, far.buffer, uint64(r.Global.RowBytes)
	if w.task.skipped || size == 0 {
		return
	}
	a := access{writes: true, updates: r.Reduction != ""}
	staged := b != nil && !w.inPlace(b, a.use())
	if staged && !w.stages(&a, b) {
		w.abort()
		return
	}
	r.fillRows(b, farAt)
	tainted := w.tracking && w.block.tainted.any(uint64(offset), uint64(r.Span))
	combine := r.combiner()
	for to, from := range r.Rows() {
		row := far.data[farAt+to:][:size]
		switch {
		case staged:
			r.ReadRow(w.overlay.Reserve(size), w.block.shared, offset, from)
			w.overlay.Stage(row, 0)
		case combine == nil:
			r.ReadRow(row, w.block.shared, offset, from)
		default:
			w.row = slices.Grow(w.row[:0], len(row))[:size]
			r.ReadRow(w.row, w.block.shared, offset, from)
			combine(row, w.row)
		}
		if tainted || w.tracking && combine == nil {
			w.shadowOf(far).set(far.place+farAt+to, size, tainted)
		}
	}
	if tainted && b != nil {
		b.everTainted = true
	}
}

// combiner returns the reduction of one row into another, or nil if the request is a plain copy.
func (r *request) combiner() func(row, operands []byte) {
	if r.Reduction == "" {
		return nil
	}
	combine, size := combination(r.Reduction, r.element), uint64(r.element.Bytes())
	return func(row, operands []byte) {
		for i := uint64(0); i < uint64(len(row)); i += size {
			storeBytes(row[i:], size, combine(loadBytes(row[i:], size), loadBytes(operands[i:], size)))
		}
	}
}

// complete counts the bytes on the mbarrier of each block that has received them.
func (r *request) complete(named *block, ranks uint64) {
	w := r.w
	b, ok := w.mbarrierOf(r.mbarrier, r.lane)
	if !ok {
		return
	}
	if b.block != named && r.Multicast == tma.Absent {
		w.failLane(r.lane, "copies to block %s, but counts the bytes on an mbarrier of block %s", point(named.position), point(b.block.position))
	}
	for rank := range vector.Each(ranks) {
		w.send(mbarrier{named.cluster.blocks[rank], b.offset}, trace.Signal{Kind: trace.CompleteBytes, Value: r.Bytes}, r.lane)
	}
	if r.record.MBarrier = b.offset; ranks != 1<<w.block.rank {
		r.record.Ranks = uint16(ranks)
	}
}

// signalsPeer turns a decoded store or reduction into st.async or red.async, which then counts its bytes on an mbarrier.
func (d *decoder) signalsPeer(a *access) {
	if !d.require(d.Take("mbarrier::complete_tx::bytes") && (a.space == syntax.SpaceShared || a.space == syntax.SpaceGeneric)) {
		return
	}
	barrier, write := d.mbarrierAddress(2, a.space), d.op.run
	a.unrecorded, d.op.transfer, d.op.recordsItself = true, nil, true
	d.does(trace.BulkToPeer, func(w *warp, active uint64) {
		write(w, active)
		w.requests = w.requests[:0]
		w.eachMBarrier(barrier, active, func(b mbarrier, lanes uint64) {
			c := trace.Copy{Bytes: uint32(a.size) * uint32(bits.OnesCount64(lanes)), MBarrier: b.offset, Ranks: 1 << b.block.rank}
			w.send(b, trace.Signal{Kind: trace.CompleteBytes, Value: c.Bytes}, lowest(lanes))
			w.requests = append(w.requests, c)
		})
		if w.log != nil {
			w.log.Bulk(w.task.inst, active, w.requests...)
		}
	})
}
