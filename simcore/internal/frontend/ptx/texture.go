package ptx

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/smfarm/smfarm/simcore/internal/fp"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
)

// Texture is a view of a buffer as an array of texels, for texture and surface instructions.
// The layers of a layered texture are its last dimension.
type Texture struct {
	Buffer   *Buffer
	Type     syntax.Type // of a channel: an integer of up to 32 bits, f16 or f32
	Channels int         // 1, 2 or 4; 0 stands for 1
	// A Height or Depth of 0 stands for 1, and a Width of 0 for as much as the buffer holds.
	Width, Height, Depth int
	// Offset is the first texel's place in the buffer, and Pitch the distance between rows, or 0 if
	// they follow each other without gaps. Both are in bytes.
	Offset, Pitch int
	Linear        bool // interpolate between texels, rather than take the nearest
	Normalized    bool // coordinates run from 0 to 1
	UnitRange     bool // integers are read as floats from 0, or -1, to 1
	Edge          Edge
}

// Edge says what a texture holds outside its bounds.
type Edge uint8

// The edges.
const (
	Clamp  Edge = iota // the nearest texel
	Wrap               // the texture again
	Mirror             // the texture again, every other time reversed
	Border             // zero
)

// NewTexture returns the handle that a kernel takes as a texture or surface object.
func (d *Device) NewTexture(t Texture) (uint64, error) {
	t.Channels, t.Height, t.Depth = cmp.Or(t.Channels, 1), cmp.Or(t.Height, 1), cmp.Or(t.Depth, 1)
	switch {
	case t.Type != syntax.F16 && t.Type != syntax.F32 && (!t.Type.Integer() || t.Type.Bits() < 8 || t.Type.Bits() > 32):
		return 0, fmt.Errorf("a texture holds integers of up to 32 bits, f16 or f32, not %s", t.Type)
	case t.Channels != 1 && t.Channels != 2 && t.Channels != 4:
		return 0, fmt.Errorf("a texture has 1, 2 or 4 channels, not %d", t.Channels)
	case min(t.Width, t.Height, t.Depth, t.Offset, t.Pitch) < 0:
		return 0, errors.New("a texture's size cannot be negative")
	}
	texels := max(len(t.Buffer.Data)-t.Offset, 0) / t.texelBytes()
	t.Width = cmp.Or(t.Width, max(texels/t.Height/t.Depth, 1))
	row := t.Width * t.texelBytes()
	if t.Pitch = cmp.Or(t.Pitch, row); t.Pitch < row {
		return 0, fmt.Errorf("a pitch of %d bytes is less than a row of %d", t.Pitch, row)
	}
	if (float64(t.Height)*float64(t.Depth)-1)*float64(t.Pitch)+float64(row) > float64(len(t.Buffer.Data)-t.Offset) {
		return 0, fmt.Errorf("a texture of %s texels does not fit buffer %q, which holds %d", extent(t.size()), t.Buffer.Name, texels)
	}
	d.textures = append(d.textures, &t)
	return uint64(len(d.textures)), nil
}

// Bind makes one of the module's .texref or .surfref variables stand for a texture.
func (d *Device) Bind(m *Module, name string, handle uint64) error {
	v, err := m.variable("texture or surface reference", name, func(v *syntax.Variable) bool { return v.Type.Opaque() })
	if err != nil {
		return err
	}
	own := d.handleOf(v)
	d.textures[own-1] = d.texture(handle)
	return nil
}

// handleOf returns a reference's own handle, which stands for nothing until it is bound.
func (d *Device) handleOf(v *syntax.Variable) uint64 {
	if d.named[v] == 0 {
		d.textures = append(d.textures, nil)
		d.named[v] = uint64(len(d.textures))
	}
	return d.named[v]
}

func (d *Device) texture(handle uint64) *Texture {
	if handle-1 < uint64(len(d.textures)) {
		return d.textures[handle-1]
	}
	return nil
}

func (t *Texture) size() [3]int    { return [3]int{t.Width, t.Height, t.Depth} }
func (t *Texture) texelBytes() int { return t.Channels * t.Type.Bytes() }

// offset returns where a texel is in the buffer, or false if it lies beyond a border.
func (t *Texture) offset(at [3]int, edge Edge) (int, bool) {
	offset := t.Offset
	for axis, step := range [3]int{t.texelBytes(), t.Pitch, t.Pitch * t.Height} {
		i, n := at[axis], t.size()[axis]
		switch {
		case i >= 0 && i < n:
		case edge == Border:
			return 0, false
		case edge == Clamp:
			i = min(max(i, 0), n-1)
		case edge == Wrap:
			i = (i%n + n) % n
		default:
			i = (i%(2*n) + 2*n) % (2 * n)
			i = min(i, 2*n-1-i)
		}
		offset += i * step
	}
	return offset, true
}

// texel returns the channels as 32-bit values: integers, or the bits of floats.
func (t *Texture) texel(at [3]int, edge Edge) (channels [4]uint64) {
	offset, inside := t.offset(at, edge)
	t.Buffer.Fill(int64(offset), int64(t.texelBytes()))
	for c := 0; c < t.Channels && inside; c++ {
		size := t.Type.Bytes()
		x := t.Type.Extend(loadBytes(t.Buffer.Data[offset+c*size:], uint64(size)))
		switch {
		case t.Type == syntax.F16:
			x = fp.Bits32(float32(fp.Half.Decode(x)))
		case t.UnitRange && !t.Type.Float():
			x = fp.Bits32(max(float32(int64(x))/float32(maskOf(t.Type)>>bit(t.Type.Signed())), -1))
		}
		channels[c] = x
	}
	return channels
}

// footprint is the texels that a coordinate falls on.
type footprint struct {
	corner  [3]int
	weights [3]float64 // of the next texel along each axis
}

// place sets one axis of the footprint. Between texels, weights have 8 bits, as in hardware.
func (t *Texture) place(f *footprint, axis int, coordinate float64, between bool) {
	if t.Normalized {
		coordinate = float64(coordinate * float64(t.size()[axis]))
	}
	if math.IsNaN(coordinate) {
		coordinate = 0
	}
	if coordinate = min(max(coordinate, math.MinInt32), math.MaxInt32); between {
		coordinate = float64(math.RoundToEven(float64((coordinate-0.5)*256)) / 256)
		f.weights[axis] = coordinate - math.Floor(coordinate)
	}
	f.corner[axis] = int(math.Floor(coordinate))
}

func (t *Texture) interpolate(f *footprint, edge Edge) (channels [4]uint64) {
	if f.weights == [3]float64{} {
		return t.texel(f.corner, edge)
	}
	var sums [4]float64
	for corner := range 8 {
		at, weight := f.corner, 1.0
		for axis, next := range f.weights {
			if corner>>axis&1 == 0 {
				next = 1 - next
			}
			at[axis] += corner >> axis & 1
			weight *= next
		}
		if weight > 0 {
			for c, x := range t.texel(at, edge) {
				sums[c] += float64(weight * fp.Single.Decode(x))
			}
		}
	}
	for c, sum := range sums {
		channels[c] = fp.Bits32(float32(sum))
	}
	return channels
}
