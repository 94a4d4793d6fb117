package dashboards

import (
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/xychart"
)

const (
	othersHeld = " The designs compared differ in nothing else: their other parameters are those of design $held."
	atTheEnd   = "Worked out when the campaign ends."
)

func campaignsPage() page {
	figure := func(question, description string, columns ...string) panel {
		return panel{question: question, description: description, query: "progress", view: figures(columns), width: sixth, height: 4}
	}
	return page{
		uid: campaignsUID, title: "Campaigns", refresh: "5s",
		description: "Progress, speed and failures of each campaign, live.",
		variables:   []variable{campaignVariable()},
		panels: []panel{
			figure("Is it running?", "The state of the campaign's current revision.", "state"),
			figure("How far is it?", "Simulations stored, as a share of the plan.", "progress"),
			figure("How fast is it?", "Simulations stored each second, over the last half minute.", "rate"),
			figure("When will it end?", "The simulations left, at the present rate.", "seconds_left"),
			figure("What is reused?", "The share of stored simulations that an earlier campaign had computed.", "reuse"),
			figure("Any that failed?", "Infeasible designs cannot run their workload. Failed simulations can be retried.", "infeasible", "failed"),
			{
				question:    "Has the rate held?",
				description: "Simulations stored each second over the campaign's life, computed and reused. A gap is a time in which nothing was stored.",
				query:       "rate", width: full, height: 8,
				// A time series would show the dashboard's time range. Bars show just the times that there are.
				view: bars{by: "time", values: []string{"simulated", "reused"}, unit: perSecond, stacked: true},
			},
			{
				question:    "Who is working?",
				description: "The farm's live workers, with simulations a second and whatever hinders them.",
				query:       "workers", view: listing{"worker", "processors", "rate", "problem", "model_version", "started_at"},
				width: full, height: 6,
			},
			{
				question:    "What did not run, and why?",
				description: "The 100 commonest reasons, failures first, each with one design that has it.",
				query:       "failures", view: listing{"status", "workload", "reason", "simulations", "design"}, width: full, height: 7,
			},
			{
				question:    "Which campaigns are there?",
				description: "The newest 200. A name leads to its design space.",
				query:       "campaigns", width: full, height: 9,
				view: listing{
					"campaign", "state", "progress", "total", "reused", "failed", "rate", "seconds_left",
					"preset", "strategy", "created_at",
				},
			},
		},
	}
}

func spacePage() page {
	front := func(question, x string) panel {
		return panel{
			question: question,
			description: "Speed-up over the baseline, the unchanged preset. No design beats one of the Pareto front in every objective " +
				"of the campaign, and the knee is the recommended design. About 1,000 other designs are drawn. A point leads to its design.",
			query: "points", width: half, height: 12,
			view: scatter{x: x, y: "speedup", designs: true, styles: []style{
				{series: "dominated", color: grey, size: 4},
				{series: "front", color: blue, size: 8},
				{series: "knee", color: orange, size: 14},
				{series: "baseline", color: vermilion, size: 12, shape: xychart.PointShapeSquare},
			}},
		}
	}
	everyAxis := queryVariable("axis", "Parameter", "x_names").Hide(dashboard.VariableHideHideVariable).
		Multi(true).IncludeAll(true).Current(option("$__all", true))
	return page{
		uid: spaceUID, title: "Design space",
		description: "Which designs are worth their area and energy, and which parameters matter.",
		variables: []variable{
			campaignVariable(), workloadVariable(), metricVariable(),
			queryVariable("x", "Across", "x_names"), queryVariable("y", "Down", "y_names"), heldVariable(), everyAxis,
		},
		panels: []panel{
			{
				question:    "What should we build?",
				description: "The recommendation, in the words of the terminal and the report.",
				query:       "recommendation", view: listing{"topic", "text"}, whenEmpty: atTheEnd, width: full, height: 15,
			},
			front("What does speed cost in area?", "chip_area_mm2"),
			front("What does speed cost in energy?", "energy_j"),
			{
				question:    "Which designs are best?",
				description: "The recommended design (knee), then the 99 fastest designs of the front. Tied designs differ by less than the model's scatter. A number leads to its design.",
				query:       "best", width: full, height: 9,
				view: listing{"design", "label", "speedup", "area_mm2", "chip_area_mm2", "energy_j", "chip_power_w", "knee", "tied"},
			},
			{
				question:    "How do $x and $y together change $metric?",
				description: "Each cell is one design, in the metric's own unit. Of more than 32 values, 32 are shown." + othersHeld,
				query:       "heat_map", view: heatMap{}, width: 2 * third, height: 10,
			},
			{
				question:    "Which parameters matter?",
				description: "Each parameter's share in the variation of speed-up, worked out when the campaign ends.",
				query:       "importance", view: bars{by: "parameter", values: []string{"importance"}, unit: share, sideways: true},
				whenEmpty: atTheEnd, width: third, height: 10,
			},
			{
				question:    "What does $axis do to speed?",
				description: "Speed relative to that at the value nearest the preset's: the lowest, mean and highest over designs that differ in nothing else.",
				query:       "effect", view: bars{by: "setting", values: []string{"lowest", "mean", "highest"}, unit: times},
				whenEmpty: "Shown when the campaign ends, if some designs differ in this alone.", repeat: "axis", width: full, height: 8,
			},
		},
	}
}

