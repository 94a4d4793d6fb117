-- name: BundleExists
SELECT EXISTS (SELECT FROM bundle WHERE hash = $1);

-- name: BundleInsert
INSERT INTO bundle VALUES ($1, $2) ON CONFLICT DO NOTHING;

-- name: BundleGet
SELECT files FROM bundle WHERE hash = $1;
