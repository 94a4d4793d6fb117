-- The queries behind the Grafana dashboards, as Go templates. The report runs "rate" too.
--
-- They read only views, so the read-only role can run them. Variables are written
-- as Grafana quotes them and are always text. Each query returns a bounded number
-- of rows whatever the size of the campaign. Names that start with _ are fragments.


-- Fragments

{{define "_campaign"}}campaign = ${campaign:sqlstring}{{end}}

-- A subquery rather than a join lets Postgres go straight to one revision's rows.
{{define "_revision" -}}
revision_id = (SELECT revision_id FROM campaigns WHERE {{template "_campaign"}})
{{- end}}

{{define "_design"}}nullif(${design:sqlstring}, '')::bigint{{end}}
{{define "_other"}}nullif(${other:sqlstring}, '')::bigint{{end}}

-- The parameters of the design called d, in the order of the sweep file.
{{define "_label" -}}
CASE d.design WHEN 0 THEN 'baseline' ELSE coalesce((
    SELECT string_agg(a.name || '=' || (d.params ->> a.name), ' ' ORDER BY a.place)
    FROM unnest((SELECT axes FROM campaigns WHERE {{template "_campaign"}})) WITH ORDINALITY a (name, place)
), '') END
{{- end}}

-- Keeps all designs of a campaign that has at most this many, and otherwise about
-- this many: one from each stride, picked by a hash so as not to beat against the grid.
-- Naming them lets Postgres use the index rather than read the campaign whole.
{{define "_sample" -}}
design = ANY (ARRAY(
    SELECT 1 + i * stride + abs(hashint8(i) % stride)
    FROM (SELECT designs, 1 + (designs - 1) / {{.}} AS stride FROM campaigns WHERE {{template "_campaign"}}) campaign,
         generate_series(0, (designs - 1) / stride) i
))
{{- end}}

-- The designs that equal design "held" on every axis but the given ones. A mean over the other
-- axes would show false effects wherever the designs that ran are not a whole grid.
{{define "_slice" -}}
SELECT * FROM designs
WHERE {{template "_revision"}} AND params @> (
    SELECT (SELECT coalesce(jsonb_object_agg(parameter, held.params -> parameter), '{}')
            FROM axes WHERE revision_id = held.revision_id AND parameter NOT IN ({{.}}))
    FROM designs held
    WHERE {{template "_revision"}} AND design = nullif(${held:sqlstring}, '')::bigint
)
{{- end}}

-- The chosen workload's results on up to 25,000 designs, which differ only in the given columns and
-- in what limits residency.
{{define "_residency_results" -}}
SELECT * FROM results
WHERE {{template "_revision"}} AND workload = ${workload:sqlstring} AND status = 'ok' AND design = ANY (ARRAY(
    SELECT design FROM ({{template "_slice" (printf "'warp_slots', 'block_slots', 'register_file', 'shared_kb', %s" (quoted .))}}) slice
    ORDER BY hashint8(design) LIMIT 25000
))
{{- end}}

-- The one design's parts of one kind, by workload.
{{define "_parts" -}}
SELECT workload, part, avg(value) AS value
FROM result_parts
WHERE {{template "_revision"}} AND design = {{template "_design"}} AND kind = '{{.}}'
GROUP BY workload, part, position
ORDER BY workload, position
LIMIT 2000
{{- end}}

-- Throughput against resident warps, in up to 24 series told apart by the given columns.
-- A point is a number of resident blocks: slow designs keep their warps a little longer,
-- so grouping by the warps themselves would saw up and down.
{{define "_hiding" -}}
SELECT series, resident_warps, ipc
FROM (
    SELECT *, dense_rank() OVER (ORDER BY key) AS place
    FROM (
        SELECT ARRAY[{{.}}] AS key, concat_ws(' / ', {{.}}) AS series,
               round(avg(resident_warps))::integer AS resident_warps, avg(ipc) AS ipc
        FROM ({{template "_residency_results" .}}) results
        GROUP BY {{.}}, blocks_per_sm
    ) points
) ranked
WHERE place <= 24
ORDER BY place, resident_warps
LIMIT 2000
{{- end}}


-- Variables

{{define "campaign_names"}}SELECT campaign AS choice FROM campaigns ORDER BY created_at DESC LIMIT 1000{{end}}

