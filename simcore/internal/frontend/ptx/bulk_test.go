package ptx_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/simcore/internal/fp"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/tma"
)

// boxKernel returns a kernel whose first thread loads, stores or reduces one box, at the start of shared memory.
func boxKernel(operation string, rank int) string {
	coordinates := strings.Join(generate(rank, func(i int) string { return fmt.Sprintf("%%c%d", i) }), ", ")
	code := fmt.Sprintf("cp.reduce.async.bulk.tensor.%dd.global.shared::cta.%s.bulk_group [%%map, {%s}], [%%base];", rank, operation, coordinates)
	switch operation {
	case "load":
		code = fmt.Sprintf(`mbarrier.init.shared.b64 [full], 1; fence.proxy.async; ld.param.u32 %%bytes, [bytes];
cp.async.bulk.prefetch.tensor.%[1]dd.L2.global [%%map, {%[2]s}];
mbarrier.arrive.expect_tx.shared.b64 _, [full], %%bytes;
cp.async.bulk.tensor.%[1]dd.shared::cluster.global.mbarrier::complete_tx::bytes [%%base], [%%map, {%[2]s}], [full];
WAIT: mbarrier.try_wait.parity.shared.b64 %%p, [full], 0; @!%%p bra WAIT;`, rank, coordinates)
	case "store":
		code = fmt.Sprintf("cp.async.bulk.tensor.%dd.global.shared::cta.bulk_group [%%map, {%s}], [%%base];", rank, coordinates)
	}
	return stagedKernel(fmt.Sprint(operation, rank), ".param .align 64 .b8 map[128], .param .align 4 .b8 at[20], .param .u32 bytes",
		`.reg .b32 %c<5>, %bytes; .reg .b64 %map; mov.u64 %map, map; cvta.param.u64 %map, %map;
ld.param.u32 %c0, [at]; ld.param.u32 %c1, [at+4]; ld.param.u32 %c2, [at+8]; ld.param.u32 %c3, [at+12]; ld.param.u32 %c4, [at+16];
setp.ne.u32 %p, %t, 0; @%p bra DONE; prefetch.tensormap [%map];
`+code+"\ncp.async.bulk.commit_group; cp.async.bulk.wait_group 0;\nDONE:")
}

// reductions gives what each does to elements, in a type that it may have.
var reductions = []struct {
	name    string
	of      tma.Type
	combine func(old, x uint64) uint64
}{
	{"add", tma.U64, func(old, x uint64) uint64 { return old + x }},
	{"add", tma.F32, floatSum(fp.Single)},
	{"add", tma.F16, floatSum(fp.Half)},
	{"add", tma.BF16, floatSum(fp.BFloat)},
	{"min", tma.S32, func(old, x uint64) uint64 { return uint64(min(int32(old), int32(x))) }},
	{"max", tma.U32, func(old, x uint64) uint64 { return max(old, x) }},
	{"inc", tma.U32, func(old, x uint64) uint64 { return map[bool]uint64{true: old + 1}[old < x] }},
	{"dec", tma.U32, func(old, x uint64) uint64 { return min(old-1, x) }},
	{"and", tma.U32, func(old, x uint64) uint64 { return old & x }},
	{"or", tma.U64, func(old, x uint64) uint64 { return old | x }},
	{"xor", tma.U32, func(old, x uint64) uint64 { return old ^ x }},
}

func floatSum(f *fp.Format) func(old, x uint64) uint64 {
	return func(old, x uint64) uint64 { return f.Encode(f.Decode(old)+f.Decode(x), fp.Nearest) }
}

// randomBox returns a map with padded rows, its tensor's bytes, and a place for a box that often passes its edges.
func randomBox(r *rand.Rand, rank int, of tma.Type, loads bool) (m tma.Map, size int, at [tma.MaxRank]int32) {
	m = tma.Map{Type: of, Rank: rank, Swizzle: tma.Swizzle(r.IntN(4)), FillNaN: of.Element().Float() && r.IntN(2) == 0}
	size = of.Element().Bytes()
	perChunk := tma.ChunkBytes / size
	for axis := range rank {
		unit, box := 1, 1+r.IntN(4)
		if m.Steps[axis] = uint32(1 + r.IntN(2)); axis == 0 {
			if unit, m.Steps[0] = perChunk, 1; m.Swizzle != tma.NoSwizzle {
				box = int(m.Swizzle.Bytes() / tma.ChunkBytes)
			}
		} else {
			m.Strides[axis-1] = uint64(size)
		}
		if m.Box[axis], m.Size[axis], at[axis] = uint32(box*unit), uint64(unit*(box+1+r.IntN(2))), int32(unit*r.IntN(4)); loads {
			at[axis] -= int32(unit) // a store may not start before the tensor
		}
		size = size*int(m.Size[axis]) + tma.ChunkBytes*r.IntN(2)
	}
	return m, size, at
}

