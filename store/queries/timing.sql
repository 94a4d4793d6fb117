-- name: TimingDeleteUnused
WITH bundles AS (DELETE FROM bundle WHERE hash NOT IN (SELECT bundle_hash FROM scenario))
DELETE FROM timing t
WHERE NOT EXISTS (SELECT FROM simulation WHERE timing_key = t.key)
    AND NOT EXISTS (SELECT FROM revision WHERE id = t.computed_by);

-- name: TimingList
SELECT t.key, t.computed_by, t.result
FROM unnest($1::uuid[]) wanted, LATERAL (SELECT * FROM timing WHERE key = wanted OFFSET 0) t;

-- name: TimingInsert
INSERT INTO timing (key, computed_by, result)
SELECT * FROM unnest($1::uuid[], $2::integer[], $3::bytea[]) ORDER BY 1
ON CONFLICT DO NOTHING;
