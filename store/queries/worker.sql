-- name: WorkerCheckIn
INSERT INTO worker (id, model_version, processors, rate, problem) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (id) DO UPDATE SET rate = excluded.rate, problem = excluded.problem, seen_at = now();

-- name: WorkerCheckOut
DELETE FROM worker WHERE id = $1 OR seen_at < now() - interval '1 hour';

-- name: WorkerList
SELECT worker, model_version, processors, rate, problem FROM workers ORDER BY started_at, worker;

-- name: WorkerCount
SELECT count(*) FROM workers WHERE model_version = $1;
