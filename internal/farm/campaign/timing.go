package campaign

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/internal/farm/runner"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/store"
)

// keySalt takes in the model version and the fields of a result, so that no timing is reused that lacks one.
var keySalt = func() [sha256.Size]byte {
	fields, _ := json.Marshal(simcore.Result{}) // a zero result always encodes
	return sha256.Sum256(append([]byte(simcore.ModelVersion), fields...))
}()

// timingKey addresses the timing of a workload at a point by everything that it depends on.
func timingKey(w *sweep.Workload, p *sweep.Point) store.Key {
	config, _ := p.Config.MarshalJSON() // it holds only numbers and known words
	sum := sha256.Sum256(fmt.Appendf(config, "%s %s %s %s", keySalt[:], p.Config.PolicyVersions(), w.Variants.Hash(p.Software), p.Invalid))
	return store.Key(sum[:])
}

// timings is points of one workload on their way to having results, through the store's timings.
type timings struct {
	*Campaign
	subject sweep.Workload
	points  []sweep.Point

	keys    []store.Key
	results []simcore.Result // with no status while unknown
	reused  []bool           // another revision computed it
	unsaved []store.Timing
}

// lookUp returns points with the results that are stored for them.
func (c *Campaign) lookUp(ctx context.Context, w sweep.Workload, points []sweep.Point) (*timings, error) {
	t := &timings{
		Campaign: c, subject: w, points: points,
		keys: make([]store.Key, len(points)), results: make([]simcore.Result, len(points)), reused: make([]bool, len(points)),
	}
	for i := range points {
		t.keys[i] = timingKey(&w, &points[i])
	}
	known, err := c.db.Timings(ctx, t.keys)
	if err != nil {
		return nil, err
	}
	return t, t.adopt(known)
}

// adopt takes the results of those points that are among known.
func (t *timings) adopt(known map[store.Key]store.Timing) error {
	for i, key := range t.keys {
		if timing, ok := known[key]; ok {
			if err := decodeResult(timing.Result, &t.results[i]); err != nil {
				return fmt.Errorf("stored timing %x: %w", key, err)
			}
			t.reused[i] = timing.ComputedBy != t.ID && t.results[i].Status != simcore.Failed
		}
	}
	return nil
}

// Simulate runs the points that have no result yet. What it has computed is kept even if it returns an error.
func (t *timings) Simulate(ctx context.Context, run runner.Runner, stop runner.Stop) error {
	var unknown []int
	for i := range t.results {
		if t.results[i].Status == "" {
			unknown = append(unknown, i)
		}
	}
	if unknown == nil {
		return nil
	}
	points := t.points
	if len(unknown) < len(points) {
		points = make([]sweep.Point, len(unknown))
		for n, i := range unknown {
			points[n] = t.points[i]
		}
	}
	w, err := t.workload(ctx, t.subject)
	if err != nil {
		return err
	}
	results, err := run(ctx, w, points, stop)
	for n, i := range unknown {
		t.results[i] = results[n]
		if status := results[n].Status; status != simcore.OK && status != simcore.Infeasible {
			continue
		}
		if data, err := encodeResult(&results[n]); err != nil {
			t.results[i] = simcore.Result{Status: simcore.Failed, Reason: "its result cannot be stored: " + err.Error()}
		} else {
			t.unsaved = append(t.unsaved, store.Timing{Key: t.keys[i], ComputedBy: t.ID, Result: data})
		}
	}
	return err
}

// Results returns a result for each point, with no status where there is none yet.
func (t *timings) Results() []simcore.Result { return t.results }

func (t *timings) save(ctx context.Context) error {
	err := t.db.AddTimings(ctx, t.unsaved)
	if err == nil {
		t.unsaved = nil
	}
	return err
}
