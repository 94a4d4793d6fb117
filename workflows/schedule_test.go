package workflows

import (
	"math/rand/v2"
	"testing"

	"github.com/smfarm/smfarm/activities"
)

func TestScheduleCoversEveryDesignOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		work := activities.Work{From: random.Int64N(50), Scenarios: 1 + random.IntN(5), Workers: random.IntN(4)}
		work.To = work.From + 1 + random.Int64N(3000)
		plan := newSchedule(work, make([]float64, work.Scenarios))

		covered := make(map[[2]int64]bool)
		for batch, ok := plan.next(); ok; batch, ok = plan.next() {
			next := batch.To
			if random.IntN(3) == 0 { // it ran out of time, perhaps before it began
				next -= random.Int64N(batch.To - batch.From + 1)
			}
			for design := batch.From; design < next; design++ {
				cell := [2]int64{int64(batch.Scenario), design}
				if covered[cell] || design < work.From || design >= work.To {
					t.Fatalf("%+v: %+v covers design %d wrongly", work, batch, design)
				}
				covered[cell] = true
			}
			plan.record(batch, activities.Report{Next: next, Seconds: 4 * random.Float64(), Workers: random.IntN(9), Processors: 4})
		}
		if want := int(work.To-work.From) * work.Scenarios; len(covered) != want {
			t.Fatalf("%+v: %d of %d covered", work, len(covered), want)
		}
	}
}

func TestBatchesSizeThemselves(t *testing.T) {
	for _, test := range []struct {
		name          string
		designs       int64
		seconds       float64 // that 100 designs took
		workers, want int
	}{
		{"two seconds' worth", 20000, 0.5, 1, 400},
		{"bounded when all is reused", 20000, 0.001, 1, largestBatch},
		{"a design for each processor, however slow", 20000, 1000, 1, 8},
		{"a small round is shared out", 1000, 0.001, 10, 50},
	} {
		plan := newSchedule(activities.Work{To: test.designs, Scenarios: 1}, []float64{0})
		plan.record(activities.Batch{To: 100}, activities.Report{Next: 100, Seconds: test.seconds, Workers: test.workers, Processors: 8})
		if batch, _ := plan.next(); batch.To-batch.From != int64(test.want) {
			t.Errorf("%s: got %+v, want %d designs", test.name, batch, test.want)
		}
	}
}

func TestSuspicionFollowsTheRestOfABatch(t *testing.T) {
	plan := newSchedule(activities.Work{To: 1000, Scenarios: 1}, []float64{0})
	first, _ := plan.next()
	plan.record(first, activities.Report{Next: 10, Seconds: 4, Isolated: true})
	for batch, ok := plan.next(); ok; batch, ok = plan.next() {
		if batch.Isolate != (batch.From < first.To) {
			t.Fatalf("after %+v: %+v", first, batch)
		}
	}
}
