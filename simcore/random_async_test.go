package simcore

import (
	"math/rand/v2"
	"testing"

	itrace "github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/internal/trace/tracetest"
	"github.com/smfarm/smfarm/simcore/trace"
)

// randomCase returns a design and a trace. One in three has asynchronous instructions.
func randomCase(t *testing.T, r *rand.Rand) (Config, *trace.Trace) {
	t.Helper()
	c := randomConfig(t, r)
	if r.IntN(3) > 0 || c.DRAMLatency > 4096 {
		return c, randomTrace(t, r, &c)
	}
	c.AsyncTensorQueue, c.CopyBytesPerCycle, c.DynamicRegisters = 1+r.IntN(4), 16+r.IntN(200), true
	c.SMCount, c.ClusterSMs, c.ClusterBytesPerCycle = 1+r.IntN(7), 2+r.IntN(3), 8+50*r.Float64()
	b := itrace.NewBuilder(c.Shape())
	for range 1 + r.IntN(2) {
		p := randomPipeline{size: 1 + r.IntN(min(c.SMCount, c.ClusterSMs)), warps: 1 + r.IntN(5), seed: r.Uint64()}
		g := itrace.Geometry{
			GridBlocks: p.size * (1 + r.IntN(6)), Cluster: [3]int{p.size, 1, 1}, Threads: p.warps * c.WarpSize, Registers: 20,
			SharedBytes: r.IntN(c.SharedKB * 700), Beside: r.IntN(2) == 0,
		}
		tracetest.Launch(b, g, p.play)
	}
	built, err := b.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return c, trace.New(built)
}

// randomPipeline is a kernel whose warps go through the same random steps, with operands of their own.
type randomPipeline struct {
	size, warps int
	seed        uint64
}

func (p randomPipeline) play(w *tracetest.Warp) {
	const copied, counted = 0, 8 // mbarriers
	code, own := rand.New(rand.NewPCG(p.seed, 0)), rand.New(rand.NewPCG(p.seed, uint64(1+w.Block*p.warps+w.Index)))
	signal := func(kind itrace.SignalKind, offset uint32, value int) itrace.Signal {
		return itrace.Signal{Kind: kind, Offset: offset, Value: uint32(value)}
	}
	rows := func() itrace.Copy {
		return tracetest.Rows(16*own.Uint64N(2000), 1+own.IntN(24), 16*own.IntN(12), 16*own.Uint64N(30), copied)
	}
	w.If(w.Index == 0, func() { w.Signal(signal(itrace.Init, copied, p.warps), signal(itrace.Init, counted, p.warps*p.size)) })
	w.SyncCluster()
	var copies, counts int // phases so far
	steps := []func(){
		func() {
			w.Exec(itrace.Inst{Class: itrace.AsyncTensor, Work: code.Uint32N(3000), SharedBytes: code.Uint32N(2) * code.Uint32N(600), Commits: code.IntN(4) == 0})
		},
		func() { w.Do(itrace.Tensor, code.IntN(1000)) },
		func() { w.Do(itrace.TensorCommit, 0); w.Do(itrace.TensorWait, code.IntN(2)) },
		func() {
			w.Copy([]itrace.Class{itrace.BulkStore, itrace.BulkReduce, itrace.BulkPrefetch}[code.IntN(3)], rows(), rows())
		},
		func() { w.Do(itrace.BulkCommit, 0); w.Do(itrace.BulkWait+itrace.Class(code.IntN(2)), code.IntN(2)) },
		func() {
			inst := itrace.Inst{Class: itrace.Load + itrace.Class(code.IntN(3)), Bytes: 4, Writes: []itrace.Reg{1}}
			w.Access(inst, []itrace.Space{itrace.Shared, itrace.Global, itrace.Cluster}[code.IntN(3)], 128*own.Uint64N(64), 4*own.Uint64N(4))
		},
		func() { // every warp sends a copy to its own block, the next, or all
			c, class, senders := rows(), itrace.BulkLoad, 1
			c.Bytes = 16 + 16*code.Uint32N(200)
			switch code.IntN(3) {
			case 0:
				c.Ranks, senders = 1<<p.size-1, p.size
			case 1:
				c.Ranks, c.Box, class = 1<<((w.Rank+1)%p.size), itrace.Box{}, itrace.BulkToPeer
			}
			w.Copy(class, c)
			w.Signal(signal(itrace.ExpectBytes, copied, senders*int(c.Bytes)), signal(itrace.Arrive, copied, 1))
			w.Signal(signal(itrace.AwaitOwnPhase, copied, 0))
			w.SyncCluster()
			copies++
		},
		func() {
			w.Access(itrace.Inst{Class: itrace.AsyncCopy, Bytes: 4}, itrace.Global, 128*own.Uint64N(64), 4)
			arrivals := own.IntN(2)
			w.Signal(signal(itrace.ArriveAfterCopies, copied, arrivals), signal(itrace.Arrive, copied, 1-arrivals))
			w.Signal(signal(itrace.AwaitPhase, copied, copies%2))
			w.SyncCluster()
			copies++
		},
		func() {
			var all []itrace.Signal
			for rank := range p.size {
				all = append(all, itrace.Signal{Kind: itrace.Arrive, Offset: counted, Value: 1, Remote: true, Rank: uint8(rank)})
			}
			w.Signal(all...)
			w.Signal(signal(itrace.AwaitPhase, counted, counts%2))
			w.SyncCluster()
			counts++
		},
		func() { // the last warp lends registers to the first
			w.If(w.Index == p.warps-1, func() { w.Do(itrace.SetRegisters, 10) })
			w.If(w.Index == 0 && p.warps > 1, func() { w.Do(itrace.SetRegisters, 30) })
		},
		w.SyncGrid,
		func() { w.If(own.IntN(30) == 0, func() { w.Signal(signal(itrace.ArriveAndDrop, counted, 1)) }) }, // may end in a deadlock
	}
	kinds := code.Perm(len(steps))[:2+code.IntN(6)]
	for range code.IntN(16) {
		steps[kinds[code.IntN(len(kinds))]]()
	}
}
