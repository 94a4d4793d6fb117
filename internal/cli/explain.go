package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/inspect/explain"
)

func newExplainCommand(a *app) *cobra.Command {
	var f subjectFlags
	cmd := &cobra.Command{
		Use:   "explain WORKLOAD",
		Short: "Name a design's bottleneck, and rank changes by simulating them",
		Long: `Name what bounds a workload on one design: latency, bandwidth, issue, bank conflicts,
divergence, barriers, imbalance between SMs, the tail or atomic contention. Show the time by
kernel, the stalls, the roofline position, the occupancy limiter and the hottest source
lines, then simulate changes to the design and rank them.`,
		Example: `  smfarm explain saxpy
  smfarm explain saxpy --preset a100 --set warp_slots=16 --json`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.explain(cmd.Context(), args[0], &f) },
	}
	f.register(cmd)
	return cmd
}

func (a *app) explain(ctx context.Context, ref string, f *subjectFlags) error {
	w, err := a.loadWorkload(ref)
	if err != nil {
		return err
	}
	design, err := f.design(w)
	if err != nil {
		return err
	}
	subject, err := a.subject(ctx, w, design, f)
	if err != nil {
		return err
	}
	e, err := explain.Explain(ctx, subject)
	if err != nil {
		return err
	}
	r := &e.Result
	new(caveats).check(a, design.Label, r)
	if f.json {
		return a.printJSON(e)
	}

	a.printf("Bottleneck: %s\n  %s.\n\n", e.Bottleneck, e.Why)
	t := newTable(a.stdout)
	t.row("run", fmt.Sprintf("%s on %s: %s cycles at an ipc of %s%s", r.Workload, design.Label, count(r.Cycles), number(r.IPC), marks(r)))
	t.row("code", r.Code.Description())
	t.row("roofline", rooflineText(e.Roofline))
	t.row("occupancy", occupancyText(r))
	return errors.Join(t.flush(), a.printKernels(e.Kernels), a.printStalls(r), a.printSites(e.Lines, r), a.printWhatIfs(e.WhatIfs))
}

func (a *app) printKernels(kernels []explain.KernelShare) error {
	if len(kernels) < 2 {
		return nil
	}
	a.printf("\n")
	t := newTable(a.stdout, "Kernel", "share", "cycles", "launches")
	for _, k := range kernels {
		t.row("  "+k.Kernel, percent(k.Share), count(k.Cycles), count(k.Count))
	}
	return t.flush()
}

func rooflineText(r explain.Roofline) string {
	if r.GFLOPS == 0 || r.RoofGFLOPS == 0 {
		return "no floating-point work"
	}
	intensity := "no DRAM traffic"
	if r.FlopPerByte > 0 {
		intensity = fmt.Sprintf("%s flop/byte against a ridge of %s", number(r.FlopPerByte), number(r.Ridge))
	}
	return fmt.Sprintf("%s; %s GFLOP/s, %s of the %s roof", intensity, number(r.GFLOPS), percent(r.GFLOPS/r.RoofGFLOPS), r.Roof)
}

func (a *app) printWhatIfs(whatIfs []explain.WhatIf) error {
	a.printf("\n")
	t := newTable(a.stdout, "What if", "gain", "chip mm²", "gain per mm²", "--set")
	for _, w := range whatIfs {
		perArea := "no added area"
		if w.GainPerMM2 != nil {
			perArea = fmt.Sprintf("%+.3f%%", 100**w.GainPerMM2)
		}
		t.row("  "+w.Change, fmt.Sprintf("%+.1f%%", 100*w.Gain), fmt.Sprintf("%+.1f", w.AddedChipMM2), perArea, w.Set)
	}
	return t.flush()
}
