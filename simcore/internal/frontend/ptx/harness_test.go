package ptx_test

import (
	"encoding/binary"
	"os"
	"testing"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

const header = ".version 8.0 .target sm_80 .address_size 64 "

func readFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func load(t testing.TB, text string) *ptx.Module {
	t.Helper()
	m, err := ptx.Load("k.ptx", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func shapeOf(warpSize int) trace.Shape {
	return trace.Shape{WarpSize: warpSize, SharedBanks: 32, L1BankBytes: 4}
}

func openTrace(b *trace.Builder, l *ptx.Launch) *trace.LaunchBuilder {
	return b.Launch(b.NewKernel(l.Entry.Name, l.Entry.Code(), nil), trace.Geometry{
		GridBlocks: min(l.Grid[0]*l.Grid[1]*l.Grid[2], 1<<20), Threads: l.Block[0] * l.Block[1] * l.Block[2], // larger grids are there to be refused
	})
}

func pointer(b *ptx.Buffer) []byte { return binary.LittleEndian.AppendUint64(nil, b.Address) }

type number interface {
	int8 | uint8 | uint16 | int32 | uint32 | uint64 | float32 | float64
}

func upload[T number](d *ptx.Device, values []T) *ptx.Buffer {
	b := d.Alloc("data", int64(binary.Size(values)))
	_, _ = binary.Encode(b.Data, binary.LittleEndian, values) // it fits
	return b
}

func download[T number](b *ptx.Buffer) []T {
	values := make([]T, len(b.Data)/binary.Size(T(0)))
	_, _ = binary.Decode(b.Data, binary.LittleEndian, values) // it fits
	return values
}

// generate returns f(0) to f(n-1).
func generate[T any](n int, f func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = f(i)
	}
	return values
}

// gpu is a module on a device of its own.
type gpu struct {
	*ptx.Device
	module *ptx.Module
}

func newGPU(m *ptx.Module) gpu { return gpu{ptx.NewDevice(), m} }

// run launches a one-dimensional grid with a trace. Each argument is a buffer or a number.
func (g gpu) run(t testing.TB, entry string, blocks, threads int, args ...any) ptx.Counts {
	t.Helper()
	e, err := g.module.Entry(entry)
	if err != nil {
		t.Fatal(err)
	}
	l := ptx.Launch{Entry: e, Grid: [3]int{blocks, 1, 1}, Block: [3]int{threads, 1, 1}}
	for _, arg := range args {
		if b, ok := arg.(*ptx.Buffer); ok {
			arg = b.Address
		}
		bytes, err := binary.Append(nil, binary.LittleEndian, arg)
		if err != nil {
			t.Fatal(err)
		}
		l.Args = append(l.Args, bytes)
	}
	l.Trace = openTrace(trace.NewBuilder(shapeOf(32)), &l)
	counts, err := g.Run(t.Context(), l)
	if err != nil {
		t.Fatal(err)
	}
	if recorded := l.Trace.Total; recorded.Instructions != counts.Warp || recorded.ThreadInstructions() != counts.Thread {
		t.Errorf("the trace holds %d and %d instructions, but the launch counted %+v", recorded.Instructions, recorded.ThreadInstructions(), counts)
	}
	return counts
}
