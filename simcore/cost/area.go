package cost

import (
	"sort"

	"github.com/smfarm/smfarm/simcore"
)

const (
	mm2PerUM2    = 1e-6
	bitsPerKB    = 8 * 1024
	registerBits = 32
	lineBytes    = 128
)

// Area is a design's silicon, in mm².
type Area struct {
	SM    float64   // one SM
	Chip  float64   // all SMs, with L2, the network and the memory interfaces
	Parts Breakdown // of Chip
}

// Area returns the area of a valid design.
func (m *Model) Area(cfg simcore.Config) Area { return m.design(&cfg).area() }

// SMsWithin returns the largest sm_count that keeps the design's chip within
// chipMM2, or 0 if not even one SM fits.
func (m *Model) SMsWithin(cfg simcore.Config, chipMM2 float64) int {
	d := m.design(&cfg)
	return sort.Search(int(smCount.Max), func(i int) bool {
		cfg.SMCount = i + 1
		return d.area().Chip > chipMM2
	})
}

var smCount, _ = simcore.LookupParameter("sm_count")

// A design is a config together with the coefficients of its process node.
type design struct {
	*simcore.Config
	*coefficients
	node node
	// logic and sram turn a coefficient of area into mm².
	logic, sram coefficient
}

func (m *Model) design(cfg *simcore.Config) *design {
	d := &design{Config: cfg, coefficients: &m.coefficients, node: m.coefficients.Nodes.at(coefficient(cfg.ProcessNM))}
	d.logic = product(mm2PerUM2, d.node.Logic, d.clockFactor(d.Clock.AreaSlope))
	d.sram = product(mm2PerUM2, d.node.SRAM)
	return d
}

// clockFactor is 1 at the preset's own clock, and rises with the clock at the given slope.
func (d *design) clockFactor(slope coefficient) coefficient {
	return max(0, 1+product(slope, coefficient(d.ClockMHz/d.BaseClockMHz-1)))
}

// latencyFactor is what a short latency multiplies a part's cost by: it takes larger
// gates, wider adders and more forwarding.
func latencyFactor(doubling coefficient, cycles int) coefficient {
	return 1 + doubling/coefficient(cycles)
}

func (d *design) area() Area {
	var parts Breakdown
	d.addPipelines(&parts)
	d.addControl(&parts)
	d.addRegisters(&parts)
	d.addStorage(&parts)
	d.addAsyncUnits(&parts)
	sm := sum(parts[:Network])
	for part := range Network {
		parts[part] = float64(parts[part] * float64(d.SMCount))
	}
	d.addMemorySystem(&parts)
	d.addClusterNetwork(&parts)
	return Area{SM: sm, Chip: sum(parts[:]), Parts: parts}
}

func (d *design) addPipelines(b *Breakdown) {
	a := &d.Area
	add := func(part Part, unit simcore.Unit, lane coefficient, latency int) {
		p := d.Pipelines(unit)
		b.add(part, float64(p.Count*p.Lanes), lane, latencyFactor(d.Doubling.Arithmetic, latency), d.logic)
		b.add(Schedulers, float64(p.Count), a.Pipeline, d.logic)

		// A tensor unit reads one warp's registers at a time, however much it does with them.
		ports := p.Count * p.Lanes
		if unit == simcore.TensorUnit {
			ports = p.Count * d.WarpSize
		}
		if unit != simcore.BranchUnit {
			b.add(Registers, float64(ports), a.RegisterPort, d.logic)
		}
		if p.Pooled {
			b.add(Crossbar, float64(ports*(d.Schedulers-1)), a.Crosspoint, d.logic)
		}
	}
	add(FP32Lanes, simcore.FP32Unit, a.FP32Lane, d.ALULatency)
	add(IntLanes, simcore.IntUnit, a.IntLane, d.ALULatency)
	add(FP64Lanes, simcore.FP64Unit, a.FP64Lane, d.FP64Latency)
	add(SFULanes, simcore.SFUUnit, a.SFULane, d.SFULatency)
	add(TensorUnits, simcore.TensorUnit, a.TensorFMA, d.TensorLatency)
	add(Fetch, simcore.BranchUnit, a.BranchLane, d.BranchCycles)
	add(LoadStore, simcore.LSUUnit, a.LSULane, d.SharedAtomicCycles+d.SharedLatency)
	if fp32 := d.Pipelines(simcore.FP32Unit); d.IntPipeline == simcore.IntShared {
		b.add(IntLanes, float64(fp32.Count*fp32.Lanes), a.IntOnFP32Lane, latencyFactor(d.Doubling.Arithmetic, d.ALULatency), d.logic)
	}
	b.add(LoadStore, float64(d.TextureLanes), a.TextureLane, latencyFactor(d.Doubling.SRAM, d.TextureLatency), d.logic)
}

