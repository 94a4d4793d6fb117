package cudart

import (
	"slices"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/array"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/record/internal/recording"
)

// images holds the texture and surface objects. Objects that are alike share a handle, so a
// program that makes them in a loop repeats the same steps.
type images struct {
	textures []recording.Texture // by handle, less one
	handles  map[recording.Texture]uint64
}

func newImages() images { return images{handles: map[recording.Texture]uint64{}} }

// Textures implements recording.Device.
func (r *Runtime) Textures() []recording.Texture { return r.textures }

// channelFormat is a cudaChannelFormatDesc.
type channelFormat struct {
	Bits [4]int32
	Kind int32
}

func (f channelFormat) texelBytes() int { return int(f.Bits[0]+f.Bits[1]+f.Bits[2]+f.Bits[3]) / 8 }

// channels returns the type and number of the channels, or 0 if a texture cannot have them.
func (f channelFormat) channels() (array.Type, int) {
	const signed, unsigned, float = 0, 1, 2
	t := map[[2]int32]array.Type{
		{signed, 8}: array.I8, {signed, 16}: array.I16, {signed, 32}: array.I32,
		{unsigned, 8}: array.U8, {unsigned, 16}: array.U16, {unsigned, 32}: array.U32,
		{float, 16}: array.F16, {float, 32}: array.F32,
	}[[2]int32{f.Kind, f.Bits[0]}]
	b := f.Bits[0]
	i := slices.Index([][4]int32{{b}, {b, b}, {b, b, b, b}}, f.Bits)
	if i < 0 {
		return 0, 0
	}
	return t, 1 << i
}

// arrayLayout describes a CUDA array. Its handle is its address, and its rows have no gaps.
type arrayLayout struct {
	format               channelFormat
	width, height, depth int // 0 for a dimension that it lacks
	layered              bool
}

func (r *Runtime) mallocArray(c *call) status {
	return r.newArray(c, arrayLayout{width: c.size(2), height: c.size(3)}, c.int(4))
}

func (r *Runtime) malloc3DArray(c *call) status {
	return r.newArray(c, arrayLayout{width: c.size(2), height: c.size(3), depth: c.size(4)}, c.int(5))
}

func (r *Runtime) newArray(c *call, l arrayLayout, flags int) status {
	const layered, cubemap = 1, 4
	r.load(c.Args[1], &l.format)
	switch t, _ := l.format.channels(); {
	case flags&cubemap != 0:
		return r.refuse(c, "cube maps are not supported")
	case t == 0:
		return invalidChannelDescriptor
	case l.width == 0:
		return invalidValue
	}
	l.layered = flags&layered != 0
	a, result := r.malloc(arrayMemory, c.Args[0], product(l.format.texelBytes(), l.width, max(l.height, 1), max(l.depth, 1)))
	if a != nil {
		a.layout = l
	}
	return result
}

// array returns the array with that handle, or nil.
func (r *Runtime) array(handle uint64) *allocation {
	if a := r.find(handle); a != nil && a.Address == handle && a.kind == arrayMemory && a.size > 0 {
		return a
	}
	return nil
}

// arrayBox returns an array from a position on, with x in bytes.
func (r *Runtime) arrayBox(handle uint64, x, y, z int) (box, status) {
	a := r.array(handle)
	if a == nil {
		return box{}, invalidResourceHandle
	}
	b := box{address: handle + uint64(x), pitch: a.layout.width * a.layout.format.texelBytes(), rows: max(a.layout.height, 1)}
	if x >= b.pitch || y >= b.rows || z >= max(a.layout.depth, 1) {
		return box{}, invalidValue
	}
	b.address, _ = b.row(y, z)
	return b, success
}

func (r *Runtime) getChannelDesc(c *call) status {
	if a := r.array(c.Args[1]); a != nil {
		return r.store(c.Args[0], a.layout.format)
	}
	return invalidResourceHandle
}

// resource is the memory that a texture views.
type resource struct {
	allocation *allocation
	arrayLayout
	offset, pitch int
	isLinear      bool // fetched by index, with no filter
}

