package workload

import (
	"fmt"
	"math"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

const (
	cudaWarpSize   = 32
	maxSharedBytes = 16 << 20
)

var (
	blockNames = []string{"block.x", "block.y", "block.z"}
	gridNames  = []string{"grid.x", "grid.y", "grid.z"}
)

// dimensions evaluates a launch's block and then its grid, and puts both into the scope.
//
// Under the block_size axis, a dimension of the grid that does not name the block is scaled so
// as to cover the same threads. A manifest with a var called block_size sees to all that itself.
func (r *run) dimensions(s *step) (grid, block [3]int, err error) {
	for _, given := range [][]number{s.Grid, s.Block} {
		if len(given) < 1 || len(given) > 3 {
			return grid, block, s.at.Errorf("a grid and a block have one to three dimensions, not %d", len(given))
		}
	}
	written := [3]int{1, 1, 1}
	for i, n := range s.Block {
		if written[i], err = n.count(r.scope, blockNames[i], 1, maxBlockThreads); err != nil {
			return grid, block, err
		}
	}
	if block = written; volume(block) > maxBlockThreads {
		return grid, block, s.Block[0].Errorf("a block of %d threads passes CUDA's limit of %d", volume(block), maxBlockThreads)
	}
	if r.blockSize != 0 && !slices.Contains(r.Vars.names(), axisBlockSize) {
		if block, err = resize(written, r.blockSize); err != nil {
			return grid, block, s.Block[0].Wrap(err)
		}
	}
	for i, name := range blockNames {
		r.scope[name] = float64(block[i])
	}

	blocks := 1.0
	for i, name := range gridNames {
		size, follows := 1.0, false
		if i < len(s.Grid) {
			if size, err = s.Grid[i].eval(r.scope); err != nil {
				return grid, block, err
			}
			// A loop may come to a round with nothing to do, as a wavefront does at its corners.
			if size < 0 || size == 0 && r.depth == 0 || s.Grid[i].expr == nil && size != math.Trunc(size) {
				return grid, block, s.Grid[i].Errorf("%s is %v; it must be a whole number from 1", name, size)
			}
			follows = slices.ContainsFunc(s.Grid[i].names(), func(name string) bool { return slices.Contains(blockNames, name) })
		}
		if size = math.Ceil(size); !follows {
			size = math.Ceil(size * float64(written[i]) / float64(block[i]))
		}
		r.scope[name], grid[i], blocks = size, int(size), blocks*max(size, 1)
	}
	if blocks > math.MaxInt32 {
		return grid, block, s.Grid[0].Errorf("a grid of %.0f blocks passes the limit of %d, which cannot be raised; run a smaller grid", blocks, math.MaxInt32)
	}
	return grid, block, nil
}

// geometry evaluates all that the timing model needs to know of a launch. Registers are 0 if not given.
func (r *run) geometry(s *step) (g trace.Geometry, grid, block [3]int, err error) {
	if grid, block, err = r.dimensions(s); err != nil {
		return g, grid, block, err
	}
	g.Grid, g.GridBlocks, g.Threads = grid, volume(grid), volume(block)
	if g.Registers, err = s.Registers.count(r.scope, "registers", 0, maxRegisters); err == nil {
		g.SharedBytes, err = s.SharedBytes.count(r.scope, "shared_bytes", 0, maxSharedBytes)
	}
	return g, grid, block, err
}

// place applies the manifest's modes to a launch, counts it, and refuses it at once if it is sure
// to pass a limit. Instructions is the least that is executed of each warp: 0 if perhaps none is.
func (r *run) place(g *trace.Geometry, instructions int64) error {
	g.PerSM = r.Launch == launchPerSM
	r.launches++
	warpSize := cudaWarpSize
	if r.builder != nil {
		warpSize = r.builder.Shape().WarpSize
	}
	warps := float64(g.GridBlocks) * math.Ceil(float64(g.Threads)/float64(warpSize))
	err := r.Limits.admitExecuted("the launch passes", warps*float64(instructions))
	if err == nil && r.builder != nil {
		err = r.Limits.admitTrace(r.builder.Bytes() + (int64(g.GridBlocks)+int64(warps)*min(instructions, 1))*trace.BlockBytes)
	}
	if err != nil {
		return fmt.Errorf("with a grid of %d blocks, %w", g.GridBlocks, err)
	}
	return nil
}
