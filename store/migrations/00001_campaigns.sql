-- Tables have singular names and may change between releases. Views have plural
-- names and are the stable interface; docs/sql.md describes them.

-- +goose Up

-- The id is part of every workflow id and task queue, so that farms with
-- different databases can share a Temporal namespace.
CREATE TABLE farm (
    id              uuid PRIMARY KEY,
    reader_password text NOT NULL DEFAULT gen_random_uuid(), -- of the role that can read only the views
    grafana_url     text NOT NULL DEFAULT ''
);
INSERT INTO farm VALUES (gen_random_uuid());

-- All of a workload's files, so that workers share no file system.
CREATE TABLE bundle (
    hash  text PRIMARY KEY,
    files bytea NOT NULL
);

-- A campaign is a name. A revision is one plan under one model version.
CREATE TABLE revision (
    id            integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    campaign      text NOT NULL,
    number        integer NOT NULL,
    current       boolean NOT NULL DEFAULT true,
    state         text NOT NULL CHECK (state IN ('running', 'paused', 'cancelled', 'done', 'superseded')),
    model_version text NOT NULL,
    plan          json NOT NULL,
    plan_hash     text NOT NULL,
    cost_hash     text NOT NULL,
    preset        text NOT NULL,
    strategy      text NOT NULL,
    axes          text[] NOT NULL,
    result_layout text[] NOT NULL, -- of timing.result and simulation.failure
    detail_names  text[] NOT NULL, -- of simulation.details
    area_names    text[] NOT NULL, -- of design.area_parts
    created_at    timestamptz NOT NULL DEFAULT now(),
    finished_at   timestamptz,

    designs       bigint NOT NULL,            -- that the plan asks for
    planned       bigint NOT NULL DEFAULT 0,  -- of them, in table design
    next_point    bigint NOT NULL DEFAULT 0,  -- where a grid's next page starts
    generations   integer NOT NULL DEFAULT 0, -- of a search

    -- The statement that stores simulations keeps these, so status scans nothing.
    total         bigint NOT NULL,
    done          bigint NOT NULL DEFAULT 0,
    reused        bigint NOT NULL DEFAULT 0,
    infeasible    bigint NOT NULL DEFAULT 0,
    failed        bigint NOT NULL DEFAULT 0,

    -- Rises with each change to table design. A writer names the value that it
    -- read, so a late one changes nothing and nobody holds a lock while thinking.
    epoch         bigint NOT NULL DEFAULT 0,
    -- When somebody last made sure that a workflow drives this revision.
    driven_at     timestamptz,

    findings       jsonb,
    front_survival double precision,

    EXCLUDE USING hash (campaign WITH =) WHERE (current) -- a B-tree would limit a name's length
);

-- A workload under one setting of the conditions. Each design is simulated once per scenario.
CREATE TABLE scenario (
    revision_id integer NOT NULL REFERENCES revision ON DELETE CASCADE,
    number      integer NOT NULL,
    workload    text NOT NULL,
    bundle_hash text NOT NULL REFERENCES bundle,
    conditions  jsonb NOT NULL,
    hazardous   boolean NOT NULL DEFAULT false, -- one of its simulations ends the process that runs it
    PRIMARY KEY (revision_id, number)
);

-- The plan's designs are numbered from 1 in the order of their choice; 0 is the baseline.
-- This table and the next have no foreign keys, which would slow bulk inserts;
-- every statement that writes them locks the revision's row first.
CREATE TABLE design (
    number         bigint NOT NULL,
    point          bigint NOT NULL, -- index in the design space
    revision_id    integer NOT NULL,
    generation     integer NOT NULL,
    speedup        double precision,
    worst_speedup  double precision,
    area_mm2       double precision,
    chip_area_mm2  double precision,
    energy_j       double precision,
    chip_power_w   double precision,
    chip_gflops    double precision,
    chip_dram_gbps double precision,
    ipc            double precision,
    cycles         double precision,
    pareto         boolean NOT NULL DEFAULT false,
    knee           boolean NOT NULL DEFAULT false,
    tied           boolean NOT NULL DEFAULT false,
    estimated      boolean NOT NULL DEFAULT false,
    status         text NOT NULL DEFAULT 'pending',
    reason         text NOT NULL DEFAULT '',
    params         jsonb NOT NULL,
    objectives     double precision[], -- all minimised
    area_parts     real[],
    PRIMARY KEY (revision_id, number)
);
CREATE INDEX design_pending ON design (revision_id, number) WHERE status = 'pending';
CREATE INDEX design_marked ON design (revision_id) WHERE pareto OR tied;