func designPage() page {
	parts := func(question, description, query, unit string, stacked bool) panel {
		return panel{
			question: question, description: description, query: query, width: half, height: 10,
			view: bars{by: "workload", split: "part", values: []string{"value"}, unit: unit, stacked: stacked, sideways: stacked},
		}
	}
	return page{
		uid: designUID, title: "One design",
		description: "Where one design's cycles, area and energy go, beside another design.",
		variables: []variable{
			campaignVariable(), workloadVariable(),
			queryVariable("design", "Design", "design_numbers").AllowCustomValue(true).
				Description("The recommended design and the front are listed. Type any other number."),
			queryVariable("other", "Compared with", "other_numbers").AllowCustomValue(true).
				Description("Design 0 is the baseline."),
		},
		panels: []panel{
			{
				question:    "Which designs are these?",
				description: "The chosen design, then the one that it is compared with.",
				query:       "design", width: full, height: 7,
				view: listing{"design", "label", "status", "reason", "speedup", "chip_area_mm2", "energy_j", "chip_power_w", "pareto", "tied"},
			},
			{
				question:    "Which kernels take the time?",
				description: "Each kernel's launches, its cycles and their share of its workload's, and its cycles on design $other.",
				query:       "kernels", width: full, height: 7,
				view: listing{"workload", "conditions", "kernel", "launches", "cycles", "share", "other_cycles"},
			},
			parts("Where do the schedulers' cycles go?", "Each workload's scheduler cycles: issuing, or stalled and why.", "stalls", share, true),
			parts("How busy is each unit?", "The share of cycles in which each unit is occupied.", "utilization", share, false),
			{
				question:    "What limits occupancy?",
				description: "Resident blocks and warps, and the resource that allows no more. With less than one wave, the SM is underfilled.",
				query:       "occupancy", width: full, height: 7,
				view: listing{"workload", "conditions", "limiter", "blocks_per_sm", "resident_warps", "warp_slots", "occupancy", "waves", "reason"},
			},
			{
				question:    "Is it bound by arithmetic or by bandwidth?",
				description: "The chip's roofline. A workload far below the roof is bound by neither. Those without flops or DRAM traffic are left out.",
				query:       "roofline", width: half, height: 10,
				view: scatter{x: "flop_per_byte", y: "chip_gflops", logarithmic: true, styles: []style{{series: "roof (peak)", color: green, line: true}}},
			},
			{
				question:    "Where does the area go?",
				description: "The whole chip's area by component, from the campaign's cost coefficients.",
				query:       "area", view: bars{by: "part", values: []string{"area_mm2"}, unit: squareMM, sideways: true}, width: half, height: 10,
			},
			parts("Where does the energy go?", "The whole chip's energy for each workload, by component.", "energy", joules, true),
			{
				question:    "Why do the two differ on $workload?",
				description: "Each design's cycles by reason. The differences add up to the difference in cycles.",
				query:       "stall_comparison", view: bars{by: "part", values: []string{"design", "other"}, unit: cycles, sideways: true},
				width: half, height: 10,
			},
			{
				question:    "How does it compare with design $other?",
				description: "Each workload on the chosen design and on the other.",
				query:       "comparison", width: full, height: 7,
				view: listing{"workload", "conditions", "cycles", "other_cycles", "ipc", "other_ipc", "energy_j", "other_energy_j", "limiter", "other_limiter"},
			},
		},
	}
}

func hidingPage() page {
	curves := func(question, series, query string) panel {
		return panel{
			question:    question,
			description: "Warp instructions a cycle against resident warps, with a line for each " + series + " (the first 24), as the room for warps grows." + othersHeld,
			query:       query, view: scatter{x: "resident_warps", y: "ipc", lines: true}, width: half, height: 11,
		}
	}
	return page{
		uid: hidingUID, title: "Latency hiding",
		description: "How many resident warps it takes to keep the schedulers issuing.",
		variables:   []variable{campaignVariable(), workloadVariable(), heldVariable()},
		panels: []panel{
			curves("How many warps hide ALU latency?", "ALU latency in cycles", "hiding_by_alu_latency"),
			curves("How many warps hide DRAM latency?", "DRAM latency in cycles", "hiding_by_dram_latency"),
			curves("How many warps do more schedulers need?", "number of schedulers", "hiding_by_schedulers"),
			curves("How do schedulers and latencies combine?", "schedulers / ALU latency / DRAM latency", "hiding"),
			{
				question:    "How many warps are enough?",
				description: "The fewest resident warps that reach 90% of the best throughput seen. Where that is the most tried, more may still help." + othersHeld,
				query:       "warps_needed", width: full, height: 10,
				view: listing{"schedulers", "alu_latency", "dram_latency", "warps_needed", "most_warps", "best_ipc"},
			},
		},
	}
}