{{define "workload_names" -}}
SELECT DISTINCT workload AS choice FROM workloads WHERE {{template "_campaign"}} ORDER BY 1 LIMIT 1000
{{- end}}

{{define "x_names"}}SELECT parameter AS choice FROM axes WHERE {{template "_campaign"}} ORDER BY position{{end}}

-- The same names, beginning with the second.
{{define "y_names"}}SELECT parameter AS choice FROM axes WHERE {{template "_campaign"}} ORDER BY position = 1, position{{end}}


-- Campaigns

{{define "campaigns" -}}
SELECT campaign, state, done::double precision / nullif(total, 0) AS progress, total, reused, failed, rate, seconds_left,
       preset, strategy, revision, created_at
FROM campaigns
ORDER BY created_at DESC
LIMIT 200
{{- end}}

{{define "progress" -}}
SELECT state, total, done, reused, ok, infeasible, failed, pending, rate, seconds_left, front_survival,
       done::double precision / nullif(total, 0) AS progress, reused::double precision / nullif(done, 0) AS reuse
FROM campaigns
WHERE {{template "_campaign"}}
{{- end}}

-- Up to 200 steps over the campaign's life, each long enough to hold several batches. A step in
-- which nothing was stored has a row too.
{{define "rate" -}}
WITH stored AS (SELECT * FROM batches WHERE {{template "_revision"}}),
life AS (
    SELECT min(stored_at) AS first,
           greatest(max(stored_at), (SELECT now() FROM campaigns WHERE {{template "_campaign"}} AND state = 'running')) AS last
    FROM stored
), span AS (
    SELECT *, greatest(10, ceil(extract(epoch FROM last - first) / 199))::integer AS step FROM life
), steps AS (
    SELECT date_bin(make_interval(secs => step), stored_at, first) AS time, sum(stored - reused) AS simulated, sum(reused) AS reused
    FROM stored, span
    GROUP BY 1
)
SELECT time, coalesce(simulated, 0)::double precision / step AS simulated, coalesce(reused, 0)::double precision / step AS reused
FROM span CROSS JOIN generate_series(first, last, make_interval(secs => step)) time LEFT JOIN steps USING (time)
ORDER BY time
{{- end}}

{{define "workers" -}}
SELECT worker, processors, rate, problem, model_version, started_at FROM workers ORDER BY worker LIMIT 1000
{{- end}}

{{define "failures" -}}
SELECT status, workload, reason, count(*) AS simulations, min(design) AS design
FROM results
WHERE {{template "_revision"}} AND status <> 'ok'
GROUP BY status, workload, reason
ORDER BY status, simulations DESC, workload, reason
LIMIT 100
{{- end}}


-- Design space

-- The baseline, the knee, up to 1,000 designs of the front and about 1,000 others.
{{define "points" -}}
WITH front AS (
    SELECT *, row_number() OVER (ORDER BY chip_area_mm2, design) AS place, count(*) OVER () AS size
    FROM designs
    WHERE {{template "_revision"}} AND pareto AND NOT knee
), chosen AS (
    (SELECT design, 'dominated' AS series FROM designs
     WHERE {{template "_revision"}} AND status = 'ok' AND NOT (pareto OR knee) AND {{template "_sample" 1000}} LIMIT 1500)
    UNION ALL
    SELECT design, 'knee' FROM designs WHERE {{template "_revision"}} AND knee
    UNION ALL
    SELECT design, 'front' FROM front WHERE place = size OR (place - 1) % (1 + (size - 1) / 1000) = 0
    UNION ALL
    SELECT 0, 'baseline'
)
SELECT series, design, {{template "_label"}} AS label, speedup, chip_area_mm2, energy_j
FROM chosen JOIN all_designs d USING (design)
WHERE {{template "_revision"}} AND speedup IS NOT NULL
ORDER BY array_position(ARRAY['dominated', 'front', 'knee', 'baseline'], series), design
{{- end}}

{{define "best" -}}
SELECT design, {{template "_label"}} AS label, speedup, area_mm2, chip_area_mm2, energy_j, chip_power_w, knee, tied
FROM (
    SELECT * FROM designs WHERE {{template "_revision"}} AND (pareto OR knee) ORDER BY knee DESC, speedup DESC, design LIMIT 100
) d
ORDER BY knee DESC, speedup DESC, design
{{- end}}

{{define "recommendation" -}}
SELECT topic, text FROM recommendations WHERE {{template "_campaign"}} ORDER BY position
{{- end}}

