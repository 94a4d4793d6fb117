package fields

import (
	"slices"
	"strconv"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
)

// A field is a plain value of a record: a column of CSV, and a name for filters.
type field struct {
	name  string
	value func(*Record) input.Value
	text  func(*Record) string
}

// New columns go at the end, for scripts that count them.
var fields = slices.Concat([]field{
	word("workload", func(r *Record) string { return r.Workload }),
	word("status", func(r *Record) string { return string(r.Status) }),
	word("reason", func(r *Record) string { return r.Reason }),
	whole("cycles", func(r *Record) int64 { return r.Cycles }),
	number("ipc", func(r *Record) float64 { return r.IPC }),
	whole("warp_instructions", func(r *Record) int64 { return r.WarpInstructions }),
	whole("thread_instructions", func(r *Record) int64 { return r.ThreadInstructions }),
	whole("blocks_per_sm", func(r *Record) int64 { return int64(r.BlocksPerSM) }),
	word("limiter", func(r *Record) string { return string(r.Limiter) }),
	number("waves", func(r *Record) float64 { return r.Waves }),
	number("chip_gflops", func(r *Record) float64 { return r.ChipGFLOPS }),
	number("chip_dram_gbps", func(r *Record) float64 { return r.ChipDRAMGBps }),
	number("chip_power_w", func(r *Record) float64 { return r.ChipPowerW }),
	number("energy_j", func(r *Record) float64 { return r.EnergyJ }),
	number("area_mm2", func(r *Record) float64 { return r.AreaMM2 }),
	number("chip_area_mm2", func(r *Record) float64 { return r.ChipAreaMM2 }),
	number("seconds", func(r *Record) float64 { return r.Seconds }),
	truth("estimated", func(r *Record) bool { return r.Estimated }),
	truth("order_dependent", func(r *Record) bool { return r.OrderDependent }),
	whole("active_sms", func(r *Record) int64 { return int64(r.ActiveSMs) }),
	whole("copies", func(r *Record) int64 { return int64(r.Copies) }),
	whole("resident_warp_cycles", func(r *Record) int64 { return r.ResidentWarpCycles }),
	number("resident_warps", func(r *Record) float64 { return r.ResidentWarps }),
	number("flop_per_byte", func(r *Record) float64 { return r.FlopPerByte }),
	number("peak_gflops", func(r *Record) float64 { return r.PeakGFLOPS }),
	number("leakage_j", func(r *Record) float64 { return r.LeakageJ }),
	number("gflops_per_w", func(r *Record) float64 { return r.GFLOPSPerW }),
	number("gflops_per_mm2", func(r *Record) float64 { return r.GFLOPSPerMM2 }),
	number("w_per_lane", func(r *Record) float64 { return r.WPerLane }),
	number("w_per_thread", func(r *Record) float64 { return r.WPerThread }),
}, stallFields(), []field{
	word("model_version", func(r *Record) string { return r.ModelVersion }),
	word("workload_hash", func(r *Record) string { return r.WorkloadHash }),
	word("config_hash", (*Record).ConfigHash),
	word("cost_hash", func(r *Record) string { return r.CostHash }),
	word("code", func(r *Record) string { return string(r.Code) }),
})

func stallFields() []field {
	var list []field
	for stall := range simcore.Stall(len(simcore.Stalls{})) {
		list = append(list, whole("stalls_"+stall.String(), func(r *Record) int64 { return r.Stalls[stall] }))
	}
	return list
}

// FieldNames lists a record's plain fields, in the order of the CSV columns.
func FieldNames() []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	return names
}

// Field returns the function that reads a plain field for a filter, or nil if
// name is not among [FieldNames].
func Field(name string) func(*Record) input.Value {
	if i := slices.IndexFunc(fields, func(f field) bool { return f.name == name }); i >= 0 {
		return fields[i].value
	}
	return nil
}

// FormatNumber gives the shortest text that reads back as exactly x.
func FormatNumber(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

func number(name string, get func(*Record) float64) field {
	return field{
		name,
		func(r *Record) input.Value { return input.Value{Number: get(r)} },
		func(r *Record) string { return FormatNumber(get(r)) },
	}
}

// whole is exact up to 2^53, far beyond the cycle limit.
func whole(name string, get func(*Record) int64) field {
	return number(name, func(r *Record) float64 { return float64(get(r)) })
}

func truth(name string, get func(*Record) bool) field {
	return field{
		name,
		func(r *Record) input.Value { return input.Bool(get(r)) },
		func(r *Record) string { return strconv.FormatBool(get(r)) },
	}
}

func word(name string, get func(*Record) string) field {
	return field{name, func(r *Record) input.Value { return input.Value{Word: get(r)} }, get}
}
