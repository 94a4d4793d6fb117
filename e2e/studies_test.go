package e2e

import (
	"path/filepath"
	"testing"
)

// The conclusions of docs/studies.md.
func TestStudiesShowWhatTheyClaim(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.start("up").await("is ready")
	study := func(name string) []row {
		file, err := filepath.Abs("../examples/" + name + ".yaml")
		must(t, err)
		u.run("run", file, "--name", name)
		return u.table("designs", name)
	}
	one := func(rows []row, pairs ...string) row {
		t.Helper()
		found := where(rows, pairs...)
		if len(found) != 1 {
			t.Fatalf("%d designs have %q", len(found), pairs)
		}
		return found[0]
	}
	ratio := func(column string, a, b row, least, most float64) {
		t.Helper()
		if got := a.number(column) / b.number(column); !(got >= least && got <= most) {
			t.Errorf("the ratio of %s is %.3f, want %v to %v:\n%v\n%v", column, got, least, most, a, b)
		}
	}

	rows := study("latency-hiding")
	for _, r := range rows {
		if enough := r.number("warp_slots") >= 4*r.number("alu_latency"); enough != (r["status"] == "ok") && r["alu_latency"] != "2" {
			t.Errorf("a latency of %s with %s warps is %s", r["alu_latency"], r["warp_slots"], r["status"])
		}
	}
	one(rows, "knee", "true", "alu_latency", "4", "warp_slots", "16")

	rows = study("pooled-lanes")
	partitioned := one(rows, "design_name", "partitioned", "knee", "true")
	ratio("speedup", one(rows, "design_name", "pool of 4"), partitioned, 0.98, 1.03)
	ratio("speedup", one(rows, "design_name", "pool of 3"), partitioned, 0.96, 1.02)
	ratio("energy_j", one(rows, "design_name", "pool of 3"), partitioned, 1.01, 1.06)

	one(study("dual-issue"), "design_name", "cc 2.1", "knee", "true")
	rows = u.table("results", "dual-issue")
	for _, r := range rows {
		gain := 1.0
		if r["design_name"] == "cc 2.1" && r["workload"] == "fma" {
			gain = 1.5
		}
		ratio("ipc", r, rows[0], 0.97*gain, 1.03*gain)
	}

	rows = study("watts-per-thread")
	gpu, cpu := one(rows, "design_name", "H100", "knee", "true"), one(rows, "design_name", "high clock")
	ratio("chip_power_w / (sm_count * warp_slots)", cpu, gpu, 20, 40)
	ratio("chip_gflops / chip_power_w", gpu, cpu, 5, 8)
	ratio("speedup", cpu, one(rows, "design_name", "large caches"), 2.3, 3.4)

	rows = study("divergence")
	h100 := one(rows, "warp_size", "32", "simd_width", "32")
	ratio("speedup", one(rows, "warp_size", "8"), h100, 1.02, 1.2)
	ratio("speedup", one(rows, "warp_size", "32", "simd_width", "16"), h100, 1.3, 1.6)
	one(rows, "knee", "true", "warp_size", "64", "simd_width", "32")

	inference, scan := one(study("equal-area-inference"), "knee", "true"), one(study("equal-area-database"), "knee", "true")
	if scan["tensor_fmas"] != "0" || inference["tensor_fmas"] == "0" || scan.number("dram_gbps") <= inference.number("dram_gbps") {
		t.Errorf("the best SM for scans is %v, and for inference %v", scan, inference)
	}

	one(study("hopper-next"), "knee", "true", "design_name", "more registers", "tensor_fmas", "1024", "sfu_lanes", "8")
}
