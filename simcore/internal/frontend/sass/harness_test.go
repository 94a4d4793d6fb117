package sass_test

import (
	"encoding/binary"
	"testing"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// argument is a buffer with these contents, or else the bytes of a parameter.
type argument struct {
	data     []byte
	isBuffer bool
}

func buffer(data []byte) argument { return argument{data, true} }
func word(x uint32) argument      { return argument{data: binary.LittleEndian.AppendUint32(nil, x)} }
func long(x uint64) argument      { return argument{data: binary.LittleEndian.AppendUint64(nil, x)} }

// job is a launch of a kernel on a device of its own.
type job struct {
	kernel      string
	grid, block [3]int
	args        []argument
}

// prepare returns the job's launch, with a trace, and its buffers.
func (j job) prepare(t *testing.T, m *ptx.Module) (d *ptx.Device, l ptx.Launch, buffers []*ptx.Buffer) {
	t.Helper()
	e, err := m.Entry(j.kernel)
	must(t, err)
	d, l = ptx.NewDevice(), ptx.Launch{Entry: e, Grid: j.grid, Block: j.block, Threads: 1, Limits: ptx.Limits{BlockInstructions: 1 << 22}}
	for _, arg := range j.args {
		if arg.isBuffer {
			b := d.Alloc("data", int64(len(arg.data)))
			copy(b.Data, arg.data)
			arg, buffers = long(b.Address), append(buffers, b)
		}
		l.Args = append(l.Args, arg.data)
	}
	b := trace.NewBuilder(trace.Shape{WarpSize: 32, SharedBanks: 32, L1BankBytes: 4})
	l.Trace = b.Launch(b.NewKernel(e.Name, e.Code(), nil), trace.Geometry{
		Grid: j.grid, GridBlocks: j.grid[0] * j.grid[1] * j.grid[2], Threads: j.block[0] * j.block[1] * j.block[2],
	})
	return d, l, buffers
}

// run returns the job's buffers as it leaves them.
func (j job) run(t *testing.T, m *ptx.Module) (contents [][]byte, err error) {
	t.Helper()
	d, l, buffers := j.prepare(t, m)
	counts, err := d.Run(t.Context(), l)
	if recorded := l.Trace.Total; err == nil && (recorded.Instructions != counts.Warp || recorded.ThreadInstructions() != counts.Thread) {
		t.Errorf("the trace of %s holds %d and %d instructions, but the launch counted %+v", j.kernel, recorded.Instructions, recorded.ThreadInstructions(), counts)
	}
	for _, b := range buffers {
		contents = append(contents, b.Data)
	}
	return contents, err
}

// text returns a kernel's machine code, for the report of a failure.
func text(m *ptx.Module, kernel string) (lines string) {
	e, _ := m.Entry(kernel) // it has been run
	for _, inst := range e.Code() {
		if inst.Text != "NOP" {
			lines += inst.Text + "; "
		}
	}
	return lines
}
