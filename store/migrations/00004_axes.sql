-- +goose Up

-- The parameters that a sweep varies freely. revision.axes also lists those that follow from them.
CREATE VIEW axes AS
SELECT r.campaign, r.id AS revision_id, a.parameter, row_number() OVER (PARTITION BY r.campaign, r.id ORDER BY a.position) AS position
FROM revision r, unnest(r.axes) WITH ORDINALITY a (parameter, position)
WHERE r.current AND (a.parameter = 'design_name' OR a.parameter IN (SELECT axis ->> 'name' FROM json_array_elements(r.plan -> 'space') axis));
