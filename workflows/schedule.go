package workflows

import (
	"slices"

	"github.com/smfarm/smfarm/activities"
)

const (
	firstBatch   = 256  // designs, before a scenario's rate is known
	largestBatch = 4000 // what a memo is sure to hold
	maxInFlight  = 400
)

// A schedule cuts a round into batches. It needs no good guess of their cost: a
// batch that runs over its time hands the rest back.
type schedule struct {
	end        int64
	cursors    []int64   // by scenario: the first design not given out
	rates      []float64 // by scenario: designs a second, or 0 if unknown
	handedBack []activities.Batch
	size       int64 // of the round, in simulations
	workers    int
	processors int // of the worker that reported last
}

func newSchedule(work activities.Work, rates []float64) *schedule {
	return &schedule{
		end:        work.To,
		cursors:    slices.Repeat([]int64{work.From}, work.Scenarios),
		rates:      rates,
		size:       (work.To - work.From) * int64(work.Scenarios),
		workers:    max(work.Workers, 1),
		processors: 1,
	}
}

// window is how many batches may be in flight: enough to keep every worker busy,
// and so few that another campaign's batch never queues for long.
func (s *schedule) window() int {
	return min(s.workers*(activities.BatchesPerWorker+1), maxInFlight)
}

// next returns the next batch, if any is left. Scenarios advance side by side, so
// that designs are complete, and can be scored, as the round goes.
func (s *schedule) next() (activities.Batch, bool) {
	if len(s.handedBack) > 0 {
		rest := &s.handedBack[0]
		batch := *rest
		batch.To = min(rest.To, rest.From+s.batchSize(rest.Scenario))
		if rest.From = batch.To; rest.From == rest.To {
			s.handedBack = s.handedBack[1:]
		}
		return batch, true
	}
	from := slices.Min(s.cursors)
	scenario := slices.Index(s.cursors, from)
	s.cursors[scenario] = min(s.end, from+s.batchSize(scenario))
	return activities.Batch{Scenario: scenario, From: from, To: s.cursors[scenario]}, from < s.end
}

func (s *schedule) batchSize(scenario int) int64 {
	size := int64(firstBatch)
	if rate := s.rates[scenario]; rate > 0 {
		size = int64(min(rate*activities.BatchTime.Seconds(), largestBatch))
	}
	// A small round is shared among all workers, and each gets enough for its processors.
	shares := int64(s.workers * activities.BatchesPerWorker)
	return max(min(size, (s.size+shares-1)/shares), int64(s.processors))
}

// record learns from a finished batch.
func (s *schedule) record(batch activities.Batch, report activities.Report) {
	s.workers, s.processors = max(report.Workers, 1), max(report.Processors, 1)
	if covered := report.Next - batch.From; covered > 0 && !report.Isolated {
		s.rates[batch.Scenario] = float64(covered) / max(report.Seconds, 1e-3)
	}
	if report.Next < batch.To {
		batch.From, batch.Isolate = report.Next, report.Isolated
		s.handedBack = append(s.handedBack, batch)
	}
}