-- One design in one scenario: a pointer to its timing, and the figures that
-- dashboards aggregate, priced with the revision's coefficients (cost_hash).
CREATE TABLE simulation (
    revision_id    integer NOT NULL,
    scenario       integer NOT NULL,
    design         bigint NOT NULL,
    timing_key     uuid NOT NULL,
    cycles         bigint,
    seconds        double precision,
    ipc            double precision,
    chip_gflops    double precision,
    chip_dram_gbps double precision,
    chip_power_w   double precision,
    energy_j       double precision,
    reused         boolean NOT NULL,
    status         text NOT NULL,
    reason         text NOT NULL,
    limiter        text NOT NULL,
    details        real[],
    failure        bytea, -- a failed result stays here, where no other campaign finds it
    PRIMARY KEY (revision_id, design, scenario)
);
CREATE INDEX simulation_failed ON simulation (revision_id, design) WHERE status = 'failed';

-- What the timing model said, free of cost and shared by all campaigns. The key
-- is a hash of the model version, the configuration and the workload's files.
CREATE TABLE timing (
    key         uuid PRIMARY KEY,
    computed_by integer NOT NULL, -- a revision, perhaps deleted since
    result      bytea NOT NULL
);

CREATE TABLE importance (
    revision_id integer NOT NULL REFERENCES revision ON DELETE CASCADE,
    parameter   text NOT NULL,
    importance  double precision NOT NULL,
    inert       boolean NOT NULL,
    PRIMARY KEY (revision_id, parameter)
);

-- A log of stored batches, for rates and for estimates of time.
CREATE TABLE batch (
    revision_id integer NOT NULL REFERENCES revision ON DELETE CASCADE,
    scenario    integer NOT NULL,
    stored_at   timestamptz NOT NULL DEFAULT now(),
    stored      integer NOT NULL,
    reused      integer NOT NULL,
    failed      integer NOT NULL,
    worker      text NOT NULL
);
CREATE INDEX batch_by_time ON batch (revision_id, stored_at);

CREATE TABLE worker (
    id            text PRIMARY KEY,
    model_version text NOT NULL,
    processors    integer NOT NULL,
    rate          double precision NOT NULL, -- simulations a second, lately
    problem       text NOT NULL,
    started_at    timestamptz NOT NULL DEFAULT now(),
    seen_at       timestamptz NOT NULL DEFAULT now()
);

CREATE VIEW workers AS
SELECT id AS worker, model_version, processors, rate, problem, started_at, seen_at
FROM worker
WHERE seen_at > now() - interval '8 seconds';

CREATE VIEW revisions AS
SELECT r.campaign, r.number AS revision, r.id AS revision_id, r.current, r.state,
       r.preset, r.strategy, r.axes, r.designs,
       r.total, r.done, r.reused, r.done - r.infeasible - r.failed AS ok, r.infeasible, r.failed,
       r.total - r.done AS pending,
       lately.rate, (r.total - r.done) / nullif(lately.rate, 0) AS seconds_left,
       r.front_survival, r.model_version, r.cost_hash, r.created_at, r.finished_at
FROM revision r,
LATERAL (
    -- Batches take about two seconds, so work began that long before the first was stored.
    SELECT coalesce(sum(b.stored) / (2 + extract(epoch FROM now() - min(b.stored_at))), 0)::double precision AS rate
    FROM batch b
    WHERE b.revision_id = r.id AND r.state = 'running' AND b.stored_at > now() - interval '30 seconds'
) lately;

