package ptx_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/simcore/internal/fp"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
)

// productTypes holds every dense combination of the types of D, A and B.
var productTypes = strings.Fields(`f32.f16.f16 f16.f16.f16 f32.bf16.bf16 f32.tf32.tf32
	f32.e4m3.e4m3 f32.e4m3.e5m2 f32.e5m2.e4m3 f32.e5m2.e5m2 f16.e4m3.e4m3 f16.e4m3.e5m2 f16.e5m2.e4m3 f16.e5m2.e5m2
	s32.s8.s8 s32.s8.u8 s32.u8.s8 s32.u8.u8 s32.b1.b1`)

// elementType is a type of the elements of a matrix. Its format is nil for an integer.
type elementType struct {
	bits        int
	format      *fp.Format
	least, most int // of the values that tests use, whose sums are exact
}

var elementTypes = map[string]elementType{
	"f32": {32, fp.Single, -9, 9}, "f16": {16, fp.Half, -3, 3}, "bf16": {16, fp.BFloat, -3, 3}, "tf32": {32, fp.TF32, -3, 3},
	"e4m3": {8, fp.E4M3, -3, 3}, "e5m2": {8, fp.E5M2, -3, 3},
	"s32": {32, nil, -9, 9}, "s8": {8, nil, -128, 127}, "u8": {8, nil, 0, 255}, "b1": {1, nil, 0, 1},
}

func (e elementType) random(r *rand.Rand, n int) []int {
	return generate(n, func(int) int { return e.least + r.IntN(e.most-e.least+1) })
}

// put sets the element that starts at some bit of zeroed memory.
func (e elementType) put(data []byte, bit, value int) {
	encoded := uint64(value) & (1<<e.bits - 1)
	if e.format != nil {
		encoded = e.format.Encode(float64(value), fp.Nearest)
	}
	for i := 0; i < e.bits; i += 8 {
		data[(bit+i)/8] |= byte(encoded >> i << (bit % 8))
	}
}

// sharedLayout is one of the manual's canonical layouts of a factor with some rows along M or N.
type sharedLayout struct {
	start, swizzle  int // in bytes; a swizzle of 16 is none
	leading, stride int
	transposed      bool
}

func newSharedLayout(start, swizzle int, transposed bool) sharedLayout {
	l := sharedLayout{start: start, swizzle: swizzle, transposed: transposed, leading: 16, stride: 8 * swizzle}
	if swizzle == 16 {
		l.leading, l.stride = 128, 256
	} else if transposed {
		l.leading = 16 * swizzle
	}
	return l
}

// bit returns where an element of so many bits starts.
func (l sharedLayout) bit(row, k, bits int) int {
	var offset int
	switch along, across := k*bits/8, row*bits/8; {
	case !l.transposed && l.swizzle == 16:
		offset = row/8*l.stride + row%8*16 + along/16*l.leading + along%16
	case !l.transposed:
		offset = row/8*l.stride + row%8*l.swizzle + along
	case l.swizzle == 16:
		offset = across/16*l.stride + across%16 + k/8*l.leading + k%8*16
	default:
		offset = across/l.swizzle*l.leading + across%l.swizzle + k/8*l.stride + k%8*l.swizzle
	}
	return 8*swizzled(l.start+offset, l.swizzle) + k*bits%8
}

// descriptor counts its start from the image's.
func (l sharedLayout) descriptor() uint64 {
	mode := map[int]uint64{128: 1, 64: 2, 32: 3}[l.swizzle]
	return uint64(l.start>>4|l.leading>>4<<16|l.stride>>4<<32) | mode<<62
}

// product is a test of one wgmma.
type product struct {
	name, types  string
	n, k         int
	d, a, b      elementType
	aInRegisters bool
	layoutA      sharedLayout
	layoutB      sharedLayout
	signA, signB int
	accumulates  int // 0 or 1, or 2 for a predicate that is true
	saturates    bool
}

func newProduct(r *rand.Rand, types string, n, swizzle int) *product {
	names := strings.Split(types, ".")
	p := &product{types: types, n: n, d: elementTypes[names[0]], a: elementTypes[names[1]], b: elementTypes[names[2]], signA: 1, signB: 1}
	p.name, p.k = fmt.Sprintf("%s_n%d_swizzle%d", strings.Join(names, "_"), n, swizzle), 256/p.a.bits
	p.aInRegisters, p.accumulates, p.saturates = r.IntN(3) == 0, r.IntN(3), names[0] == "s32" && p.a.bits == 8 && r.IntN(2) == 0
	if p.a.format != nil {
		p.signA, p.signB = 1-2*r.IntN(2), 1-2*r.IntN(2)
	}
	layout := func(start, swizzle int) sharedLayout {
		if p.a.bits == 16 && r.IntN(2) == 0 {
			return newSharedLayout(start, swizzle, true)
		}
		// A later step along K starts within the swizzled row.
		return newSharedLayout(start+32*r.IntN(max(swizzle/32, 1)), swizzle, false)
	}
	p.layoutA, p.layoutB = layout(0, 16<<r.IntN(4)), layout(8<<10, swizzle)
	return p
}

func (p *product) accumulators() int { return p.n * p.d.bits / 64 }