func (d *design) addControl(b *Breakdown) {
	a, control := &d.Area, d.Doubling.Control
	ports := d.Schedulers
	if d.DualIssue {
		ports *= 2
	}
	b.add(Schedulers, float64(ports), a.IssuePort, latencyFactor(control, d.IssueInterval), d.logic)
	b.add(Schedulers, float64(d.Schedulers*d.OperandCollectors), a.OperandCollector, d.logic)
	b.add(Schedulers, float64(d.WarpSlots*d.warpsCompared()), a.WarpOrdering, d.logic)

	b.add(WarpState, float64(d.WarpSlots), a.WarpSlot, latencyFactor(control, 1+d.WarpSwitchCycles), d.logic)
	b.add(WarpState, float64(d.WarpSlots*d.WarpSize), a.ThreadSlot, latencyFactor(control, 1+d.WarpLaunchCycles), d.logic)
	b.add(WarpState, float64(d.BlockSlots), a.BlockSlot, latencyFactor(control, d.BlockLaunchCycles+d.BlockRetireCycles), d.logic)
	b.add(WarpState, float64(d.BlockSlots*d.BarriersPerBlockSlot), a.Barrier, latencyFactor(control, d.BarrierCycles), d.logic)

	b.add(Fetch, float64(d.ICacheKB*bitsPerKB), a.SRAMBit, d.sram)
	b.add(Fetch, float64(d.FetchBufferLines), a.AccessEntry, d.logic)
	b.add(LoadStore, float64(d.LSUQueue), a.AccessEntry, d.logic)
}

// warpsCompared is the number of warps that the scheduling policy compares each warp with.
func (d *design) warpsCompared() int {
	switch d.Policy {
	case simcore.LooseRoundRobin:
		return 1
	case simcore.TwoLevel:
		return min(d.FetchGroup, d.warpsPerScheduler())
	default:
		return d.warpsPerScheduler()
	}
}

func (d *design) warpsPerScheduler() int {
	return (d.WarpSlots + d.Schedulers - 1) / d.Schedulers
}

func (d *design) addRegisters(b *Breakdown) {
	const (
		perFurtherPort   = 0.5 // of a cell's area
		operands         = 3   // that the reuse cache keeps for each bank
		uniformRegisters = 64  // of a warp
	)
	a, banks := &d.Area, d.Schedulers*d.RegisterBanks
	cell := 1 + product(perFurtherPort, coefficient(max(d.RegisterBankPorts-1, 0)))
	b.add(Registers, float64(d.Registers*registerBits), a.RegisterBit, cell, d.sram)
	b.add(Registers, float64(banks*d.RegisterBankPorts), a.RegisterBank, d.logic)
	if d.ReuseCache {
		b.add(Registers, float64(banks*operands*d.WarpSize*registerBits), a.SmallFileBit, d.sram)
	}
	if d.UniformDatapath {
		b.add(IntLanes, float64(d.Schedulers), a.UniformDatapath, latencyFactor(d.Doubling.Arithmetic, d.UniformLatency), d.logic)
		b.add(Registers, float64(d.WarpSlots*uniformRegisters*registerBits), a.SmallFileBit, d.sram)
	}
}

