package simcore

import (
	"math"
	"math/rand/v2"
	"testing"

	itrace "github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/trace"
)

// randomConfig draws every parameter from the lower part of its range, where
// small traces feel it and the oracle is quick.
func randomConfig(t *testing.T, r *rand.Rand) Config {
	t.Helper()
	c := Config{SASSArch: NoSASS} // which only a workload feels
	for _, p := range Parameters() {
		if p.Name == "sass_arch" {
			continue
		}
		most := min(p.Max, max(8*p.Min, 40))
		value := p.Min + (most-p.Min)*r.Float64()*r.Float64()
		switch {
		case p.Kind == Boolean || p.Kind == Choice:
			value = float64(r.IntN(int(p.Max) + 1))
		case p.PowerOfTwo:
			value = max(math.Exp2(float64(r.IntN(int(math.Log2(p.Max))+1))), p.Min)
		case p.Kind == Integer && p.Min == 0 && r.IntN(2) == 0:
			value = 0
		case p.Kind == Integer:
			value = math.Round(value)
		}
		if err := p.SetNumber(&c, value); err != nil {
			t.Fatal(err)
		}
	}
	c.Fidelity, c.CycleLimit = Exact, 1e9
	c.WarpSlots, c.BlockSlots, c.BarriersPerBlockSlot = 8+r.IntN(249), 1+r.IntN(64), 3+r.IntN(3)
	c.MaxBlockThreads, c.MaxThreadRegisters, c.Registers = 1024, 255, 1<<(14+r.IntN(6))
	c.SharedKB, c.MaxBlockSharedKB = 8+r.IntN(200), 0
	c.FP64Lanes, c.TensorFMAs = 1+r.IntN(32), 16+r.IntN(500)
	c.BlockIssueCycles, c.L2SliceBytes = 4*r.Float64(), 16<<r.IntN(3)
	c.SMCount, c.L2KB, c.ICacheKB = 1+r.IntN(5), r.IntN(3)*r.IntN(40), 1+r.IntN(2)
	c.ClockMHz, c.BaseClockMHz, c.DRAMGBps = 1000, 800+400*r.Float64(), 50+400*r.Float64()
	c.SMPortBytes, c.L2BytesPerCycle, c.DRAMEfficiency = 16+100*r.Float64(), 32+200*r.Float64(), 0.5+r.Float64()/2
	c.DRAMLatency, c.DRAMQueue, c.BankCycles = 1+r.IntN(200), 4+r.IntN(400), 1+r.IntN(2)
	if r.IntN(12) == 0 {
		c.DRAMLatency, c.DRAMQueue, c.L1MissRegisters, c.StoreQueue = 2*4096, 1<<16, 4096, 4096
		c.L2KB++
	}
	if r.IntN(3) > 0 { // mostly, the schedulers' fast path
		c.IssueInterval, c.WarpSwitchCycles = 1, 0
	}
	if r.IntN(4) == 0 {
		c.Schedulers = 1 + r.IntN(2)
	}
	for i := range c.Classes.classes {
		c.Classes.classes[i] = Class{
			Unit: Unit(r.IntN(len(Units()) + 1)), Latency: r.IntN(2) * r.IntN(30), ExtraLatency: r.IntN(2),
			Interval: r.IntN(2) * r.IntN(4), ExtraPasses: r.IntN(3) / 2,
		}
	}
	c.Classes.classes[itrace.Tensor].Unit = TensorUnit
	return c
}

