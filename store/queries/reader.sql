-- name: ReaderLock
-- The row lock keeps two callers from altering the role at once, which Postgres refuses.
SELECT left(current_database(), 56) || '_reader', reader_password, current_setting('server_version_num')::integer
FROM farm FOR UPDATE;

-- name: ReaderWriteGrants
-- Returns the statements that make the role $1, with the password or its verifier $2.
SELECT concat_ws('; ',
    CASE WHEN NOT EXISTS (SELECT FROM pg_roles WHERE rolname = $1) THEN format('CREATE ROLE %I', $1) END,
    format('ALTER ROLE %I LOGIN PASSWORD %L', $1, $2::text),
    format('ALTER ROLE %I SET default_transaction_read_only = on', $1),
    format('ALTER ROLE %I SET statement_timeout = %L', $1, '30s'),
    format('ALTER ROLE %I SET search_path = %I', $1, current_schema()),
    format('GRANT CONNECT ON DATABASE %I TO %I', current_database(), $1),
    format('GRANT USAGE ON SCHEMA %I TO %I', current_schema(), $1),
    string_agg(format('GRANT SELECT ON %I TO %I', viewname, $1), '; '))
FROM pg_views
WHERE schemaname = current_schema() AND viewowner = (
    SELECT tableowner FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'farm');
