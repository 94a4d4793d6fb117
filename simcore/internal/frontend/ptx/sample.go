package ptx

import (
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/fp"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/overlay"
	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// image is the operand "[texture, {coordinates}]".
type image struct {
	handle      row
	coordinates []row
	layer       row // or noRow
}

// image decodes the i-th operand, and takes the modifier that gives its geometry.
func (d *decoder) image(i int, t syntax.Type) *image {
	geometry, o := d.OneOf("1d", "2d", "3d", "a1d", "a2d"), d.operand(i)
	im := &image{handle: d.handle(i), layer: noRow}
	if !d.require(geometry != "" && len(o.Elements) > 1) {
		return im
	}
	given := d.flatten(o.Elements[len(o.Elements)-1])
	if geometry[0] == 'a' && len(given) > 0 {
		im.layer, given = d.asControlInput(d.value(given[0], syntax.U32)), given[1:]
	}
	dimensions := int(geometry[len(geometry)-2] - '0')
	if len(given) < dimensions {
		d.refuseOperands()
		return im
	}
	for _, c := range given[:dimensions] {
		im.coordinates = append(im.coordinates, d.asControlInput(d.value(c, t)))
	}
	d.op.cost = 4 * slowCost
	return im
}

func (d *decoder) handle(i int) row {
	o := d.operand(i)
	if o.Kind != syntax.KindAddress {
		d.refuseOperands()
		return 0
	}
	if v := o.Elements[0].Variable; v == nil || v.Space != syntax.SpaceParam {
		return d.value(o.Elements[0], syntax.U64)
	}
	// A reference that is the kernel's parameter holds a handle.
	address := d.value(o.Elements[0], syntax.U64)
	return d.computed(func(w *warp, into row) {
		var handle uint64
		params := w.device.buffers[0]
		if at := w.frame.get(address, 0) - params.Address; at < uint64(max(len(params.Data)-7, 0)) {
			handle = loadBytes(params.Data[at:], 8)
		}
		w.frame.fill(into, handle)
	})
}

// eachTexture calls visit for each active lane with the texture that it names.
func (w *warp) eachTexture(handle row, active uint64, visit func(lane int, t *Texture)) {
	use := overlay.Reads
	if class := w.task.op.inst.Class; class == trace.Store || class == trace.Atomic {
		use |= overlay.Writes
	}
	for lane := range vector.Each(active) {
		t := w.device.texture(w.frame.get(handle, lane))
		if t == nil {
			w.failLane(lane, "uses a texture or surface that is bound to no buffer")
			return
		}
		if !w.inPlace(t.Buffer, use) && !w.inOrder() {
			return
		}
		visit(lane, t)
	}
	w.recordLanes()
}

// whole returns a lane's integer coordinates, with the layer as the last.
func (im *image) whole(f *frame, t *Texture, lane int) (at [3]int) {
	for axis, r := range im.coordinates {
		at[axis] = int(int32(f.get(r, lane)))
	}
	if axis := len(im.coordinates); im.layer != noRow {
		at[axis] = min(int(uint32(f.get(im.layer, lane))), t.size()[axis]-1)
	}
	return at
}

func (w *warp) recordTexel(lane int, space trace.Space, t *Texture, offset int) {
	w.recorded[lane] = t.Buffer.TraceAddress() + uint64(offset)
	w.recordedSpace, w.recordedLanes = space, w.recordedLanes|1<<lane
}

// sample decodes tex, and tld4, which gathers one channel of four texels. Textures have a single
// level of detail, so operands that choose one are ignored.
func (d *decoder) sample() {
	gathered := -1
	if d.in.Op == "tld4" {
		gathered = strings.Index("rgba", d.OneOf("r", "g", "b", "a"))
	}
	next := 2 + map[string]int{"level": 1, "grad": 2}[d.OneOf("base", "level", "grad")]
	n, resultType, coordinateType := d.Vector(), d.Type(), d.Type()
	d.require(n<<bit(resultType.Packed()) == 4 && coordinateType.Bits() == 32)
	im := d.image(1, coordinateType)
	results, resident := d.resultsAndFlag(n)
	var shifts []row
	for _, o := range d.in.Operands[min(next, len(d.in.Operands)):] {
		d.require(o.Kind == syntax.KindVector && shifts == nil) // not a depth to compare with
		for _, shift := range o.Elements[:min(len(o.Elements), len(im.coordinates))] {
			shifts = append(shifts, d.value(shift, syntax.S32))
		}
	}
	d.op.inst.Bytes = 4
	d.does(trace.Load, func(w *warp, active uint64) {
		f := w.frame
		w.eachTexture(im.handle, active, func(lane int, t *Texture) {
			spot, edge := footprint{corner: im.whole(f, t, lane)}, t.Edge
			if coordinateType.Float() {
				for axis, r := range im.coordinates {
					t.place(&spot, axis, fp.Single.Decode(f.get(r, lane)), t.Linear || gathered >= 0)
				}
			} else if len(im.coordinates) == 1 {
				edge = Border // tex1Dfetch
			}
			for axis, r := range shifts {
				spot.corner[axis] += int(int32(f.get(r, lane)))
			}
			offset, _ := t.offset(spot.corner, Clamp)
			w.recordTexel(lane, trace.Texture, t, offset)
			channels := narrowed(t.fetch(&spot, edge, gathered), resultType)
			for i, r := range results {
				f.set(r, lane, channels[i])
			}
			f.set(resident, lane, 1)
		})
	})
}

// fetch returns the filtered texel, or one channel of the four around it, anticlockwise from the lower left.
func (t *Texture) fetch(spot *footprint, edge Edge, gathered int) (channels [4]uint64) {
	if gathered < 0 {
		return t.interpolate(spot, edge)
	}
	for i, step := range [4][2]int{{0, 1}, {1, 1}, {1, 0}, {0, 0}} {
		channels[i] = t.texel([3]int{spot.corner[0] + step[0], spot.corner[1] + step[1], spot.corner[2]}, edge)[gathered]
	}
	return channels
}

func narrowed(channels [4]uint64, t syntax.Type) [4]uint64 {
	if t.Element() != syntax.F16 {
		return channels
	}
	for i, x := range channels {
		channels[i] = fp.Half.Encode(fp.Single.Decode(x), fp.Nearest)
	}
	if t.Packed() {
		return [4]uint64{channels[1]<<16 | channels[0], channels[3]<<16 | channels[2]}
	}
	return channels
}

// query decodes txq and suq.
func (d *decoder) query() {
	d.Take("level")
	answers := map[string]func(t *Texture) uint64{
		"width":             func(t *Texture) uint64 { return uint64(t.Width) },
		"height":            func(t *Texture) uint64 { return uint64(t.Height) },
		"depth":             func(t *Texture) uint64 { return uint64(t.Depth) },
		"array_size":        func(t *Texture) uint64 { return uint64(t.Depth) },
		"normalized_coords": func(t *Texture) uint64 { return bit(t.Normalized) },
		"filter_mode":       func(t *Texture) uint64 { return bit(t.Linear) },
		"num_mipmap_levels": func(*Texture) uint64 { return 1 },
		"num_samples":       func(*Texture) uint64 { return 1 },
		"memory_layout":     func(*Texture) uint64 { return 1 },
	}
	answer := answers[d.First(func(name string) bool { return answers[name] != nil })]
	d.require(answer != nil && d.Take("b32"))
	result, handle := d.result(), d.handle(1)
	d.does(trace.Param, func(w *warp, active uint64) {
		w.eachTexture(handle, active, func(lane int, t *Texture) { w.frame.set(result, lane, answer(t)) })
	})
}

// surface decodes suld, sust and sured in their unformatted forms, whose x counts bytes.
func (d *decoder) surface() {
	d.skipOrdering()
	d.require(d.Take("b"))
	outside := d.OneOf("trap", "clamp", "zero")
	t, n := d.payload()
	size, loads := uint64(t.Bytes()), d.in.Op == "suld"
	class, im, registers, combine := trace.Store, (*image)(nil), []row(nil), combination("exch", t)
	if loads {
		class, im, registers = trace.Load, d.image(1, syntax.S32), d.results(n)
	} else {
		im, registers = d.image(0, syntax.S32), d.sources(1, n, t)
	}
	if d.in.Op == "sured" {
		class, combine = trace.Atomic, combination(d.OneOf("add", "min", "max", "and", "or"), t)
		d.require(combine != nil)
	}
	d.does(class, func(w *warp, active uint64) {
		w.eachTexture(im.handle, active, func(lane int, s *Texture) {
			at := im.whole(w.frame, s, lane)
			offset, inside := s.byteOffset(at, n*int(size), outside == "clamp")
			if !inside && outside != "zero" {
				w.failLane(lane, "is out of bounds at byte %s of the surface on buffer %q", point(at), s.Buffer.Name)
			}
			w.recordTexel(lane, trace.Global, s, offset)
			if inside {
				s.Buffer.Fill(int64(offset), int64(n)*int64(size))
			}
			for i, r := range registers {
				var old uint64
				if inside {
					cell := s.Buffer.Data[offset+i*int(size):]
					if old = loadBytes(cell, size); !loads {
						storeBytes(cell, size, combine(old, w.frame.get(r, lane)&maskOf(t)))
					}
				}
				if loads {
					w.frame.set(r, lane, old)
				}
			}
		})
	})
}

// byteOffset returns where some bytes of a surface are in its buffer, if they are within it.
func (t *Texture) byteOffset(at [3]int, size int, clamp bool) (int, bool) {
	x, last, edge := at[0], t.Width*t.texelBytes()-size, Border
	if clamp {
		x, edge = min(max(x, 0), last), Clamp
	}
	start, inside := t.offset([3]int{0, at[1], at[2]}, edge)
	if !inside || x < 0 || x > last {
		return 0, false
	}
	return start + x, true
}
