package vector

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"unsafe"
)

// bench is all that a routine may read or write.
type bench struct {
	r       [6]Register
	o       offsets
	w       windows
	memory  [1024]byte
	lanes   [Lanes]uint64
	table   [8]uint32
	number  uint64
	mask    uint32
	result  uint32
	matrix  MatrixProduct
	product [16]Register
}

// fill draws bits that are often zero, subnormal, infinite or NaN as floats of any size.
func (b *bench) fill(random *rand.Rand) {
	specials := random.IntN(3) * 8
	word := func() uint32 {
		switch random.IntN(256) {
		case specials, specials * 2, specials * 3:
			return []uint32{0, 1 << 31, 0x7f800000, 0x7c00fc00, 0x7fc17e01, 0x00010001}[random.IntN(6)] * uint32(min(specials, 1))
		}
		return random.Uint32() &^ 0x40004000 // finite in every format
	}
	for i := range b.r {
		for lane := range Lanes {
			b.r[i].low[lane], b.r[i].high[lane] = word(), random.Uint32()
		}
	}
	for lane := range Lanes {
		b.o[lane], b.lanes[lane], b.w.word[lane] = 16*(random.Int32N(60)-30), random.Uint64(), random.Uint32N(8)
		b.w.start[lane%4], b.table[lane%8] = 4*random.Int32N(100), -random.Uint32N(2)
	}
	for i := range b.memory {
		b.memory[i] = byte(random.Uint32())
	}
	b.number, b.mask = random.Uint64()>>random.IntN(2)*32, random.Uint32()>>random.IntN(32)
	a := Element(random.IntN(int(U8) + 1))
	b.matrix = MatrixProduct{M: 8 << random.IntN(2), N: 8 << random.IntN(2), K: a.tileDepth() << random.IntN(2), A: a, B: a}
	if a >= S8 {
		b.matrix.B = S8 + Element(random.IntN(2))
	}
}

func (b *bench) plane(i int) *Plane { return &b.r[i].low }
func (b *bench) middle() *byte      { return &b.memory[len(b.memory)/2] }

var routineCases = map[string]func(b *bench){
	"lookUp":    func(b *bench) { host.lookUp(&b.r[0], &b.r[0], &b.r[1], &b.r[2], &b.table) },
	"broadcast": func(b *bench) { host.broadcast(&b.r[0], b.number) },
	"expand":    func(b *bench) { host.expand(&b.r[0], b.number&^0xffffff00, &b.o) },
	"read":      func(b *bench) { host.read(&b.lanes, &b.r[0], b.number) },
	"write":     func(b *bench) { host.write(&b.r[0], &b.lanes) },
	"blend":     func(b *bench) { host.blend(b.plane(0), b.plane(1), b.mask) },
	"truths":    func(b *bench) { b.result = host.truths(b.plane(0)) },
	"subtract":  func(b *bench) { b.result = host.subtract(&b.o, b.plane(0), uint32(b.number), b.mask) },
	"agree": func(b *bench) {
		for lane := range Each(b.mask &^ (1 << (b.number % 40))) {
			b.r[0].low[lane] = 7
		}
		if host.agree(b.plane(0), 7, b.mask) {
			b.result = 1
		}
	},
	"shuffleSources": func(b *bench) { host.shuffleSources[b.mask%4](&b.r[0], &b.r[1], &b.r[2]) },
	"permute":        func(b *bench) { host.permute(b.plane(0), b.plane(0), b.plane(1)) },
	"gatherHalves":   func(b *bench) { host.gatherHalves(b.plane(0), b.middle(), &b.o) },
	"gather1":        func(b *bench) { host.gather1(b.plane(0), b.middle(), &b.o) },
	"gather2":        func(b *bench) { host.gather2(b.plane(0), b.plane(1), b.middle(), &b.o) },
	"gather4":        func(b *bench) { host.gather4(b.plane(0), b.plane(1), b.plane(2), b.plane(3), b.middle(), &b.o) },
	"scatter1":       func(b *bench) { host.scatter1(b.plane(0), b.middle(), &b.o) },
	"scatter4":       func(b *bench) { host.scatter4(b.plane(0), b.plane(1), b.plane(2), b.plane(3), b.middle(), &b.o) },
	"gatherWindows":  func(b *bench) { host.gatherWindows(b.plane(0), b.middle(), &b.w) },
	"storePlane":     func(b *bench) { host.storePlane(b.plane(0), b.middle()) },
	"loadRows":       func(b *bench) { host.loadRows(b.plane(0), b.middle(), (*[8]int32)(b.o[:])) },

	"transposeHalves": func(b *bench) { host.transposeHalves(b.plane(0), b.plane(0)) },
	"a matrix product": func(b *bench) {
		var d, sources []*Register
		for i := range b.product {
			d, sources = append(d, &b.product[i]), append(sources, &b.r[i%len(b.r)])
		}
		new(Unit).Multiply(&b.matrix, d, sources, sources[1:], sources[2:])
	},
}

