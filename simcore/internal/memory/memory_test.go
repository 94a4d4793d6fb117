package memory

import (
	"testing"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

const (
	l1Hit, l2Hit, farHit, dramMiss = 20, 200, 300, 500
	wholeLine                      = 0b1111
)

// rig is a memory system with 4 lines of L1 and 16 of L2, that moves a sector a cycle.
type rig struct {
	System
	now int64
}

func newRig(change func(*Params)) *rig {
	p := Params{
		Queue: 1, BankCycles: 1, L1Latency: l1Hit, MissRegisters: 64, MissQueue: 64, StoreQueue: 64,
		L2Lines: 16, L2Latency: l2Hit, PortTicks: TicksPerCycle, DRAMLatency: dramMiss, DRAMChannels: 1, DRAMQueue: 64,
		ReadTicks: TicksPerCycle, TurnWriteTicks: TicksPerCycle, L1CachesGlobal: true,
	}
	change(&p)
	r := new(rig)
	r.Reset(&p, &trace.Trace{Lines: 128}, 0)
	r.Begin(Stage{ActiveSMs: 1, L1Lines: 4})
	return r
}

func unchanged(*Params) {}

// start begins an access to one line, and returns how long it takes.
func (r *rig) start(route Route, line, sectors uint32) int64 {
	const onePassOneLine = 1 | 1<<16 // a trace.Header
	stream := []uint32{onePassOneLine, line<<trace.SectorsPerLine | sectors}
	done, _, _ := r.Access(route, r.now, stream, 0)
	return done - r.now
}

// finish is start on an idle machine.
func (r *rig) finish(route Route, line, sectors uint32) int64 {
	r.now += 10 * dramMiss
	return r.start(route, line, sectors)
}

func expect(t *testing.T, what string, got, want int64) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %d, want %d", what, got, want)
	}
}

func TestSectorsAreFetchedOneByOne(t *testing.T) {
	r := newRig(unchanged)
	expect(t, "a miss", r.finish(Load, 0, 0b0001), dramMiss)
	r.now += 100
	expect(t, "a hit on its fill", r.start(Load, 0, 0b0001), dramMiss-100)
	expect(t, "a hit", r.finish(Load, 0, 0b0001), l1Hit)
	expect(t, "past L1", r.finish(LoadPastL1, 0, 0b0001), l2Hit)
	expect(t, "the other three sectors", r.finish(Load, 0, wholeLine), dramMiss+2)
	expect(t, "sectors read", r.Counters[DRAMReads], 4*TicksPerCycle)
}

func TestALineInUseOutlivesAStream(t *testing.T) {
	r := newRig(unchanged)
	r.finish(Load, 0, 1)
	for line := range uint32(40) {
		expect(t, "the hot line", r.finish(Load, 0, 1), l1Hit)
		r.finish(Load, 1+line, 1)
	}
	expect(t, "a recent line", r.finish(Load, 32, 1), l2Hit)
	expect(t, "an old line", r.finish(Load, 2, 1), dramMiss)
}

func TestAMissWaitsForAMissRegister(t *testing.T) {
	r := newRig(func(p *Params) { p.MissRegisters = 4 })
	first := r.start(Load, 0, wholeLine)
	expect(t, "the second miss", r.start(Load, 1, 1), first+dramMiss)
}

func TestEachDirtySectorIsWrittenBackOnce(t *testing.T) {
	for _, eager := range []bool{false, true} {
		r := newRig(func(p *Params) { p.EagerWriteBack = eager })
		expect(t, "a store", r.finish(Store, 0, 0b0011), l2Hit+1)
		r.finish(Store, 0, 0b0110)
		expect(t, "a load of what was stored", r.finish(Load, 0, 0b0111), l1Hit)
		if written := r.Counters[DRAMWrites] > 0; written != eager {
			t.Errorf("eager %v: written before eviction: %v", eager, written)
		}
		for line := range uint32(40) {
			r.finish(Load, 1+line, 1)
		}
		expect(t, "sectors written", r.Counters[DRAMWrites], 3*TicksPerCycle)
	}
}

func TestAnAtomicGoesToL2AndDropsTheCopyInL1(t *testing.T) {
	r := newRig(unchanged)
	r.finish(Load, 0, 1)
	expect(t, "the atomic", r.finish(Atomic, 0, 1), l2Hit)
	expect(t, "the next load", r.finish(Load, 0, 1), l2Hit)
}

func TestTheOlderHalfOfASplitL2IsFar(t *testing.T) {
	r := newRig(func(p *Params) { p.L2FarLatency = farHit })
	for line := range uint32(12) {
		r.finish(LoadPastL1, line, 1)
	}
	expect(t, "a new line", r.finish(LoadPastL1, 11, 1), l2Hit)
	expect(t, "an old line", r.finish(LoadPastL1, 0, 1), farHit)
	expect(t, "the same again", r.finish(LoadPastL1, 0, 1), l2Hit)
}

func TestOnlyANewRowCostsMore(t *testing.T) {
	r := newRig(func(p *Params) { p.RowCycles = 30 })
	expect(t, "a new row", r.finish(Load, 0, 1), dramMiss+30)
	expect(t, "the open row", r.finish(Load, 4, 1), dramMiss)
}

func TestActiveSMsDivideTheBandwidth(t *testing.T) {
	r := newRig(unchanged)
	r.Begin(Stage{ActiveSMs: 8, L1Lines: 4})
	expect(t, "four sectors", r.finish(Load, 0, wholeLine), dramMiss+3*8)
}
