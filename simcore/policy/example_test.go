package policy_test

import (
	"context"
	"fmt"
	"log"

	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/policy"
	"github.com/smfarm/smfarm/simcore/preset"
	"github.com/smfarm/smfarm/simcore/workload"
)

// leastRecent issues from the eligible warp that has gone longest without.
type leastRecent struct {
	issuedAt [policy.MaxWarps]int64
}

func (p *leastRecent) Choose(w *policy.Warps) uint8 {
	chosen := w.Eligible.From(0)
	for position := range w.Eligible.All() {
		if p.issuedAt[position] < p.issuedAt[chosen] {
			chosen = position
		}
	}
	p.issuedAt[chosen] = w.Cycle
	return chosen
}

func init() {
	policy.Schedulers.Register(policy.Policy[policy.Scheduler]{
		Name: "least_recent", Version: 1,
		New: func(policy.Params) policy.Scheduler { return new(leastRecent) },
	})
}

// Add a warp scheduling policy, and compare it with the built-in ones.
func Example() {
	ctx := context.Background()
	chip, err := preset.Load("a100")
	if err != nil {
		log.Fatal(err)
	}
	kernel, err := workload.Load("nbody", "")
	if err != nil {
		log.Fatal(err)
	}
	recorded, err := kernel.Trace(ctx, chip.Config)
	if err != nil {
		log.Fatal(err)
	}

	cycles := map[string]int64{}
	for _, name := range policy.Schedulers.Names() {
		design := chip.Config
		if err := design.Set("policy", name); err != nil {
			log.Fatal(err)
		}
		result, err := simcore.Run(ctx, design, recorded)
		if err != nil {
			log.Fatal(err)
		}
		cycles[name] = result.Cycles
		fmt.Println(name, result.Status)
	}
	fmt.Println("it differs from gto:", cycles["least_recent"] != cycles["gto"])
	// Output:
	// lrr ok
	// gto ok
	// oldest ok
	// two_level ok
	// least_recent ok
	// it differs from gto: true
}