func randomCode(r *rand.Rand) []itrace.Inst {
	registers := 2 + r.IntN(90)
	regs := func(n int) (list []itrace.Reg) {
		for range n {
			list = append(list, itrace.Reg(r.IntN(registers)))
		}
		return list
	}
	// A few classes each, so that some traces leave units and memories unused.
	classes := make([]itrace.Class, 1+r.IntN(12))
	for i := range classes {
		classes[i] = itrace.Class(r.IntN(int(itrace.AsyncTensor)))
		if r.IntN(3) == 0 {
			classes[i] = itrace.Load + itrace.Class(r.IntN(int(itrace.AsyncTensor-itrace.Load)))
		}
	}
	code := make([]itrace.Inst, 1+r.IntN(1+r.IntN(200)))
	for i := range code {
		code[i] = itrace.Inst{
			Class: classes[r.IntN(len(classes))], Reads: regs(r.IntN(1 + r.IntN(8))), Writes: regs(r.IntN(3)),
			Bytes: 1 << r.IntN(5), BypassL1: r.IntN(8) == 0, SetsGuard: i%5 == 2, Flops: uint16(r.IntN(3)), Work: uint32(r.IntN(3)),
		}
		for position := range r.IntN(2) * len(code[i].Sources) {
			code[i].Sources[position] = itrace.Source{Register: uint8(r.IntN(6)), Count: uint8(r.IntN(3)), Reuse: r.IntN(2) == 0}
		}
		if code[i].Class == itrace.Tensor {
			code[i].Work = uint32(r.IntN(2048))
		}
	}
	return code
}

// recordRandomWarp walks the code with a jump now and then, and may leave early.
// All warps of a block use barrier 0 or a counted one, so most traces finish.
func recordRandomWarp(r *rand.Rand, log *itrace.Log, code []itrace.Inst, steps, warpSize int) {
	addresses := make([]uint64, warpSize)
	for pc := 0; steps > 0; steps, pc = steps-1, (pc+1)%len(code) {
		if r.IntN(20) == 0 {
			pc = r.IntN(len(code))
		}
		active := ^uint64(0) >> (64 - warpSize)
		if r.IntN(4) == 0 {
			active &= r.Uint64() & r.Uint64()
		}
		switch class := code[pc].Class; class {
		case itrace.Load, itrace.Store, itrace.Atomic, itrace.AsyncCopy:
			space := itrace.Global
			if class == itrace.Load {
				space += itrace.Space(pc % 5)
			} else if class != itrace.AsyncCopy {
				space += itrace.Space(pc % 3)
			}
			base, stride := r.Uint64N(64)*itrace.LineBytes, r.Uint64N(1+r.Uint64N(5))*uint64(code[pc].Bytes)
			for lane := range addresses {
				addresses[lane] = base + uint64(lane)*stride
			}
			log.Access(pc, space, active, addresses)
		case itrace.Barrier:
			switch r.IntN(40) {
			case 0, 1, 2:
				log.Barrier(pc, active, 1, 2, false)
			case 3:
				log.Barrier(pc, active, 1, 2, true)
			default:
				log.Barrier(pc, active, 0, 0, true)
			}
		default:
			log.Exec(pc, active)
		}
	}
}

func randomTrace(t *testing.T, r *rand.Rand, c *Config) *trace.Trace {
	t.Helper()
	shape, mostBlocks, instructions := c.Shape(), 40, 600
	if c.DRAMLatency > 4096 {
		mostBlocks, instructions = 2, 20
	}
	b := itrace.NewBuilder(shape)
	perSM := r.IntN(3) == 0
	for range 1 + r.IntN(1+r.IntN(4)) {
		code := randomCode(r)
		g := itrace.Geometry{
			GridBlocks: 1 + r.IntN(mostBlocks), Threads: 1 + r.IntN(8*shape.WarpSize), Registers: r.IntN(32),
			SharedBytes: r.IntN(2) * r.IntN(4096), PerSM: perSM, Beside: r.IntN(2) == 0,
		}
		launch := b.Launch(b.NewKernel("random", code, nil), g)
		steps := 2 + instructions/(g.GridBlocks*launch.WarpsPerBlock)
		for block := range g.GridBlocks - r.IntN(2) {
			logs := make([]*itrace.Log, launch.WarpsPerBlock)
			for i := range logs {
				logs[i] = launch.NewLog()
				recordRandomWarp(r, logs[i], code, r.IntN(2*steps), shape.WarpSize)
			}
			launch.AddBlock(block, logs)
		}
	}
	built, err := b.Finish()
	if err != nil {
		t.Fatal(err)
	}
	for i := range built.Launches {
		first := r.Uint32N(64)
		built.Launches[i].Copied = []itrace.LineRange{{First: first, End: first + r.Uint32N(32)}, {End: r.Uint32N(8)}}[:r.IntN(3)]
	}
	return trace.New(built)
}