// kernel loads a thread's registers of A and then of D from a buffer, and stores those of D there again.
func (p *product) kernel() string {
	var load, store strings.Builder
	registers := generate(4+p.accumulators(), func(i int) string {
		fmt.Fprintf(&load, "ld.global.b32 %%r%d, [%%own+%d]; ", i, 512*i)
		fmt.Fprintf(&store, "st.global.b32 [%%own+%d], %%r%d; ", 512*i, i)
		return fmt.Sprint("%r", i)
	})
	mnemonic, a, flags := fmt.Sprintf("m64n%dk%d.%s", p.n, p.k, p.types), "%a", ""
	if p.aInRegisters {
		a = "{" + strings.Join(registers[:4], ", ") + "}"
	}
	switch {
	case p.a.bits == 1:
		mnemonic += ".and.popc"
	case p.saturates:
		mnemonic += ".satfinite"
	case p.a.format != nil:
		flags = fmt.Sprintf(", %d, %d", p.signA, p.signB)
	}
	transposes := map[bool]string{false: ", 0", true: ", 1"}
	if p.a.bits == 16 && !p.aInRegisters {
		flags += transposes[p.layoutA.transposed]
	}
	if p.a.bits == 16 {
		flags += transposes[p.layoutB.transposed]
	}
	return stagedKernel(p.name, ".param .u64 registers", fmt.Sprintf(`.reg .b32 %%r<%d>; .reg .b64 %%own, %%a, %%b;
ld.param.u64 %%own, [registers]; setp.ne.u64 %%p, %%own, 0; mad.wide.u32 %%own, %%t, 4, %%own; %s
bfe.u32 %%at, %%base, 4, 14; cvt.u64.u32 %%b, %%at; add.u64 %%a, %%b, %#x; add.u64 %%b, %%b, %#x;
wgmma.fence.sync.aligned;
wgmma.mma_async.sync.aligned.%s {%s}, %s, %%b, %s%s;
wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;
%s`, len(registers), &load, p.layoutA.descriptor(), p.layoutB.descriptor(),
		mnemonic, strings.Join(registers[4:], ", "), a, []string{"0", "1", "%p"}[p.accumulates], flags, &store))
}

// fragmentBit returns where an element of A or D lies in a buffer that has each register of all 128 threads in turn.
// A thread holds so many neighbouring columns, of a row and of the one eight below.
func fragmentBit(row, column, neighbours, bits int) int {
	thread := row/16*32 + row%8*4 + column/neighbours%4
	inThread := ((column/neighbours/4*2+row/8%2)*neighbours + column%neighbours) * bits
	return (inThread/32*128+thread)*32 + inThread%32
}

func (p *product) test(t *testing.T, m *ptx.Module) {
	const rows, firstOfD = 64, 4 * 128 * 32
	r, g := rand.New(rand.NewPCG(uint64(p.n), 0)), newGPU(m)
	a, b, c := p.a.random(r, rows*p.k), p.b.random(r, p.n*p.k), p.d.random(r, rows*p.n)
	image, registers := g.Alloc("image", sharedImageBytes), g.Alloc("registers", int64(512*(4+p.accumulators())))
	for i, x := range a {
		if p.aInRegisters {
			p.a.put(registers.Data, fragmentBit(i/p.k, i%p.k, 32/p.a.bits, p.a.bits), x)
		} else {
			p.a.put(image.Data, p.layoutA.bit(i/p.k, i%p.k, p.a.bits), x)
		}
	}
	for i, x := range b {
		p.b.put(image.Data, p.layoutB.bit(i/p.k, i%p.k, p.b.bits), x)
	}
	want := make([]byte, len(registers.Data))
	for i, x := range c {
		const most = 1<<31 - 1
		if p.saturates && i%3 == 0 {
			x = most - 1
		}
		bit, sum := firstOfD+fragmentBit(i/p.n, i%p.n, 2, p.d.bits), x*min(p.accumulates, 1)
		for k, factor := range a[i/p.n*p.k:][:p.k] {
			sum += p.signA * p.signB * factor * b[i%p.n*p.k+k]
		}
		p.d.put(registers.Data, bit, x)
		p.d.put(want, bit, min(sum, most))
	}
	g.run(t, p.name, 1, 128, image, registers)
	for i := firstOfD / 8; i < len(want); i++ {
		if got := registers.Data[i]; got != want[i] && (got != 0x80 || want[i] != 0 || p.d.format == nil) { // a zero may have either sign
			t.Fatalf("byte %d of register %d of thread %d is %#x, want %#x, in %+v", i%4, i/512-4, i/4%128, got, want[i], p)
		}
	}
}

func kernelsOf(products []*product) string {
	return hopperHeader + strings.Join(generate(len(products), func(i int) string { return products[i].kernel() }), "")
}

func TestWarpgroupProductsOfEachShapeAndType(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for _, types := range productTypes {
		var products []*product
		for n := 8; n <= 256; n += 8 {
			if !strings.HasPrefix(types, "s32") || n <= 32 || n%16 == 0 {
				products = append(products, newProduct(r, types, n, 16<<r.IntN(4)))
			}
		}
		m := load(t, kernelsOf(products))
		for _, p := range products {
			t.Run(p.name, func(t *testing.T) { p.test(t, m) })
		}
	}
}

func TestWarpgroupProductsOfEachTypeAndSwizzle(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 0))
	var products []*product
	for _, types := range productTypes {
		for swizzle := 16; swizzle <= 128; swizzle *= 2 {
			products = append(products, newProduct(r, types, 8+8*r.IntN(3), swizzle))
		}
	}
	inBothCodes(t, kernelsOf(products), func(t *testing.T, m *ptx.Module) {
		for _, p := range products {
			t.Run(p.name, func(t *testing.T) { p.test(t, m) })
		}
	})
}
