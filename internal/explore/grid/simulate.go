package grid

import (
	"context"

	"github.com/smfarm/smfarm/internal/inspect/fields"
	"github.com/smfarm/smfarm/internal/inspect/profile"
	"github.com/smfarm/smfarm/internal/progress"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/cost"
	"github.com/smfarm/smfarm/simcore/workload"
)

// ProfileLevel is how finely a result's warp stalls are split. The zero level leaves them whole.
type ProfileLevel string

// The levels.
const (
	ByLine        ProfileLevel = "line"
	ByInstruction ProfileLevel = "instruction"
)

// A Simulator times and prices one workload on any design. It is safe for concurrent use if its Observer is.
type Simulator struct {
	Workload *workload.Workload
	Cost     *cost.Model
	Profile  ProfileLevel
	// Observer, if it has an Issue function, watches every simulation.
	Observer simcore.Observer

	memo simcore.Memo
}

// NewSimulator returns a Simulator with the built-in cost coefficients.
func NewSimulator(w *workload.Workload) *Simulator {
	return &Simulator{Workload: w, Cost: cost.Default()}
}

// Run returns a design's result.
func (s *Simulator) Run(ctx context.Context, d Design) (*fields.Record, error) {
	w, err := s.Workload.With(d.Software)
	if err != nil {
		return nil, err
	}
	trace, err := w.Trace(ctx, d.Config)
	if err != nil {
		return nil, err
	}
	ctx, task := progress.Simulating(ctx, w.Name())
	defer task.End()
	var result simcore.Result
	var sites profile.Profile
	if s.Profile == "" && s.Observer.Issue == nil {
		result, err = s.memo.Run(ctx, d.Config, trace)
	} else {
		observer := s.Observer
		observer.Issue = func(issue *simcore.Issue) {
			if sites.Add(issue); s.Observer.Issue != nil {
				s.Observer.Issue(issue)
			}
		}
		result, err = observer.Run(ctx, d.Config, trace)
	}
	if err != nil {
		return nil, err
	}
	r := fields.New(w.Name(), w.Hash(), d.Config, result, s.Cost)
	switch s.Profile {
	case ByLine:
		r.Profile = sites.Lines()
	case ByInstruction:
		r.Profile = sites.Instructions()
	}
	return &r, nil
}
