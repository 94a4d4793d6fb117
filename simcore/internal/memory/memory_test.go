package memory

import (
	"maps"
	"slices"
	"testing"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

const (
	l1Hit, l2Hit, farHit, dramMiss = 20, 200, 300, 500
	wholeLine                      = 0b1111
)

// rig is a memory system with 4 lines of L1 and 16 of L2, that moves a sector a cycle.
type rig struct {
	l1  L1
	l2  L2
	now int64
}

func newRig(change func(*Params)) *rig { return newSharedRig(1, change) }

// newSharedRig is one of so many SMs that all do the same.
func newSharedRig(share int, change func(*Params)) *rig {
	anywhere := Associativity{Ways: 16, Replacement: "second_chance"}
	p := Params{
		Queue: 1, BankCycles: 1, L1: anywhere, L1Latency: l1Hit, L1CachesGlobal: true,
		MissRegisters: 64, MissQueue: 64, StoreQueue: 64, PortTicks: TicksPerCycle,
		L2: anywhere, L2Lines: 16, L2Slices: 1, L2Latency: l2Hit,
		DRAMLatency: dramMiss, DRAMChannels: 1, ChannelQueues: 1, DRAMQueue: 64, ReadTicks: TicksPerCycle, TurnWriteTicks: TicksPerCycle,
	}
	change(&p)
	r := new(rig)
	r.l2.Reset(&p, share)
	r.l1.Reset(&p, &r.l2, 0, 0)
	r.l1.Begin(4)
	return r
}

func unchanged(*Params) {}

// start begins an access to one line, and returns how long it takes.
func (r *rig) start(route Route, line, sectors uint32) int64 {
	const onePassOneLine = 1 | 1<<16 // a trace.Header
	stream := []uint32{onePassOneLine, line<<trace.SectorsPerLine | sectors}
	done, _, _ := r.l1.Access(route, r.now, stream, 0)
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
	expect(t, "sectors read", r.l2.Counters[DRAMReads], 4*TicksPerCycle)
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
		if written := r.l2.Counters[DRAMWrites] > 0; written != eager {
			t.Errorf("eager %v: written before eviction: %v", eager, written)
		}
		for line := range uint32(40) {
			r.finish(Load, 1+line, 1)
		}
		expect(t, "sectors written", r.l2.Counters[DRAMWrites], 3*TicksPerCycle)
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

func TestCopiesDivideTheBandwidth(t *testing.T) {
	r := newSharedRig(8, unchanged)
	r.start(Load, 0, wholeLine)
	expect(t, "the sector after a line", r.start(Load, 1, 1), dramMiss+4*8)
}

func TestAMissCanFetchTheNeighbouringSector(t *testing.T) {
	r := newRig(func(p *Params) { p.FetchSectors = 2 })
	r.finish(Load, 0, 0b0100)
	expect(t, "its neighbour", r.finish(Load, 0, 0b1000), l2Hit)
	expect(t, "the other half of the line", r.finish(Load, 0, 0b0010), dramMiss+1)
}

func TestLinesOfOneSetEvictEachOther(t *testing.T) {
	r := newRig(func(p *Params) { p.L2.Ways = 1 })
	conflicting := uint32(1)
	for r.l2.setOf(conflicting) != r.l2.setOf(0) {
		conflicting++
	}
	r.finish(LoadPastL1, 0, 1)
	r.finish(LoadPastL1, 1, 1)
	expect(t, "after a line of another set", r.finish(LoadPastL1, 0, 1), l2Hit)
	r.finish(LoadPastL1, conflicting, 1)
	expect(t, "after one of its own", r.finish(LoadPastL1, 0, 1), dramMiss)
}

func TestAtomicsOnOneLineTakeTurns(t *testing.T) {
	const each = 50
	r := newRig(func(p *Params) { p.AtomicCycles = each })
	r.finish(Load, 0, 1)
	r.finish(Load, 1, 1)
	r.finish(Atomic, 0, 1)
	expect(t, "another line", r.start(Atomic, 1, 1), l2Hit+1)
	expect(t, "the same line", r.start(Atomic, 0, 1), l2Hit+each)
}

func TestAddressesSpreadEvenly(t *testing.T) {
	const places, count = 75, 75 * 256
	for name, place := range map[string]func(uint32) uint32{
		"interleaved": func(i uint32) uint32 { p, _ := placesOf(places).interleave(i); return p },
		"strided":     func(i uint32) uint32 { p, _ := placesOf(places).interleave(i * places * 32); return p },
		"shuffled":    func(i uint32) uint32 { return shuffle(i) % places },
	} {
		var load [places]int
		for i := range uint32(count) {
			load[place(i)]++
		}
		if most := slices.Max(load[:]); most > count/places*11/10 {
			t.Errorf("%s addresses put %d in one place, of %d on average", name, most, count/places)
		}
	}
}

func TestTheSampleHasOneLineOfEachRegionAndNests(t *testing.T) {
	const lines = 1 << 12
	for shift := range uint(10) {
		regions := map[uint32]int{}
		for line := range uint32(lines) {
			if InSample(line, shift) {
				regions[line>>shift]++
			} else if InSample(line, shift+1) {
				t.Errorf("line %d is only in the smaller sample of shift %d", line, shift+1)
			}
		}
		if most := slices.Max(slices.Collect(maps.Values(regions))); len(regions) != lines>>shift || most != 1 {
			t.Errorf("shift %d samples %d regions, up to %d times", shift, len(regions), most)
		}
	}
}

func TestMultiplyingDividesExactly(t *testing.T) {
	for _, n := range []uint32{1, 2, 3, 7, 75, 4096, 25_601, 1<<31 - 1} {
		last := ^uint32(0) / n * n
		for _, address := range []uint32{0, n - 1, n, 1<<28 + 1, last - 1, last, ^uint32(0)} {
			if quotient, remainder := placesOf(int(n)).divide(address); quotient != address/n || remainder != address%n {
				t.Errorf("%d over %d: got %d, remainder %d", address, n, quotient, remainder)
			}
		}
	}
}
