-- +goose Up

-- What was timed: sass, lowered, ptx, trace or synthetic. Older rows do not say.
ALTER TABLE simulation ADD code text NOT NULL DEFAULT '';

CREATE OR REPLACE VIEW all_results AS
SELECT r.campaign, r.number AS revision, m.revision_id, r.current, m.design, d.params, s.workload, s.conditions,
       m.status, m.reason, m.reused, m.cycles, m.seconds, m.ipc, m.limiter,
       m.details[1]::integer AS blocks_per_sm, m.details[2] AS resident_warps, m.details[3] AS waves,
       m.chip_gflops, m.chip_dram_gbps, m.chip_power_w, m.energy_j,
       m.details[4] AS flop_per_byte, m.details[5] AS peak_gflops, m.details[6] AS peak_dram_gbps,
       m.details[7]::integer AS schedulers, m.details[8]::integer AS warp_slots,
       m.details[9]::integer AS alu_latency, m.details[10]::integer AS dram_latency,
       m.details[11] = 1 AS estimated, m.timing_key, m.code
FROM revision r
JOIN simulation m ON m.revision_id = r.id
LEFT JOIN scenario s ON (s.revision_id, s.number) = (m.revision_id, m.scenario)
LEFT JOIN design d ON (d.revision_id, d.number) = (m.revision_id, m.design);

CREATE OR REPLACE VIEW results AS SELECT * FROM all_results WHERE current AND design > 0;
