-- The column keeps its first name, which workers that outlive a migration still use.

-- name: ScenarioIsIsolated
SELECT hazardous FROM scenario WHERE revision_id = $1 AND number = $2;

-- name: ScenarioIsolate
UPDATE scenario SET hazardous = true WHERE revision_id = $1 AND number = $2;
