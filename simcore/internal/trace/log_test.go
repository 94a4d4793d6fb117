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
