package ptx_test

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/smfarm/smfarm/simcore/internal/fp"
	"github.com/smfarm/smfarm/simcore/internal/frontend/lower"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// job is a launch that can be run again and again, each time on a fresh device.
type job struct {
	name        string
	entry       *ptx.Entry
	grid, block [3]int
	args        []argument
	warpSize    int
	skip        []bool
}

// argument is a number's bytes, or the contents of a buffer.
type argument struct {
	bytes    []byte
	isBuffer bool
}

func word(x uint32) argument { return argument{bytes: binary.LittleEndian.AppendUint32(nil, x)} }

func zeros(words int) argument { return argument{make([]byte, 4*words), true} }

func randomWords(n int, draw func(*rand.Rand) uint32) argument {
	a, random := zeros(n), rand.New(rand.NewPCG(uint64(n), 1))
	for i := range n {
		binary.LittleEndian.PutUint32(a.bytes[4*i:], draw(random))
	}
	return a
}

func singles(n int) argument {
	return randomWords(n, func(r *rand.Rand) uint32 { return math.Float32bits(r.Float32() - 0.5) })
}

func halves(n int) argument {
	half := func(r *rand.Rand) uint32 { return uint32(fp.Half.Encode(r.Float64()-0.5, fp.Nearest)) }
	return randomWords(n/2, func(r *rand.Rand) uint32 { return half(r)<<16 | half(r) })
}

// longKernels returns kernels whose work grows with n, a multiple of 128.
func longKernels(t testing.TB, n int) []job {
	own := load(t, readFile(t, "testdata/long.ptx"))
	kernel := func(m *ptx.Module, name string, grid, block [2]int, args ...argument) job {
		if m == nil {
			m = load(t, readFile(t, "../../../workload/builtin/"+name+".ptx"))
		}
		e, err := m.Entry(name)
		if err != nil {
			t.Fatal(err)
		}
		return job{name, e, [3]int{grid[0], grid[1], 1}, [3]int{block[0], block[1], 1}, args, 32, nil}
	}
	size, twice := word(uint32(n)), word(uint32(2*n))
	return []job{
		kernel(nil, "sgemm_tiled", [2]int{n / 16, n / 16}, [2]int{16, 16}, size, size, singles(n*n), singles(n*n), zeros(n*n)),
		kernel(own, "scores", [2]int{n / 8, n / 8}, [2]int{16, 16}, twice, singles(2*n*64), singles(2*n*64), zeros(4*n*n)),
		kernel(own, "sgemm_registers", [2]int{n / 64, n / 64}, [2]int{256, 1}, size, singles(n*n), singles(n*n), zeros(n*n)),
		kernel(nil, "attention", [2]int{n / 4, 1}, [2]int{128, 1}, twice, word(math.Float32bits(0.125)), halves(16*n), halves(32*n*n), halves(32*n*n), zeros(16*n)),
		kernel(own, "softmax", [2]int{n / 2, 1}, [2]int{128, 1}, word(uint32(4*n)), halves(8*n*n), zeros(4*n*n)),
		kernel(own, "gemv_int4", [2]int{n, 1}, [2]int{128, 1}, word(uint32(16*n)), randomWords(8*n*n, (*rand.Rand).Uint32), halves(16*n), zeros(64)),
		kernel(nil, "gemm_tensor", [2]int{n / 64, n / 64}, [2]int{256, 1}, twice, size, halves(2*n*n), halves(2*n*n), zeros(4*n*n)),
		kernel(own, "gemm_wmma", [2]int{n / 64, n / 16}, [2]int{128, 1}, size, halves(n*n), halves(n*n), zeros(n*n)),
		kernel(nil, "stencil2d", [2]int{n / 8, n / 2}, [2]int{32, 8}, word(uint32(4*n)), word(uint32(4*n)), singles(16*n*n), zeros(16*n*n)),
		kernel(nil, "saxpy", [2]int{n * n / 16, 1}, [2]int{256, 1}, word(uint32(16*n*n)), word(math.Float32bits(2)), singles(16*n*n), singles(16*n*n)),
	}
}

// prepare returns the job's launch, and its buffers on a new device.
func (j *job) prepare(recorded bool) (*ptx.Device, ptx.Launch, []*ptx.Buffer) {
	d, l := ptx.NewDevice(), ptx.Launch{Entry: j.entry, Grid: j.grid, Block: j.block, WarpSize: j.warpSize, Skip: j.skip}
	var buffers []*ptx.Buffer
	for _, a := range j.args {
		if a.isBuffer {
			buffers = append(buffers, upload(d, a.bytes))
			a.bytes = pointer(buffers[len(buffers)-1])
		}
		l.Args = append(l.Args, a.bytes)
	}
	if recorded {
		b, code := trace.NewBuilder(shapeOf(j.warpSize)), j.entry.Code()
		var lowering *trace.Lowering
		if j.entry.Machine == nil {
			lowering = lower.Kernel(j.entry.Functions, code)
		}
		l.Trace = b.Launch(b.NewKernel(j.name, code, lowering), trace.Geometry{
			GridBlocks: j.grid[0] * j.grid[1], Threads: j.block[0] * j.block[1],
		})
	}
	return d, l, buffers
}