-- The whole grid in order, with nulls where no design ran: Grafana orders the columns as they first
-- appear. Of an axis with more than 32 values, 32 evenly spaced ones are kept.
{{define "heat_map" -}}
WITH cells AS MATERIALIZED (
    SELECT design, params -> ${x:sqlstring} AS x, params -> ${y:sqlstring} AS y
    FROM ({{template "_slice" "${x:sqlstring}, ${y:sqlstring}"}}) slice
), xs AS (
    SELECT DISTINCT ON (part) x FROM (SELECT x, ntile(32) OVER (ORDER BY x) AS part FROM cells GROUP BY x) parts ORDER BY part, x
), ys AS (
    SELECT DISTINCT ON (part) y FROM (SELECT y, ntile(32) OVER (ORDER BY y) AS part FROM cells GROUP BY y) parts ORDER BY part, y
)
SELECT x #>> '{}' AS x, y #>> '{}' AS y, (
    SELECT CASE ${metric:sqlstring}
        WHEN 'speedup' THEN d.speedup
        WHEN 'area_mm2' THEN d.area_mm2
        WHEN 'chip_area_mm2' THEN d.chip_area_mm2
        WHEN 'energy_j' THEN d.energy_j
        WHEN 'chip_power_w' THEN d.chip_power_w
        ELSE (
            SELECT avg(CASE ${metric:sqlstring}
                WHEN 'ipc' THEN r.ipc
                WHEN 'cycles' THEN r.cycles
                WHEN 'chip_gflops' THEN r.chip_gflops
                WHEN 'chip_dram_gbps' THEN r.chip_dram_gbps END)
            FROM results r
            WHERE (r.revision_id, r.design) = (d.revision_id, d.design) AND r.workload = ${workload:sqlstring} AND r.status = 'ok')
        END
    FROM designs d
    WHERE {{template "_revision"}} AND d.design = grid.design AND status = 'ok'
) AS value
FROM (xs CROSS JOIN ys LEFT JOIN cells USING (x, y)) grid
ORDER BY grid.y, grid.x
{{- end}}

{{define "effect" -}}
SELECT setting, lowest, mean, highest FROM effects
WHERE {{template "_campaign"}} AND parameter = ${axis:sqlstring}
ORDER BY position
LIMIT 200
{{- end}}

{{define "importance" -}}
SELECT parameter, importance FROM importances WHERE {{template "_campaign"}} ORDER BY importance DESC, parameter
{{- end}}


-- One design

-- The recommended design and the front, and then the first design that ran, in case there are none yet.
{{define "design_numbers" -}}
SELECT design::text AS choice
FROM (
    (SELECT design, knee, pareto, speedup FROM designs
     WHERE {{template "_revision"}} AND (pareto OR knee) ORDER BY knee DESC, speedup DESC, design LIMIT 200)
    UNION
    (SELECT design, knee, pareto, speedup FROM designs WHERE {{template "_revision"}} AND status = 'ok' ORDER BY design LIMIT 1)
) listed
ORDER BY knee DESC, pareto DESC, speedup DESC, design
{{- end}}

{{define "other_numbers"}}SELECT '0' AS choice UNION ALL ({{template "design_numbers"}}){{end}}

{{define "design" -}}
SELECT design, {{template "_label"}} AS label, status, reason, speedup, area_mm2, chip_area_mm2, energy_j, chip_power_w, pareto, tied
FROM all_designs d
WHERE {{template "_revision"}} AND design IN ({{template "_design"}}, {{template "_other"}})
ORDER BY design = {{template "_design"}} DESC
{{- end}}

{{define "kernels" -}}
SELECT workload, nullif(conditions, '{}')::text AS conditions, kernel, a.launches, a.cycles, b.cycles AS other_cycles,
       a.cycles / nullif(sum(a.cycles) OVER (PARTITION BY workload, conditions), 0)::double precision AS share
FROM (SELECT * FROM result_launches WHERE {{template "_revision"}} AND design = {{template "_design"}}) a
LEFT JOIN (SELECT * FROM result_launches WHERE {{template "_revision"}} AND design = {{template "_other"}}) b
    USING (workload, conditions, kernel)
ORDER BY 1, 2, a.position
LIMIT 1000
{{- end}}

