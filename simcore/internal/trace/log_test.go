package trace

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

func TestSpillingChangesNothing(t *testing.T) {
	record := func(spill bool) *Trace {
		return build(t, []Inst{{Class: Load, Bytes: 4}}, nil, Geometry{GridBlocks: 2}, func(_ int, log *Log) {
			for i := range uint64(100_000) {
				if log.Access(0, Global, allLanes, stride(i*4, 16)); spill {
					log.Spill()
				}
			}
			if spill && len(log.spilled) < 2 {
				t.Error("the log is too short to test anything")
			}
		})
	}
	if !reflect.DeepEqual(record(true), record(false)) {
		t.Error("the traces differ")
	}
}

func TestARememberedPatternGivesWhatWouldBeWorkedOut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	c := coalescer{shape: Shape{WarpSize: 32, SharedBanks: 64, L1BankBytes: 8}}
	for range 5000 {
		size := uint64(4) << random.IntN(3)
		a := access{
			space: []Space{Global, Shared}[random.IntN(2)], active: allLanes >> (16 * random.IntN(2)),
			addresses: stride(random.Uint64N(8)*3*16+random.Uint64N(99)*LineBytes, size*random.Uint64N(3)),
		}
		a.addresses[7] += size * random.Uint64N(2)
		c.touched = nil
		passes, conflicts := c.spread(a, size)
		touched := c.touched
		c.touched = nil
		if p, k := c.spreadAnew(a, size); p != passes || k != conflicts || !slices.Equal(touched, c.touched) {
			t.Fatalf("%+v of size %d: remembered %d %d %v, want %d %d %v", a, size, passes, conflicts, touched, p, k, c.touched)
		}
	}
}

func TestRunsAndPatternsGiveTheTraceOfSingleInstructions(t *testing.T) {
	code := []Inst{{Class: IntAdd}, {Class: Load, Bytes: 4}, {Class: Atomic, Bytes: 4}, {Class: FMA}, {Class: Load, Bytes: 16}, {Class: Store, Bytes: 1}}
	backward := &Lowering{Code: slices.Clone(code), From: []int{5, 4, 3, 2, 1, 0}, Regions: []int{0}}
	slices.Reverse(backward.Code)
	record := func(whole bool, lowering *Lowering) *Trace {
		random := rand.New(rand.NewPCG(1, 1))
		patterns := []*Pattern{{Active: allLanes}, {Active: allLanes}, {Active: 0xff0}, {Active: allLanes, Transient: true}}
		for i, p := range patterns {
			for lane := range p.Offsets {
				p.Offsets[lane] = 16 * (random.Int32N(1+20*int32(i)) - 5)
			}
		}
		return build(t, code, lowering, Geometry{GridBlocks: 300}, func(block int, log *Log) {
			if whole {
				log.Run(0, len(code), allLanes)
			}
			for inst := range code {
				p, base := patterns[random.IntN(len(patterns))], 1000*16+uint64(code[inst].Bytes)*random.Uint64N(200)
				switch space := []Space{Global, Shared, Constant}[(inst+block/100)%3]; {
				case !whole && code[inst].Bytes == 0:
					log.Exec(inst, allLanes)
				case !whole:
					log.PartialAccess(inst, space, allLanes, uint64(p.Active), new(coalescer).addressesOf(base, p))
					log.launch.kernel.routes = [recentRoutes]route{}
				case code[inst].Bytes > 0:
					log.Pattern(inst, KindOf(&code[inst]).In(space), base, p)
				}
			}
		})
	}
	for _, lowering := range []*Lowering{nil, backward} {
		if !reflect.DeepEqual(record(true, lowering), record(false, lowering)) {
			t.Errorf("the traces differ; lowered: %t", lowering != nil)
		}
	}
}
