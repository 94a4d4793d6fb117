package simcore

import "math"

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

// resources is what a resident block holds, or what an SM has.
type resources struct {
	blocks, warps, registers, shared, barriers int
}

// add adds n times other to r.
func (r *resources) add(other resources, n int) {
	r.blocks += n * other.blocks
	r.warps += n * other.warps
	r.registers += n * other.registers
	r.shared += n * other.shared
	r.barriers += n * other.barriers
}

func (r *resources) holds(need resources) bool {
	return need.blocks <= r.blocks && need.warps <= r.warps && need.registers <= r.registers &&
		need.shared <= r.shared && need.barriers <= r.barriers
}

func (c *Config) capacity() resources {
	return resources{c.BlockSlots, c.WarpSlots, c.Registers, c.SharedKB * 1024, c.BlockSlots * c.BarriersPerBlockSlot}
}

// footprint rounds a block's needs up as the design allocates them.
func (c *Config) footprint(b Block) resources {
	r := resources{
		blocks:   1,
		warps:    ceilDiv(max(b.Threads, 1), c.WarpSize),
		shared:   roundUp(b.SharedBytes+c.SharedReservedBytes, c.SharedUnit),
		barriers: b.Barriers,
	}
	if c.RegistersByBlock {
		r.registers = roundUp(roundUp(r.warps, c.RegisterPartitions)*c.WarpSize*b.Registers, c.RegisterUnit)
	} else {
		r.registers = r.warps * roundUp(c.WarpSize*b.Registers, c.RegisterUnit)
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
	if !c.RegistersByBlock && need.registers > 0 {
		// What is left at the end of each partition is of no use to a warp.
		perWarp := need.registers / need.warps
		have.registers = c.Registers / c.RegisterPartitions / perWarp * perWarp * c.RegisterPartitions
	}
	limits := [...]Occupancy{
		{BlocksPerSM: fit(have.warps, need.warps, b.Threads <= c.MaxBlockThreads), Limiter: ByWarps},
		{BlocksPerSM: fit(have.registers, need.registers, b.Registers <= c.MaxThreadRegisters), Limiter: ByRegisters},
		{BlocksPerSM: fit(have.shared, need.shared, c.MaxBlockSharedKB == 0 || b.SharedBytes <= c.MaxBlockSharedKB*1024), Limiter: ByShared},
		{BlocksPerSM: c.BlockSlots, Limiter: ByBlocks},
		{BlocksPerSM: fit(have.barriers, need.barriers, true), Limiter: ByBarriers},
	}
	least := limits[0]
	for _, limit := range limits[1:] {
		if limit.BlocksPerSM < least.BlocksPerSM {
			least = limit
		}
	}
	least.WarpsPerSM = least.BlocksPerSM * need.warps
	return least
}
