package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/internal/explore/grid"
	"github.com/smfarm/smfarm/internal/inspect/fields"
	"github.com/smfarm/smfarm/internal/inspect/profile"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/cost"
)

// A simPrinter writes data, a table of many designs, or the summary of one.
type simPrinter struct {
	print func(grid.Design, *fields.Record) error
	flush func() error
}

func (a *app) newSimPrinter(designs grid.Grid, format fields.Format) simPrinter {
	switch {
	case format != "":
		w := fields.NewWriter(a.stdout, format, designs.Names())
		return simPrinter{func(p grid.Design, r *fields.Record) error { return errors.Join(w.Write(p.Values, r), w.Flush()) }, w.Flush}
	case designs.Size() > 1:
		t := newTable(a.stdout, append(designs.Names(), "cycles", "ipc", "waves", "GFLOP/s", "W", "SM mm²", "main stall")...)
		return simPrinter{func(p grid.Design, r *fields.Record) error {
			t.row(slices.Concat(p.Values, briefCells(r))...)
			return nil
		}, t.flush}
	default:
		return simPrinter{a.printSummary, func() error { return nil }}
	}
}

func briefCells(r *fields.Record) []string {
	if r.Status != simcore.OK {
		return append(slices.Repeat([]string{"-"}, 6), fmt.Sprintf("%s: %s", r.Status, r.Reason))
	}
	stalls := r.Stalls
	stalls[simcore.Issued] = 0
	main := rank[simcore.Stall](stalls[:], r.Stalls.Total())
	return []string{
		count(r.Cycles), number(r.IPC), number(r.Waves), number(r.ChipGFLOPS), number(r.ChipPowerW), number(r.AreaMM2),
		listShares(main, 1) + marks(r),
	}
}

func marks(r *fields.Record) string {
	var text string
	if r.Estimated {
		text += " (estimate)"
	}
	if r.OrderDependent {
		text += " (order_dependent)"
	}
	return text
}

func (a *app) printSummary(p grid.Design, r *fields.Record) error {
	a.printf("%s on %s%s\n\n", printable(r.Workload), printable(p.Label), marks(r))
	if r.Status != simcore.OK {
		a.printf("%s: %s\n", r.Status, printable(r.Reason))
		return nil
	}
	t := newTable(a.stdout)
	t.row("time", fmt.Sprintf("%s cycles, %s µs", count(r.Cycles), number(r.Seconds*1e6)))
	t.row("ipc", fmt.Sprintf("%s of %s, over %s warp instructions", number(r.IPC), number(r.Config.Peaks().IssueRate), count(r.WarpInstructions)))
	t.row("code", r.Code.Description())
	t.row("occupancy", occupancyText(r))
	t.row("chip", fmt.Sprintf("%s GFLOP/s, %s GB/s of DRAM, %s W, %s J", number(r.ChipGFLOPS), number(r.ChipDRAMGBps), number(r.ChipPowerW), number(r.EnergyJ)))
	t.row("area", fmt.Sprintf("%s mm² an SM, %s mm² the chip", number(r.AreaMM2), number(r.ChipAreaMM2)))
	t.row("SM area", splitText(r.AreaSplit))
	t.row("SM energy", splitText(r.EnergySplit))
	t.row("efficiency", fmt.Sprintf("%s GFLOP/s per W, %s per mm²; %s W a lane, %s W a resident thread",
		number(r.GFLOPSPerW), number(r.GFLOPSPerMM2), number(r.WPerLane), number(r.WPerThread)))
	return errors.Join(t.flush(), a.printStalls(r), a.printSites(r.Profile, r))
}

func occupancyText(r *fields.Record) string {
	return fmt.Sprintf("%d blocks an SM, limited by %s; %s of %d warp slots in use; %s waves",
		r.BlocksPerSM, r.Limiter, number(r.ResidentWarps), r.Config.WarpSlots, number(r.Waves))
}

func splitText(s cost.Split) string {
	return fmt.Sprintf("%s arithmetic, %s control, %s storage", percent(s.Arithmetic), percent(s.Control), percent(s.Storage))
}

// A namedShare is one reason's part of some cycles.
type namedShare struct {
	name  string
	share float64
}

// rank returns the reasons that round to more than nothing, the largest first.
func rank[Reason interface {
	~uint8
	fmt.Stringer
}](cycles []int64, total int64) []namedShare {
	var shares []namedShare
	for reason, n := range cycles {
		if share := float64(n) / float64(total); share >= 0.0005 {
			shares = append(shares, namedShare{Reason(reason).String(), share})
		}
	}
	slices.SortStableFunc(shares, func(a, b namedShare) int { return cmp.Compare(b.share, a.share) })
	return shares
}

func listShares(shares []namedShare, most int) string {
	var parts []string
	for _, s := range shares[:min(len(shares), most)] {
		if s.share >= 0.005 {
			parts = append(parts, fmt.Sprintf("%s %.0f%%", s.name, 100*s.share))
		}
	}
	return strings.Join(parts, ", ")
}

// printStalls sets the schedulers' cycles beside the warps'.
func (a *app) printStalls(r *fields.Record) error {
	const barWidth = 16
	sides := [][]namedShare{rank[simcore.Stall](r.Stalls[:], r.Stalls.Total()), rank[simcore.WarpStall](r.WarpStalls[:], r.WarpStalls.Total())}
	a.printf("\n")
	t := newTable(a.stdout, "Scheduler cycles", "", "Warp cycles", "")
	for i := range max(len(sides[0]), len(sides[1])) {
		cells := make([]string, 4)
		for side, shares := range sides {
			if i < len(shares) {
				bar := strings.Repeat("█", int(math.Round(shares[i].share*barWidth)))
				cells[2*side], cells[2*side+1] = "  "+shares[i].name, fmt.Sprintf("%6s %s", percent(shares[i].share), bar)
			}
		}
		t.row(cells...)
	}
	return t.flush()
}

func (a *app) printSites(sites []profile.Site, r *fields.Record) error {
	if len(sites) == 0 {
		return nil
	}
	a.printf("\n")
	t := newTable(a.stdout, "Hottest lines", "warp cycles", "issues", "spent on", "instruction")
	for _, s := range sites {
		share := percent(float64(s.WarpCycles) / float64(r.ResidentWarpCycles))
		t.row("  "+s.Place(), share, count(s.Issues), listShares(rank[simcore.WarpStall](s.WarpStalls[:], s.WarpCycles), 2), s.Text)
	}
	return t.flush()
}