func (d *design) addStorage(b *Breakdown) {
	a := &d.Area
	b.add(L1Shared, float64(d.StorageKB()*bitsPerKB), a.SRAMBit, d.storageLatencyFactor(), d.sram)
	b.add(L1Shared, float64(d.L1KB), a.L1TagsPerKB, 1+coefficient(d.L1Usable), d.sram)
	b.add(L1Shared, float64(d.SharedKB), a.SharedMapPerKB, d.sram)
	tagBanks := d.L1TagBanks
	if tagBanks == 0 { // no limit: one for each lane
		tagBanks = d.WarpSize
	}
	banks := d.SharedBanks + lineBytes/d.L1BankBytes + tagBanks
	b.add(L1Shared, float64(banks), a.Bank, latencyFactor(d.Doubling.Control, d.BankCycles), latencyFactor(d.Doubling.Control, d.ConstantLatency), d.logic)
	b.add(L1Shared, float64(d.L1MissRegisters+d.L1MissQueue+d.StoreQueue), a.QueueEntry, d.sram)
}

func (d *design) addAsyncUnits(b *Breakdown) {
	a, control := &d.Area, d.Doubling.Control
	if tensor := d.Pipelines(simcore.TensorUnit); d.AsyncTensorQueue > 0 {
		b.add(TensorUnits, float64(tensor.Count*d.AsyncTensorQueue), a.AsyncEntry, d.logic)
		b.add(TensorUnits, float64(tensor.Count), a.OperandBuffer, latencyFactor(control, 1+d.AsyncTensorLatency), d.logic)
	}
	if d.CopyBytesPerCycle > 0 {
		b.add(CopyEngine, 1, a.CopyEngine, latencyFactor(control, 1+d.CopyIssueCycles), latencyFactor(control, 1+d.CopyLatency+d.TensorMapLatency),
			latencyFactor(control, 1+d.MBarrierLatency), d.logic)
		b.add(CopyEngine, float64(d.CopyBytesPerCycle), a.CopyByte, d.logic)
		b.add(CopyEngine, float64(d.CopyQueue), a.AsyncEntry, d.logic)
	}
	if d.DynamicRegisters {
		b.add(Registers, float64(d.WarpSlots), a.RegisterMap, d.logic)
	}
}

// addClusterNetwork charges each SM a link, with a crosspoint to each other SM of its group.
func (d *design) addClusterNetwork(b *Breakdown) {
	others := min(d.ClusterSMs, d.SMCount) - 1
	if others <= 0 {
		return
	}
	a, each := &d.Area, product(coefficient(d.SMCount*others), d.logic)
	b.add(Network, d.ClusterBytesPerCycle, a.ClusterByte, latencyFactor(d.Doubling.Control, 1+d.ClusterLatency), each)
	if d.CopyMulticast && d.CopyBytesPerCycle > 0 {
		b.add(Network, d.SMPortBytes, a.MulticastByte, latencyFactor(d.Doubling.Control, 1+d.MulticastLatency), each)
	}
}

func (d *design) storageLatencyFactor() coefficient {
	return (latencyFactor(d.Doubling.SRAM, d.L1Latency) + latencyFactor(d.Doubling.SRAM, d.SharedLatency)) / 2
}

func (d *design) addMemorySystem(b *Breakdown) {
	a := &d.Area
	b.add(Network, d.SMPortBytes, coefficient(d.SMCount), a.SMPortByte, d.logic)
	b.add(L2, float64(d.L2KB), bitsPerKB, a.L2Bit, d.l2LatencyFactor(), d.sram)
	b.add(L2, d.L2BytesPerCycle, a.L2BytePerCycle, latencyFactor(d.Doubling.Control, d.L2Latency+d.AtomicCycles), d.logic)
	b.add(L2, d.L2BytesPerCycle/lineBytes, coefficient(d.L2Ways), a.QueueEntry, d.sram) // a comparator for each way of each look-up
	b.add(DRAM, d.DRAMGBps, a.DRAMGBps, d.node.DRAMArea, mm2PerUM2)
	b.add(DRAM, float64(d.DRAMQueue), a.QueueEntry, d.sram)
}

func (d *design) l2LatencyFactor() coefficient {
	return (latencyFactor(d.Doubling.L2, d.L2Latency) + latencyFactor(d.Doubling.L2, max(d.L2Latency, d.L2FarLatency))) / 2
}