func TestGeneratedRoutinesGiveTheBitsOfThePortableOnes(t *testing.T) {
	generated := host
	if generated.kernels == nil {
		t.Log("this host has only the portable routines, so they are held to themselves")
	}
	defer func() { host = generated }()
	for name, run := range routineCases {
		random := rand.New(rand.NewPCG(1, 2))
		for range 100 {
			var got bench
			got.fill(random)
			want := got
			host = generated
			run(&got)
			host = portable
			if run(&want); got != want {
				t.Fatalf("%s differs, with number %#x, mask %#x and matrix %+v", name, got.number, got.mask, got.matrix)
			}
		}
	}
	// The matrix product covers those that have no case of their own.
	others := []string{"kernels", "accesses", "widen", "transposeTile", "multiplyFloats", "multiplyIntegers"}
	for field := range reflect.TypeFor[routines]().Fields() {
		if routineCases[field.Name] == nil && !slices.Contains(others, field.Name) {
			t.Errorf("%s has no case", field.Name)
		}
	}
}

func TestPortableKernelsGiveTheBitsOfTheGeneratedOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, kernel := range portableKernels {
		for i := 0; i < 100 && host.kernels != nil; i++ {
			var b bench
			b.fill(random)
			kernel(&b.r[3], &b.r[0], &b.r[1], &b.r[2])
			if callKernel(host.kernels[name], &b.r[4], &b.r[0], &b.r[1], &b.r[2]); b.r[3].low != b.r[4].low {
				t.Fatalf("%s gives %x and %x", name, b.r[3].low, b.r[4].low)
			}
		}
	}
}

func TestLayoutsAreThoseThatTheGeneratorKnows(t *testing.T) {
	if unsafe.Sizeof(uintptr(0)) != 8 {
		return
	}
	var r Register
	var step Step
	var s Site
	got := []uintptr{
		unsafe.Offsetof(r.high), unsafe.Offsetof(r.base), unsafe.Offsetof(r.state), unsafe.Sizeof(r) % 32,
		unsafe.Offsetof(step.code), unsafe.Offsetof(step.d), unsafe.Offsetof(step.a), unsafe.Offsetof(step.b), unsafe.Offsetof(step.c),
		unsafe.Offsetof(step.kind), unsafe.Offsetof(step.site), unsafe.Sizeof(step),
		unsafe.Offsetof(s.form), unsafe.Offsetof(s.misaligned), unsafe.Offsetof(s.offset), unsafe.Offsetof(s.significant), unsafe.Offsetof(s.least),
		unsafe.Offsetof(s.room), unsafe.Offsetof(s.at), unsafe.Offsetof(s.start), unsafe.Offsetof(s.table), unsafe.Offsetof(s.elements),
	}
	if want := []uintptr{128, 256, 264, 0, 0, 8, 12, 16, 20, 24, 40, 48, 0, 4, 8, 16, 24, 32, 40, 48, 56, 64}; !slices.Equal(got, want) {
		t.Errorf("the offsets are %d; generate/step.go has %d", got, want)
	}
}
