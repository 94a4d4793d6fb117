package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/explore/grid"
	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/internal/inspect/fields"
	"github.com/smfarm/smfarm/internal/inspect/timeline"
	"github.com/smfarm/smfarm/internal/output"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/preset"
)

type simOptions struct {
	subjectFlags
	format       fields.Format
	stdin        bool
	stallsBy     string
	presetFile   string
	timelineFile string
	window       timeline.Window
}

func newSimCommand(a *app) *cobra.Command {
	var o simOptions
	cmd := &cobra.Command{
		Use:   "sim WORKLOAD",
		Short: "Simulate a workload on one design, or on every combination of lists",
		Long: `Simulate a workload at once, with no farm. WORKLOAD is a built-in name, a manifest,
or an Accel-Sim trace.

--set takes lists. Every combination is simulated, on all processors, and printed
in order, with the last list changing fastest.

With --stdin, each line of input is a JSON object of settings, and gets one line
of JSON in answer: the result, or the status "invalid" and a reason.`,
		Example: `  smfarm sim saxpy
  smfarm sim saxpy --preset a100 --set schedulers=2,4 --set warp_slots=16,32,64 --json
  smfarm sim saxpy --stalls-by line
  smfarm sim saxpy --timeline saxpy.json   # open it at ui.perfetto.dev
  smfarm sim saxpy --set schedulers=8 --save-preset wide.yaml
  echo '{"schedulers": 2, "policy": "gto"}' | smfarm sim saxpy --stdin`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if flags := cmd.Flags(); o.timelineFile == "" && (flags.Changed("timeline-from") || flags.Changed("timeline-limit")) {
				return input.Errorf("--timeline-from and --timeline-limit go with --timeline")
			}
			return a.sim(cmd.Context(), args[0], &o, cmd.InOrStdin())
		},
	}
	o.register(cmd)
	flags := cmd.Flags()
	flags.Var(&o.format, "format", "print rows of data; --json is jsonl")
	flags.BoolVar(&o.stdin, "stdin", false, "read a JSON object of settings from each line, and answer each at once")
	flags.StringVar(&o.stallsBy, "stalls-by", "", "split warp stalls by source `line|instruction`")
	flags.StringVar(&o.presetFile, "save-preset", "", "write the design to a preset `file`")
	flags.StringVar(&o.timelineFile, "timeline", "", "write each warp's issues and stalls to a Perfetto trace `file`")
	flags.Int64Var(&o.window.From, "timeline-from", 0, "the timeline's first `cycle`")
	flags.Int64Var(&o.window.Issues, "timeline-limit", 500_000, "the most `issues` in the timeline")
	cmd.MarkFlagsMutuallyExclusive("json", "format")
	cmd.MarkFlagsMutuallyExclusive("stdin", "save-preset")
	cmd.MarkFlagsMutuallyExclusive("stdin", "timeline")
	completeFlag(cmd, "stalls-by", cobra.FixedCompletions(profileLevels, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

var profileLevels = []string{string(grid.ByLine), string(grid.ByInstruction)}

// check refuses flags that do not go together, or with so many designs.
func (o *simOptions) check(designs int) error {
	if o.stdin && o.format == fields.CSV {
		return input.Errorf("--stdin answers in JSON, not CSV")
	}
	if o.json || o.stdin {
		o.format = fields.JSONL
	}
	if o.stallsBy != "" {
		level, err := input.Choose("--stalls-by value", o.stallsBy, profileLevels)
		if err != nil {
			return err
		}
		if o.stallsBy = profileLevels[level]; o.format == fields.CSV || o.format == "" && designs > 1 {
			return input.Errorf("--stalls-by needs one design, or --json")
		}
	}
	if o.window.From < 0 || o.window.Issues < 1 {
		return input.Errorf("--timeline-from must be at least 0, and --timeline-limit at least 1")
	}
	if designs > 1 && (o.presetFile != "" || o.timelineFile != "") {
		return input.Errorf("--timeline and --save-preset need one design, but --set gives %d", designs)
	}
	return nil
}

func (a *app) sim(ctx context.Context, ref string, o *simOptions, stdin io.Reader) error {
	w, err := a.loadWorkload(ref)
	if err != nil {
		return err
	}
	designs, err := o.grid(w)
	if err != nil {
		return err
	}
	a.files.Protect(o.preset, o.costFile)
	err = input.Join(o.check(designs.Size()), a.files.Reserve(o.presetFile, output.Preset), a.files.Reserve(o.timelineFile, output.Timeline))
	if err != nil {
		return err
	}
	first, err := a.subject(ctx, w, designs.At(0), &o.subjectFlags)
	if err != nil {
		return err
	}
	if o.presetFile != "" {
		design := preset.Preset{Description: designs.At(0).Label, Config: first.Config}
		if err := output.Replace(o.presetFile, 0o666, output.Bytes(design.Marshal())); err != nil {
			return err
		}
	}

	s := &grid.Simulator{Workload: w, Cost: first.Cost, Profile: grid.ProfileLevel(o.stallsBy)}
	if o.stdin {
		return a.answerLines(ctx, s, designs, stdin)
	}
	simulate := s.Run
	if o.timelineFile != "" {
		simulate = func(ctx context.Context, d grid.Design) (*fields.Record, error) { return a.writeTimeline(ctx, s, d, o) }
	}
	out := a.newSimPrinter(designs, o.format)
	var warned caveats
	var failed error
	err = grid.InOrder(ctx, designs.All(), simulate, func(d grid.Design, r *fields.Record) error {
		warned.check(a, d.Label, r)
		if r.Status == simcore.Failed {
			failed = fmt.Errorf("%s failed: %s", d.Label, r.Reason)
		}
		return out.print(d, r)
	})
	return errors.Join(err, out.flush(), failed)
}

// answerLines prints a line for each line of input, and fails at the end if any was invalid.
func (a *app) answerLines(ctx context.Context, s *grid.Simulator, base grid.Grid, lines io.Reader) error {
	var warned caveats
	var firstMistake error
	err := s.Stream(ctx, base, lines, func(answer grid.Answer) error {
		if answer.Mistake != nil {
			firstMistake = cmp.Or(firstMistake, answer.Mistake)
			return a.printJSON(struct {
				Status string `json:"status"`
				Reason string `json:"reason"`
			}{"invalid", answer.Mistake.Error()})
		}
		warned.check(a, answer.Design.Label, answer.Record)
		w := fields.NewWriter(a.stdout, fields.JSONL, answer.Design.Names)
		return errors.Join(w.Write(answer.Design.Values, answer.Record), w.Flush())
	})
	return cmp.Or(err, firstMistake)
}

func (a *app) writeTimeline(ctx context.Context, s *grid.Simulator, d grid.Design, o *simOptions) (r *fields.Record, err error) {
	err = output.Replace(o.timelineFile, 0o666, func(file io.Writer) error {
		t := timeline.NewWriter(file, o.window)
		s.Observer = t.Observer()
		r, err = s.Run(ctx, d)
		if cycle, cut := t.Cut(); cut {
			a.warnf("the timeline ends at cycle %d, at its limit of %s issues; raise --timeline-limit or move --timeline-from", cycle, count(o.window.Issues))
		}
		return errors.Join(err, t.Close())
	})
	return r, err
}
