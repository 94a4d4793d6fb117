-- name: FarmSchemaVersion
SELECT coalesce(max(version_id), 0) FROM goose_db_version;

-- name: FarmID
SELECT id::text FROM farm;

-- name: FarmPrepareSession
SET plan_cache_mode = force_custom_plan; SET jit = off;
SET idle_in_transaction_session_timeout = '30s';

-- name: FarmSetGrafanaURL
UPDATE farm SET grafana_url = $1;

-- name: FarmGetGrafanaURL
SELECT grafana_url FROM farm;
