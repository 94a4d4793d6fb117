package campaign

import (
	"context"
	"crypto/sha256"
	"fmt"
	"reflect"

	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/internal/farm/runner"
	"github.com/smfarm/smfarm/internal/flat"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/store"
)

var (
	pointCodec  = flat.New[sweep.Point](nil)
	resultCodec = flat.New[simcore.Result](flat.Labels{
		reflect.TypeFor[simcore.Stalls]():     func(i int) string { return simcore.Stall(i).String() },
		reflect.TypeFor[simcore.WarpStalls](): func(i int) string { return simcore.WarpStall(i).String() },
	})
	// keySalt takes in both layouts, so that under one key the bytes always mean the same.
	keySalt = sha256.Sum256(fmt.Appendf(nil, "%q %q %q", simcore.ModelVersion, pointCodec.Layout(), resultCodec.Layout()))
)

// timingKey addresses the timing of a workload at a point by everything that it depends on.
func timingKey(workloadHash string, p *sweep.Point) store.Key {
	content := append(append(make([]byte, 0, 2048), keySalt[:]...), workloadHash...)
	sum := sha256.Sum256(pointCodec.Append(content, p))
	return store.Key(sum[:])
}

// timings is points of one workload on their way to having results, through the store's timings.
type timings struct {
	*Campaign
	workloadHash string
	points       []sweep.Point

	keys    []store.Key
	results []simcore.Result // with no status while unknown
	reused  []bool           // another revision computed it
	unsaved []store.Timing
}

// lookUp returns points with the results that are stored for them.
func (c *Campaign) lookUp(ctx context.Context, workloadHash string, points []sweep.Point) (*timings, error) {
	t := &timings{
		Campaign: c, workloadHash: workloadHash, points: points,
		keys: make([]store.Key, len(points)), results: make([]simcore.Result, len(points)), reused: make([]bool, len(points)),
	}
	for i := range points {
		t.keys[i] = timingKey(workloadHash, &points[i])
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
			if err := resultCodec.Decode(timing.Result, &t.results[i]); err != nil {
				return fmt.Errorf("stored timing %x: %w", key, err)
			}
			t.reused[i] = timing.ComputedBy != t.ID && t.results[i].Status != simcore.Failed
		}
	}
	return nil
}

// Simulate runs the points that have no result yet. What it has computed is kept even if it returns an error.
func (t *timings) Simulate(ctx context.Context, run runner.Runner, enough func(int) bool) error {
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
	w, err := t.workload(ctx, t.workloadHash)
	if err != nil {
		return err
	}
	results, err := run(ctx, w, points, enough)
	for n, i := range unknown {
		t.results[i] = results[n]
		if status := results[n].Status; status == simcore.OK || status == simcore.Infeasible {
			t.unsaved = append(t.unsaved, store.Timing{Key: t.keys[i], ComputedBy: t.ID, Result: resultCodec.Append(nil, &results[n])})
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
