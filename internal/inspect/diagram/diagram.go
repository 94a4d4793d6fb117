// Package diagram draws an SM, as text and as SVG: its schedulers, warp slots, lanes and memories.
package diagram

import (
	"fmt"
	"strconv"

	"github.com/smfarm/smfarm/simcore"
)

// schedulersPerRow keeps a picture of any SM to the width of a page.
const schedulersPerRow = 4

// picture is what both forms show, from top to bottom.
type picture struct {
	summary    string
	fetch      box
	schedulers []scheduler
	pooled     []cells // pipelines that all schedulers share
	memories   []box
	async      []box // what works beside the warps
	port       string
	chip       []box
}

type scheduler struct {
	box
	parts []cells // its warp slots, then its own pipelines
}

type box struct{ name, detail string }

// cells is a part that is drawn as so many like things: slots, or the lanes of a pipeline.
type cells struct {
	box
	kind  string // picks the colour
	count int    // 0 for a part that is one piece
}

var unitNames = map[simcore.Unit]string{
	simcore.FP32Unit: "fp32", simcore.IntUnit: "integer", simcore.FP64Unit: "fp64", simcore.SFUUnit: "special",
	simcore.TensorUnit: "tensor", simcore.BranchUnit: "branch", simcore.LSUUnit: "load/store",
}

func newPicture(c *simcore.Config) picture {
	fp32 := c.Pipelines(simcore.FP32Unit)
	p := picture{
		summary: fmt.Sprintf("%s, %s of %d threads, %s", plural(c.Schedulers, "scheduler"),
			plural(c.WarpSlots, "warp slot"), c.WarpSize, plural(fp32.Count*fp32.Lanes, "fp32 lane")),
		fetch:    box{"Instruction cache", size(c.ICacheKB)},
		memories: memories(c),
		async:    asyncUnits(c),
		port:     fmt.Sprintf("%g bytes a cycle each way, for each of %s", c.SMPortBytes, plural(c.SMCount, "SM")),
	}
	if c.PerfectICache {
		p.fetch.detail = "never misses"
	}
	var owned []cells
	for _, unit := range simcore.Units() {
		switch pipes := c.Pipelines(unit); {
		case pipes.Pooled:
			for range pipes.Count {
				p.pooled = append(p.pooled, pipeline(c, unit))
			}
		case pipes.Count > 0:
			owned = append(owned, pipeline(c, unit))
		}
	}
	for i := range c.Schedulers {
		slots := (c.WarpSlots - i + c.Schedulers - 1) / c.Schedulers
		p.schedulers = append(p.schedulers, scheduler{
			box:   box{"Scheduler " + strconv.Itoa(i), issue(c)},
			parts: append([]cells{{box{"warp slots", strconv.Itoa(slots)}, "slots", slots}}, owned...),
		})
	}
	if c.L2KB > 0 {
		p.chip = append(p.chip, box{"L2 cache", fmt.Sprintf("%s, %d cycles", size(c.L2KB), c.L2Latency)})
	}
	p.chip = append(p.chip, box{"DRAM", fmt.Sprintf("%g GB/s, %d cycles", c.DRAMGBps, c.DRAMLatency)})
	return p
}

func pipeline(c *simcore.Config, unit simcore.Unit) cells {
	lanes := c.Pipelines(unit).Lanes
	part := cells{box{unitNames[unit], plural(lanes, "lane")}, unit.String(), lanes}
	switch {
	case unit == simcore.TensorUnit:
		part.detail, part.count = fmt.Sprintf("%d FMAs", lanes), 0
	case unit == simcore.FP32Unit && c.IntPipeline == simcore.IntShared:
		part.name = "fp32+int"
	}
	return part
}

func issue(c *simcore.Config) string {
	width, every := 1, "/ cycle"
	if c.DualIssue {
		width = 2
	}
	if c.IssueInterval > 1 {
		every = fmt.Sprintf("/ %d cycles", c.IssueInterval)
	}
	return fmt.Sprintf("issues %d %s", width, every)
}

func memories(c *simcore.Config) []box {
	boxes := []box{{"Register file", size(c.Registers * 4 / 1024)}}
	if c.UnifiedL1 && c.SharedKB > 0 {
		return append(boxes, box{"L1 + shared memory", fmt.Sprintf("%s, up to %s shared", size(c.StorageKB()), size(c.SharedKB))})
	}
	if c.SharedKB > 0 {
		boxes = append(boxes, box{"Shared memory", size(c.SharedKB) + ", " + plural(c.SharedBanks, "bank")})
	}
	if c.L1KB > 0 {
		boxes = append(boxes, box{"L1 cache", fmt.Sprintf("%s, %d cycles", size(c.L1KB), c.L1Latency)})
	}
	return boxes
}

func asyncUnits(c *simcore.Config) (boxes []box) {
	if c.AsyncTensorQueue > 0 && c.TensorFMAs > 0 {
		boxes = append(boxes, box{"Tensor queues", plural(c.AsyncTensorQueue, "product") + " each"})
	}
	if c.CopyBytesPerCycle > 0 {
		boxes = append(boxes, box{"Copy engine", plural(c.CopyBytesPerCycle, "byte") + " / cycle"})
	}
	if c.ClusterSMs > 1 && c.ClusterBytesPerCycle > 0 {
		boxes = append(boxes, box{"Link to " + plural(c.ClusterSMs-1, "SM"), fmt.Sprintf("%.4g bytes / cycle", c.ClusterBytesPerCycle)})
	}
	return boxes
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func size(kib int) string {
	if kib >= 1024 && kib%512 == 0 {
		return fmt.Sprintf("%g MiB", float64(kib)/1024)
	}
	return fmt.Sprintf("%d KiB", kib)
}
