package vector

import (
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/smfarm/smfarm/simcore/internal/fp"
)

// portable is the routines in Go. Tests hold the generated ones to it.
var portable = routines{
	lookUp: func(d, a, b, c *Register, table *[8]uint32) {
		narrow(d, a, b, c, func(a, b, c uint32) uint32 { return lookUp(a, b, c, table) })
	},

	broadcast: func(d *Register, value uint64) {
		for i := range Lanes {
			d.setLane(i, value)
		}
	},
	expand: func(d *Register, base uint64, o *offsets) {
		for i, offset := range o {
			d.setLane(i, base+uint64(offset))
		}
	},
	read: func(into *[Lanes]uint64, r *Register, significant uint64) {
		for i := range into {
			into[i] = r.lane(i) & significant
		}
	},
	write: func(d *Register, values *[Lanes]uint64) {
		for i, value := range values {
			d.setLane(i, value)
		}
	},
	blend: func(d, s *Plane, mask uint32) {
		for i := range Each(mask) {
			d[i] = s[i]
		}
	},
	truths: func(p *Plane) (mask uint32) {
		for i, value := range p {
			mask |= value & 1 << i
		}
		return mask
	},
	subtract: func(o *offsets, p *Plane, base, mask uint32) (hash uint32) {
		for i, value := range p {
			offset := (value - base) & -(mask >> i & 1)
			o[i], hash = int32(offset), hash+offset*hashFactor(i)
		}
		return hash
	},
	agree: func(p *Plane, value, mask uint32) bool {
		var differences uint32
		for i := range Each(mask) {
			differences |= p[i] ^ value
		}
		return differences == 0
	},

	shuffleSources: [...]func(d, distance, limit *Register){Up.sources, Down.sources, Butterfly.sources, Indexed.sources},
	permute: func(d, s, lanes *Plane) {
		source := *s
		for i, lane := range lanes {
			d[i] = source[lane%Lanes]
		}
	},

	gatherHalves: func(d *Plane, base *byte, o *offsets) {
		for i, offset := range o {
			d[i] = uint32(binary.LittleEndian.Uint16((*[2]byte)(unsafe.Add(unsafe.Pointer(base), offset))[:]))
		}
	},
	gather1:  func(d *Plane, base *byte, o *offsets) { gather(base, o, d) },
	gather2:  func(d0, d1 *Plane, base *byte, o *offsets) { gather(base, o, d0, d1) },
	gather4:  func(d0, d1, d2, d3 *Plane, base *byte, o *offsets) { gather(base, o, d0, d1, d2, d3) },
	scatter1: func(s *Plane, base *byte, o *offsets) { scatter(base, o, s) },
	scatter4: func(s0, s1, s2, s3 *Plane, base *byte, o *offsets) { scatter(base, o, s0, s1, s2, s3) },
	gatherWindows: func(d *Plane, base *byte, w *windows) {
		for i, word := range &w.word {
			d[i] = binary.LittleEndian.Uint32(wordAt(base, int(w.start[i/8])+4*int(word)))
		}
	},
	storePlane: func(s *Plane, base *byte) {
		for i, value := range s {
			binary.LittleEndian.PutUint32(wordAt(base, 4*i), value)
		}
	},

	loadRows: func(d *Plane, base *byte, rows *[8]int32) {
		for i := range d {
			d[i] = binary.LittleEndian.Uint32(wordAt(base, int(rows[i/4])+i%4*4))
		}
	},
	transposeHalves: func(d, s *Plane) {
		var transposed Plane
		for row := range 8 {
			for column := range 8 {
				transposed[4*column+row/2] |= s[4*row+column/2] >> (column % 2 * 16) & 0xffff << (row % 2 * 16)
			}
		}
		*d = transposed
	},
	widen: [...]func(t *tile, k int, s *Plane){
		F16: widener(16, fp.Half.Decode), BF16: widener(16, fp.BFloat.Decode), TF32: widener(32, fp.TF32.Decode),
		E4M3: byteWidener(fp.E4M3.Decode), E5M2: byteWidener(fp.E5M2.Decode),
		S8: byteWidener(func(x uint64) float64 { return float64(int8(x)) }),
		U8: byteWidener(func(x uint64) float64 { return float64(uint8(x)) }),
	},
	transposeTile: func(c *columns, t *tile, depth int) {
		for column := range t {
			for k, x := range t[column][:depth] {
				c[k][column%2][column/2] = x
			}
		}
	},
	multiplyFloats: func(d0, d1, c0, c1 *Plane, a *tile, b *columns, depth int) {
		for i := range Lanes {
			even, odd := dotProducts(float64(single(c0[i])), float64(single(c1[i])), a[i/4][:depth], b, i%4)
			d0[i], d1[i] = bits32(float32(even)), bits32(float32(odd))
		}
	},
	multiplyIntegers: func(d0, d1, c0, c1 *Plane, a *tile, b *columns, depth int) {
		for i := range Lanes {
			even, odd := dotProducts(0, 0, a[i/4][:depth], b, i%4)
			d0[i], d1[i] = c0[i]+uint32(int32(even)), c1[i]+uint32(int32(odd))
		}
	},
}

