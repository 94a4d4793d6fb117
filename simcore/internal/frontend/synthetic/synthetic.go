// Package synthetic makes a trace from a few numbers instead of a kernel.
//
// Every thread runs the same loop, in which the kinds of instruction are evenly spread. Each
// instruction depends on the one ILP places before it.
package synthetic

import (
	"cmp"
	"context"
	"fmt"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

const wordBytes = 4

// Spec describes a synthetic kernel.
type Spec struct {
	Instructions input.At[int]     `yaml:"instructions"` // per thread
	Mix          []input.Entry     `yaml:"mix"`          // weights, by kind of instruction
	ILP          input.At[int]     `yaml:"ilp"`
	Intensity    input.At[float64] `yaml:"intensity"`  // flops per byte; it adds global loads to the mix
	Stride       input.At[int64]   `yaml:"stride"`     // bytes between the addresses of neighbouring threads
	Footprint    input.At[int64]   `yaml:"footprint"`  // bytes after which addresses wrap around
	Divergence   input.At[float64] `yaml:"divergence"` // the share of the loop that each half of a warp runs alone
}

// Kernel is a checked Spec.
type Kernel struct {
	instructions      int
	stride, footprint uint64
	length            int      // of the loop, as one thread sees it
	accesses          []uint64 // the global accesses before each place of the loop, and in all of it
	steps             []step
	code              []trace.Inst
}

// step is an instruction of the loop.
type step struct {
	place int // in the loop as one thread sees it
	space trace.Space
	lanes uint64
}

// Compile checks the numbers and lays out the loop; at is the place to report for its instructions.
func (s *Spec) Compile(at input.Pos) (*Kernel, error) {
	shares, err := s.shares()
	if err = input.Join(err,
		within(s.Instructions, "instructions", 1, 1e9), within(s.ILP, "ilp", 1, 32),
		within(s.Stride, "stride", 0, 1<<30), within(s.Footprint, "footprint", wordBytes, trace.AddressSpace),
		within(s.Divergence, "divergence", 0, 1), within(s.Intensity, "intensity", 0.001, 1000),
	); err != nil {
		return nil, at.Wrap(err)
	}
	k := &Kernel{instructions: cmp.Or(s.Instructions.Value, 256), stride: wordBytes, footprint: uint64(cmp.Or(s.Footprint.Value, trace.AddressSpace))}
	if s.Stride.IsSet() {
		k.stride = uint64(s.Stride.Value)
	}
	loop := spread(shares, k.instructions)
	k.length = len(loop)
	k.accesses = make([]uint64, k.length+1)
	for place, kind := range loop {
		if k.accesses[place+1] = k.accesses[place]; kinds[kind].space == trace.Global {
			k.accesses[place+1]++
		}
	}

	emit := func(place int, lanes uint64) {
		kind := &kinds[loop[place]]
		inst := kind.inst(trace.Reg(place % cmp.Or(s.ILP.Value, 1)))
		inst.File, inst.Line, inst.Text = at.File, at.Line, fmt.Sprintf("%s r%d", kind.name, inst.Reads[0])
		k.code, k.steps = append(k.code, inst), append(k.steps, step{place, kind.space, lanes})
	}
	// The divergent part runs for the even lanes and then for the odd ones, but for its barriers.
	const all, even uint64 = 1<<64 - 1, 0x5555555555555555
	split := int(s.Divergence.Value*float64(k.length) + 0.5)
	for place := range split {
		if kinds[loop[place]].class != trace.Barrier {
			emit(place, even)
		}
	}
	for place := range loop {
		if place < split && kinds[loop[place]].class != trace.Barrier {
			emit(place, all&^even)
		} else {
			emit(place, all)
		}
	}
	return k, nil
}

func within[T int | int64 | float64](v input.At[T], name string, least, most T) error {
	if v.IsSet() && (v.Value < least || v.Value > most) {
		return v.Errorf("%s is %v, outside its limit of %v to %v", name, v.Value, least, most)
	}
	return nil
}

// WarpInstructions returns about how many instructions one warp issues.
func (k *Kernel) WarpInstructions() int64 {
	return int64(k.instructions) * int64(len(k.steps)) / int64(k.length)
}

// Record adds a launch of the kernel to the trace. admit is asked now and then whether the trace
// may take so many bytes.
func (k *Kernel) Record(ctx context.Context, b *trace.Builder, g trace.Geometry, admit func(bytes int64) error) error {
	launch := b.Launch(b.NewKernel("synthetic", k.code, nil), g)
	logs := make([]*trace.Log, launch.WarpsPerBlock)
	for i := range logs {
		logs[i] = launch.NewLog()
	}
	warpSize := b.Shape().WarpSize
	for block := range g.GridBlocks {
		for i, log := range logs {
			w := warp{
				Kernel: k, log: log, lanes: min(warpSize, g.Threads-i*warpSize),
				thread: uint64(block*g.Threads + i*warpSize), threads: uint64(g.GridBlocks * g.Threads),
			}
			for left := k.instructions; left > 0; left -= k.length {
				w.trip(left)
				if err := cmp.Or(ctx.Err(), admit(forecast(log.Bytes(), k.instructions-left+k.length, k.instructions)*int64(len(logs)))); err != nil {
					return err
				}
			}
		}
		launch.AddBlock(block, logs)
		if err := admit(forecast(b.Bytes(), block+1, g.GridBlocks)); err != nil {
			return err
		}
	}
	return nil
}

// forecast scales a size from the part done to the whole, once fixed costs are a small share of it.
func forecast(bytes int64, done, total int) int64 {
	if bytes < 16<<20 || done >= total {
		return bytes
	}
	return int64(min(float64(bytes)/float64(done)*float64(total), 1<<55))
}

type warp struct {
	*Kernel
	log     *trace.Log
	lanes   int
	thread  uint64 // of the first lane, counted over the grid
	threads uint64 // in the grid
	trips   uint64
}

// trip records one trip of the loop, or its first places if fewer are left. The grid's threads
// step through memory together, so that no word is touched twice before addresses wrap around.
func (w *warp) trip(left int) {
	var addresses [trace.MaxWarpSize]uint64
	for i, s := range w.steps {
		active := s.lanes & (1<<w.lanes - 1)
		switch {
		case s.place >= left:
		case w.code[i].Class == trace.Barrier:
			w.log.Barrier(i, active, 0, 0, true)
		case s.space == trace.NoSpace:
			w.log.Exec(i, active)
		default:
			access := w.trips*w.accesses[w.length] + w.accesses[s.place]
			for lane := range uint64(w.lanes) {
				addresses[lane] = lane * w.stride &^ (wordBytes - 1)
				if s.space == trace.Global {
					addresses[lane] = (access*w.threads + w.thread + lane) * w.stride % w.footprint &^ (wordBytes - 1)
				}
			}
			w.log.Access(i, s.space, active, addresses[:])
		}
	}
	w.trips++
}
