package cli

import (
	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
)

func newOccupancyCommand(a *app) *cobra.Command {
	var (
		design designFlags
		block  simcore.Block
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "occupancy",
		Short: "Say how many blocks an SM holds at once, and what limits them",
		Example: `  smfarm occupancy --threads 256 --registers 40
  smfarm occupancy --preset v100 --threads 128 --registers 32 --shared 16384 --json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			cfg, err := design.config()
			if err := input.Join(err, checkBlock(block)); err != nil {
				return err
			}
			answer := cfg.Occupancy(block)
			if asJSON {
				return a.printJSON(answer)
			}
			a.printf("blocks per SM: %d, limited by %s\nwarps per SM:  %d of %d (%s)\n", answer.BlocksPerSM, answer.Limiter,
				answer.WarpsPerSM, cfg.WarpSlots, percent(float64(answer.WarpsPerSM)/float64(cfg.WarpSlots)))
			return nil
		},
	}
	design.register(cmd)
	cmd.Flags().IntVar(&block.Threads, "threads", 0, "threads in a block (required)")
	cmd.Flags().IntVar(&block.Registers, "registers", 0, "registers of each thread")
	cmd.Flags().IntVar(&block.SharedBytes, "shared", 0, "`bytes` of shared memory of a block, static and dynamic")
	cmd.Flags().IntVar(&block.Barriers, "barriers", 1, "named barriers that a block uses")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func checkBlock(b simcore.Block) error {
	inRange := func(flag string, value, least, most int) error {
		if value < least || value > most {
			return input.Errorf("--%s: %d is out of range: %d to %d", flag, value, least, most)
		}
		return nil
	}
	return input.Join(
		inRange("threads", b.Threads, 1, 1<<20), inRange("registers", b.Registers, 0, 1<<20),
		inRange("shared", b.SharedBytes, 0, 1<<30), inRange("barriers", b.Barriers, 0, 16),
	)
}
