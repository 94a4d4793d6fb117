package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/internal/inspect/explain"
	"github.com/smfarm/smfarm/simcore/preset"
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

func (o *compareOptions) designs(workloads int) (designs [2]designPoint, err error) {
	grid, err := o.grid()
	switch {
	case err != nil:
		return designs, err
	case len(o.against) == 0 && grid.size() == 2:
		return [2]designPoint{grid.at(0), grid.at(1)}, nil
	case grid.size() > 1 || len(o.against) == 0 && workloads == 1:
		return designs, input.Errorf("compare takes two designs: use --against, or two values of one parameter, as in --set schedulers=2,4")
	}
	designs[0] = grid.at(0)
	for _, change := range o.against {
		if strings.Contains(change, "=") {
			grid, err = grid.with([]string{change})
		} else {
			grid.preset, err = preset.Load(change)
		}
		if err != nil {
			return designs, err
		}
	}
	designs[1], err = grid.only()
	return designs, err
}

func (a *app) compare(ctx context.Context, refs []string, o *compareOptions) error {
	designs, err := o.designs(len(refs))
	if err != nil {
		return err
	}
	var subjects [2]explain.Subject
	w, err := a.loadWorkload(refs[0])
	for i := range subjects {
		if err == nil && i == 1 && len(refs) == 2 {
			w, err = a.loadWorkload(refs[1])
		}
		if err == nil {
			subjects[i], err = a.subject(ctx, w, designs[i], &o.subjectFlags)
		}
	}
	if err != nil {
		return err
	}
	c, err := explain.Compare(ctx, subjects[0], subjects[1])
	if err != nil {
		return err
	}

	sides := []*explain.Side{&c.A, &c.B}
	var warned caveats
	for i, side := range sides {
		warned.check(a, designs[i].label, &side.Result)
	}
	if o.json {
		return a.printJSON(c)
	}
	t := newTable(a.stdout, "", "run", "cycles", "ipc", "chip mm²", "W", "bottleneck")
	for i, side := range sides {
		r := &side.Result
		t.row("AB"[i:i+1], r.Workload+" on "+designs[i].label+marks(r), count(r.Cycles), number(r.IPC), number(r.ChipAreaMM2), number(r.ChipPowerW), string(side.Bottleneck))
	}
	err = t.flush()
	a.printf("\nB's chip has %s times the throughput of A's; its SM takes %+d cycles.\n", number(c.Speedup), c.Cycles)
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