CREATE VIEW campaigns AS SELECT * FROM revisions WHERE current;

CREATE VIEW workloads AS
SELECT DISTINCT r.campaign, r.id AS revision_id, s.workload, s.bundle_hash AS workload_hash
FROM revision r JOIN scenario s ON s.revision_id = r.id
WHERE r.current;

CREATE VIEW batches AS
SELECT r.campaign, r.id AS revision_id, s.workload, b.worker, b.stored_at, b.stored, b.reused, b.failed
FROM revision r
JOIN batch b ON b.revision_id = r.id
LEFT JOIN scenario s ON (s.revision_id, s.number) = (b.revision_id, b.scenario)
WHERE r.current;

-- The all_ views hold every revision, and its baseline as design 0.
CREATE VIEW all_designs AS
SELECT r.campaign, r.number AS revision, d.revision_id, r.current, d.number AS design, d.generation, d.params,
       d.status, d.reason, d.speedup, d.worst_speedup, d.area_mm2, d.chip_area_mm2, d.energy_j, d.chip_power_w,
       d.pareto, d.knee, d.tied, d.estimated
FROM revision r JOIN design d ON d.revision_id = r.id;

CREATE VIEW designs AS SELECT * FROM all_designs WHERE current AND design > 0;
CREATE VIEW baselines AS SELECT * FROM all_designs WHERE current AND design = 0;

-- Postgres drops the outer joins from queries that use none of their columns.
CREATE VIEW all_results AS
SELECT r.campaign, r.number AS revision, m.revision_id, r.current, m.design, d.params, s.workload, s.conditions,
       m.status, m.reason, m.reused, m.cycles, m.seconds, m.ipc, m.limiter,
       m.details[1]::integer AS blocks_per_sm, m.details[2] AS resident_warps, m.details[3] AS waves,
       m.chip_gflops, m.chip_dram_gbps, m.chip_power_w, m.energy_j,
       m.details[4] AS flop_per_byte, m.details[5] AS peak_gflops, m.details[6] AS peak_dram_gbps,
       m.details[7]::integer AS schedulers, m.details[8]::integer AS warp_slots,
       m.details[9]::integer AS alu_latency, m.details[10]::integer AS dram_latency,
       m.details[11] = 1 AS estimated, m.timing_key
FROM revision r
JOIN simulation m ON m.revision_id = r.id
LEFT JOIN scenario s ON (s.revision_id, s.number) = (m.revision_id, m.scenario)
LEFT JOIN design d ON (d.revision_id, d.number) = (m.revision_id, m.design);

CREATE VIEW results AS SELECT * FROM all_results WHERE current AND design > 0;

CREATE VIEW result_parts AS
SELECT r.campaign, m.revision_id, m.design, s.workload, s.conditions,
       split_part(p.name, '.', 1) AS kind, split_part(p.name, '.', 2) AS part, p.position, p.value
FROM revision r
JOIN simulation m ON m.revision_id = r.id
JOIN scenario s ON (s.revision_id, s.number) = (m.revision_id, m.scenario),
unnest(r.detail_names, m.details) WITH ORDINALITY p (name, value, position)
WHERE r.current AND m.status = 'ok' AND p.name LIKE '%.%';

CREATE VIEW area_parts AS
SELECT r.campaign, d.revision_id, d.number AS design, p.part, p.position, p.area_mm2
FROM revision r
JOIN design d ON d.revision_id = r.id,
unnest(r.area_names, d.area_parts) WITH ORDINALITY p (part, area_mm2, position)
WHERE r.current AND d.area_parts IS NOT NULL;

CREATE VIEW importances AS
SELECT r.campaign, i.revision_id, i.parameter, i.importance, i.inert
FROM revision r JOIN importance i ON i.revision_id = r.id
WHERE r.current;
