// Package tracetest writes traces for tests, from Go functions that play a warp.
package tracetest

import (
	"testing"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// Warp records one warp. Each call is the next instruction of the code, so all warps that
// are at one place in it must make the same call there.
type Warp struct {
	Block, Index  int
	Cluster, Rank int

	kernel *trace.Kernel
	code   map[int]int // by place, the index in the kernel
	log    *trace.Log
	place  int
	active uint64
}

// Build returns a trace of one launch.
func Build(t testing.TB, shape trace.Shape, g trace.Geometry, play func(*Warp)) *trace.Trace {
	t.Helper()
	b := trace.NewBuilder(shape)
	Launch(b, g, play)
	built, err := b.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return built
}

// Launch adds a launch to a trace. A grid without extents is a row.
func Launch(b *trace.Builder, g trace.Geometry, play func(*Warp)) {
	if g.Grid == [3]int{} {
		g.Grid = [3]int{g.GridBlocks, 1, 1}
	}
	kernel, code := b.NewKernel("test", nil, nil), map[int]int{}
	launch := b.Launch(kernel, g)
	logs := make([]*trace.Log, launch.WarpsPerBlock)
	for i := range logs {
		logs[i] = launch.NewLog()
	}
	for block := range g.GridBlocks {
		for i, log := range logs {
			w := Warp{Block: block, Index: i, kernel: kernel, code: code, log: log, active: ^uint64(0) >> (64 - b.Shape().WarpSize)}
			w.Cluster, w.Rank = g.ClusterOf(block)
			play(&w)
			w.Do(trace.Branch, 0)
		}
		launch.AddBlock(block, logs)
	}
}

func (w *Warp) next(inst trace.Inst) int {
	w.place++
	index, known := w.code[w.place]
	if !known {
		inst.PC, inst.File, inst.Line = uint32(w.place)*trace.InstructionBytes, "test", w.place
		index = w.kernel.Append(inst)
		w.code[w.place] = index
	}
	return index
}

// Goto jumps to the n-th of some far-apart places in the code.
func (w *Warp) Goto(n int) { w.place = n << 16 }

// Loop repeats some code, with a branch after each trip.
func (w *Warp) Loop(trips int, body func(trip int)) {
	head := w.place
	for trip := range trips {
		w.place = head
		body(trip)
		w.Do(trace.Branch, 0)
	}
}

// If predicates some code off unless the condition holds.
func (w *Warp) If(condition bool, body func()) {
	active := w.active
	if !condition {
		w.active = 0
	}
	body()
	w.active = active
}

// Exec records an instruction without operands.
func (w *Warp) Exec(inst trace.Inst) { w.log.Exec(w.next(inst), w.active) }

// Do is Exec for an instruction without registers.
func (w *Warp) Do(class trace.Class, work int) { w.Exec(trace.Inst{Class: class, Work: uint32(work)}) }

// Product records the warp's part of an m64 product with n columns, and 32 bytes along K.
func (w *Warp) Product(n int, sharedA bool) {
	const rows, depth, depthBytes, warps = 16, 16, 32, 4
	inst := trace.Inst{Class: trace.AsyncTensor, Work: uint32(rows * n * depth), Flops: uint16(n * depth), SharedBytes: uint32(n * depthBytes / warps), Text: "wgmma"}
	if sharedA {
		inst.SharedBytes += rows * depthBytes
	}
	w.Exec(inst)
}

// Signal records an operation on an mbarrier.
func (w *Warp) Signal(signals ...trace.Signal) {
	if w.active == 0 {
		signals = nil
	}
	w.log.MBarrier(w.next(trace.Inst{Class: trace.MBarrier}), w.active, signals...)
}

// Copy records a bulk copy.
func (w *Warp) Copy(class trace.Class, copies ...trace.Copy) {
	if w.active == 0 {
		copies = nil
	}
	w.log.Bulk(w.next(trace.Inst{Class: class, Text: "copy"}), w.active, copies...)
}

// Access records an access in which the lanes lie so many bytes apart.
func (w *Warp) Access(inst trace.Inst, space trace.Space, first, stride uint64) {
	var addresses [trace.MaxWarpSize]uint64
	for lane := range addresses {
		addresses[lane] = first + uint64(lane)*stride
	}
	w.log.Access(w.next(inst), space, w.active, addresses[:])
}

// SyncBlock records a barrier of all the block's warps.
func (w *Warp) SyncBlock() {
	w.log.Barrier(w.next(trace.Inst{Class: trace.Barrier}), w.active, 0, 0, true)
}

// SyncCluster records a barrier of all the cluster's warps.
func (w *Warp) SyncCluster() {
	w.Do(trace.ClusterArrive, 0)
	w.Do(trace.ClusterWait, 0)
}

// SyncGrid records a barrier of the whole grid.
func (w *Warp) SyncGrid() {
	w.SyncBlock()
	w.If(w.Index == 0, func() {
		w.Do(trace.GridArrive, 0)
		w.Do(trace.GridWait, 0)
	})
	w.SyncBlock()
}

// Rows returns a copy of so many rows of a matrix, which completes on an mbarrier.
func Rows(address uint64, rows, rowBytes int, pitch uint64, mbarrier uint32) trace.Copy {
	box := trace.Box{Address: address, RowBytes: uint32(rowBytes), Axes: [4]trace.Extent{{Count: uint32(rows), Stride: pitch}}}
	return trace.Copy{Box: box, Bytes: uint32(rows * rowBytes), MBarrier: mbarrier, Mapped: rows > 1}
}
