package analysis

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/explore/pareto"
	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/simcore"
)

// TestSearchCurve prints the table of docs/search.md and holds the adaptive
// search to its bounds. It takes minutes, so it runs only if SMFARM_CURVE names
// a directory, where it keeps each space's exhaustive scores for the next time.
func TestSearchCurve(t *testing.T) {
	dir := os.Getenv("SMFARM_CURVE")
	if dir == "" {
		t.Skip("set SMFARM_CURVE to a directory to measure the search; it takes minutes")
	}
	paths, _ := filepath.Glob(filepath.Join("testdata", "spaces", "*.yaml"))
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".yaml")
		t.Run(name, func(t *testing.T) {
			table := exhaust(t, path, filepath.Join(dir, name+".json"))
			for _, percent := range []int64{1, 2, 3, 5} {
				budget := table.Plan.Total * percent / 100
				adaptive, random := table.medianMiss(sweep.Adaptive, budget), table.medianMiss(sweep.Random, budget)
				fmt.Printf("| %s | %d | %d%% | %.3f%% | %.2f%% |\n", name, table.Plan.Total, percent, 100*adaptive, 100*random)
				if percent == 5 && (adaptive > 0.005 || adaptive > random/4) {
					t.Error("with 5% of the designs, adaptive must miss at most 0.5%, and a quarter of what random misses")
				}
			}
		})
	}
}

// table is a space in which every design has been simulated.
type table struct {
	Plan   *sweep.Plan
	Scores map[int64]Score
}

func exhaust(t *testing.T, path, cache string) (all table) {
	t.Helper()
	if data, err := os.ReadFile(cache); err == nil && json.Unmarshal(data, &all) == nil {
		return all
	}
	p, workloads, err := sweep.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	var memo simcore.Memo
	all = table{p, map[int64]Score{}}
	for _, s := range (campaign{p, func(job Job) simcore.Result {
		trace, err := workloads[job.Workload].Trace(t.Context(), job.Config)
		if err != nil {
			t.Fatal(err)
		}
		result, err := memo.Run(t.Context(), job.Config, trace)
		if err != nil {
			t.Fatal(err)
		}
		return result
	}}).scores() {
		all.Scores[s.Design] = s
	}
	data, err := json.Marshal(all)
	if err == nil {
		err = os.WriteFile(cache, data, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// medianMiss returns the median, over five seeds, of what a strategy misses.
func (all table) medianMiss(strategy sweep.Strategy, budget int64) float64 {
	var misses []float64
	for seed := range uint64(5) {
		misses = append(misses, all.miss(sweep.Search{Strategy: strategy, Budget: budget, Seed: seed + 1}))
	}
	slices.Sort(misses)
	return misses[len(misses)/2]
}

// miss returns the share of the exhaustive front's hypervolume that a search
// misses: of speed-up against area, from zero and the front's largest area.
func (all table) miss(search sweep.Search) float64 {
	p := *all.Plan
	p.Search, p.Total = search, search.Budget
	var outcomes []sweep.Outcome
	var found, every [][]float64
	visit := func(designs []int64) bool {
		for _, design := range designs {
			s := all.Scores[design]
			if outcomes = append(outcomes, s.Outcome); s.Status == OK {
				found = append(found, s.Objectives[:2])
			}
		}
		return len(designs) > 0
	}
	if p.Adaptive() {
		for visit(p.Generation(outcomes)) {
			continue
		}
	} else {
		designs, _ := p.Page(0, int(p.Total))
		visit(designs)
	}
	for _, s := range all.Scores {
		if s.Status == OK {
			every = append(every, s.Objectives[:2])
		}
	}
	reference := []float64{0, 0}
	for i, marked := range pareto.Front(every) {
		if marked {
			reference[1] = max(reference[1], every[i][1])
		}
	}
	return 1 - pareto.Hypervolume(found, reference)/pareto.Hypervolume(every, reference)
}
