package campaign

import (
	"math"
	"reflect"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/internal/inspect/fields"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/cost"
)

// A detail is a figure of a row that only the SQL views read. Single precision does for a chart.
type detail struct {
	name  string
	value func(*fields.Record) float64
}

// The view all_results reads the first of these by position; result_parts lists those with a dot.
var details = append([]detail{
	{"blocks_per_sm", func(r *fields.Record) float64 { return float64(r.BlocksPerSM) }},
	{"resident_warps", func(r *fields.Record) float64 { return r.ResidentWarps }},
	{"waves", func(r *fields.Record) float64 { return r.Waves }},
	{"flop_per_byte", func(r *fields.Record) float64 { return r.FlopPerByte }},
	{"peak_gflops", func(r *fields.Record) float64 { return r.PeakGFLOPS }},
	{"peak_dram_gbps", func(r *fields.Record) float64 { return r.Config.DRAMGBps }},
	{"schedulers", func(r *fields.Record) float64 { return float64(r.Config.Schedulers) }},
	{"warp_slots", func(r *fields.Record) float64 { return float64(r.Config.WarpSlots) }},
	{"alu_latency", func(r *fields.Record) float64 { return float64(r.Config.ALULatency) }},
	{"dram_latency", func(r *fields.Record) float64 { return float64(r.Config.DRAMLatency) }},
	{"estimated", func(r *fields.Record) float64 { return input.Bool(r.Estimated).Number }},
}, parts()...)

func parts() (list []detail) {
	for s := range simcore.Stall(len(simcore.Stalls{})) {
		list = append(list, detail{"stalls." + s.String(), func(r *fields.Record) float64 {
			return float64(r.Stalls[s]) / float64(max(r.Stalls.Total(), 1))
		}})
	}
	for s := range simcore.WarpStall(len(simcore.WarpStalls{})) {
		list = append(list, detail{"warp_stalls." + s.String(), func(r *fields.Record) float64 {
			return float64(r.WarpStalls[s]) / float64(max(r.ResidentWarpCycles, 1))
		}})
	}
	for unit := range reflect.TypeFor[simcore.Utilization]().Fields() {
		list = append(list, detail{"utilization." + unit.Tag.Get("json"), func(r *fields.Record) float64 {
			return reflect.ValueOf(&r.Utilization).Elem().FieldByIndex(unit.Index).Float()
		}})
	}
	for i, part := range costParts() {
		list = append(list, detail{"energy." + part, func(r *fields.Record) float64 { return r.EnergyParts[i] }})
	}
	return list
}

func costParts() (names []string) {
	for part := range cost.Part(len(cost.Breakdown{})) {
		names = append(names, part.String())
	}
	return names
}

// single rounds to a value that Postgres accepts as real, which a subnormal one is not.
func single(x float64) float32 {
	if math.Abs(x) < 0x1p-126 {
		return 0
	}
	return float32(x)
}
