package simcore

import (
	"math"

	"github.com/smfarm/smfarm/simcore/internal/chip"
)

// Block is what one block of a kernel needs.
type Block struct {
	Threads     int
	Registers   int // per thread
	SharedBytes int // static and dynamic
	Barriers    int // named barriers
}

// Limiter names the resource that bounds the resident blocks.
type Limiter string

// The limiters. Where several bind at once, the first of these is named.
const (
	ByWarps     Limiter = "warps"
	ByRegisters Limiter = "registers"
	ByShared    Limiter = "shared"
	ByBlocks    Limiter = "blocks"
	ByBarriers  Limiter = "barriers"
)

// Occupancy is how many blocks of a kernel an SM holds at once.
type Occupancy struct {
	BlocksPerSM int     `json:"blocks_per_sm"` // 0 if not even one fits
	Limiter     Limiter `json:"limiter"`
	WarpsPerSM  int     `json:"warps_per_sm"`
}

func (c *Config) capacity() chip.Resources {
	return chip.Resources{
		Blocks: c.BlockSlots, Warps: c.WarpSlots, Registers: c.Registers, Shared: c.SharedKB * 1024,
		Barriers: c.BlockSlots * c.BarriersPerBlockSlot,
	}
}

// footprint rounds a block's needs up as the design allocates them.
func (c *Config) footprint(b Block) chip.Resources {
	r := chip.Resources{
		Blocks:   1,
		Warps:    ceilDiv(max(b.Threads, 1), c.WarpSize),
		Shared:   roundUp(b.SharedBytes+c.SharedReservedBytes, c.SharedUnit),
		Barriers: b.Barriers,
	}
	if c.RegistersByBlock {
		r.Registers = roundUp(roundUp(r.Warps, c.RegisterPartitions)*c.WarpSize*b.Registers, c.RegisterUnit)
	} else {
		r.Registers = r.Warps * roundUp(c.WarpSize*b.Registers, c.RegisterUnit)
	}
	return r
}

// Occupancy returns how many such blocks an SM holds, and what limits them.
// The config must be valid.
func (c *Config) Occupancy(b Block) Occupancy {
	need, have := c.footprint(b), c.capacity()
	fit := func(have, need int, allowed bool) int {
		switch {
		case !allowed:
			return 0
		case need <= 0:
			return math.MaxInt
		default:
			return have / need
		}
	}
	if !c.RegistersByBlock && need.Registers > 0 {
		// What is left at the end of each partition is of no use to a warp.
		perWarp := need.Registers / need.Warps
		have.Registers = c.Registers / c.RegisterPartitions / perWarp * perWarp * c.RegisterPartitions
	}
	limits := [...]Occupancy{
		{BlocksPerSM: fit(have.Warps, need.Warps, b.Threads <= c.MaxBlockThreads), Limiter: ByWarps},
		{BlocksPerSM: fit(have.Registers, need.Registers, b.Registers <= c.MaxThreadRegisters), Limiter: ByRegisters},
		{BlocksPerSM: fit(have.Shared, need.Shared, c.MaxBlockSharedKB == 0 || b.SharedBytes <= c.MaxBlockSharedKB*1024), Limiter: ByShared},
		{BlocksPerSM: c.BlockSlots, Limiter: ByBlocks},
		{BlocksPerSM: fit(have.Barriers, need.Barriers, true), Limiter: ByBarriers},
	}
	least := limits[0]
	for _, limit := range limits[1:] {
		if limit.BlocksPerSM < least.BlocksPerSM {
			least = limit
		}
	}
	least.WarpsPerSM = least.BlocksPerSM * need.Warps
	return least
}
