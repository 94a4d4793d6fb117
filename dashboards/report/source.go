package report

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/internal/farm/runner"
	"github.com/smfarm/smfarm/store"
)

// A source reads one campaign. Like a bufio.Writer it keeps its first error and
// then does nothing, so that the views need check none.
type source struct {
	*campaign.Campaign
	ctx      context.Context
	db       *store.Store
	name     string
	progress store.Progress
	err      error
}

// storable keeps Postgres from refusing a name that no campaign can have.
var storable = strings.NewReplacer("\x00", "?")

func openSource(ctx context.Context, db *store.Store, name string) (*source, error) {
	revision, err := db.FindRevision(ctx, storable.Replace(strings.ToValidUTF8(name, "?")), 0)
	if err != nil {
		return nil, err
	}
	s := &source{ctx: ctx, db: db, name: name}
	if s.progress, err = db.Progress(ctx, revision.ID); err != nil {
		return nil, err
	}
	s.Campaign, err = campaign.Open(ctx, db, runner.New(runner.Options{}), revision)
	return s, err
}

// panel returns the rows of one of the dashboards' queries.
func panel[Row any](s *source, name string, vars store.PanelVars) []Row {
	if s.err != nil {
		return nil
	}
	vars.Campaign, vars.Metric = s.name, "speedup"
	list, err := store.Panel[Row](s.ctx, s.db, name, vars)
	if err != nil {
		s.err = fmt.Errorf("query %s: %w", name, err)
	}
	return list
}

// The rows of the queries, by the names of their columns.
type (
	point struct {
		Series, Label                                      string
		Design                                             int64
		Params                                             map[string]setting
		Speedup, AreaMM2, ChipAreaMM2, EnergyJ, ChipPowerW float64
		Pareto, Knee, Tied                                 bool
	}
	importance struct {
		Parameter  string
		Importance float64
		Inert      bool
	}
	effect struct {
		Parameter, Setting    string
		Mean, Lowest, Highest float64
	}
	cell struct {
		X, Y  string
		Value float64
	}
	hidingPoint struct {
		Series             string
		ResidentWarps, IPC float64
	}
	rateStep struct {
		Time              time.Time
		Simulated, Reused float64
	}
	failure struct {
		Status, Workload, Reason string
		Simulations, Design      int64
	}
)

// A setting is a parameter's value as text, be it a number, a truth or a word.
type setting string

func (s *setting) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = setting(data)
	return nil
}

// baseline is the unchanged preset's number among the designs.
const baseline = 0
