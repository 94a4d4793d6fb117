package tracetest

import "github.com/smfarm/smfarm/simcore/internal/trace"

// GEMM is a warp-specialised product of 16-bit matrices. One warp copies tiles into a ring of
// stages, and each further group of four multiplies 64 rows. The blocks of a cluster lie below
// each other, and each copies a part of their common tile of B to all.
type GEMM struct {
	M, N, K       int
	Groups, TileN int
	Stages        int
	Cluster       int
	// Blocks, if not 0, is the grid of a persistent kernel.
	Blocks int
}

const (
	tileK      = 64
	groupRows  = 64
	valueBytes = 2
)

func (g GEMM) tileM() int { return g.Groups * groupRows }

// tiles returns the clusters' tiles down and across.
func (g GEMM) tiles() (down, across int) {
	rows := g.tileM() * g.Cluster
	return (g.M + rows - 1) / rows, g.N / g.TileN
}

func (g GEMM) stageBytes() int { return (g.tileM() + g.TileN) * tileK * valueBytes }

// Geometry returns the launch.
func (g GEMM) Geometry() trace.Geometry {
	down, across := g.tiles()
	geometry := trace.Geometry{
		GridBlocks: down * across * g.Cluster, Cluster: [3]int{g.Cluster, 1, 1},
		Threads: 32 * trace.GroupWarps * (1 + g.Groups), Registers: 168, SharedBytes: g.Stages * g.stageBytes(),
	}
	if g.Blocks > 0 {
		geometry.GridBlocks = g.Blocks
	}
	return geometry
}

func full(stage int) uint32  { return uint32(16 * stage) }
func empty(stage int) uint32 { return uint32(16*stage + 8) }

// Play plays a warp.
func (g GEMM) Play(w *Warp) {
	for stage := range g.Stages {
		w.If(w.Index == 0, func() {
			w.Signal(trace.Signal{Kind: trace.Init, Offset: full(stage), Value: 1},
				trace.Signal{Kind: trace.Init, Offset: empty(stage), Value: uint32(g.Cluster * g.Groups * trace.GroupWarps)})
		})
	}
	w.SyncCluster()
	down, across := g.tiles()
	clusters := g.Geometry().GridBlocks / g.Cluster
	eachTile := func(work func(row, column, firstStep int)) {
		w.Loop((down*across-w.Cluster+clusters-1)/clusters, func(trip int) {
			const band = 8 // rows of tiles that are walked together, so that L2 holds their operands
			tile := w.Cluster + trip*clusters
			first := tile / (band * across) * band
			rows, within := min(band, down-first), tile-first*across
			work(((first+within%rows)*g.Cluster+w.Rank)*g.tileM(), within/rows*g.TileN, trip*g.K/tileK)
		})
	}
	if w.Index >= trace.GroupWarps {
		w.Goto(1)
		w.Do(trace.SetRegisters, 232)
		eachTile(func(row, column, step int) { g.consume(w, row, column, step) })
	} else if w.Do(trace.SetRegisters, 40); w.Index == 0 {
		eachTile(func(row, column, step int) { g.produce(w, row, column, step) })
	}
	w.Goto(2)
	w.SyncCluster()
}

func (g GEMM) produce(w *Warp, row, column, firstStep int) {
	pitch, part := uint64(g.K*valueBytes), g.TileN/g.Cluster
	w.Loop(g.K/tileK, func(k int) {
		stage, lap := (firstStep+k)%g.Stages, (firstStep+k)/g.Stages
		w.Signal(trace.Signal{Kind: trace.AwaitPhase, Offset: empty(stage), Value: uint32(1 - lap%2)})
		w.Signal(trace.Signal{Kind: trace.ExpectBytes, Offset: full(stage), Value: uint32(g.stageBytes())},
			trace.Signal{Kind: trace.Arrive, Offset: full(stage), Value: 1})
		along := uint64(k * tileK * valueBytes)
		w.Copy(trace.BulkLoad, g.clipped(Rows(uint64(row)*pitch+along, g.tileM(), tileK*valueBytes, pitch, full(stage)), row))
		b := Rows(uint64(g.M+column+w.Rank*part)*pitch+along, part, tileK*valueBytes, pitch, full(stage))
		if g.Cluster > 1 {
			b.Ranks = 1<<g.Cluster - 1
		}
		w.Copy(trace.BulkLoad, b)
	})
}

// clipped leaves out the rows of a copy, counted from the given one, that lie beyond M.
func (g GEMM) clipped(c trace.Copy, row int) trace.Copy {
	if c.Box.Axes[0].Count = uint32(max(min(int(c.Box.Axes[0].Count), g.M-row), 0)); row >= g.M {
		c.Box = trace.Box{}
	}
	return c
}

func (g GEMM) consume(w *Warp, row, column, firstStep int) {
	released := make([]trace.Signal, g.Cluster)
	w.Loop(g.K/tileK, func(k int) {
		stage, lap := (firstStep+k)%g.Stages, (firstStep+k)/g.Stages
		w.Signal(trace.Signal{Kind: trace.AwaitPhase, Offset: full(stage), Value: uint32(lap % 2)})
		for range tileK / 16 {
			for range 6 { // descriptors
				w.Do(trace.Uniform, 0)
			}
			w.Product(g.TileN, true)
		}
		w.Do(trace.TensorCommit, 0)
		w.Do(trace.TensorWait, 0)
		for rank := range released {
			released[rank] = trace.Signal{Kind: trace.Arrive, Offset: empty(stage), Value: 1, Remote: true, Rank: uint8(rank)}
		}
		w.Signal(released...)
	})

	// Each warp stores its 16 rows through shared memory.
	const rows = groupRows / trace.GroupWarps
	w.Do(trace.BulkReadWait, 0)
	for range g.TileN / 4 {
		w.Access(trace.Inst{Class: trace.Store, Bytes: 4}, trace.Shared, 0, 4)
	}
	row += (w.Index - trace.GroupWarps) * rows
	c := uint64((g.M+g.N)*g.K+row*g.N+column) * valueBytes
	w.Copy(trace.BulkStore, g.clipped(Rows(c, rows, g.TileN*valueBytes, uint64(g.N*valueBytes), 0), row))
	w.Do(trace.BulkCommit, 0)
}
