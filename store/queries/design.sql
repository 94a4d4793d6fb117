-- name: DesignList
SELECT number, generation, point, status, reason, objectives, pareto, knee, estimated,
    confirmed, coalesce(estimated_speedup, 0), speedup IS NOT NULL,
    coalesce(area_mm2, 0), coalesce(chip_area_mm2, 0), coalesce(speedup, 0), coalesce(worst_speedup, 0), coalesce(energy_j, 0),
    coalesce(chip_power_w, 0), coalesce(chip_gflops, 0), coalesce(chip_dram_gbps, 0), coalesce(ipc, 0), coalesce(cycles, 0)
FROM design WHERE revision_id = $1 AND number >= $2 AND number < $3 ORDER BY number;

-- name: DesignListFront
SELECT number, generation, point, status, reason, objectives, pareto, knee, estimated,
    confirmed, coalesce(estimated_speedup, 0), speedup IS NOT NULL,
    coalesce(area_mm2, 0), coalesce(chip_area_mm2, 0), coalesce(speedup, 0), coalesce(worst_speedup, 0), coalesce(energy_j, 0),
    coalesce(chip_power_w, 0), coalesce(chip_gflops, 0), coalesce(chip_dram_gbps, 0), coalesce(ipc, 0), coalesce(cycles, 0)
FROM design WHERE revision_id = $1 AND pareto ORDER BY number;

-- name: DesignInsertIfFresh
WITH live AS (
    UPDATE revision
    SET epoch = epoch + 1, next_point = $3, planned = planned + cardinality($4::bigint[]),
        generations = 1 + (SELECT max(g) FROM unnest($5::integer[]) g)
    WHERE id = $1 AND epoch = $2
    RETURNING id, planned - cardinality($4::bigint[]) AS before
)
INSERT INTO design (revision_id, number, point, generation, params)
SELECT id, before + position, point, generation, params
FROM live, unnest($4::bigint[], $5::integer[], $6::jsonb[]) WITH ORDINALITY d (point, generation, params, position);

-- name: DesignPendingSpan
SELECT coalesce(min(number), 0), coalesce(max(number) + 1, 0)
FROM design WHERE revision_id = $1 AND status = 'pending';

-- name: DesignListScorable
SELECT number FROM design
WHERE revision_id = $1 AND status = 'pending' AND number >= $2 AND number < $3
    AND (SELECT count(*) FROM simulation WHERE revision_id = $1 AND design = number) = $4
ORDER BY number;

-- name: DesignScoreIfFresh
WITH live AS (
    UPDATE revision SET epoch = epoch + 1 WHERE id = @id AND epoch = @epoch RETURNING id
), displaced AS (
    UPDATE design SET pareto = false
    WHERE revision_id = (SELECT id FROM live) AND number = ANY(@displaced) AND pareto
)
-- Every row conflicts. Unlike a join, this always goes through the index.
INSERT INTO design AS d (revision_id, point, generation, params, number, status, reason, pareto, estimated, area_mm2, chip_area_mm2,
    speedup, worst_speedup, energy_j, chip_power_w, chip_gflops, chip_dram_gbps, ipc, cycles, objectives, area_parts,
    confirmed, estimated_speedup)
SELECT live.id, 0, 0, '{}', number, status, reason, pareto, estimated, area, chip_area,
    speedup, worst, energy, power, gflops, dram, ipc, cycles, objectives::float8[], parts::real[],
    confirmed, nullif(estimate, 0)
FROM live, unnest(@number::bigint[], @status::text[], @reason::text[], @pareto::boolean[], @estimated::boolean[],
    @area::float8[], @chip_area::float8[], @speedup::float8[], @worst::float8[], @energy::float8[], @power::float8[],
    @gflops::float8[], @dram::float8[], @ipc::float8[], @cycles::float8[], @objectives::text[], @parts::text[],
    @confirmed::text[], @estimate::float8[])
    s (number, status, reason, pareto, estimated, area, chip_area, speedup, worst, energy, power, gflops, dram, ipc, cycles, objectives, parts,
        confirmed, estimate)
ON CONFLICT (revision_id, number) DO UPDATE SET
    status = excluded.status, reason = excluded.reason, pareto = excluded.pareto, estimated = excluded.estimated,
    area_mm2 = excluded.area_mm2, chip_area_mm2 = excluded.chip_area_mm2,
    speedup = excluded.speedup, worst_speedup = excluded.worst_speedup,
    energy_j = excluded.energy_j, chip_power_w = excluded.chip_power_w,
    chip_gflops = excluded.chip_gflops, chip_dram_gbps = excluded.chip_dram_gbps,
    ipc = excluded.ipc, cycles = excluded.cycles,
    objectives = excluded.objectives, area_parts = excluded.area_parts,
    confirmed = excluded.confirmed, estimated_speedup = excluded.estimated_speedup;

-- name: DesignDeleteWithSimulations
WITH designs AS (DELETE FROM design WHERE revision_id = ANY($1))
DELETE FROM simulation WHERE revision_id = ANY($1);

-- name: DesignListMissing
SELECT number, point FROM design
WHERE revision_id = $1 AND number >= $3 AND number < $4 AND status = 'pending' AND number NOT IN (
    SELECT design FROM simulation WHERE revision_id = $1 AND design >= $3 AND design < $4 AND scenario = $2)
ORDER BY number;

-- name: DesignSetFrontIfFresh
WITH live AS (
    UPDATE revision SET epoch = epoch + 1 WHERE id = $1 AND epoch = $2 RETURNING id
), marks AS (
    UPDATE design SET pareto = NOT pareto
    WHERE revision_id = (SELECT id FROM live) AND (pareto OR number = ANY($3::bigint[]))
        AND pareto <> coalesce(number = ANY($3::bigint[]), false)
)
SELECT FROM live;
