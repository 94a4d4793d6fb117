package cudart

import (
	"cmp"
	"sort"

	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
)

// blocksPerSM returns how many blocks of a kernel an SM holds at once.
func (r *Runtime) blocksPerSM(k *kernel, threads, dynamicBytes int) int {
	block := simcore.Block{Threads: threads, Registers: min(k.registers(), r.Config.MaxThreadRegisters), SharedBytes: k.SharedBytes + dynamicBytes, Barriers: 1}
	return r.Config.Occupancy(block).BlocksPerSM
}

func (r *Runtime) maxActiveBlocks(c *call, k *kernel) status {
	threads, dynamicBytes := c.int(2), c.size(3)
	switch {
	case threads <= 0:
		return invalidValue
	case dynamicBytes > k.maxDynamic || threads > k.maxThreads():
		return r.store(c.Args[0], int32(0))
	}
	return r.store(c.Args[0], int32(r.blocksPerSM(k, threads, dynamicBytes)))
}

func (r *Runtime) availableSharedMemory(c *call, k *kernel) status {
	blocks, threads := c.int(2), c.int(3)
	tooMuch := sort.Search(k.maxDynamic+1, func(bytes int) bool { return r.blocksPerSM(k, threads, bytes) < blocks })
	if tooMuch == 0 {
		return invalidValue
	}
	return r.store(c.Args[0], uint64(tooMuch-1))
}

func (r *Runtime) funcGetAttributes(c *call, k *kernel) status {
	var a struct { // cudaFuncAttributes
		SharedBytes, ConstantBytes, LocalBytes         uint64
		MaxThreads, Registers, PTXArch, BinaryArch     int32
		CachesGlobal, MaxDynamicShared, SharedCarveout int32
		_                                              int32
		RequiredCluster                                [3]int32
		_, AllowsLargeClusters                         int32
	}
	for _, v := range k.module.Variables {
		if v.Space == syntax.SpaceConst {
			a.ConstantBytes += uint64(v.Size())
		}
	}
	threads := min(r.Config.MaxBlockThreads, k.maxThreads())
	for threads > warpSize && r.blocksPerSM(k, threads, 0) == 0 {
		threads -= warpSize
	}
	a.SharedBytes, a.LocalBytes = uint64(k.SharedBytes), uint64(k.module.resources[k.symbol].LocalBytes)
	a.MaxThreads, a.Registers, a.PTXArch, a.BinaryArch = int32(threads), int32(k.registers()), int32(k.module.arch), int32(max(r.Capability, k.module.arch))
	a.MaxDynamicShared, a.SharedCarveout = int32(k.maxDynamic), int32(k.carveout)
	for axis, blocks := range cmp.Or(k.ClusterBlocks, k.requiredCluster) {
		a.RequiredCluster[axis] = int32(blocks)
	}
	if k.allowsLarge {
		a.AllowsLargeClusters = 1
	}
	return r.store(c.Args[0], a)
}

func (r *Runtime) funcSetAttribute(c *call, k *kernel) status {
	const maxDynamicSharedMemorySize, preferredSharedMemoryCarveout = 8, 9
	switch attribute, value := c.int(1), c.int(2); {
	case k.set(attribute, value):
	case attribute == maxDynamicSharedMemorySize && value >= 0 && k.SharedBytes+value <= r.maxSharedBytes():
		k.maxDynamic = value
	case attribute == preferredSharedMemoryCarveout && value >= -1 && value <= 100:
		k.carveout = value
	default:
		return invalidValue
	}
	return success
}
