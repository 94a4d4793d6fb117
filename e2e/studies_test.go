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
	for _, latency := range distinct(rows, "alu_latency") {
		fewest := one(rows, "alu_latency", latency, "pareto", "true")
		if fewest.number("warp_slots") != 4*fewest.number("alu_latency") {
			t.Errorf("a latency of %s takes %s warps", latency, fewest["warp_slots"])
		}
	}

	rows = study("pooled-lanes")
	for _, slots := range distinct(rows, "warp_slots") {
		same := where(rows, "warp_slots", slots)
		ratio("speedup", one(same, "design_name", "pooled"), one(same, "design_name", "partitioned"), 1.01, 1.1)
	}

	rows = study("dual-issue")
	for _, r := range rows {
		gain := 1.0
		if r["design_name"] == "cc 2.1" && r["variant"] == "default" {
			gain = 1.5
		}
		ratio("ipc", r, rows[0], 0.98*gain, 1.02*gain)
	}

	rows = study("watts-per-thread")
	ratio("chip_power_w / (sm_count * warp_slots)", rows[len(rows)-1], rows[0], 20, 40)

	rows = study("divergence")
	h100 := one(rows, "warp_size", "32", "simd_width", "32")
	ratio("speedup", one(rows, "warp_size", "8"), h100, 1.1, 1.3)
	ratio("speedup", one(rows, "warp_size", "32", "simd_width", "16"), h100, 1.4, 1.6)

	inference, scan := one(study("equal-area-inference"), "knee", "true"), one(study("equal-area-database"), "knee", "true")
	if scan["tensor_fmas"] != "0" || inference["tensor_fmas"] == "0" || scan.number("dram_gbps") <= inference.number("dram_gbps") {
		t.Errorf("the best SM for scans is %v, and for inference %v", scan, inference)
	}
}
