package simcore_test

import (
	"context"
	"fmt"
	"log"

	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/preset"
	"github.com/smfarm/smfarm/simcore/trace"
	"github.com/smfarm/smfarm/simcore/workload"
)

// Execute a kernel once, and replay it on several designs.
func Example() {
	ctx := context.Background()
	chip, err := preset.Load("a100")
	if err != nil {
		log.Fatal(err)
	}
	saxpy, err := workload.Load("saxpy", "") // or the path of a manifest
	if err != nil {
		log.Fatal(err)
	}
	recorded, err := saxpy.Trace(ctx, chip.Config)
	if err != nil {
		log.Fatal(err)
	}

	for _, slots := range []int{4, 16, 64} {
		design := chip.Config
		design.WarpSlots = slots
		result, err := simcore.Run(ctx, design, recorded)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%d warp slots: %s, %d blocks, DRAM over half busy: %t\n",
			slots, result.Status, result.BlocksPerSM, result.Utilization.DRAM > 0.5)
	}
	// Output:
	// 4 warp slots: infeasible, 0 blocks, DRAM over half busy: false
	// 16 warp slots: ok, 2 blocks, DRAM over half busy: false
	// 64 warp slots: ok, 8 blocks, DRAM over half busy: true
}

// Find the instruction that waits longest for memory.
func ExampleObserve() {
	design, recorded := saxpyOn("reference")
	waited := map[string]int64{}
	longest := ""
	_, err := simcore.Observe(context.Background(), design, recorded, func(issue *simcore.Issue) {
		text := issue.Instruction.Text
		if waited[text] += issue.Stalls[simcore.WarpLongScoreboard]; waited[text] > waited[longest] {
			longest = text
		}
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(longest[:len("fma")])
	// Output: fma
}

// Parameters can be set by the names that sweep files use.
func ExampleConfig_Set() {
	chip, err := preset.Load("h100")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(chip.Config.Set("schedulers", "8"), chip.Config.Peaks().FP32Lanes)
	fmt.Println(chip.Config.Set("schedulers", "80"))
	// Output:
	// <nil> 33792
	// schedulers: 80 is out of range: 1 to 16
}

func saxpyOn(name string) (simcore.Config, *trace.Trace) {
	chip, err := preset.Load(name)
	if err != nil {
		log.Fatal(err)
	}
	saxpy, err := workload.Load("saxpy", "")
	if err != nil {
		log.Fatal(err)
	}
	recorded, err := saxpy.Trace(context.Background(), chip.Config)
	if err != nil {
		log.Fatal(err)
	}
	return chip.Config, recorded
}
