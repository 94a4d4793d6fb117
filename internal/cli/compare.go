package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/explore/grid"
	"github.com/smfarm/smfarm/internal/inspect/explain"
	"github.com/smfarm/smfarm/simcore/preset"
	"github.com/smfarm/smfarm/simcore/workload"
)

type compareOptions struct {
	subjectFlags
	against []string
}

func newCompareCommand(a *app) *cobra.Command {
	var o compareOptions
	cmd := &cobra.Command{
		Use:   "compare WORKLOAD [WORKLOAD]",
		Short: "Split the cycle difference of two designs by stall reason",
		Long: `Split the difference in cycles between two designs, or two workloads, by stall reason
and by source line.

Design A is --preset with --set. Design B is A changed by each --against, which names
another preset or sets a parameter. Or give one parameter two values in --set.`,
		Example: `  smfarm compare saxpy --set warp_slots=16,64
  smfarm compare saxpy --preset a100 --against h100
  smfarm compare saxpy --against schedulers=2 --against simd_width=16`,
		Args: cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error { return a.compare(cmd.Context(), args, &o) },
	}
	o.register(cmd)
	cmd.Flags().StringArrayVar(&o.against, "against", nil, "how design B differs: a `preset or name=value`; may be repeated")
	completeFlag(cmd, "against", func(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
		settings, directive := completeSettings(cmd, args, prefix)
		return append(withPrefix(preset.Names(), prefix), settings...), directive
	})
	return cmd
}

func (a *app) compare(ctx context.Context, refs []string, o *compareOptions) error {
	var workloads []*workload.Workload
	for _, ref := range refs {
		w, err := a.loadWorkload(ref)
		if err != nil {
			return err
		}
		workloads = append(workloads, w)
	}
	g, err := o.grid(workloads...)
	if err != nil {
		return err
	}
	if g.Size() == 1 && len(o.against) == 0 && len(refs) == 1 {
		return grid.ErrNoPair
	}
	designs, err := g.Pair(o.against)
	if err != nil {
		return err
	}
	var subjects [2]explain.Subject
	for i := range subjects {
		if subjects[i], err = a.subject(ctx, workloads[i%len(workloads)], designs[i], &o.subjectFlags); err != nil {
			return err
		}
	}
	c, err := explain.Compare(ctx, subjects[0], subjects[1])
	if err != nil {
		return err
	}

	sides := []*explain.Side{&c.A, &c.B}
	var warned caveats
	for i, side := range sides {
		warned.check(a, designs[i].Label, &side.Result)
	}
	if o.json {
		return a.printJSON(c)
	}
	t := newTable(a.stdout, "", "run", "cycles", "ipc", "chip mm²", "W", "bottleneck")
	for i, side := range sides {
		r := &side.Result
		t.row("AB"[i:i+1], r.Workload+" on "+designs[i].Label+marks(r), count(r.Cycles), number(r.IPC), number(r.ChipAreaMM2), number(r.ChipPowerW), string(side.Bottleneck))
	}
	err = t.flush()
	a.printf("\nB's chip has %s times the throughput of A's; the difference in cycles is %+d.\n", number(c.Speedup), c.Cycles)
	return errors.Join(err, a.printShifts("Cycles by stall reason", c.Stalls), a.printShifts("Lines that changed most", c.Lines))
}

func (a *app) printShifts(title string, shifts []explain.Shift) error {
	a.printf("\n")
	t := newTable(a.stdout, title, "A", "B", "B - A")
	for _, s := range shifts {
		t.row("  "+s.Name, fmt.Sprintf("%.0f", s.A), fmt.Sprintf("%.0f", s.B), fmt.Sprintf("%+.0f", s.Difference))
	}
	return t.flush()
}
