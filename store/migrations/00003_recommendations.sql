-- +goose Up

-- Both views unpack the findings of a finished campaign. One that an earlier release finished has no rows in them.

CREATE VIEW recommendations AS
SELECT r.campaign, r.id AS revision_id, s.position, s.topic, s.text
FROM revision r,
ROWS FROM (jsonb_to_recordset(r.findings -> 'summary') AS (topic text, text text)) WITH ORDINALITY s (topic, text, position)
WHERE r.current AND r.state = 'done';

CREATE VIEW effects AS
SELECT r.campaign, r.id AS revision_id, a.name AS parameter, l.position, l.setting, l.mean, l.lowest, l.highest
FROM revision r,
jsonb_to_recordset(nullif(r.findings -> 'axes', 'null')) AS a (name text, levels jsonb),
ROWS FROM (jsonb_to_recordset(a.levels) AS (value text, mean double precision, lowest double precision, highest double precision))
    WITH ORDINALITY l (setting, mean, lowest, highest, position)
WHERE r.current AND r.state = 'done';
