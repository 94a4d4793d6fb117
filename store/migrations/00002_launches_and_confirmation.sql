-- +goose Up

-- From model version 2 on, a result is stored as compressed JSON and has no layout.
ALTER TABLE revision
    ALTER result_layout SET DEFAULT '{}',
    ADD policies text[] NOT NULL DEFAULT '{}'; -- that its designs use, with their versions

-- A bundle's hash covers all variants, so it is no longer that of the unchanged manifest.
ALTER TABLE scenario ADD workload_hash text;

ALTER TABLE simulation ADD launches jsonb; -- a list of {kernel, count, cycles}

ALTER TABLE design
    ADD confirmed         text NOT NULL DEFAULT '', -- how its scores were simulated again: exact or sample
    ADD estimated_speedup double precision;         -- what it had before
DROP INDEX design_marked;
CREATE INDEX design_marked ON design (revision_id) WHERE pareto OR tied OR knee OR confirmed <> '';

CREATE OR REPLACE VIEW workloads AS
SELECT DISTINCT r.campaign, r.id AS revision_id, s.workload, coalesce(s.workload_hash, s.bundle_hash) AS workload_hash
FROM revision r JOIN scenario s ON s.revision_id = r.id
WHERE r.current;

CREATE OR REPLACE VIEW all_designs AS
SELECT r.campaign, r.number AS revision, d.revision_id, r.current, d.number AS design, d.generation, d.params,
       d.status, d.reason, d.speedup, d.worst_speedup, d.area_mm2, d.chip_area_mm2, d.energy_j, d.chip_power_w,
       d.pareto, d.knee, d.tied, d.estimated, d.confirmed, d.estimated_speedup
FROM revision r JOIN design d ON d.revision_id = r.id;

CREATE OR REPLACE VIEW designs AS SELECT * FROM all_designs WHERE current AND design > 0;
CREATE OR REPLACE VIEW baselines AS SELECT * FROM all_designs WHERE current AND design = 0;

CREATE VIEW result_launches AS
SELECT r.campaign, m.revision_id, m.design, s.workload, s.conditions, l.position, l.kernel, l.launches, l.cycles
FROM revision r
JOIN simulation m ON m.revision_id = r.id
JOIN scenario s ON (s.revision_id, s.number) = (m.revision_id, m.scenario),
ROWS FROM (jsonb_to_recordset(m.launches) AS (kernel text, count bigint, cycles bigint))
    WITH ORDINALITY l (kernel, launches, cycles, position)
WHERE r.current;
