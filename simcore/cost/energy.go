package cost

import (
	"math"

	"github.com/smfarm/smfarm/simcore"
)

const joulesPerPJ = 1e-12

// The sizes at which the energy of an access is quoted.
const (
	quotedRegisters = 16384 // a scheduler's
	quotedStorageKB = 192
)

// Energy is what the whole chip and its DRAM spend on one simulation.
type Energy struct {
	Joules  float64
	Watts   float64   // on average
	Parts   Breakdown // of Joules, each with its own leakage and clock
	Leakage float64   // of Joules
}

// Energy returns the energy of a result on the design that gave it. It is zero
// unless the result's status is OK.
func (m *Model) Energy(cfg simcore.Config, result *simcore.Result) Energy {
	if result.Status != simcore.OK || result.Seconds <= 0 {
		return Energy{}
	}
	d := m.design(&cfg)
	voltage := d.clockFactor(d.Clock.VoltageSlope)
	squared := product(voltage, voltage)

	var e Energy
	d.addEvents(&e.Parts, &result.Events, product(joulesPerPJ, d.node.Energy, squared))
	e.Parts.add(DRAM, result.Events.DRAMReadBytes+result.Events.DRAMWriteBytes, d.Energy.DRAMByte, d.node.DRAMEnergy, joulesPerPJ)
	e.Parts.add(DRAM, result.Seconds, coefficient(d.DRAMGBps), d.Idle.DRAMWPerGBps, d.node.DRAMArea)

	// The clock is stopped in SMs that have no work, but they still leak.
	activeGHz := coefficient(d.ClockMHz / 1000 * float64(result.ActiveSMs) / float64(d.SMCount))
	var leakage Breakdown
	for i, mm2 := range d.area().Parts {
		part := Part(i)
		leakage.add(part, result.Seconds, coefficient(mm2), d.Idle.LeakageWPerMM2, d.node.Leakage, squared)
		e.Parts[part] += leakage[part]
		if part < Network {
			e.Parts.add(part, result.Seconds, coefficient(mm2), d.Idle.ClockWPerMM2GHz, activeGHz, d.node.Energy/d.node.Logic, squared)
		}
	}
	e.Joules, e.Leakage = sum(e.Parts[:]), sum(leakage[:])
	e.Watts = e.Joules / result.Seconds
	return e
}

// addEvents charges the events on the chip; scale turns a coefficient into joules.
func (d *design) addEvents(b *Breakdown, events *simcore.Events, scale coefficient) {
	e := &d.Energy
	scaleAt := func(latency int) coefficient { return product(scale, latencyFactor(d.Doubling.Arithmetic, latency)) }
	b.add(FP32Lanes, events.FP32Lanes, e.FP32Op, scaleAt(d.ALULatency))
	b.add(IntLanes, events.IntLanes, e.IntOp, scaleAt(d.ALULatency))
	b.add(FP64Lanes, events.FP64Lanes, e.FP64Op, scaleAt(d.FP64Latency))
	b.add(SFULanes, events.SFULanes, e.SFUOp, scaleAt(d.SFULatency))
	b.add(TensorUnits, events.TensorFMAs, e.TensorFMA, scaleAt(d.TensorLatency))
	b.add(LoadStore, events.MemoryLanes, e.Address, scale)

	b.add(Fetch, events.WarpInstructions, e.Fetch, scale)
	b.add(Schedulers, events.WarpInstructions, e.Issue, scale)
	b.add(WarpState, events.WarpInstructions, e.IssuePerWarp, coefficient(d.warpsPerScheduler()), scale)

	b.add(Registers, events.Operands, e.Operand, sizeFactor(d.Registers, quotedRegisters*d.Schedulers), scale)
	if d.FP32Pool > 0 {
		b.add(Crossbar, events.Operands, e.Crossbar, coefficient(d.Schedulers-1), scale)
	}
	// A warp's access uses at most so many banks, and an asynchronous unit uses all.
	const quotedBanks = 32
	asyncPasses := float64(events.AsyncPasses * float64(d.SharedBanks) / quotedBanks)
	b.add(L1Shared, events.SharedPasses+events.L1Passes+asyncPasses, e.BankPass, sizeFactor(d.StorageKB(), quotedStorageKB), scale)
	b.add(CopyEngine, events.CopyBytes, e.CopyByte, scale)
	b.add(Network, events.ClusterBytes, e.ClusterByte, scale)
	b.add(L2, events.L2Bytes, e.L2Byte, scale)
}

// sizeFactor scales the energy of an access: half of it is wires, whose length
// goes with the root of the array's size.
func sizeFactor(size, quoted int) coefficient {
	return coefficient(1+math.Sqrt(float64(size)/float64(quoted))) / 2
}