{{define "stalls"}}{{template "_parts" "stalls"}}{{end}}
{{define "utilization"}}{{template "_parts" "utilization"}}{{end}}
{{define "energy"}}{{template "_parts" "energy"}}{{end}}

{{define "area" -}}
SELECT part, area_mm2 FROM area_parts WHERE {{template "_revision"}} AND design = {{template "_design"}} ORDER BY position
{{- end}}

{{define "occupancy" -}}
SELECT workload, nullif(conditions, '{}')::text AS conditions, limiter, blocks_per_sm, resident_warps, warp_slots,
       resident_warps / nullif(warp_slots, 0) AS occupancy, waves, cycles, ipc, reason
FROM all_results
WHERE {{template "_revision"}} AND design = {{template "_design"}}
ORDER BY 1, 2
LIMIT 1000
{{- end}}

-- Each workload's point, and the roof: bandwidth up to the ridge, arithmetic beyond it. A workload
-- with no flops or no DRAM traffic has no point, but the roof is still drawn.
{{define "roofline" -}}
WITH runs AS (
    SELECT * FROM all_results
    WHERE {{template "_revision"}} AND design = {{template "_design"}} AND status = 'ok'
    LIMIT 1000
), chip AS (
    SELECT max(peak_gflops)::double precision AS peak, max(peak_dram_gbps)::double precision AS bandwidth,
           min(nullif(flop_per_byte, 0)) AS low, max(flop_per_byte) AS high
    FROM runs
)
SELECT 'roof (peak)' AS series, x AS flop_per_byte, least(peak, x * bandwidth) AS chip_gflops
FROM chip, unnest(ARRAY[least(low, peak / bandwidth) / 2, peak / bandwidth, greatest(high, peak / bandwidth) * 2]) x
WHERE bandwidth > 0
UNION ALL
SELECT workload, flop_per_byte, chip_gflops FROM runs WHERE flop_per_byte > 0 AND chip_gflops > 0
{{- end}}

{{define "comparison" -}}
SELECT a.workload, nullif(a.conditions, '{}')::text AS conditions, a.cycles, b.cycles AS other_cycles, a.ipc, b.ipc AS other_ipc,
       a.energy_j, b.energy_j AS other_energy_j, a.limiter, b.limiter AS other_limiter
FROM all_results a JOIN all_results b USING (revision_id, workload, conditions)
WHERE {{template "_revision"}} AND a.design = {{template "_design"}} AND b.design = {{template "_other"}}
ORDER BY 1, 2
LIMIT 1000
{{- end}}

-- Cycles by stall reason. The differences add up to the difference in cycles.
{{define "stall_comparison" -}}
SELECT p.part, avg(p.value::double precision * r.cycles) FILTER (WHERE design = {{template "_design"}}) AS design,
       avg(p.value::double precision * r.cycles) FILTER (WHERE design = {{template "_other"}}) AS other
FROM result_parts p JOIN all_results r USING (revision_id, design, workload, conditions)
WHERE {{template "_revision"}} AND design IN ({{template "_design"}}, {{template "_other"}})
  AND workload = ${workload:sqlstring} AND kind = 'stalls'
GROUP BY p.part, p.position
ORDER BY p.position
{{- end}}


-- Latency hiding

{{define "hiding_by_alu_latency"}}{{template "_hiding" "alu_latency"}}{{end}}
{{define "hiding_by_dram_latency"}}{{template "_hiding" "dram_latency"}}{{end}}
{{define "hiding_by_schedulers"}}{{template "_hiding" "schedulers"}}{{end}}
{{define "hiding"}}{{template "_hiding" "schedulers, alu_latency, dram_latency"}}{{end}}

{{define "warps_needed" -}}
WITH points AS (
    SELECT schedulers, alu_latency, dram_latency, round(avg(resident_warps))::integer AS warps, avg(ipc) AS ipc
    FROM ({{template "_residency_results" "schedulers, alu_latency, dram_latency"}}) results
    GROUP BY 1, 2, 3, blocks_per_sm
)
SELECT schedulers, alu_latency, dram_latency, min(warps) FILTER (WHERE ipc >= 0.9 * best) AS warps_needed,
       max(warps) AS most_warps, best AS best_ipc
FROM (SELECT *, max(ipc) OVER (PARTITION BY schedulers, alu_latency, dram_latency) AS best FROM points) curves
GROUP BY 1, 2, 3, best
ORDER BY 1, 2, 3
LIMIT 500
{{- end}}
