// This program uses the Go API that the first release's manual and examples show. It must keep
// building and running as it is, so never edit it. It prints only what no better model changes.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/cost"
	"github.com/smfarm/smfarm/simcore/preset"
	"github.com/smfarm/smfarm/simcore/trace"
	"github.com/smfarm/smfarm/simcore/workload"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	ctx := context.Background()
	var chip simcore.Config = must(preset.Load("h100")).Config
	var saxpy *trace.Trace = must(must(workload.Load("saxpy", "")).Trace(ctx, chip))

	var memo simcore.Memo
	var result simcore.Result
	for _, slots := range []int{4, 16, 64} {
		design := chip
		design.WarpSlots = slots
		result = must(simcore.Run(ctx, design, saxpy))
		fmt.Printf("%d warp slots: %s, %d blocks, uses DRAM: %t, remembered alike: %t\n", slots, result.Status, result.BlocksPerSM,
			result.Utilization.DRAM > 0, must(memo.Run(ctx, design, saxpy)).Cycles == result.Cycles)
	}

	waited := map[string]int64{}
	observed := must(simcore.Observe(ctx, chip, saxpy, func(issue *simcore.Issue) {
		waited[issue.Instruction.Text] += issue.Stalls[simcore.WarpLongScoreboard]
	}))
	fmt.Println("observed:", observed.Status, len(waited) > 1)

	var model *cost.Model = cost.Default()
	var area cost.Area = model.Area(chip)
	var energy cost.Energy = model.Energy(chip, &result)
	fmt.Println("priced:", area.SM > 0, energy.Joules > 0, energy.Watts > 0, model.SMsWithin(chip, area.Chip))

	chip.Schedulers = 2
	fmt.Println("set:", chip.Set("schedulers", "8"), chip.Peaks().FP32Lanes, chip.Set("schedulers", "80") != nil)

	bins := must(must(workload.Load("histogram", "")).Check(ctx, nil)).Buffers[1]
	fmt.Println("checked:", bins.Count, bins.Sum > 0, len(bins.Differences))
	fmt.Println("versioned:", simcore.ModelVersion != "")
}
