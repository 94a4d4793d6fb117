-- name: RevisionGet
SELECT id, campaign, number, state, model_version, policies, plan_hash,
    designs, planned, next_point, generations, epoch
FROM revision WHERE id = $1;

-- name: RevisionFind
SELECT id, campaign, number, state, model_version, policies, plan_hash,
    designs, planned, next_point, generations, epoch
FROM revision WHERE campaign = $1 AND (number = $2::bigint OR current AND $2 = 0);

-- name: RevisionGetProgress
SELECT campaign, revision, state, designs, total, done, reused, ok, infeasible, failed, pending,
    rate, seconds_left, model_version, cost_hash, created_at, finished_at
FROM revisions WHERE revision_id = $1;

-- name: RevisionListProgress
SELECT campaign, revision, state, designs, total, done, reused, ok, infeasible, failed, pending,
    rate, seconds_left, model_version, cost_hash, created_at, finished_at
FROM revisions WHERE current OR $1 ORDER BY revision_id;

-- name: RevisionFinishIfFresh
WITH live AS (
    UPDATE revision
    SET state = 'done', finished_at = now(), epoch = epoch + 1, designs = planned, total = done,
        findings = @findings, front_survival = @survival
    WHERE id = @id AND epoch = @epoch AND state = @state
    RETURNING id
), marks AS (
    UPDATE design SET knee = (number = @knee::bigint), tied = (number = ANY(@tied::bigint[]))
    WHERE revision_id = (SELECT id FROM live) AND number > 0
        AND (number = ANY(@knee::bigint || @tied::bigint[]) OR knee OR tied)
), earlier_axes AS (
    DELETE FROM importance WHERE revision_id = (SELECT id FROM live) AND parameter <> ALL(@axis::text[])
), axes AS (
    INSERT INTO importance (revision_id, parameter, importance, inert)
    SELECT id, a.* FROM live, unnest(@axis::text[], @importance::float8[], @inert::boolean[]) a
    ON CONFLICT (revision_id, parameter) DO UPDATE SET importance = excluded.importance, inert = excluded.inert
)
SELECT FROM live;

-- name: RevisionGetFindings
SELECT CASE WHEN state = 'done' THEN findings END FROM revision WHERE id = $1;

-- name: RevisionAnalyze
ANALYZE (SKIP_LOCKED) revision, scenario, design, simulation;

-- name: RevisionGetDefinition
SELECT plan, result_layout, cost_hash FROM revision WHERE id = $1;

-- name: RevisionInsertIfCurrent
WITH old AS (
    UPDATE revision
    SET current = false, state = CASE WHEN state IN ('running', 'paused') THEN 'superseded' ELSE state END
    WHERE id = @replaces AND current
    RETURNING number
), new AS (
    INSERT INTO revision (campaign, number, state, model_version, plan, plan_hash, cost_hash,
        preset, strategy, axes, policies, detail_names, area_names, designs, total)
    SELECT @campaign, coalesce(max(number), 0) + 1, @state, @model, @plan, @plan_hash, @cost_hash,
        @preset, @strategy, coalesce(@axes::text[], '{}'), coalesce(@policies::text[], '{}'), @detail_names, @area_names, @designs, @total
    FROM old
    HAVING count(*) > 0 OR @replaces = 0
    ON CONFLICT DO NOTHING
    RETURNING id
), scenarios AS (
    INSERT INTO scenario (revision_id, number, workload, workload_hash, bundle_hash, conditions)
    SELECT id, position - 1, workload, hash, bundle, conditions
    FROM new, unnest(@workloads::text[], @hashes::text[], @bundles::text[], @conditions::jsonb[])
        WITH ORDINALITY s (workload, hash, bundle, conditions, position)
), baseline AS (
    INSERT INTO design (revision_id, number, point, generation, params)
    SELECT id, 0, -1, 0, @baseline FROM new
)
SELECT id FROM new;

-- name: RevisionSetStateIfUnfinished
UPDATE revision SET state = $2, driven_at = NULL, finished_at = CASE WHEN $2 = 'cancelled' THEN now() END
WHERE id = $1 AND current AND state <> 'done';

-- name: RevisionClaimUndriven
UPDATE revision SET driven_at = now()
WHERE id IN (
    SELECT id FROM revision
    WHERE state = 'running' AND model_version = $1
        AND (driven_at IS NULL OR driven_at NOT BETWEEN now() - $2::interval AND now() + $2::interval)
    FOR NO KEY UPDATE SKIP LOCKED)
RETURNING id;

-- name: RevisionDeleteCampaign
DELETE FROM revision WHERE campaign = $1 RETURNING id;

-- name: RevisionListStranded
SELECT id FROM revision r
WHERE state = 'running' AND NOT EXISTS (SELECT FROM workers w WHERE w.model_version = r.model_version)
ORDER BY id;

-- name: RevisionClaimAbandoned
UPDATE revision SET driven_at = NULL
WHERE state = 'superseded' AND model_version <> $1 AND driven_at IS NOT NULL
RETURNING id;
