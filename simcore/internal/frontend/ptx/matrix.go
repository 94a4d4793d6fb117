package ptx

import (
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/tensor"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// wholeWarp sets what an instruction does that all 32 lanes must execute together.
func (d *decoder) wholeWarp(class trace.Class, cost int, run func(w *warp)) {
	d.Take("sync")
	d.Take("aligned")
	d.meets(noRow, noRow)
	d.op.cost = cost
	d.does(class, func(w *warp, active uint64) {
		if active != w.allLanes() {
			w.failWarp("executes %q with only lanes %s; it needs all 32", w.op.inst.Text, laneRanges(active))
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
		size *= 4 // tensor cores run f64 at a sixteenth of the rate of f16
	}
	d.op.inst.Work = uint32(n * size / 16)
	if x.A.Type.Float() {
		d.op.inst.Flops = uint16(2 * n / tensor.Lanes)
	}
	d.wholeWarp(trace.Tensor, n/16+slowCost, func(w *warp) {
		w.in, w.out = w.frame.rowsOf(w.in[:0], sources), w.frame.rowsOf(w.out[:0], results)
		x.Run(&w.workspace, w.out, w.in[:b], w.in[b:c], w.in[c:])
	})
}

// tile is a matrix in memory that wmma loads or stores. Each lane moves an equal piece of it.
type tile struct {
	*tensor.Fragment
	*access
	stride  row  // elements from one line to the next
	line    int  // elements in a line
	crossed bool // lines are the fragment's columns, not its rows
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
		t.stride = d.steering(d.source(2, syntax.U32))
	}
	class, registers := trace.Load, []row(nil)
	if action == "load" {
		t.access, registers = d.address(1, d.Space(), size), d.results(t.Registers)
	} else {
		class, t.access, registers = trace.Store, d.address(0, d.Space(), size), d.sources(1, t.Registers, t.Type)
	}
	t.reads, t.writes, t.align, d.op.inst.Bytes = action == "load", action == "store", uint64(t.Type.Bytes()), uint8(size)
	d.wholeWarp(class, 4*slowCost, func(w *warp) { w.moveTile(t, registers) })
}

func (w *warp) moveTile(t *tile, registers []row) {
	width, piece := t.Type.Bits(), t.Rows*t.Columns/tensor.Lanes
	matrix, stride := w.workspace.Bits(t.Rows*t.Columns), int(uint32(w.frame.row(t.stride)[0]))
	w.in = w.frame.rowsOf(w.in[:0], registers)
	if t.writes {
		t.Unpack(matrix, w.in)
	}
	w.aim(t.access)
	for lane := range tensor.Lanes {
		first := lane * piece
		w.pointers[lane] += uint64((first/t.line*stride + first%t.line) * width / 8)
	}
	w.follow(t.access, w.allLanes(), func(data []byte, reached uint64) {
		for lane := range each(reached) {
			cell, step := lane*piece, 1
			if t.crossed {
				cell, step = cell%t.line*t.Columns+cell/t.line, t.Columns
			}
			for i := range piece {
				if bytes := data[w.offsets[lane]+uint64(i*width/8):]; t.writes {
					storeBytes(bytes, t.align, matrix[cell+i*step])
				} else {
					matrix[cell+i*step] = loadBytes(bytes, t.align) >> (i * width % 8)
				}
			}
		}
	})
	if t.reads {
		t.Pack(w.in, matrix)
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
	d.wholeWarp(class, 2*slowCost, func(w *warp) {
		w.reach(a, 1<<(8*count)-1, func(data []byte, reached uint64) {
			for source := range each(reached) {
				values := w.frame.row(registers[source/8])
				for column := range 8 {
					lane, shift := halfOf(source%8, column, transposed)
					if bytes := data[w.offsets[source]+uint64(2*column):]; loads {
						values[lane] = values[lane]&^(0xffff<<shift) | loadBytes(bytes, 2)<<shift
					} else {
						storeBytes(bytes, 2, values[lane]>>shift)
					}
				}
			}
		})
	})
}

func (d *decoder) moveMatrix() {
	d.require(d.Take("m8n8") && d.Take("trans") && d.Take("b16"))
	result, source := d.result(), d.source(1, syntax.B32)
	d.wholeWarp(trace.Shuffle, slowCost, func(w *warp) {
		var moved [tensor.Lanes]uint64
		for i := range 64 {
			from, fromShift := halfOf(i/8, i%8, false)
			to, toShift := halfOf(i/8, i%8, true)
			moved[to] |= w.frame.row(source)[from] >> fromShift & 0xffff << toShift
		}
		copy(w.frame.row(result), moved[:])
	})
}
