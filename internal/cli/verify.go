package cli

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/internal/farm/runner"
	"github.com/smfarm/smfarm/store"
)

func newVerifyCommand(a *app) *cobra.Command {
	sample := positive(100)
	var seed uint64
	cmd := &cobra.Command{
		Use:   "verify NAME",
		Short: "Recompute a sample of a campaign's rows and compare",
		Long: `Verify executes the stored workloads afresh, simulates a random sample of the
rows again, and compares every field. It exits with 1 if a row differs.`,
		Example: "  smfarm verify quickstart --sample 1000",
	}
	cmd.Flags().Var(&sample, "sample", "rows to recompute")
	cmd.Flags().Uint64Var(&seed, "seed", 0, "seed of the sample (default: a new one each time)")
	addRevisionFlag(cmd)
	return a.onCampaign(cmd, func(ctx context.Context, s *session, revision store.Revision) error {
		if !cmd.Flags().Changed("seed") {
			seed = rand.Uint64N(1e9)
		}
		// With no trace cache, which could hide the fault that is being looked for.
		c, err := campaign.Open(ctx, s.db, runner.New(runner.Options{}), revision)
		if err != nil {
			return err
		}
		checked, mismatches, err := c.Verify(ctx, int(sample), rand.New(rand.NewPCG(seed, 0)))
		if err != nil {
			return err
		}
		for _, m := range mismatches {
			a.printf("design %d on %s: %s\n", m.Design, printable(m.Workload), printable(m.Difference))
		}
		if len(mismatches) > 0 {
			return fmt.Errorf("%s of %s rows differ (--seed %d); %s discards the campaign with its timings",
				count(len(mismatches)), count(checked), seed, commandLine("delete --purge", revision.Campaign))
		}
		a.printf("%s rows recomputed, and all match\n", count(checked))
		return nil
	})
}