func (r *Runtime) readResource(c *call) (resource, status) {
	const cudaArray, mipmappedArray, linearMemory, pitchedMemory = 0, 1, 2, 3
	var d struct { // cudaResourceDesc
		Type, _              int32
		Address              uint64
		Format               channelFormat
		_                    int32
		Width, Height, Pitch uint64 // of linear memory, the first is its size in bytes
	}
	r.load(c.Args[1], &d)
	if a := r.array(d.Address); d.Type == cudaArray && a != nil {
		return resource{allocation: a, arrayLayout: a.layout}, success
	}
	a := r.find(d.Address)
	switch t, _ := d.Format.channels(); {
	case d.Type == mipmappedArray:
		return resource{}, r.refuse(c, "mipmaps are not supported")
	case d.Type != linearMemory && d.Type != pitchedMemory || a == nil || a.size == 0:
		return resource{}, invalidValue
	case t == 0:
		return resource{}, invalidChannelDescriptor
	}
	v := resource{allocation: a, offset: int(d.Address - a.Address), isLinear: d.Type == linearMemory}
	if v.format = d.Format; v.isLinear {
		v.width = min(toSize(d.Width), a.size-v.offset) / d.Format.texelBytes()
	} else {
		v.width, v.height, v.pitch = toSize(d.Width), toSize(d.Height), toSize(d.Pitch)
	}
	return v, success
}

func (r *Runtime) createSurfaceObject(c *call) status {
	v, result := r.readResource(c)
	if result != success {
		return result
	}
	return r.newTexture(c, v, ptx.Texture{})
}

func (r *Runtime) createTextureObject(c *call) status {
	v, result := r.readResource(c)
	if result != success {
		return result
	}
	var d struct { // the start of cudaTextureDesc
		AddressModes           [3]int32
		Filter, ReadMode, SRGB int32
		Border                 [4]float32
		Normalized             int32
	}
	r.load(c.Args[2], &d)
	t, _ := v.format.channels()
	layout := ptx.Texture{UnitRange: d.ReadMode != 0 && !t.IsFloat(), Edge: ptx.Border}
	if !v.isLinear {
		layout.Linear, layout.Normalized = d.Filter != 0, d.Normalized != 0
		layout.Edge = edge(d.AddressModes[0], layout.Normalized)
	}
	differs := func(axis int) bool { return edge(d.AddressModes[axis], layout.Normalized) != layout.Edge }
	switch {
	case layout.UnitRange && t.Size() > 2:
		return invalidNormSetting
	case layout.Linear && !t.IsFloat() && !layout.UnitRange:
		return invalidFilterSetting
	case c.Args[3] != 0 || d.SRGB != 0:
		return r.refuse(c, "resource views and sRGB are not supported")
	case !v.isLinear && layout.Edge == ptx.Border && d.Border != [4]float32{}:
		return r.refuse(c, "a border colour other than zero is not supported")
	case v.height > 1 && differs(1), v.depth > 1 && !v.layered && differs(2):
		return r.refuse(c, "address modes that differ between the dimensions are not supported")
	}
	return r.newTexture(c, v, layout)
}

// edge returns what a cudaTextureAddressMode means. Only normalized coordinates can wrap or mirror.
func edge(mode int32, normalized bool) ptx.Edge {
	e := [...]ptx.Edge{ptx.Wrap, ptx.Clamp, ptx.Mirror, ptx.Border}[mode&3]
	if !normalized && e != ptx.Border {
		return ptx.Clamp
	}
	return e
}

func (r *Runtime) newTexture(c *call, v resource, l ptx.Texture) status {
	a := v.allocation
	t := recording.Texture{Buffer: &a.Buffer}
	t.Type, l.Channels = v.format.channels()
	l.Buffer, l.Type = a.device, syntax.TypeNamed(strings.Replace(t.Type.String(), "i", "s", 1))
	l.Width, l.Height, l.Depth, l.Offset, l.Pitch = v.width, v.height, v.depth, v.offset, v.pitch
	if v.layered && v.height == 0 { // the layers are the last dimension
		l.Height, l.Depth = v.depth, 0
	}
	if l.Width <= 0 {
		return invalidValue
	}
	if t.Layout = l; r.handles[t] == 0 {
		handle, err := r.device.NewTexture(l)
		if err != nil {
			return invalidValue
		}
		r.handles[t], r.textures, a.viewed = handle, append(r.textures, t), true
	}
	return r.store(c.Args[0], r.handles[t])
}

func (r *Runtime) destroyTextureObject(c *call) status {
	if c.Args[0] > uint64(len(r.textures)) {
		return invalidValue
	}
	return success
}
