package cudart

import (
	"cmp"
	"encoding/binary"
	"math"

	"github.com/smfarm/smfarm/simcore"
)

const warpSize = 32

// The values of cudaDeviceAttr that the preset decides.
const (
	maxThreadsPerBlock           = 1
	maxSharedMemoryPerBlock      = 8
	maxRegistersPerBlock         = 12
	clockRate                    = 13
	multiProcessorCount          = 16
	memoryClockRate              = 36
	memoryBusWidth               = 37
	l2CacheSize                  = 38
	maxThreadsPerSM              = 39
	capabilityMajor              = 75
	capabilityMinor              = 76
	maxSharedMemoryPerSM         = 81
	maxRegistersPerSM            = 82
	singleToDoubleRatio          = 87
	maxSharedMemoryPerBlockOptIn = 97
	maxBlocksPerSM               = 106
	reservedSharedMemoryPerBlock = 111
	clusterLaunch                = 120
	lastAttribute                = 160
	nameBytes, totalMemoryOffset = 256, 288 // in cudaDeviceProp
)

// property is a field of cudaDeviceProp: an int, an array of them, or a size_t below 2^32.
type property struct {
	offset12, offset13 int   // in each release; 0 if it lacks the field
	attributes         []int // the cudaDeviceAttr of each element
	value              int   // unless the preset gives it
}

func (r *Runtime) defaultSharedBytes() int { return min(48<<10, r.maxSharedBytes()) }

// maxSharedBytes returns the most shared memory that a block can opt in to.
func (r *Runtime) maxSharedBytes() int {
	c := &r.Config
	return min(cmp.Or(c.MaxBlockSharedKB<<10, math.MaxInt32), c.SharedKB<<10-c.SharedReservedBytes)
}

// attributes returns the value of each cudaDeviceAttr. Those that it lacks are 0: features that the device does not have.
func (r *Runtime) attributes() map[int]int {
	// Presets give the bandwidth of DRAM, which programs work out from a bus width and a clock.
	const busBits = 4096
	c := &r.Config
	values := map[int]int{
		maxThreadsPerBlock: c.MaxBlockThreads, maxThreadsPerSM: c.WarpSlots * c.WarpSize, maxBlocksPerSM: c.BlockSlots,
		maxRegistersPerBlock: c.Registers, maxRegistersPerSM: c.Registers,
		maxSharedMemoryPerBlock: r.defaultSharedBytes(), maxSharedMemoryPerBlockOptIn: r.maxSharedBytes(),
		maxSharedMemoryPerSM: c.SharedKB << 10, reservedSharedMemoryPerBlock: c.SharedReservedBytes,
		multiProcessorCount: c.SMCount, clockRate: int(1000 * c.ClockMHz), l2CacheSize: c.L2KB << 10,
		memoryBusWidth: busBits, memoryClockRate: int(c.DRAMGBps * 1e6 / (2 * busBits / 8)),
		capabilityMajor: r.Capability / 10, capabilityMinor: r.Capability % 10, singleToDoubleRatio: floatRatio(c),
	}
	if r.Capability >= hopper {
		values[clusterLaunch] = 1
	}
	for axis := range maxBlock {
		values[2+axis], values[5+axis] = maxBlock[axis], maxGrid[axis]
	}
	for _, p := range properties {
		for _, attribute := range p.attributes {
			values[attribute] = cmp.Or(values[attribute], p.value)
		}
	}
	return values
}

func floatRatio(c *simcore.Config) int {
	return cmp.Or(c.FP32Pool, c.Schedulers) * c.SIMDWidth / max(cmp.Or(c.FP64Pool, c.Schedulers)*c.FP64Lanes, 1)
}

func (r *Runtime) deviceGetAttribute(c *call) status {
	switch attribute := c.int(1); {
	case c.int(2) != 0:
		return invalidDevice
	case attribute < 1 || attribute > lastAttribute:
		return invalidValue
	default:
		return r.store(c.Args[0], int32(r.attributes()[attribute]))
	}
}

func (r *Runtime) getDeviceProperties(c *call) status {
	if c.int(1) != 0 {
		return invalidDevice
	}
	data := make([]byte, propertyBytes[r.program.Release])
	copy(data[:nameBytes-1], r.Name)
	binary.LittleEndian.PutUint64(data[totalMemoryOffset:], deviceBytes)
	values := r.attributes()
	for _, p := range properties {
		offset := map[int]int{12: p.offset12, 13: p.offset13}[r.program.Release]
		for i := 0; offset != 0 && i < len(p.attributes); i++ {
			binary.LittleEndian.PutUint32(data[offset+4*i:], uint32(values[p.attributes[i]]))
		}
	}
	return r.store(c.Args[0], data)
}

func (r *Runtime) setDevice(c *call) status {
	if c.int(0) != 0 {
		return invalidDevice
	}
	return success
}

// getVersion gives the release of the runtime. The stand-in serves all its minor versions alike.
func (r *Runtime) getVersion(c *call) status {
	return r.store(c.Args[0], int32(1000*r.program.Release))
}

// settings holds what a program sets and may read back. The executor's own limits are far above these.
type settings struct {
	flags  uint32
	limits []uint64 // by cudaLimit
}

func newSettings() settings {
	return settings{limits: []uint64{1 << 10, maxHeldOutput, 8 << 20, 2, 2048, 64, 0}}
}

func (r *Runtime) setDeviceFlags(c *call) status {
	r.flags = uint32(c.int(0))
	return success
}

func (r *Runtime) setLimit(c *call) status {
	if uint(c.int(0)) >= uint(len(r.limits)) {
		return invalidValue
	}
	r.limits[c.int(0)] = c.Args[1]
	return success
}

func (r *Runtime) getLimit(c *call) status {
	if uint(c.int(1)) >= uint(len(r.limits)) {
		return invalidValue
	}
	return r.store(c.Args[0], r.limits[c.int(1)])
}

// deviceReset frees all that the program has made, and gives variables their initial values again.
func (r *Runtime) deviceReset(c *call) status {
	if result := r.deviceSynchronize(c); result != success {
		return result
	}
	for _, a := range r.allocations {
		switch {
		case a.Module != nil:
			r.willWrite(a, 0, a.size)
			clear(a.Data[copy(a.Data, a.initial):])
		case a.size > 0:
			r.release(a)
		}
	}
	clear(r.streams)
	clear(r.events)
	r.registrations, r.settings = nil, newSettings()
	return success
}
