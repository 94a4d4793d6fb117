package ptx

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/tensor"
	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// wholeWarp sets what an instruction does that all 32 lanes must execute together.
func (d *decoder) wholeWarp(class trace.Class, cost int, run func(w *warp)) {
	d.Take("sync")
	d.Take("aligned")
	d.synchronises(noRow, noRow)
	d.op.cost = cost
	d.does(class, func(w *warp, active uint64) {
		if active != w.allLanes() {
			w.failWarp("executes %q with only lanes %s; it needs all 32", w.task.op.inst.Text, laneRanges(active))
			return
		}
		run(w)
	})
}

func (d *decoder) multiply() {
	x := tensor.ReadMultiply(d.Modifiers, d.in.Op == "wmma")
	if !d.require(x != nil) {
		return
	}
	var sources []row
	for i, f := range []*tensor.Fragment{x.A, x.B, x.C} {
		sources = append(sources, d.sources(i+1, f.Registers, f.Type)...)
	}
	results, b, c := d.results(x.D.Registers), x.A.Registers, x.A.Registers+x.B.Registers
	n, size := x.MultiplyAdds(), x.A.Type.Bits()
	if x.A.Type == syntax.F64 {
		size *= 4 // tensor units run f64 at a sixteenth of the rate of f16
	}
	d.op.inst.Work = uint32(n * size / 16)
	if x.A.Type.Float() {
		d.op.inst.Flops = uint16(2 * n / tensor.Lanes)
	}
	product := x.Vector()
	for i, r := range results {
		if at := slices.Index(sources[c:], r); at >= 0 && (at != i || slices.Contains(sources[c+at+1:], r)) || slices.Index(results, r) != i {
			product = nil // a tile's result would overwrite another tile's
		}
	}
	rows, vectorised := slices.Concat(sources, results), product != nil && d.allNarrow(d.op.writes)
	d.wholeWarp(trace.Tensor, n/16+slowCost, func(w *warp) {
		if !vectorised || !w.shortcuts {
			w.onRows(results, sources, w.allLanes(), func(out, in [][]uint64) { x.Run(&w.workspace, out, in[:b], in[b:c], in[c:]) })
			return
		}
		r := w.registersOf(rows)
		w.unit.Multiply(product, r[len(sources):], r[:b], r[b:c], r[c:])
	})
}

// registersOf returns the registers of some rows, valid until the next call.
func (w *warp) registersOf(rows []row) []*vector.Register {
	w.operands = w.operands[:0]
	for _, r := range rows {
		w.operands = append(w.operands, w.frame.register(r))
	}
	return w.operands
}

// tile is a matrix in memory that wmma loads or stores. Each lane moves an equal piece of it.
type tile struct {
	*tensor.Fragment
	*access
	stride  row  // elements from one line to the next
	line    int  // elements in a line
	crossed bool // lines are the fragment's columns, not its rows
	byRows  bool // loadByRows can serve

	registers []row
	pieces    [tensor.Lanes]struct{ line, element int } // where each lane's starts
}

func (d *decoder) warpMatrix() {
	action := d.OneOf("load", "store", "mma")
	if action == "mma" {
		d.multiply()
		return
	}
	matrix, layout := d.OneOf("a", "b", "c", "d"), d.OneOf("row", "col")
	shape, ok := tensor.ReadShape(d.Modifiers)
	if !d.require(ok && action != "" && matrix != "" && layout != "") {
		return
	}
	t := &tile{Fragment: tensor.NewFragment(shape, matrix, d.Type(), true), crossed: layout == "col" != (matrix == "b")}
	if !d.require(t.Fragment != nil) {
		return
	}
	if t.line = t.Columns; t.crossed {
		t.line = t.Rows
	}
	piece := t.Rows * t.Columns / tensor.Lanes
	size := piece * t.Type.Bits() / 8
	d.require(t.line%piece == 0 && size <= maxAccessBytes)
	if t.stride = d.number(uint64(t.line)); len(d.in.Operands) > 2 {
		t.stride = d.asControlInput(d.source(2, syntax.U32))
	}
	class := trace.Load
	if action == "load" {
		t.access, t.registers = d.address(1, d.Space(), size), d.results(t.Registers)
	} else {
		class, t.access, t.registers = trace.Store, d.address(0, d.Space(), size), d.sources(1, t.Registers, t.Type)
	}
	t.reads, t.writes, t.align, d.op.inst.Bytes = action == "load", action == "store", uint64(t.Type.Bytes()), uint8(size)
	t.byRows = t.reads && matrix < "c" && d.allNarrow(d.op.writes) && (t.Type.Bits() == 16 || !t.crossed && t.Type.Bits() <= 32)
	for lane := range t.pieces {
		t.pieces[lane].line, t.pieces[lane].element = lane*piece/t.line, lane*piece%t.line
	}
	d.wholeWarp(class, 4*slowCost, t.run)
}

// run moves the matrix by way of w.staged, where its lines lie side by side.
func (t *tile) run(w *warp) {
	if t.byRows && t.locatable && w.shortcuts && t.loadInPlace(w) {
		return
	}
	if t.writes && !w.task.skipped {
		w.onRows(nil, t.registers, 0, func(_, in [][]uint64) { t.stage(w, in) })
	}
	w.computePointers(t.access)
	width, stride := t.Type.Bits(), int(uint32(w.frame.get(t.stride, 0)))
	for lane, p := range &t.pieces {
		w.pointers[lane] += uint64((p.line*stride + p.element) * width / 8)
	}
	w.resolveLanes(t.access, w.allLanes(), func(data []byte, reached uint64) {
		for lane := range vector.Each(reached) {
			if staged := w.staged[uint64(lane)*t.size:][:t.size]; t.writes {
				copy(data[w.offsets[lane]:], staged)
			} else {
				copy(staged, data[w.offsets[lane]:])
			}
		}
	})
	switch w.recordLanes(); {
	case t.writes || w.task.skipped:
	case t.byRows && w.shortcuts:
		t.loadByRows(w, w.staged[:], t.line*t.Type.Bits()/8)
	default:
		w.onRows(t.registers, nil, w.allLanes(), func(out, _ [][]uint64) { t.unstage(w, out) })
	}
}

