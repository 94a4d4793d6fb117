package store

import (
	"context"
	"encoding/json"

	"github.com/jackc/pgx/v5"
)

// A Simulation is the row of one design in one scenario.
type Simulation struct {
	Design         int64
	TimingKey      Key
	Reused         bool
	Status, Reason string
	Limiter, Code  string
	Launches       []Launches
	Failure        []byte // the encoded result if it failed, for then no timing holds it

	// Stored only if the status is ok.
	Figures
	Details []float32 // one for each of the revision's DetailNames
}

// Launches sums up the launches of one kernel.
type Launches struct {
	Kernel string `json:"kernel"`
	Count  int64  `json:"count"`
	Cycles int64  `json:"cycles"`
}

// Figures are what the views show of a row at full precision.
type Figures struct {
	Cycles                                                      int64
	Seconds, IPC, ChipGFLOPS, ChipDRAMGBps, ChipPowerW, EnergyJ float64
}

// A Batch is rows of one scenario to be stored together.
type Batch struct {
	Revision     RevisionID
	Scenario     int
	Worker       string
	ModelVersion string // of the writer; it must be the revision's
	State        State  // that the revision must be in
	Rows         []Simulation
}

// Stored counts the rows of a batch that were new. The baseline's is not counted.
type Stored struct{ Rows, Reused, Failed int64 }

// AddSimulations stores those of the batch's rows that are new, and moves the
// revision's counts in the same statement. Timings must be stored first. It
// returns ErrStale if the revision's state or model version is not the batch's.
func (s *Store) AddSimulations(ctx context.Context, b *Batch) (Stored, error) {
	var width int
	for i := range b.Rows {
		width = max(width, len(b.Rows[i].Details))
	}
	details := make([]float32, width*len(b.Rows)) // one flat list, since unnest would flatten it anyway
	for i := range b.Rows {
		copy(details[i*width:], b.Rows[i].Details)
	}
	number := func(field func(*Simulation) float64) []float64 { return column(b.Rows, field) }
	stored, err := one(ctx, s, pgx.RowToStructByPos[Stored], "SimulationInsertIfInState",
		pgx.StrictNamedArgs{
			"revision": b.Revision, "state": b.State, "model": b.ModelVersion, "scenario": b.Scenario, "worker": b.Worker,
			"details": details, "width": width,
			"design":   column(b.Rows, func(r *Simulation) int64 { return r.Design }),
			"key":      column(b.Rows, func(r *Simulation) Key { return r.TimingKey }),
			"reused":   column(b.Rows, func(r *Simulation) bool { return r.Reused }),
			"status":   column(b.Rows, func(r *Simulation) string { return r.Status }),
			"reason":   column(b.Rows, func(r *Simulation) string { return storable(r.Reason) }),
			"failure":  column(b.Rows, func(r *Simulation) []byte { return r.Failure }),
			"limiter":  column(b.Rows, func(r *Simulation) string { return r.Limiter }),
			"code":     column(b.Rows, func(r *Simulation) string { return r.Code }),
			"launches": column(b.Rows, launchesJSON),
			"cycles":   column(b.Rows, func(r *Simulation) int64 { return r.Cycles }),
			"seconds":  number(func(r *Simulation) float64 { return r.Seconds }),
			"ipc":      number(func(r *Simulation) float64 { return r.IPC }),
			"gflops":   number(func(r *Simulation) float64 { return r.ChipGFLOPS }),
			"dram":     number(func(r *Simulation) float64 { return r.ChipDRAMGBps }),
			"power":    number(func(r *Simulation) float64 { return r.ChipPowerW }),
			"energy":   number(func(r *Simulation) float64 { return r.EnergyJ }),
		})
	return stored, staleIfMissing(err)
}

func launchesJSON(r *Simulation) json.RawMessage {
	if len(r.Launches) == 0 {
		return nil
	}
	text, _ := json.Marshal(column(r.Launches, func(l *Launches) Launches { // strings and integers always encode
		return Launches{storable(l.Kernel), l.Count, l.Cycles}
	}))
	return text
}

// Simulation returns one row as the views show it.
func (s *Store) Simulation(ctx context.Context, id RevisionID, design int64, scenario int) (Simulation, error) {
	return one(ctx, s, pgx.RowToStructByPos[Simulation], "SimulationGet", id, design, scenario)
}

// A Place is a design's number in its revision and its index in the design space.
type Place struct{ Number, Point int64 }

// Missing returns the designs of a span that have no row in a scenario.
func (s *Store) Missing(ctx context.Context, id RevisionID, scenario int, span Span) ([]Place, error) {
	return all(ctx, s, pgx.RowToStructByPos[Place], "DesignListMissing", id, scenario, span.From, span.To)
}

// An Outcome is a stored row with its encoded result.
type Outcome struct {
	Place
	Scenario int
	Status   string
	Figures
	Result []byte
}

// Outcomes returns the rows of the given designs, by design and scenario.
func (s *Store) Outcomes(ctx context.Context, id RevisionID, designs []int64) ([]Outcome, error) {
	return all(ctx, s, pgx.RowToStructByPos[Outcome], "SimulationListOutcomes", id, designs)
}

// FailedTimings returns the results of a revision's failed rows within a span.
func (s *Store) FailedTimings(ctx context.Context, id RevisionID, span Span) (map[Key]Timing, error) {
	return s.timings(ctx, "SimulationListFailedTimings", id, span.From, span.To)
}

// IsIsolated reports whether a scenario runs in child processes, as one of its simulations has crashed one.
func (s *Store) IsIsolated(ctx context.Context, id RevisionID, scenario int) (bool, error) {
	return one(ctx, s, pgx.RowTo[bool], "ScenarioIsIsolated", id, scenario)
}

// Isolate records what IsIsolated reports.
func (s *Store) Isolate(ctx context.Context, id RevisionID, scenario int) error {
	_, err := s.exec(ctx, "ScenarioIsolate", id, scenario)
	return err
}