// eachElement gives, for each element of a box in order, its offset in the tensor or else -1.
func eachElement(m *tma.Map, at [tma.MaxRank]int32, axis, offset int, visit func(offset int)) {
	if axis < 0 {
		visit(offset)
		return
	}
	for i := 0; i < int(m.Box[axis]); i += int(m.Steps[axis]) {
		inner, index := -1, int(at[axis])+i
		if offset >= 0 && index >= 0 && index < int(m.Size[axis]) {
			inner = offset + index*int(m.Stride(axis))
		}
		eachElement(m, at, axis-1, inner, visit)
	}
}

// testBox holds a kernel to the same copy done element by element. Combine is nil for a load.
func testBox(t *testing.T, module *ptx.Module, r *rand.Rand, operation string, rank int, of tma.Type, combine func(old, x uint64) uint64) {
	t.Helper()
	g, width := newGPU(module), of.Element().Bytes()
	m, size, at := randomBox(r, rank, of, combine == nil)
	everyday := func(int) uint8 { return uint8(0x30 + r.IntN(0x18)) } // as the high byte of any float too
	image, tensor := upload(g.Device, generate(sharedImageBytes, everyday)), upload(g.Device, generate(size, everyday))
	m.Address = tensor.Address
	wantImage, wantTensor, moved := slices.Clone(image.Data), slices.Clone(tensor.Data), 0
	number := func(data []byte) uint64 {
		return binary.LittleEndian.Uint64(append(data[:width:width], make([]byte, 8)...))
	}
	eachElement(&m, at, rank-1, 0, func(offset int) {
		cell := wantImage[swizzled(moved, int(m.Swizzle.Bytes())):][:width]
		switch moved += width; {
		case offset >= 0 && combine != nil:
			copy(wantTensor[offset:][:width], binary.LittleEndian.AppendUint64(nil, combine(number(wantTensor[offset:]), number(cell))))
		case offset >= 0 && of == tma.TF32:
			binary.LittleEndian.PutUint32(cell, uint32(fp.TF32.Encode(float64(math.Float32frombits(uint32(number(wantTensor[offset:])))), fp.Nearest)))
		case offset >= 0:
			copy(cell, wantTensor[offset:])
		case combine == nil && m.FillNaN:
			copy(cell, bytes.Repeat([]byte{0xf7, 0x7f}, 4))
		case combine == nil:
			clear(cell)
		}
	})
	g.run(t, fmt.Sprint(operation, rank), 1, 128, image, m.Encode(), at, uint32(moved))
	if !bytes.Equal(image.Data, wantImage) || !bytes.Equal(tensor.Data, wantTensor) {
		t.Errorf("wrong bytes after the %s at %v of %+v", operation, at, m)
	}
}

func TestTensorCopies(t *testing.T) {
	const reducedRank = 3
	text := hopperHeader
	for rank := 1; rank <= tma.MaxRank; rank++ {
		text += boxKernel("load", rank) + boxKernel("store", rank)
	}
	for _, x := range reductions {
		if kernel := boxKernel(x.name, reducedRank); !strings.Contains(text, kernel) {
			text += kernel
		}
	}
	inBothCodes(t, text, func(t *testing.T, m *ptx.Module) {
		r := rand.New(rand.NewPCG(3, 0))
		for i := range 10 * tma.MaxRank {
			rank := 1 + i%tma.MaxRank
			testBox(t, m, r, "load", rank, tma.Type(r.IntN(int(tma.TF32)+1)), nil)
			testBox(t, m, r, "store", rank, tma.Type(r.IntN(int(tma.TF32))), func(_, x uint64) uint64 { return x })
		}
		for _, x := range slices.Repeat(reductions, 3) {
			testBox(t, m, r, x.name, reducedRank, x.of, x.combine)
		}
	})
}