// loadInPlace reports false, and does nothing, unless the access has a pattern.
func (t *tile) loadInPlace(w *warp) bool {
	const longestLine = 1 << 23 // keeps the offsets within 32 bits
	base, same := w.unit.Addresses(w.frame.register(t.base), vector.AllLanes, t.wideBase)
	width, stride := t.Type.Bits(), int(uint32(w.frame.get(t.stride, 0)))
	if same == nil || same.Least != same.Most || stride > longestLine || width < 8 {
		return false
	}
	offsets, _ := w.loaded[0].Overwrite()
	for lane, p := range &t.pieces {
		offsets[lane] = uint32((p.line*stride + p.element) * width >> 3)
	}
	_, p := w.unit.Addresses(&w.loaded[0], vector.AllLanes, false)
	span, ok := w.locatePattern(t.access, base, p)
	if ok && !w.task.skipped {
		t.loadByRows(w, span.Bytes(), stride*width/8)
	}
	return ok
}

// cell returns the index in the fragment's matrix of the i-th element in memory.
func (t *tile) cell(i int) int {
	if t.crossed {
		return i%t.line*t.Columns + i/t.line
	}
	return i
}

func (t *tile) stage(w *warp, registers [][]uint64) {
	matrix := w.workspace.Bits(t.Rows * t.Columns)
	t.Unpack(matrix, registers)
	for i := range matrix {
		storeBytes(w.staged[i*t.Type.Bits()/8:], t.align, matrix[t.cell(i)])
	}
}

func (t *tile) unstage(w *warp, registers [][]uint64) {
	matrix, width := w.workspace.Bits(t.Rows*t.Columns), t.Type.Bits()
	for i := range matrix {
		matrix[t.cell(i)] = loadBytes(w.staged[i*width/8:], t.align) >> (i * width % 8)
	}
	t.Pack(registers, matrix)
}

// loadByRows is unstage for a factor, each of whose registers holds eight rows of 16 bytes.
func (t *tile) loadByRows(w *warp, data []byte, pitch int) {
	down := t.Rows / 8
	distinct := int(t.size) / 4 // any further registers are copies
	for i, r := range t.registers {
		top, left := i%distinct%down, i%distinct/down
		if t.crossed {
			top, left = left, top
		}
		w.unit.LoadTile(w.frame.register(r), data[8*top*pitch+16*left:], pitch, t.crossed)
	}
}

// halfOf returns which lane's register, and which half of it, holds an element of an 8×8 matrix.
func halfOf(row, column int, transposed bool) (lane, shift int) {
	if transposed {
		row, column = column, row
	}
	return row*4 + column/2, column % 2 * 16
}

// sharedMatrix decodes ldmatrix and stmatrix. Each of the first lanes points at a row of a matrix.
func (d *decoder) sharedMatrix() {
	count := map[string]int{"x1": 1, "x2": 2, "x4": 4}[d.OneOf("x1", "x2", "x4")]
	if !d.require(count > 0 && d.Take("m8n8") && d.Take("b16")) {
		return
	}
	const rowBytes = 16
	transposed, loads := d.Take("trans"), d.in.Op == "ldmatrix"
	class, a, registers := trace.Load, (*access)(nil), []row(nil)
	if loads {
		a, registers = d.address(1, d.Space(), rowBytes), d.results(count)
	} else {
		class, a, registers = trace.Store, d.address(0, d.Space(), rowBytes), d.sources(1, count, syntax.B32)
	}
	a.reads, a.writes, d.op.inst.Bytes = loads, !loads, rowBytes
	pointing, byRows := uint64(1)<<(8*count)-1, loads && d.allNarrow(d.op.writes)
	d.wholeWarp(class, 2*slowCost, func(w *warp) {
		if byRows {
			if span, ok := w.locate(a, pointing); ok {
				for i := 0; i < count && !w.task.skipped; i++ {
					span.LoadRows(w.frame.register(registers[i]), 8*i, transposed)
				}
				return
			}
		}
		w.accessByLane(a, pointing, func(data []byte, reached uint64) {
			for source := range vector.Each(reached) {
				w.moveRow(registers[source/8], source%8, data[w.offsets[source]:], transposed, loads)
			}
		})
	})
}

// moveRow loads or stores one row of the 8×8 matrix that a register holds.
func (w *warp) moveRow(r row, index int, data []byte, transposed, loads bool) {
	for column := range 8 {
		lane, shift := halfOf(index, column, transposed)
		if value, bytes := w.frame.get(r, lane), data[2*column:]; loads {
			w.frame.set(r, lane, value&^(0xffff<<shift)|loadBytes(bytes, 2)<<shift)
		} else {
			storeBytes(bytes, 2, value>>shift)
		}
	}
}

func (d *decoder) moveMatrix() {
	d.require(d.Take("m8n8") && d.Take("trans") && d.Take("b16"))
	result, source := d.result(), d.source(1, syntax.B32)
	d.wholeWarp(trace.Shuffle, slowCost, func(w *warp) {
		w.loaded[0] = vector.Register{}
		w.unit.Transpose(&w.loaded[0], w.frame.register(source))
		*w.frame.register(result) = w.loaded[0]
	})
}
