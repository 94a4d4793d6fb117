-- name: FarmSchemaVersion
SELECT coalesce(max(version_id), 0) FROM goose_db_version;

-- name: FarmID
SELECT id::text FROM farm;

-- name: FarmPrepareSession
SET jit = off;
SET idle_in_transaction_session_timeout = '30s';

-- name: FarmSetGrafanaURL
UPDATE farm SET grafana_url = $1;

-- name: FarmGetGrafanaURL
SELECT grafana_url FROM farm;

-- name: FarmTryLockSchema
-- Holds until the transaction ends, however long that stays idle.
SELECT pg_try_advisory_xact_lock($1) FROM set_config('idle_in_transaction_session_timeout', '0', true);