// portableKernels has the commonest operations, in loops with no call for each lane.
var portableKernels = map[string]kernel{
	"mov.b32": func(d, a, _, _ *Register) { d.low = a.low },
	"mov.b64": func(d, a, _, _ *Register) { d.low, d.high = a.low, a.high },
	"add.b32": func(d, a, b, c *Register) { narrow(d, a, b, c, func(a, b, _ uint32) uint32 { return a + b }) },
	"mad.b32": func(d, a, b, c *Register) { narrow(d, a, b, c, func(a, b, c uint32) uint32 { return a*b + c }) },
	"and.b32": func(d, a, b, c *Register) { narrow(d, a, b, c, func(a, b, _ uint32) uint32 { return a & b }) },
	"shl.b32": func(d, a, b, c *Register) { narrow(d, a, b, c, func(a, n, _ uint32) uint32 { return a << n }) },
	"add.f32": func(d, a, b, c *Register) {
		narrow(d, a, b, c, func(a, b, _ uint32) uint32 { return bits32(single(a) + single(b)) })
	},
	"sub.f32": func(d, a, b, c *Register) {
		narrow(d, a, b, c, func(a, b, _ uint32) uint32 { return bits32(single(a) - single(b)) })
	},
	"mul.f32": func(d, a, b, c *Register) {
		narrow(d, a, b, c, func(a, b, _ uint32) uint32 { return bits32(single(a) * single(b)) })
	},
	// The product is exact in float64, so it does not matter whether the host fuses the sum.
	"fma.f32": func(d, a, b, c *Register) {
		for i := range Lanes {
			x, y, z := single(a.low[i]), single(b.low[i]), single(c.low[i])
			if sum := float64(x)*float64(y) + float64(z); fp.RoundsSafely(sum) {
				d.low[i] = math.Float32bits(float32(sum))
			} else {
				d.low[i] = uint32(fp.FMA32(x, y, z))
			}
		}
	},
}

func narrow(d, a, b, c *Register, f func(a, b, c uint32) uint32) {
	for i := range Lanes {
		d.low[i] = f(a.low[i], b.low[i], c.low[i])
	}
}

func single(x uint32) float32 { return math.Float32frombits(x) }
func bits32(x float32) uint32 { return uint32(fp.Bits32(x)) }

func lookUp(a, b, c uint32, rows *[8]uint32) uint32 {
	pick := func(by, no, yes uint32) uint32 { return no ^ (no^yes)&by }
	return pick(a,
		pick(b, pick(c, rows[0], rows[1]), pick(c, rows[2], rows[3])),
		pick(b, pick(c, rows[4], rows[5]), pick(c, rows[6], rows[7])))
}

func hashFactor(lane int) uint32 { return uint32(lane*lane*lane+1) * 0x9e3779b1 }

func (m ShuffleMode) sources(d, distance, limit *Register) {
	for lane := range Lanes {
		from, inRange := m.Source(lane, distance.low[lane], limit.low[lane])
		if d.low[lane], d.high[lane] = uint32(from), 0; inRange {
			d.high[lane] = 1
		}
	}
}

func wordAt(base *byte, offset int) []byte {
	return (*[4]byte)(unsafe.Add(unsafe.Pointer(base), offset))[:]
}

func gather(base *byte, o *offsets, planes ...*Plane) {
	for word, plane := range planes {
		for i, offset := range o {
			plane[i] = binary.LittleEndian.Uint32(wordAt(base, int(offset)+4*word))
		}
	}
}

func scatter(base *byte, o *offsets, planes ...*Plane) {
	for word, plane := range planes {
		for i, offset := range o {
			binary.LittleEndian.PutUint32(wordAt(base, int(offset)+4*word), plane[i])
		}
	}
}

func widener(bits int, decode func(uint64) float64) func(t *tile, k int, s *Plane) {
	perLane := 32 / bits
	return func(t *tile, k int, s *Plane) {
		for lane, word := range s {
			for i := range perLane {
				t[lane/4][k+lane%4*perLane+i] = decode(uint64(word >> (i * bits)))
			}
		}
	}
}

func byteWidener(decode func(uint64) float64) func(t *tile, k int, s *Plane) {
	var values [256]float64
	for code := range values {
		values[code] = decode(uint64(code))
	}
	return func(t *tile, k int, s *Plane) {
		for lane, word := range s {
			four := (*[4]float64)(t[lane/4][k+lane%4*4:])
			four[0], four[1], four[2], four[3] = values[uint8(word)], values[uint8(word>>8)], values[uint8(word>>16)], values[word>>24]
		}
	}
}

// dotProducts adds the products of a row with a pair of columns.
func dotProducts(even, odd float64, row []float64, b *columns, pair int) (float64, float64) {
	for k, x := range row {
		even, odd = even+x*b[k][0][pair], odd+x*b[k][1][pair]
	}
	return even, odd
}
