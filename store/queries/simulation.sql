-- name: SimulationListFailures
SELECT workload || CASE WHEN design = 0 THEN ' (baseline)' ELSE '' END, reason, count(*)
FROM (SELECT * FROM all_results WHERE revision_id = $1 AND status = 'failed' ORDER BY design LIMIT 10000) failed
GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 5;

-- name: SimulationDeleteFailed
WITH locked AS (
    SELECT id FROM revision WHERE id = $1 FOR UPDATE
), removed AS (
    DELETE FROM simulation WHERE revision_id = (SELECT id FROM locked) AND status = 'failed'
    RETURNING design
), unscored AS (
    -- Every score is relative to the baseline.
    UPDATE design SET status = 'pending', reason = '', pareto = false, knee = false, tied = false
    WHERE revision_id = $1 AND (number IN (SELECT design FROM removed) OR 0 IN (SELECT design FROM removed))
), unmarked AS (
    UPDATE design SET knee = false
    WHERE revision_id = $1 AND knee AND EXISTS (SELECT FROM removed)
        AND NOT EXISTS (SELECT FROM removed WHERE design IN (0, number))
), counts AS (
    SELECT count(*) AS rows, count(*) FILTER (WHERE design > 0) AS counted FROM removed
), reopened AS (
    UPDATE revision
    SET done = done - counted, failed = failed - counted, epoch = epoch + 1, driven_at = NULL,
        state = CASE state WHEN 'done' THEN 'running' ELSE state END,
        finished_at = CASE WHEN state = 'cancelled' THEN finished_at END
    FROM counts WHERE id = $1 AND rows > 0
)
SELECT rows FROM counts;

-- name: SimulationLock
LOCK simulation IN SHARE MODE;

-- name: SimulationInsertIfInState
WITH live AS (
    SELECT id FROM revision WHERE id = @revision AND state = @state AND model_version = @model
    FOR NO KEY UPDATE
), added AS (
    INSERT INTO simulation (revision_id, scenario, design, timing_key, reused, status, reason, failure, limiter, code, launches,
        cycles, seconds, ipc, chip_gflops, chip_dram_gbps, chip_power_w, energy_j, details)
    SELECT live.id, @scenario, r.design, r.key, r.reused, r.status, r.reason, r.failure, r.limiter, r.code, r.launches, ran.*
    FROM live,
        unnest(@design::bigint[], @key::uuid[], @reused::boolean[], @status::text[], @reason::text[],
            @failure::bytea[], @limiter::text[], @code::text[], @launches::jsonb[],
            @cycles::bigint[], @seconds::float8[], @ipc::float8[],
            @gflops::float8[], @dram::float8[], @power::float8[], @energy::float8[]) WITH ORDINALITY
        r (design, key, reused, status, reason, failure, limiter, code, launches, cycles, seconds, ipc, gflops, dram, power, energy, n)
    LEFT JOIN LATERAL (
        SELECT cycles, seconds, ipc, gflops, dram, power, energy, (@details::real[])[(n - 1) * @width + 1 : n * @width]
        WHERE status = 'ok' OFFSET 0
    ) ran ON true
    WHERE r.failure IS NOT NULL OR EXISTS (SELECT FROM timing WHERE key = r.key OFFSET 0)
    ON CONFLICT DO NOTHING
    RETURNING design, reused, status
), counts AS (
    SELECT count(*) AS rows, count(*) FILTER (WHERE reused) AS reused,
        count(*) FILTER (WHERE status = 'infeasible') AS infeasible, count(*) FILTER (WHERE status = 'failed') AS failed
    FROM added WHERE design > 0
), counted AS (
    UPDATE revision r
    SET done = r.done + c.rows, reused = r.reused + c.reused,
        infeasible = r.infeasible + c.infeasible, failed = r.failed + c.failed
    FROM counts c WHERE r.id = @revision AND c.rows > 0
), logged AS (
    INSERT INTO batch (revision_id, scenario, worker, stored, reused, failed)
    SELECT @revision, @scenario, @worker, rows, reused, failed FROM counts WHERE rows > 0
)
SELECT rows, reused, failed FROM counts, live;

-- name: SimulationListOutcomes
-- The lateral subqueries force index look-ups: a new revision is in no statistics yet.
SELECT d.number, d.point, m.scenario, m.status,
    coalesce(m.cycles, 0), coalesce(m.seconds, 0), coalesce(m.ipc, 0), coalesce(m.chip_gflops, 0),
    coalesce(m.chip_dram_gbps, 0), coalesce(m.chip_power_w, 0), coalesce(m.energy_j, 0),
    coalesce(m.failure, (SELECT result FROM timing WHERE key = m.timing_key))
FROM unnest($2::bigint[]) wanted,
    LATERAL (SELECT number, point FROM design WHERE revision_id = $1 AND number = wanted OFFSET 0) d,
    LATERAL (SELECT * FROM simulation WHERE revision_id = $1 AND design = wanted OFFSET 0) m
ORDER BY 1, 3;

-- name: SimulationListFailedTimings
SELECT timing_key, revision_id, failure FROM simulation
WHERE revision_id = $1 AND status = 'failed' AND design >= $2 AND design < $3;

-- name: SimulationGet
SELECT design, timing_key, reused, status, reason, limiter, code, launches, failure,
    coalesce(cycles, 0), coalesce(seconds, 0), coalesce(ipc, 0), coalesce(chip_gflops, 0),
    coalesce(chip_dram_gbps, 0), coalesce(chip_power_w, 0), coalesce(energy_j, 0), details
FROM simulation WHERE revision_id = $1 AND design = $2 AND scenario = $3;
