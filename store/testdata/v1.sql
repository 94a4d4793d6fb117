SELECT pg_catalog.set_config('search_path', '', false);
CREATE TABLE public.design (
    number bigint NOT NULL,
    point bigint NOT NULL,
    revision_id integer NOT NULL,
    generation integer NOT NULL,
    speedup double precision,
    worst_speedup double precision,
    area_mm2 double precision,
    chip_area_mm2 double precision,
    energy_j double precision,
    chip_power_w double precision,
    chip_gflops double precision,
    chip_dram_gbps double precision,
    ipc double precision,
    cycles double precision,
    pareto boolean DEFAULT false NOT NULL,
    knee boolean DEFAULT false NOT NULL,
    tied boolean DEFAULT false NOT NULL,
    estimated boolean DEFAULT false NOT NULL,
    status text DEFAULT 'pending'::text NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    params jsonb NOT NULL,
    objectives double precision[],
    area_parts real[]
);
CREATE TABLE public.revision (
    id integer NOT NULL,
    campaign text NOT NULL,
    number integer NOT NULL,
    current boolean DEFAULT true NOT NULL,
    state text NOT NULL,
    model_version text NOT NULL,
    plan json NOT NULL,
    plan_hash text NOT NULL,
    cost_hash text NOT NULL,
    preset text NOT NULL,
    strategy text NOT NULL,
    axes text[] NOT NULL,
    result_layout text[] NOT NULL,
    detail_names text[] NOT NULL,
    area_names text[] NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    finished_at timestamp with time zone,
    designs bigint NOT NULL,
    planned bigint DEFAULT 0 NOT NULL,
    next_point bigint DEFAULT 0 NOT NULL,
    generations integer DEFAULT 0 NOT NULL,
    total bigint NOT NULL,
    done bigint DEFAULT 0 NOT NULL,
    reused bigint DEFAULT 0 NOT NULL,
    infeasible bigint DEFAULT 0 NOT NULL,
    failed bigint DEFAULT 0 NOT NULL,
    epoch bigint DEFAULT 0 NOT NULL,
    driven_at timestamp with time zone,
    findings jsonb,
    front_survival double precision,
    CONSTRAINT revision_state_check CHECK ((state = ANY (ARRAY['running'::text, 'paused'::text, 'cancelled'::text, 'done'::text, 'superseded'::text])))
);
CREATE VIEW public.all_designs AS
 SELECT r.campaign,
    r.number AS revision,
    d.revision_id,
    r.current,
    d.number AS design,
    d.generation,
    d.params,
    d.status,
    d.reason,
    d.speedup,
    d.worst_speedup,
    d.area_mm2,
    d.chip_area_mm2,
    d.energy_j,
    d.chip_power_w,
    d.pareto,
    d.knee,
    d.tied,
    d.estimated
   FROM (public.revision r
     JOIN public.design d ON ((d.revision_id = r.id)));
CREATE TABLE public.scenario (
    revision_id integer NOT NULL,
    number integer NOT NULL,
    workload text NOT NULL,
    bundle_hash text NOT NULL,
    conditions jsonb NOT NULL,
    hazardous boolean DEFAULT false NOT NULL
);
CREATE TABLE public.simulation (
    revision_id integer NOT NULL,
    scenario integer NOT NULL,
    design bigint NOT NULL,
    timing_key uuid NOT NULL,
    cycles bigint,
    seconds double precision,
    ipc double precision,
    chip_gflops double precision,
    chip_dram_gbps double precision,
    chip_power_w double precision,
    energy_j double precision,
    reused boolean NOT NULL,
    status text NOT NULL,
    reason text NOT NULL,
    limiter text NOT NULL,
    details real[],
    failure bytea
);
CREATE VIEW public.all_results AS
 SELECT r.campaign,
    r.number AS revision,
    m.revision_id,
    r.current,
    m.design,
    d.params,
    s.workload,
    s.conditions,
    m.status,
    m.reason,
    m.reused,
    m.cycles,
    m.seconds,
    m.ipc,
    m.limiter,
    (m.details[1])::integer AS blocks_per_sm,
    m.details[2] AS resident_warps,
    m.details[3] AS waves,
    m.chip_gflops,
    m.chip_dram_gbps,
    m.chip_power_w,
    m.energy_j,
    m.details[4] AS flop_per_byte,
    m.details[5] AS peak_gflops,
    m.details[6] AS peak_dram_gbps,
    (m.details[7])::integer AS schedulers,
    (m.details[8])::integer AS warp_slots,
    (m.details[9])::integer AS alu_latency,
    (m.details[10])::integer AS dram_latency,
    (m.details[11] = (1)::double precision) AS estimated,
    m.timing_key
   FROM (((public.revision r
     JOIN public.simulation m ON ((m.revision_id = r.id)))
     LEFT JOIN public.scenario s ON (((s.revision_id = m.revision_id) AND (s.number = m.scenario))))
     LEFT JOIN public.design d ON (((d.revision_id = m.revision_id) AND (d.number = m.design))));
CREATE VIEW public.area_parts AS
 SELECT r.campaign,
    d.revision_id,
    d.number AS design,
    p.part,
    p."position",
    p.area_mm2
   FROM (public.revision r
     JOIN public.design d ON ((d.revision_id = r.id))),
    LATERAL UNNEST(r.area_names, d.area_parts) WITH ORDINALITY p(part, area_mm2, "position")
  WHERE (r.current AND (d.area_parts IS NOT NULL));
CREATE VIEW public.baselines AS
 SELECT all_designs.campaign,
    all_designs.revision,
    all_designs.revision_id,
    all_designs.current,
    all_designs.design,
    all_designs.generation,
    all_designs.params,
    all_designs.status,
    all_designs.reason,
    all_designs.speedup,
    all_designs.worst_speedup,
    all_designs.area_mm2,
    all_designs.chip_area_mm2,
    all_designs.energy_j,
    all_designs.chip_power_w,
    all_designs.pareto,
    all_designs.knee,
    all_designs.tied,
    all_designs.estimated
   FROM public.all_designs
  WHERE (all_designs.current AND (all_designs.design = 0));
CREATE TABLE public.batch (
    revision_id integer NOT NULL,
    scenario integer NOT NULL,
    stored_at timestamp with time zone DEFAULT now() NOT NULL,
    stored integer NOT NULL,
    reused integer NOT NULL,
    failed integer NOT NULL,
    worker text NOT NULL
);
CREATE VIEW public.batches AS
 SELECT r.campaign,
    r.id AS revision_id,
    s.workload,
    b.worker,
    b.stored_at,
    b.stored,
    b.reused,
    b.failed
   FROM ((public.revision r
     JOIN public.batch b ON ((b.revision_id = r.id)))
     LEFT JOIN public.scenario s ON (((s.revision_id = b.revision_id) AND (s.number = b.scenario))))
  WHERE r.current;
CREATE TABLE public.bundle (
    hash text NOT NULL,
    files bytea NOT NULL
);
CREATE VIEW public.revisions AS
 SELECT r.campaign,
    r.number AS revision,
    r.id AS revision_id,
    r.current,
    r.state,
    r.preset,
    r.strategy,
    r.axes,
    r.designs,
    r.total,
    r.done,
    r.reused,
    ((r.done - r.infeasible) - r.failed) AS ok,
    r.infeasible,
    r.failed,
    (r.total - r.done) AS pending,
    lately.rate,
    (((r.total - r.done))::double precision / NULLIF(lately.rate, (0)::double precision)) AS seconds_left,
    r.front_survival,
    r.model_version,
    r.cost_hash,
    r.created_at,
    r.finished_at
   FROM public.revision r,
    LATERAL ( SELECT (COALESCE(((sum(b.stored))::numeric / ((2)::numeric + EXTRACT(epoch FROM (now() - min(b.stored_at))))), (0)::numeric))::double precision AS rate
           FROM public.batch b
          WHERE ((b.revision_id = r.id) AND (r.state = 'running'::text) AND (b.stored_at > (now() - '00:00:30'::interval)))) lately;
CREATE VIEW public.campaigns AS
 SELECT revisions.campaign,
    revisions.revision,
    revisions.revision_id,
    revisions.current,
    revisions.state,
    revisions.preset,
    revisions.strategy,
    revisions.axes,
    revisions.designs,
    revisions.total,
    revisions.done,
    revisions.reused,
    revisions.ok,
    revisions.infeasible,
    revisions.failed,
    revisions.pending,
    revisions.rate,
    revisions.seconds_left,
    revisions.front_survival,
    revisions.model_version,
    revisions.cost_hash,
    revisions.created_at,
    revisions.finished_at
   FROM public.revisions
  WHERE revisions.current;
CREATE VIEW public.designs AS
 SELECT all_designs.campaign,
    all_designs.revision,
    all_designs.revision_id,
    all_designs.current,
    all_designs.design,
    all_designs.generation,
    all_designs.params,
    all_designs.status,
    all_designs.reason,
    all_designs.speedup,
    all_designs.worst_speedup,
    all_designs.area_mm2,
    all_designs.chip_area_mm2,
    all_designs.energy_j,
    all_designs.chip_power_w,
    all_designs.pareto,
    all_designs.knee,
    all_designs.tied,
    all_designs.estimated
   FROM public.all_designs
  WHERE (all_designs.current AND (all_designs.design > 0));
CREATE TABLE public.farm (
    id uuid NOT NULL,
    reader_password text DEFAULT gen_random_uuid() NOT NULL,
    grafana_url text DEFAULT ''::text NOT NULL
);
CREATE TABLE public.goose_db_version (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.goose_db_version ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.goose_db_version_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.importance (
    revision_id integer NOT NULL,
    parameter text NOT NULL,
    importance double precision NOT NULL,
    inert boolean NOT NULL
);
CREATE VIEW public.importances AS
 SELECT r.campaign,
    i.revision_id,
    i.parameter,
    i.importance,
    i.inert
   FROM (public.revision r
     JOIN public.importance i ON ((i.revision_id = r.id)))
  WHERE r.current;
CREATE VIEW public.result_parts AS
 SELECT r.campaign,
    m.revision_id,
    m.design,
    s.workload,
    s.conditions,
    split_part(p.name, '.'::text, 1) AS kind,
    split_part(p.name, '.'::text, 2) AS part,
    p."position",
    p.value
   FROM ((public.revision r
     JOIN public.simulation m ON ((m.revision_id = r.id)))
     JOIN public.scenario s ON (((s.revision_id = m.revision_id) AND (s.number = m.scenario)))),
    LATERAL UNNEST(r.detail_names, m.details) WITH ORDINALITY p(name, value, "position")
  WHERE (r.current AND (m.status = 'ok'::text) AND (p.name ~~ '%.%'::text));
CREATE VIEW public.results AS
 SELECT all_results.campaign,
    all_results.revision,
    all_results.revision_id,
    all_results.current,
    all_results.design,
    all_results.params,
    all_results.workload,
    all_results.conditions,
    all_results.status,
    all_results.reason,
    all_results.reused,
    all_results.cycles,
    all_results.seconds,
    all_results.ipc,
    all_results.limiter,
    all_results.blocks_per_sm,
    all_results.resident_warps,
    all_results.waves,
    all_results.chip_gflops,
    all_results.chip_dram_gbps,
    all_results.chip_power_w,
    all_results.energy_j,
    all_results.flop_per_byte,
    all_results.peak_gflops,
    all_results.peak_dram_gbps,
    all_results.schedulers,
    all_results.warp_slots,
    all_results.alu_latency,
    all_results.dram_latency,
    all_results.estimated,
    all_results.timing_key
   FROM public.all_results
  WHERE (all_results.current AND (all_results.design > 0));
ALTER TABLE public.revision ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.revision_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.timing (
    key uuid NOT NULL,
    computed_by integer NOT NULL,
    result bytea NOT NULL
);
CREATE TABLE public.worker (
    id text NOT NULL,
    model_version text NOT NULL,
    processors integer NOT NULL,
    rate double precision NOT NULL,
    problem text NOT NULL,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    seen_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE VIEW public.workers AS
 SELECT worker.id AS worker,
    worker.model_version,
    worker.processors,
    worker.rate,
    worker.problem,
    worker.started_at,
    worker.seen_at
   FROM public.worker
  WHERE (worker.seen_at > (now() - '00:00:08'::interval));
CREATE VIEW public.workloads AS
 SELECT DISTINCT r.campaign,
    r.id AS revision_id,
    s.workload,
    s.bundle_hash AS workload_hash
   FROM (public.revision r
     JOIN public.scenario s ON ((s.revision_id = r.id)))
  WHERE r.current;
INSERT INTO public.batch VALUES (1, 0, '2026-12-25 12:59:21.053389+00', 4, 0, 0, 'test');
INSERT INTO public.batch VALUES (1, 1, '2026-12-25 12:59:21.073684+00', 4, 0, 0, 'test');
INSERT INTO public.batch VALUES (2, 0, '2026-12-25 12:59:21.270793+00', 4, 2, 2, 'test');
INSERT INTO public.batch VALUES (2, 1, '2026-12-25 12:59:21.286373+00', 4, 2, 2, 'test');
INSERT INTO public.batch VALUES (3, 0, '2026-12-25 12:59:21.398895+00', 4, 0, 0, 'test');
INSERT INTO public.bundle VALUES ('352106e65b25ebc694dbef761c5317d04b534e1604379a501227e0aa59574434', '\x504b0304140008000800000000000000000000000000000000000a000000696e6465782e6a736f6e2cc9cb6a2b310c80e157115a8b33b74369b5ee1394ee8be2683aa6be616b6882f1bb974096fff7778c92fcaecd903b16b10319278b65fad4661fea72bdbe8bc9459a6eebb6be6d2ff3324ff3bc4c2ec7729afebb4b0c4898242a323e15094d6f868cfd31189e4ef05dfd95e13fc12564f7c3b0acaf0441cee40e86a2f5ab4582764f76a879c7d07d6a564f673ea7c6b0ad043e14868520fa1b43dfa3302c630c1c84bb0fda90fb206c79b75fa9faa8f1170000ffff504b070875b76ad2b5000000e8000000504b010214001400080008000000000075b76ad2b5000000e80000000a0000000000000000000000000000000000696e6465782e6a736f6e504b0506000000000100010038000000ed0000000000');
INSERT INTO public.bundle VALUES ('5d63884784797d132d053898a0a401f24ffd9023ba5d15c1bcfaccb0387e72f4', '\x504b0304140008000800000000000000000000000000000000000a000000696e6465782e6a736f6e24c8c16ac3300c00d05f113a8b254e47d974de178cdd879a288b99ed044b652dc6ff3e4a8fef35cc52e2aae6c80d0ff10d1907cfc7f0a5e69f3aef75f910978b989ea6d3f47e3a8f611cc6310ce65525bfdc2527242c9215199f8984ae3747c6f678866713fcd4b830bc125cd23eff3284e98d20c9b5cc1bc3a1f5db3281dd8b6fea716668b198d7ebec712fc610ce04311d0c13418e3786b66661080469978521f4deb113ae31a921b74e68fbea7f52f5a1fe1f0000ffff504b0708a39dcebcb8000000ee000000504b0102140014000800080000000000a39dcebcb8000000ee0000000a0000000000000000000000000000000000696e6465782e6a736f6e504b0506000000000100010038000000f00000000000');
INSERT INTO public.design VALUES (0, -1, 1, 0, 1, 1, 3.3513986891174428, 789.3254667912198, 0.00016871735508044593, 198.22854583270066, 7609.663628027784, 376.6158522427441, 0.19989494976799616, 1811.1446656741698, false, false, false, false, 'ok', '', '{"schedulers": 4, "warp_slots": 64}', '{}', '{23.093452,15.282432,58.72416,7.9075766,103.60357,29.825506,9.450423,24.228436,0.3820608,13.347022,83.54986,72.99013,73.58208,132.0753,141.28345}');
INSERT INTO public.design VALUES (1, 0, 1, 0, NULL, NULL, 1.7288151087813082, 575.1444341868499, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, 'infeasible', 'compute: a block of synthetic has 4 warps, and warp_slots is 2', '{"schedulers": 1, "warp_slots": 2}', NULL, '{5.773363,3.820608,14.68104,1.9768941,25.900892,7.4324975,1.7777475,23.485538,0,13.347022,57.01786,72.99013,73.58208,132.0753,141.28345}');
INSERT INTO public.design VALUES (3, 2, 1, 0, NULL, NULL, 3.286424960546014, 780.7489346197912, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, 'infeasible', 'compute: a block of synthetic has 4 warps, and warp_slots is 2', '{"schedulers": 4, "warp_slots": 2}', NULL, '{23.093452,15.282432,58.72416,7.9075766,103.60357,28.921648,1.7777475,24.228436,0.3820608,13.347022,83.54986,72.99013,73.58208,132.0753,141.28345}');
INSERT INTO public.design VALUES (4, 3, 1, 0, 1, 1, 3.3513986891174428, 789.3254667912198, 0.00016871735508044593, 198.22854583270066, 7609.663628027784, 376.6158522427441, 0.19989494976799616, 1811.1446656741698, true, false, false, false, 'ok', '', '{"schedulers": 4, "warp_slots": 64}', '{-1,789.3254667912198,0.00016871735508044593}', '{23.093452,15.282432,58.72416,7.9075766,103.60357,29.825506,9.450423,24.228436,0.3820608,13.347022,83.54986,72.99013,73.58208,132.0753,141.28345}');
INSERT INTO public.design VALUES (2, 1, 1, 0, 0.805561743014146, 0.6490438695163105, 1.8143578373527367, 586.4360743582786, 0.00016805722102317114, 165.88813912779204, 5005.060230123363, 376.5496166021808, 0.16102772415483213, 2248.3002468531645, true, true, false, false, 'ok', '', '{"schedulers": 1, "warp_slots": 64}', '{-0.805561743014146,586.4360743582786,0.00016805722102317114}', '{5.773363,3.820608,14.68104,1.9768941,25.900892,11.051462,9.450423,23.485538,0,13.347022,57.01786,72.99013,73.58208,132.0753,141.28345}');
INSERT INTO public.design VALUES (0, -1, 2, 0, 1, 1, 3.3513986891174428, 789.3254667912198, 0.00016871735508044593, 198.22854583270066, 7609.663628027784, 376.6158522427441, 0.19989494976799616, 1811.1446656741698, false, false, false, false, 'ok', '', '{"schedulers": 4, "cycle_limit": 10000000000}', '{}', '{23.093452,15.282432,58.72416,7.9075766,103.60357,29.825506,9.450423,24.228436,0.3820608,13.347022,83.54986,72.99013,73.58208,132.0753,141.28345}');
INSERT INTO public.design VALUES (1, 0, 2, 0, NULL, NULL, 1.8143578373527367, 586.4360743582786, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, 'failed', 'compute: the simulation passed its limit of 10 cycles; set cycle_limit higher', '{"schedulers": 1, "cycle_limit": 10}', NULL, '{5.773363,3.820608,14.68104,1.9768941,25.900892,11.051462,9.450423,23.485538,0,13.347022,57.01786,72.99013,73.58208,132.0753,141.28345}');
INSERT INTO public.design VALUES (3, 2, 2, 0, NULL, NULL, 3.3513986891174428, 789.3254667912198, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, 'failed', 'compute: the simulation passed its limit of 10 cycles; set cycle_limit higher', '{"schedulers": 4, "cycle_limit": 10}', NULL, '{23.093452,15.282432,58.72416,7.9075766,103.60357,29.825506,9.450423,24.228436,0.3820608,13.347022,83.54986,72.99013,73.58208,132.0753,141.28345}');
INSERT INTO public.design VALUES (4, 3, 2, 0, 1, 1, 3.3513986891174428, 789.3254667912198, 0.00016871735508044593, 198.22854583270066, 7609.663628027784, 376.6158522427441, 0.19989494976799616, 1811.1446656741698, true, false, false, false, 'ok', '', '{"schedulers": 4, "cycle_limit": 10000000000}', '{-1,789.3254667912198,0.00016871735508044593}', '{23.093452,15.282432,58.72416,7.9075766,103.60357,29.825506,9.450423,24.228436,0.3820608,13.347022,83.54986,72.99013,73.58208,132.0753,141.28345}');
INSERT INTO public.design VALUES (2, 1, 2, 0, 0.805561743014146, 0.6490438695163105, 1.8143578373527367, 586.4360743582786, 0.00016805722102317114, 165.88813912779204, 5005.060230123363, 376.5496166021808, 0.16102772415483213, 2248.3002468531645, true, true, false, false, 'ok', '', '{"schedulers": 1, "cycle_limit": 10000000000}', '{-0.805561743014146,586.4360743582786,0.00016805722102317114}', '{5.773363,3.820608,14.68104,1.9768941,25.900892,11.051462,9.450423,23.485538,0,13.347022,57.01786,72.99013,73.58208,132.0753,141.28345}');
INSERT INTO public.design VALUES (0, -1, 3, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, 'pending', '', '{"schedulers": 4, "warp_slots": 64}', NULL, NULL);
INSERT INTO public.design VALUES (1, 0, 3, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, 'pending', '', '{"schedulers": 2, "warp_slots": 8}', NULL, NULL);
INSERT INTO public.design VALUES (2, 1, 3, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, 'pending', '', '{"schedulers": 2, "warp_slots": 64}', NULL, NULL);
INSERT INTO public.design VALUES (3, 2, 3, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, 'pending', '', '{"schedulers": 8, "warp_slots": 8}', NULL, NULL);
INSERT INTO public.design VALUES (4, 3, 3, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, 'pending', '', '{"schedulers": 8, "warp_slots": 64}', NULL, NULL);
INSERT INTO public.farm VALUES ('e90fd429-aa11-47d6-be6d-d875babcf450', 'd40d11a9-a236-4256-bc89-5d9f713efed3', '');
INSERT INTO public.goose_db_version VALUES (1, 0, true, '2026-12-25 12:59:20.637982');
INSERT INTO public.goose_db_version VALUES (2, 1, true, '2026-12-25 12:59:20.66715');
INSERT INTO public.importance VALUES (1, 'schedulers', 1, false);
INSERT INTO public.importance VALUES (1, 'warp_slots', 0, false);
INSERT INTO public.importance VALUES (2, 'schedulers', 1, false);
INSERT INTO public.importance VALUES (2, 'cycle_limit', 0, false);
INSERT INTO public.revision OVERRIDING SYSTEM VALUE VALUES (1, 'finished', 1, false, 'done', '1', '{"name":"finished","workloads":[{"name":"compute","hash":"352106e65b25ebc694dbef761c5317d04b534e1604379a501227e0aa59574434","weight":1},{"name":"stream","hash":"5d63884784797d132d053898a0a401f24ffd9023ba5d15c1bcfaccb0387e72f4","weight":1}],"preset":"h100","base":{"schedulers":4,"policy":"gto","fetch_group":8,"issue_interval":1,"dual_issue":false,"warp_switch_cycles":0,"operand_collectors":0,"warp_size":32,"lowering":true,"warp_slots":64,"block_slots":32,"max_block_threads":1024,"register_file":65536,"max_thread_registers":255,"register_unit":256,"register_partitions":4,"registers_by_block":false,"shared_kb":228,"max_block_shared_kb":0,"shared_unit":128,"shared_reserved_bytes":1024,"barriers_per_block_slot":2,"block_launch_cycles":350,"warp_launch_cycles":6,"block_retire_cycles":4,"retire_waits_for_stores":false,"kernel_launch_cycles":2700,"simd_width":32,"alu_latency":4,"fp32_pool":0,"int_pipeline":"half","int_pool":0,"fp64_lanes":16,"fp64_latency":8,"fp64_pool":0,"sfu_lanes":4,"sfu_latency":17,"sfu_pool":0,"tensor_fmas":512,"tensor_latency":20,"tensor_pool":0,"branch_lanes":16,"branch_pool":0,"lsu_lanes":32,"lsu_pool":1,"lsu_queue":16,"branch_cycles":12,"perfect_icache":false,"icache_kb":128,"fetch_buffer_lines":16,"shared_banks":32,"shared_latency":29,"shared_atomic_cycles":2,"bank_cycles":1,"l1_kb":256,"unified_l1":true,"l1_usable":0.86,"l1_latency":32,"l1_bank_bytes":4,"l1_tag_banks":4,"l1_caches_global":true,"l1_miss_registers":2048,"l1_miss_queue":2048,"store_queue":512,"constant_latency":30,"perfect_constants":false,"texture_latency":100,"texture_lanes":4,"sm_count":132,"clock_mhz":1980,"base_clock_mhz":1980,"process_nm":4,"sm_port_bytes":64,"l2_kb":51200,"l2_latency":280,"l2_far_latency":490,"l2_bytes_per_cycle":4800,"atomic_cycles":1,"eager_write_back":true,"dram_gbps":3352,"dram_efficiency":0.96,"dram_latency":680,"dram_channels":8,"dram_row_cycles":0,"dram_row_interval":0,"dram_queue":131072,"dram_write_cost":1,"fidelity":"exact","cycle_limit":10000000000,"classes":{"nop":{"unit":"none"},"move":{"unit":"int"},"logic":{"unit":"int"},"int_add":{"unit":"int"},"int_mul":{"unit":"fp32","extra_passes":1},"int_mad":{"unit":"fp32","extra_passes":1},"int_minmax":{"unit":"int"},"int_div":{"unit":"sfu","latency":130,"extra_passes":3},"fp32":{"unit":"fp32"},"fma":{"unit":"fp32"},"fp32_minmax":{"unit":"int"},"fp32_div":{"unit":"sfu","latency":60},"fp16":{"unit":"fp32","extra_latency":2},"fp64":{"unit":"fp64"},"fp64_div":{"unit":"fp64","latency":130,"extra_passes":7},"sfu":{"unit":"sfu"},"convert":{"unit":"sfu"},"shuffle":{"unit":"lsu"},"special":{"unit":"none","latency":20},"uniform":{"unit":"none"},"param":{"unit":"none"},"tensor":{"unit":"tensor"},"branch":{"unit":"branch"}}},"space":[{"name":"schedulers","values":[1,4]},{"name":"warp_slots","values":[2,64]}],"objectives":[{"expr":"speedup","maximize":true},{"expr":"chip_area_mm2","maximize":false},{"expr":"energy_j","maximize":false}],"cost":{"Area":{"FP32Lane":1360,"IntLane":1800,"IntOnFP32Lane":900,"FP64Lane":8300,"SFULane":5000,"TensorFMA":520,"BranchLane":150,"LSULane":1800,"TextureLane":20000,"Pipeline":3000,"IssuePort":42000,"OperandCollector":4000,"WarpSlot":750,"WarpOrdering":10,"ThreadSlot":8,"BlockSlot":500,"Barrier":20,"Crosspoint":45,"RegisterPort":1000,"RegisterBit":0.21,"SRAMBit":0.21,"L1TagsPerKB":130,"SharedMapPerKB":15,"Bank":700,"QueueEntry":18,"AccessEntry":400,"L2Bit":0.26,"L2BytePerCycle":12000,"SMPortByte":13000,"DRAMGBps":52000},"Energy":{"FP32Op":1.69,"IntOp":0.75,"FP64Op":30,"SFUOp":8,"TensorFMA":0.85,"Address":1,"Fetch":35,"Issue":50,"IssuePerWarp":1.3,"Operand":1.2,"Crossbar":0.08,"BankPass":600,"L2Byte":28,"DRAMByte":80},"Idle":{"LeakageWPerMM2":0.03,"ClockWPerMM2GHz":0.045,"DRAMWPerGBps":0.01},"Doubling":{"Arithmetic":2,"Control":0.5,"SRAM":4,"L2":35},"Clock":{"VoltageSlope":0.6,"AreaSlope":0.15},"Nodes":[{"NM":4,"Logic":0.67,"SRAM":0.78,"Energy":0.97,"Leakage":1.2,"DRAMArea":0.8,"DRAMEnergy":0.98},{"NM":7,"Logic":1,"SRAM":1,"Energy":1,"Leakage":1,"DRAMArea":1,"DRAMEnergy":1},{"NM":12,"Logic":1.85,"SRAM":1.9,"Energy":1.7,"Leakage":1.3,"DRAMArea":2,"DRAMEnergy":1.1},{"NM":28,"Logic":4.5,"SRAM":4.2,"Energy":4.2,"Leakage":1.7,"DRAMArea":7,"DRAMEnergy":2.1},{"NM":40,"Logic":14.5,"SRAM":12,"Energy":13,"Leakage":2.7,"DRAMArea":11,"DRAMEnergy":2.3},{"NM":65,"Logic":18.5,"SRAM":15,"Energy":20,"Leakage":2,"DRAMArea":13,"DRAMEnergy":2.8},{"NM":90,"Logic":34,"SRAM":28,"Energy":27,"Leakage":1.5,"DRAMArea":18,"DRAMEnergy":3}]},"search":{"strategy":"grid"},"finalists":2,"total":4}', '3c752ee6851dbb7d5d48f80e0cf33f9f2f39acfbd842d3e60ef2868053b9a4b0', '76c97545a9695b7a', 'h100', 'grid', '{schedulers,warp_slots}', '{"status string","reason string","estimated bool","order_dependent bool","cycles int64","seconds float64","ipc float64","warp_instructions int64","thread_instructions int64","blocks_per_sm int","limiter string","waves float64","stalls.issued int64","stalls.dispatch int64","stalls.memory_pipe int64","stalls.math_pipe int64","stalls.memory int64","stalls.barrier int64","stalls.shared int64","stalls.fetch int64","stalls.dependency int64","stalls.launch int64","stalls.idle int64","warp_stalls.wait int64","warp_stalls.branch_resolving int64","warp_stalls.no_instruction int64","warp_stalls.short_scoreboard int64","warp_stalls.long_scoreboard int64","warp_stalls.membar int64","warp_stalls.barrier int64","warp_stalls.misc int64","warp_stalls.math_pipe_throttle int64","warp_stalls.mio_throttle int64","warp_stalls.lg_throttle int64","warp_stalls.dispatch_stall int64","warp_stalls.not_selected int64","warp_stalls.selected int64","warp_stalls.drain int64","resident_warp_cycles int64","utilization.issue float64","utilization.fp32 float64","utilization.int float64","utilization.fp64 float64","utilization.sfu float64","utilization.tensor float64","utilization.branch float64","utilization.lsu float64","utilization.banks float64","utilization.l2 float64","utilization.dram float64","active_sms int","copies int","chip_gflops float64","chip_dram_gbps float64","events.warp_instructions float64","events.control_lanes float64","events.int_lanes float64","events.fp32_lanes float64","events.fp64_lanes float64","events.sfu_lanes float64","events.tensor_lanes float64","events.memory_lanes float64","events.operands float64","events.flops float64","events.tensor_fmas float64","events.shared_accesses float64","events.shared_passes float64","events.shared_conflicts float64","events.l1_accesses float64","events.l1_passes float64","events.l2_bytes float64","events.dram_read_bytes float64","events.dram_write_bytes float64"}', '{blocks_per_sm,resident_warps,waves,flop_per_byte,peak_gflops,peak_dram_gbps,schedulers,warp_slots,alu_latency,dram_latency,estimated,stalls.issued,stalls.dispatch,stalls.memory_pipe,stalls.math_pipe,stalls.memory,stalls.barrier,stalls.shared,stalls.fetch,stalls.dependency,stalls.launch,stalls.idle,warp_stalls.wait,warp_stalls.branch_resolving,warp_stalls.no_instruction,warp_stalls.short_scoreboard,warp_stalls.long_scoreboard,warp_stalls.membar,warp_stalls.barrier,warp_stalls.misc,warp_stalls.math_pipe_throttle,warp_stalls.mio_throttle,warp_stalls.lg_throttle,warp_stalls.dispatch_stall,warp_stalls.not_selected,warp_stalls.selected,warp_stalls.drain,utilization.issue,utilization.fp32,utilization.int,utilization.fp64,utilization.sfu,utilization.tensor,utilization.branch,utilization.lsu,utilization.banks,utilization.l2,utilization.dram,energy.fp32,energy.int,energy.fp64,energy.sfu,energy.tensor,energy.schedulers,energy.warp_state,energy.fetch,energy.crossbar,energy.load_store,energy.registers,energy.l1_shared,energy.network,energy.l2,energy.dram}', '{fp32,int,fp64,sfu,tensor,schedulers,warp_state,fetch,crossbar,load_store,registers,l1_shared,network,l2,dram}', '2026-12-25 12:59:20.990001+00', '2026-12-25 12:59:21.156934+00', 4, 4, 4, 1, 8, 8, 0, 4, 0, 3, NULL, '{"axes": [{"name": "schedulers", "inert": false, "condition": false, "importance": 1}, {"name": "warp_slots", "inert": false, "condition": false, "importance": 0}], "knee": 1, "ties": null, "survival": 1, "survives": {"1": 1, "3": 1}, "finalists": 2, "tied_with": {}, "knee_number": 2}', 1);
INSERT INTO public.revision OVERRIDING SYSTEM VALUE VALUES (2, 'finished', 2, true, 'done', '1', '{"name":"finished","workloads":[{"name":"compute","hash":"352106e65b25ebc694dbef761c5317d04b534e1604379a501227e0aa59574434","weight":1},{"name":"stream","hash":"5d63884784797d132d053898a0a401f24ffd9023ba5d15c1bcfaccb0387e72f4","weight":1}],"preset":"h100","base":{"schedulers":4,"policy":"gto","fetch_group":8,"issue_interval":1,"dual_issue":false,"warp_switch_cycles":0,"operand_collectors":0,"warp_size":32,"lowering":true,"warp_slots":64,"block_slots":32,"max_block_threads":1024,"register_file":65536,"max_thread_registers":255,"register_unit":256,"register_partitions":4,"registers_by_block":false,"shared_kb":228,"max_block_shared_kb":0,"shared_unit":128,"shared_reserved_bytes":1024,"barriers_per_block_slot":2,"block_launch_cycles":350,"warp_launch_cycles":6,"block_retire_cycles":4,"retire_waits_for_stores":false,"kernel_launch_cycles":2700,"simd_width":32,"alu_latency":4,"fp32_pool":0,"int_pipeline":"half","int_pool":0,"fp64_lanes":16,"fp64_latency":8,"fp64_pool":0,"sfu_lanes":4,"sfu_latency":17,"sfu_pool":0,"tensor_fmas":512,"tensor_latency":20,"tensor_pool":0,"branch_lanes":16,"branch_pool":0,"lsu_lanes":32,"lsu_pool":1,"lsu_queue":16,"branch_cycles":12,"perfect_icache":false,"icache_kb":128,"fetch_buffer_lines":16,"shared_banks":32,"shared_latency":29,"shared_atomic_cycles":2,"bank_cycles":1,"l1_kb":256,"unified_l1":true,"l1_usable":0.86,"l1_latency":32,"l1_bank_bytes":4,"l1_tag_banks":4,"l1_caches_global":true,"l1_miss_registers":2048,"l1_miss_queue":2048,"store_queue":512,"constant_latency":30,"perfect_constants":false,"texture_latency":100,"texture_lanes":4,"sm_count":132,"clock_mhz":1980,"base_clock_mhz":1980,"process_nm":4,"sm_port_bytes":64,"l2_kb":51200,"l2_latency":280,"l2_far_latency":490,"l2_bytes_per_cycle":4800,"atomic_cycles":1,"eager_write_back":true,"dram_gbps":3352,"dram_efficiency":0.96,"dram_latency":680,"dram_channels":8,"dram_row_cycles":0,"dram_row_interval":0,"dram_queue":131072,"dram_write_cost":1,"fidelity":"exact","cycle_limit":10000000000,"classes":{"nop":{"unit":"none"},"move":{"unit":"int"},"logic":{"unit":"int"},"int_add":{"unit":"int"},"int_mul":{"unit":"fp32","extra_passes":1},"int_mad":{"unit":"fp32","extra_passes":1},"int_minmax":{"unit":"int"},"int_div":{"unit":"sfu","latency":130,"extra_passes":3},"fp32":{"unit":"fp32"},"fma":{"unit":"fp32"},"fp32_minmax":{"unit":"int"},"fp32_div":{"unit":"sfu","latency":60},"fp16":{"unit":"fp32","extra_latency":2},"fp64":{"unit":"fp64"},"fp64_div":{"unit":"fp64","latency":130,"extra_passes":7},"sfu":{"unit":"sfu"},"convert":{"unit":"sfu"},"shuffle":{"unit":"lsu"},"special":{"unit":"none","latency":20},"uniform":{"unit":"none"},"param":{"unit":"none"},"tensor":{"unit":"tensor"},"branch":{"unit":"branch"}}},"space":[{"name":"schedulers","values":[1,4]},{"name":"cycle_limit","values":[10,10000000000]}],"objectives":[{"expr":"speedup","maximize":true},{"expr":"chip_area_mm2","maximize":false},{"expr":"energy_j","maximize":false}],"cost":{"Area":{"FP32Lane":1360,"IntLane":1800,"IntOnFP32Lane":900,"FP64Lane":8300,"SFULane":5000,"TensorFMA":520,"BranchLane":150,"LSULane":1800,"TextureLane":20000,"Pipeline":3000,"IssuePort":42000,"OperandCollector":4000,"WarpSlot":750,"WarpOrdering":10,"ThreadSlot":8,"BlockSlot":500,"Barrier":20,"Crosspoint":45,"RegisterPort":1000,"RegisterBit":0.21,"SRAMBit":0.21,"L1TagsPerKB":130,"SharedMapPerKB":15,"Bank":700,"QueueEntry":18,"AccessEntry":400,"L2Bit":0.26,"L2BytePerCycle":12000,"SMPortByte":13000,"DRAMGBps":52000},"Energy":{"FP32Op":1.69,"IntOp":0.75,"FP64Op":30,"SFUOp":8,"TensorFMA":0.85,"Address":1,"Fetch":35,"Issue":50,"IssuePerWarp":1.3,"Operand":1.2,"Crossbar":0.08,"BankPass":600,"L2Byte":28,"DRAMByte":80},"Idle":{"LeakageWPerMM2":0.03,"ClockWPerMM2GHz":0.045,"DRAMWPerGBps":0.01},"Doubling":{"Arithmetic":2,"Control":0.5,"SRAM":4,"L2":35},"Clock":{"VoltageSlope":0.6,"AreaSlope":0.15},"Nodes":[{"NM":4,"Logic":0.67,"SRAM":0.78,"Energy":0.97,"Leakage":1.2,"DRAMArea":0.8,"DRAMEnergy":0.98},{"NM":7,"Logic":1,"SRAM":1,"Energy":1,"Leakage":1,"DRAMArea":1,"DRAMEnergy":1},{"NM":12,"Logic":1.85,"SRAM":1.9,"Energy":1.7,"Leakage":1.3,"DRAMArea":2,"DRAMEnergy":1.1},{"NM":28,"Logic":4.5,"SRAM":4.2,"Energy":4.2,"Leakage":1.7,"DRAMArea":7,"DRAMEnergy":2.1},{"NM":40,"Logic":14.5,"SRAM":12,"Energy":13,"Leakage":2.7,"DRAMArea":11,"DRAMEnergy":2.3},{"NM":65,"Logic":18.5,"SRAM":15,"Energy":20,"Leakage":2,"DRAMArea":13,"DRAMEnergy":2.8},{"NM":90,"Logic":34,"SRAM":28,"Energy":27,"Leakage":1.5,"DRAMArea":18,"DRAMEnergy":3}]},"search":{"strategy":"grid"},"finalists":2,"total":4}', 'ef441d617c15b1fb4dbe7dd3456ba844e59c962ba36cca13c2aed91320e9539a', '76c97545a9695b7a', 'h100', 'grid', '{schedulers,cycle_limit}', '{"status string","reason string","estimated bool","order_dependent bool","cycles int64","seconds float64","ipc float64","warp_instructions int64","thread_instructions int64","blocks_per_sm int","limiter string","waves float64","stalls.issued int64","stalls.dispatch int64","stalls.memory_pipe int64","stalls.math_pipe int64","stalls.memory int64","stalls.barrier int64","stalls.shared int64","stalls.fetch int64","stalls.dependency int64","stalls.launch int64","stalls.idle int64","warp_stalls.wait int64","warp_stalls.branch_resolving int64","warp_stalls.no_instruction int64","warp_stalls.short_scoreboard int64","warp_stalls.long_scoreboard int64","warp_stalls.membar int64","warp_stalls.barrier int64","warp_stalls.misc int64","warp_stalls.math_pipe_throttle int64","warp_stalls.mio_throttle int64","warp_stalls.lg_throttle int64","warp_stalls.dispatch_stall int64","warp_stalls.not_selected int64","warp_stalls.selected int64","warp_stalls.drain int64","resident_warp_cycles int64","utilization.issue float64","utilization.fp32 float64","utilization.int float64","utilization.fp64 float64","utilization.sfu float64","utilization.tensor float64","utilization.branch float64","utilization.lsu float64","utilization.banks float64","utilization.l2 float64","utilization.dram float64","active_sms int","copies int","chip_gflops float64","chip_dram_gbps float64","events.warp_instructions float64","events.control_lanes float64","events.int_lanes float64","events.fp32_lanes float64","events.fp64_lanes float64","events.sfu_lanes float64","events.tensor_lanes float64","events.memory_lanes float64","events.operands float64","events.flops float64","events.tensor_fmas float64","events.shared_accesses float64","events.shared_passes float64","events.shared_conflicts float64","events.l1_accesses float64","events.l1_passes float64","events.l2_bytes float64","events.dram_read_bytes float64","events.dram_write_bytes float64"}', '{blocks_per_sm,resident_warps,waves,flop_per_byte,peak_gflops,peak_dram_gbps,schedulers,warp_slots,alu_latency,dram_latency,estimated,stalls.issued,stalls.dispatch,stalls.memory_pipe,stalls.math_pipe,stalls.memory,stalls.barrier,stalls.shared,stalls.fetch,stalls.dependency,stalls.launch,stalls.idle,warp_stalls.wait,warp_stalls.branch_resolving,warp_stalls.no_instruction,warp_stalls.short_scoreboard,warp_stalls.long_scoreboard,warp_stalls.membar,warp_stalls.barrier,warp_stalls.misc,warp_stalls.math_pipe_throttle,warp_stalls.mio_throttle,warp_stalls.lg_throttle,warp_stalls.dispatch_stall,warp_stalls.not_selected,warp_stalls.selected,warp_stalls.drain,utilization.issue,utilization.fp32,utilization.int,utilization.fp64,utilization.sfu,utilization.tensor,utilization.branch,utilization.lsu,utilization.banks,utilization.l2,utilization.dram,energy.fp32,energy.int,energy.fp64,energy.sfu,energy.tensor,energy.schedulers,energy.warp_state,energy.fetch,energy.crossbar,energy.load_store,energy.registers,energy.l1_shared,energy.network,energy.l2,energy.dram}', '{fp32,int,fp64,sfu,tensor,schedulers,warp_state,fetch,crossbar,load_store,registers,l1_shared,network,l2,dram}', '2026-12-25 12:59:21.194306+00', '2026-12-25 12:59:21.335913+00', 4, 4, 4, 1, 8, 8, 4, 0, 4, 3, NULL, '{"axes": [{"name": "schedulers", "inert": false, "condition": false, "importance": 1}, {"name": "cycle_limit", "inert": false, "condition": false, "importance": 0}], "knee": 1, "ties": null, "survival": 1, "survives": {"1": 1, "3": 1}, "finalists": 2, "tied_with": {}, "knee_number": 2}', 1);
INSERT INTO public.revision OVERRIDING SYSTEM VALUE VALUES (3, 'in flight', 1, true, 'running', '1', '{"name":"in flight","workloads":[{"name":"compute","hash":"352106e65b25ebc694dbef761c5317d04b534e1604379a501227e0aa59574434","weight":1},{"name":"stream","hash":"5d63884784797d132d053898a0a401f24ffd9023ba5d15c1bcfaccb0387e72f4","weight":1}],"preset":"h100","base":{"schedulers":4,"policy":"gto","fetch_group":8,"issue_interval":1,"dual_issue":false,"warp_switch_cycles":0,"operand_collectors":0,"warp_size":32,"lowering":true,"warp_slots":64,"block_slots":32,"max_block_threads":1024,"register_file":65536,"max_thread_registers":255,"register_unit":256,"register_partitions":4,"registers_by_block":false,"shared_kb":228,"max_block_shared_kb":0,"shared_unit":128,"shared_reserved_bytes":1024,"barriers_per_block_slot":2,"block_launch_cycles":350,"warp_launch_cycles":6,"block_retire_cycles":4,"retire_waits_for_stores":false,"kernel_launch_cycles":2700,"simd_width":32,"alu_latency":4,"fp32_pool":0,"int_pipeline":"half","int_pool":0,"fp64_lanes":16,"fp64_latency":8,"fp64_pool":0,"sfu_lanes":4,"sfu_latency":17,"sfu_pool":0,"tensor_fmas":512,"tensor_latency":20,"tensor_pool":0,"branch_lanes":16,"branch_pool":0,"lsu_lanes":32,"lsu_pool":1,"lsu_queue":16,"branch_cycles":12,"perfect_icache":false,"icache_kb":128,"fetch_buffer_lines":16,"shared_banks":32,"shared_latency":29,"shared_atomic_cycles":2,"bank_cycles":1,"l1_kb":256,"unified_l1":true,"l1_usable":0.86,"l1_latency":32,"l1_bank_bytes":4,"l1_tag_banks":4,"l1_caches_global":true,"l1_miss_registers":2048,"l1_miss_queue":2048,"store_queue":512,"constant_latency":30,"perfect_constants":false,"texture_latency":100,"texture_lanes":4,"sm_count":132,"clock_mhz":1980,"base_clock_mhz":1980,"process_nm":4,"sm_port_bytes":64,"l2_kb":51200,"l2_latency":280,"l2_far_latency":490,"l2_bytes_per_cycle":4800,"atomic_cycles":1,"eager_write_back":true,"dram_gbps":3352,"dram_efficiency":0.96,"dram_latency":680,"dram_channels":8,"dram_row_cycles":0,"dram_row_interval":0,"dram_queue":131072,"dram_write_cost":1,"fidelity":"exact","cycle_limit":10000000000,"classes":{"nop":{"unit":"none"},"move":{"unit":"int"},"logic":{"unit":"int"},"int_add":{"unit":"int"},"int_mul":{"unit":"fp32","extra_passes":1},"int_mad":{"unit":"fp32","extra_passes":1},"int_minmax":{"unit":"int"},"int_div":{"unit":"sfu","latency":130,"extra_passes":3},"fp32":{"unit":"fp32"},"fma":{"unit":"fp32"},"fp32_minmax":{"unit":"int"},"fp32_div":{"unit":"sfu","latency":60},"fp16":{"unit":"fp32","extra_latency":2},"fp64":{"unit":"fp64"},"fp64_div":{"unit":"fp64","latency":130,"extra_passes":7},"sfu":{"unit":"sfu"},"convert":{"unit":"sfu"},"shuffle":{"unit":"lsu"},"special":{"unit":"none","latency":20},"uniform":{"unit":"none"},"param":{"unit":"none"},"tensor":{"unit":"tensor"},"branch":{"unit":"branch"}}},"space":[{"name":"schedulers","values":[2,8]},{"name":"warp_slots","values":[8,64]}],"objectives":[{"expr":"speedup","maximize":true},{"expr":"chip_area_mm2","maximize":false},{"expr":"energy_j","maximize":false}],"cost":{"Area":{"FP32Lane":1360,"IntLane":1800,"IntOnFP32Lane":900,"FP64Lane":8300,"SFULane":5000,"TensorFMA":520,"BranchLane":150,"LSULane":1800,"TextureLane":20000,"Pipeline":3000,"IssuePort":42000,"OperandCollector":4000,"WarpSlot":750,"WarpOrdering":10,"ThreadSlot":8,"BlockSlot":500,"Barrier":20,"Crosspoint":45,"RegisterPort":1000,"RegisterBit":0.21,"SRAMBit":0.21,"L1TagsPerKB":130,"SharedMapPerKB":15,"Bank":700,"QueueEntry":18,"AccessEntry":400,"L2Bit":0.26,"L2BytePerCycle":12000,"SMPortByte":13000,"DRAMGBps":52000},"Energy":{"FP32Op":1.69,"IntOp":0.75,"FP64Op":30,"SFUOp":8,"TensorFMA":0.85,"Address":1,"Fetch":35,"Issue":50,"IssuePerWarp":1.3,"Operand":1.2,"Crossbar":0.08,"BankPass":600,"L2Byte":28,"DRAMByte":80},"Idle":{"LeakageWPerMM2":0.03,"ClockWPerMM2GHz":0.045,"DRAMWPerGBps":0.01},"Doubling":{"Arithmetic":2,"Control":0.5,"SRAM":4,"L2":35},"Clock":{"VoltageSlope":0.6,"AreaSlope":0.15},"Nodes":[{"NM":4,"Logic":0.67,"SRAM":0.78,"Energy":0.97,"Leakage":1.2,"DRAMArea":0.8,"DRAMEnergy":0.98},{"NM":7,"Logic":1,"SRAM":1,"Energy":1,"Leakage":1,"DRAMArea":1,"DRAMEnergy":1},{"NM":12,"Logic":1.85,"SRAM":1.9,"Energy":1.7,"Leakage":1.3,"DRAMArea":2,"DRAMEnergy":1.1},{"NM":28,"Logic":4.5,"SRAM":4.2,"Energy":4.2,"Leakage":1.7,"DRAMArea":7,"DRAMEnergy":2.1},{"NM":40,"Logic":14.5,"SRAM":12,"Energy":13,"Leakage":2.7,"DRAMArea":11,"DRAMEnergy":2.3},{"NM":65,"Logic":18.5,"SRAM":15,"Energy":20,"Leakage":2,"DRAMArea":13,"DRAMEnergy":2.8},{"NM":90,"Logic":34,"SRAM":28,"Energy":27,"Leakage":1.5,"DRAMArea":18,"DRAMEnergy":3}]},"search":{"strategy":"grid"},"finalists":2,"total":4}', 'e12929f0b45882c9acfc77864bf9fc61c3aa733e4f780724c5806161040e696e', '76c97545a9695b7a', 'h100', 'grid', '{schedulers,warp_slots}', '{"status string","reason string","estimated bool","order_dependent bool","cycles int64","seconds float64","ipc float64","warp_instructions int64","thread_instructions int64","blocks_per_sm int","limiter string","waves float64","stalls.issued int64","stalls.dispatch int64","stalls.memory_pipe int64","stalls.math_pipe int64","stalls.memory int64","stalls.barrier int64","stalls.shared int64","stalls.fetch int64","stalls.dependency int64","stalls.launch int64","stalls.idle int64","warp_stalls.wait int64","warp_stalls.branch_resolving int64","warp_stalls.no_instruction int64","warp_stalls.short_scoreboard int64","warp_stalls.long_scoreboard int64","warp_stalls.membar int64","warp_stalls.barrier int64","warp_stalls.misc int64","warp_stalls.math_pipe_throttle int64","warp_stalls.mio_throttle int64","warp_stalls.lg_throttle int64","warp_stalls.dispatch_stall int64","warp_stalls.not_selected int64","warp_stalls.selected int64","warp_stalls.drain int64","resident_warp_cycles int64","utilization.issue float64","utilization.fp32 float64","utilization.int float64","utilization.fp64 float64","utilization.sfu float64","utilization.tensor float64","utilization.branch float64","utilization.lsu float64","utilization.banks float64","utilization.l2 float64","utilization.dram float64","active_sms int","copies int","chip_gflops float64","chip_dram_gbps float64","events.warp_instructions float64","events.control_lanes float64","events.int_lanes float64","events.fp32_lanes float64","events.fp64_lanes float64","events.sfu_lanes float64","events.tensor_lanes float64","events.memory_lanes float64","events.operands float64","events.flops float64","events.tensor_fmas float64","events.shared_accesses float64","events.shared_passes float64","events.shared_conflicts float64","events.l1_accesses float64","events.l1_passes float64","events.l2_bytes float64","events.dram_read_bytes float64","events.dram_write_bytes float64"}', '{blocks_per_sm,resident_warps,waves,flop_per_byte,peak_gflops,peak_dram_gbps,schedulers,warp_slots,alu_latency,dram_latency,estimated,stalls.issued,stalls.dispatch,stalls.memory_pipe,stalls.math_pipe,stalls.memory,stalls.barrier,stalls.shared,stalls.fetch,stalls.dependency,stalls.launch,stalls.idle,warp_stalls.wait,warp_stalls.branch_resolving,warp_stalls.no_instruction,warp_stalls.short_scoreboard,warp_stalls.long_scoreboard,warp_stalls.membar,warp_stalls.barrier,warp_stalls.misc,warp_stalls.math_pipe_throttle,warp_stalls.mio_throttle,warp_stalls.lg_throttle,warp_stalls.dispatch_stall,warp_stalls.not_selected,warp_stalls.selected,warp_stalls.drain,utilization.issue,utilization.fp32,utilization.int,utilization.fp64,utilization.sfu,utilization.tensor,utilization.branch,utilization.lsu,utilization.banks,utilization.l2,utilization.dram,energy.fp32,energy.int,energy.fp64,energy.sfu,energy.tensor,energy.schedulers,energy.warp_state,energy.fetch,energy.crossbar,energy.load_store,energy.registers,energy.l1_shared,energy.network,energy.l2,energy.dram}', '{fp32,int,fp64,sfu,tensor,schedulers,warp_state,fetch,crossbar,load_store,registers,l1_shared,network,l2,dram}', '2026-12-25 12:59:21.359531+00', NULL, 4, 4, 4, 1, 8, 4, 0, 0, 0, 1, NULL, NULL, NULL);
INSERT INTO public.scenario VALUES (1, 0, 'compute', '352106e65b25ebc694dbef761c5317d04b534e1604379a501227e0aa59574434', '{}', false);
INSERT INTO public.scenario VALUES (1, 1, 'stream', '5d63884784797d132d053898a0a401f24ffd9023ba5d15c1bcfaccb0387e72f4', '{}', false);
INSERT INTO public.scenario VALUES (2, 0, 'compute', '352106e65b25ebc694dbef761c5317d04b534e1604379a501227e0aa59574434', '{}', false);
INSERT INTO public.scenario VALUES (2, 1, 'stream', '5d63884784797d132d053898a0a401f24ffd9023ba5d15c1bcfaccb0387e72f4', '{}', false);
INSERT INTO public.scenario VALUES (3, 0, 'compute', '352106e65b25ebc694dbef761c5317d04b534e1604379a501227e0aa59574434', '{}', false);
INSERT INTO public.scenario VALUES (3, 1, 'stream', '5d63884784797d132d053898a0a401f24ffd9023ba5d15c1bcfaccb0387e72f4', '{}', false);
INSERT INTO public.simulation VALUES (1, 0, 0, 'a9dcb909-31c9-c4ab-34cc-e2f9466e408a', 577, 2.9141414141414143e-07, 0.8873483535528596, 14842.711403812824, 0, 171.62376310407393, 5.001359157123771e-05, false, 'ok', '', 'warps', '{16,14.876949,0.25,0,66908.16,3352,4,64,4,680,0,0.22183709,0,0,0,0,0,0,0,0.12478336,0.64818025,0.0051993066,0.17334576,0,0,0,0,0,0,0.7642125,0,0,0,0,0.0027958993,0.059645854,0,0.22183709,0.22183709,0,0,0,0,0,0,0,0,0,6.4283217e-06,7.348103e-07,2.8235768e-06,3.8021233e-07,4.98147e-06,4.7118947e-06,1.8179703e-06,3.459429e-06,1.8370258e-08,6.417519e-07,9.051984e-06,3.5095134e-06,7.719429e-07,1.38559e-06,9.296754e-06}', NULL);
INSERT INTO public.simulation VALUES (1, 0, 1, 'fda9043b-51d1-f5c9-00e0-7b2543ae392f', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, 'infeasible', 'a block of synthetic has 4 warps, and warp_slots is 2', 'warps', NULL, NULL);
INSERT INTO public.simulation VALUES (1, 0, 2, '011671e9-3dab-c339-66ac-dc148d7b7b82', 889, 4.48989898989899e-07, 0.5759280089988752, 9633.570843644546, 0, 132.04464229286162, 5.928671060522928e-05, false, 'ok', '', 'warps', '{16,12.463442,0.25,0,16727.04,3352,1,64,4,680,0,0.57592803,0,0,0,0,0,0,0,0,0.42069742,0.0033745782,0.13429603,0,0,0,0,0,0,0.59205776,0,0,0,0,0.22743683,0.046209387,0,0.57592803,0.57592803,0,0,0,0,0,0,0,0,0,5.74564e-06,2.830357e-07,1.0875908e-06,1.4645093e-07,1.9187723e-06,4.096531e-06,6.1543988e-06,4.0343166e-06,0,9.887651e-07,1.1776066e-05,5.407205e-06,1.189354e-06,2.1348174e-06,1.4323768e-05}', NULL);
INSERT INTO public.simulation VALUES (1, 0, 3, '20b3104a-e811-8f56-4a83-4af1160a50c6', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, 'infeasible', 'a block of synthetic has 4 warps, and warp_slots is 2', 'warps', NULL, NULL);
INSERT INTO public.simulation VALUES (1, 0, 4, 'a9dcb909-31c9-c4ab-34cc-e2f9466e408a', 577, 2.9141414141414143e-07, 0.8873483535528596, 14842.711403812824, 0, 171.62376310407393, 5.001359157123771e-05, false, 'ok', '', 'warps', '{16,14.876949,0.25,0,66908.16,3352,4,64,4,680,0,0.22183709,0,0,0,0,0,0,0,0.12478336,0.64818025,0.0051993066,0.17334576,0,0,0,0,0,0,0.7642125,0,0,0,0,0.0027958993,0.059645854,0,0.22183709,0.22183709,0,0,0,0,0,0,0,0,0,6.4283217e-06,7.348103e-07,2.8235768e-06,3.8021233e-07,4.98147e-06,4.7118947e-06,1.8179703e-06,3.459429e-06,1.8370258e-08,6.417519e-07,9.051984e-06,3.5095134e-06,7.719429e-07,1.38559e-06,9.296754e-06}', NULL);
INSERT INTO public.simulation VALUES (1, 1, 0, '8ca4a447-ea81-fed5-ca0e-8f90ef27d5be', 5685, 2.871212121212121e-06, 0.045030782761653475, 376.6158522427441, 753.2317044854882, 198.22854583270066, 0.0005691562035651026, false, 'ok', '', 'warps', '{16,15.159191,0.25,0.5,66908.16,3352,4,64,4,680,0,0.011257696,0,0.001407212,0,0.8997801,0,0,0,0,0.06578716,0.02176781,0,0,0,0,0.920434,0,0,0.07611975,0,0,0.00037131584,0,0.00010443258,0.0029705267,0,0.011257696,0.005628848,0,0,0,0,0,0.022515392,0.022515392,0.07927111,0.23418535,1.2269712e-05,7.2398557e-06,2.7819815e-05,3.7461127e-06,4.908086e-05,1.5768363e-05,5.1588036e-06,1.2625148e-05,1.809964e-07,6.8474324e-06,4.2098043e-05,4.517223e-05,7.6057113e-06,7.239039e-05,0.00026115275}', NULL);
INSERT INTO public.simulation VALUES (1, 1, 1, '2625fbd0-26ff-c833-3d2c-704d16f89e21', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, 'infeasible', 'a block of synthetic has 4 warps, and warp_slots is 2', 'warps', NULL, NULL);
INSERT INTO public.simulation VALUES (1, 1, 2, 'e9e30ac8-c86a-8154-8553-0609ada5b1d9', 5686, 2.871717171717172e-06, 0.04502286317270489, 376.5496166021808, 753.0992332043616, 165.88813912779204, 0.00047638381771748767, false, 'ok', '', 'warps', '{16,15.132079,0.25,0.5,16727.04,3352,1,64,4,680,0,0.045022864,0,0,0,0.8747802,0,0,0,0,0.06577559,0.014421386,0,0,0,0,0.9200265,0,0,0.07624272,0,0,0,0,0.0007554538,0.0029753258,0,0.045022864,0.022511432,0,0,0,0,0,0.022511432,0.022511432,0.07925717,0.23414417,4.065023e-06,1.8102822e-06,6.9561775e-06,9.366929e-07,1.2272373e-05,6.875321e-06,7.2049534e-06,1.2275167e-05,0,6.848544e-06,3.0792282e-05,4.5178313e-05,7.607049e-06,7.2392795e-05,0.00026116884}', NULL);
INSERT INTO public.simulation VALUES (1, 1, 3, 'ae737bdc-b85e-32f0-b04a-f0e3992bc92e', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, 'infeasible', 'a block of synthetic has 4 warps, and warp_slots is 2', 'warps', NULL, NULL);
INSERT INTO public.simulation VALUES (1, 1, 4, '8ca4a447-ea81-fed5-ca0e-8f90ef27d5be', 5685, 2.871212121212121e-06, 0.045030782761653475, 376.6158522427441, 753.2317044854882, 198.22854583270066, 0.0005691562035651026, false, 'ok', '', 'warps', '{16,15.159191,0.25,0.5,66908.16,3352,4,64,4,680,0,0.011257696,0,0.001407212,0,0.8997801,0,0,0,0,0.06578716,0.02176781,0,0,0,0,0.920434,0,0,0.07611975,0,0,0.00037131584,0,0.00010443258,0.0029705267,0,0.011257696,0.005628848,0,0,0,0,0,0.022515392,0.022515392,0.07927111,0.23418535,1.2269712e-05,7.2398557e-06,2.7819815e-05,3.7461127e-06,4.908086e-05,1.5768363e-05,5.1588036e-06,1.2625148e-05,1.809964e-07,6.8474324e-06,4.2098043e-05,4.517223e-05,7.6057113e-06,7.239039e-05,0.00026115275}', NULL);
INSERT INTO public.simulation VALUES (2, 0, 0, 'a9dcb909-31c9-c4ab-34cc-e2f9466e408a', 577, 2.9141414141414143e-07, 0.8873483535528596, 14842.711403812824, 0, 171.62376310407393, 5.001359157123771e-05, true, 'ok', '', 'warps', '{16,14.876949,0.25,0,66908.16,3352,4,64,4,680,0,0.22183709,0,0,0,0,0,0,0,0.12478336,0.64818025,0.0051993066,0.17334576,0,0,0,0,0,0,0.7642125,0,0,0,0,0.0027958993,0.059645854,0,0.22183709,0.22183709,0,0,0,0,0,0,0,0,0,6.4283217e-06,7.348103e-07,2.8235768e-06,3.8021233e-07,4.98147e-06,4.7118947e-06,1.8179703e-06,3.459429e-06,1.8370258e-08,6.417519e-07,9.051984e-06,3.5095134e-06,7.719429e-07,1.38559e-06,9.296754e-06}', NULL);
INSERT INTO public.simulation VALUES (2, 0, 1, 'c4187a25-669d-5609-bee5-74c57c1aec2d', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, 'failed', 'the simulation passed its limit of 10 cycles; set cycle_limit higher', 'warps', NULL, '\x066661696c6564447468652073696d756c6174696f6e2070617373656420697473206c696d6974206f66203130206379636c65733b20736574206379636c655f6c696d6974206869676865720000000000000010057761727073bfa00300000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.simulation VALUES (2, 0, 2, '011671e9-3dab-c339-66ac-dc148d7b7b82', 889, 4.48989898989899e-07, 0.5759280089988752, 9633.570843644546, 0, 132.04464229286162, 5.928671060522928e-05, true, 'ok', '', 'warps', '{16,12.463442,0.25,0,16727.04,3352,1,64,4,680,0,0.57592803,0,0,0,0,0,0,0,0,0.42069742,0.0033745782,0.13429603,0,0,0,0,0,0,0.59205776,0,0,0,0,0.22743683,0.046209387,0,0.57592803,0.57592803,0,0,0,0,0,0,0,0,0,5.74564e-06,2.830357e-07,1.0875908e-06,1.4645093e-07,1.9187723e-06,4.096531e-06,6.1543988e-06,4.0343166e-06,0,9.887651e-07,1.1776066e-05,5.407205e-06,1.189354e-06,2.1348174e-06,1.4323768e-05}', NULL);
INSERT INTO public.simulation VALUES (2, 0, 3, '74b30fcc-c82e-d6a7-c12b-e15a50869e7c', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, 'failed', 'the simulation passed its limit of 10 cycles; set cycle_limit higher', 'warps', NULL, '\x066661696c6564447468652073696d756c6174696f6e2070617373656420697473206c696d6974206f66203130206379636c65733b20736574206379636c655f6c696d6974206869676865720000000000000010057761727073bfa00300000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.simulation VALUES (2, 0, 4, 'a9dcb909-31c9-c4ab-34cc-e2f9466e408a', 577, 2.9141414141414143e-07, 0.8873483535528596, 14842.711403812824, 0, 171.62376310407393, 5.001359157123771e-05, true, 'ok', '', 'warps', '{16,14.876949,0.25,0,66908.16,3352,4,64,4,680,0,0.22183709,0,0,0,0,0,0,0,0.12478336,0.64818025,0.0051993066,0.17334576,0,0,0,0,0,0,0.7642125,0,0,0,0,0.0027958993,0.059645854,0,0.22183709,0.22183709,0,0,0,0,0,0,0,0,0,6.4283217e-06,7.348103e-07,2.8235768e-06,3.8021233e-07,4.98147e-06,4.7118947e-06,1.8179703e-06,3.459429e-06,1.8370258e-08,6.417519e-07,9.051984e-06,3.5095134e-06,7.719429e-07,1.38559e-06,9.296754e-06}', NULL);
INSERT INTO public.simulation VALUES (2, 1, 0, '8ca4a447-ea81-fed5-ca0e-8f90ef27d5be', 5685, 2.871212121212121e-06, 0.045030782761653475, 376.6158522427441, 753.2317044854882, 198.22854583270066, 0.0005691562035651026, true, 'ok', '', 'warps', '{16,15.159191,0.25,0.5,66908.16,3352,4,64,4,680,0,0.011257696,0,0.001407212,0,0.8997801,0,0,0,0,0.06578716,0.02176781,0,0,0,0,0.920434,0,0,0.07611975,0,0,0.00037131584,0,0.00010443258,0.0029705267,0,0.011257696,0.005628848,0,0,0,0,0,0.022515392,0.022515392,0.07927111,0.23418535,1.2269712e-05,7.2398557e-06,2.7819815e-05,3.7461127e-06,4.908086e-05,1.5768363e-05,5.1588036e-06,1.2625148e-05,1.809964e-07,6.8474324e-06,4.2098043e-05,4.517223e-05,7.6057113e-06,7.239039e-05,0.00026115275}', NULL);
INSERT INTO public.simulation VALUES (2, 1, 1, '7074a237-1f31-8893-b3a8-804422b8d80c', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, 'failed', 'the simulation passed its limit of 10 cycles; set cycle_limit higher', 'warps', NULL, '\x066661696c6564447468652073696d756c6174696f6e2070617373656420697473206c696d6974206f66203130206379636c65733b20736574206379636c655f6c696d6974206869676865720000000000000010057761727073bfa00300000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.simulation VALUES (2, 1, 2, 'e9e30ac8-c86a-8154-8553-0609ada5b1d9', 5686, 2.871717171717172e-06, 0.04502286317270489, 376.5496166021808, 753.0992332043616, 165.88813912779204, 0.00047638381771748767, true, 'ok', '', 'warps', '{16,15.132079,0.25,0.5,16727.04,3352,1,64,4,680,0,0.045022864,0,0,0,0.8747802,0,0,0,0,0.06577559,0.014421386,0,0,0,0,0.9200265,0,0,0.07624272,0,0,0,0,0.0007554538,0.0029753258,0,0.045022864,0.022511432,0,0,0,0,0,0.022511432,0.022511432,0.07925717,0.23414417,4.065023e-06,1.8102822e-06,6.9561775e-06,9.366929e-07,1.2272373e-05,6.875321e-06,7.2049534e-06,1.2275167e-05,0,6.848544e-06,3.0792282e-05,4.5178313e-05,7.607049e-06,7.2392795e-05,0.00026116884}', NULL);
INSERT INTO public.simulation VALUES (2, 1, 3, '8c3ffd1c-d8ee-2d81-8a37-75cf1a6a02c5', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, 'failed', 'the simulation passed its limit of 10 cycles; set cycle_limit higher', 'warps', NULL, '\x066661696c6564447468652073696d756c6174696f6e2070617373656420697473206c696d6974206f66203130206379636c65733b20736574206379636c655f6c696d6974206869676865720000000000000010057761727073bfa00300000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.simulation VALUES (2, 1, 4, '8ca4a447-ea81-fed5-ca0e-8f90ef27d5be', 5685, 2.871212121212121e-06, 0.045030782761653475, 376.6158522427441, 753.2317044854882, 198.22854583270066, 0.0005691562035651026, true, 'ok', '', 'warps', '{16,15.159191,0.25,0.5,66908.16,3352,4,64,4,680,0,0.011257696,0,0.001407212,0,0.8997801,0,0,0,0,0.06578716,0.02176781,0,0,0,0,0.920434,0,0,0.07611975,0,0,0.00037131584,0,0.00010443258,0.0029705267,0,0.011257696,0.005628848,0,0,0,0,0,0.022515392,0.022515392,0.07927111,0.23418535,1.2269712e-05,7.2398557e-06,2.7819815e-05,3.7461127e-06,4.908086e-05,1.5768363e-05,5.1588036e-06,1.2625148e-05,1.809964e-07,6.8474324e-06,4.2098043e-05,4.517223e-05,7.6057113e-06,7.239039e-05,0.00026115275}', NULL);
INSERT INTO public.simulation VALUES (3, 0, 0, 'a9dcb909-31c9-c4ab-34cc-e2f9466e408a', 577, 2.9141414141414143e-07, 0.8873483535528596, 14842.711403812824, 0, 171.62376310407393, 5.001359157123771e-05, true, 'ok', '', 'warps', '{16,14.876949,0.25,0,66908.16,3352,4,64,4,680,0,0.22183709,0,0,0,0,0,0,0,0.12478336,0.64818025,0.0051993066,0.17334576,0,0,0,0,0,0,0.7642125,0,0,0,0,0.0027958993,0.059645854,0,0.22183709,0.22183709,0,0,0,0,0,0,0,0,0,6.4283217e-06,7.348103e-07,2.8235768e-06,3.8021233e-07,4.98147e-06,4.7118947e-06,1.8179703e-06,3.459429e-06,1.8370258e-08,6.417519e-07,9.051984e-06,3.5095134e-06,7.719429e-07,1.38559e-06,9.296754e-06}', NULL);
INSERT INTO public.simulation VALUES (3, 0, 1, '50223958-653f-626f-f8b7-776f2d9d5ac2', 1032, 5.212121212121212e-07, 0.49612403100775193, 8298.686511627908, 0, 121.60144177182151, 6.338014540834333e-05, false, 'ok', '', 'warps', '{2,7.844961,2,0,33454.08,3352,2,8,4,680,0,0.24806201,0,0,0,0,0,0,0,0.046511628,0.70251936,0.0029069767,0.18379447,0,0,0,0,0,0,0.7509881,0,0,0,0,0.0019762847,0.06324111,0,0.24806201,0.24806201,0,0,0,0,0,0,0,0,0,6.3109333e-06,6.5712675e-07,2.5250704e-06,3.4001656e-07,4.4548324e-06,4.535187e-06,5.576306e-07,4.335474e-06,1.0952112e-08,1.1478128e-06,1.1741432e-05,6.276981e-06,1.3806674e-06,2.478213e-06,1.6627815e-05}', NULL);
INSERT INTO public.simulation VALUES (3, 0, 2, '8eb8b446-5d7c-fe19-8d41-ad86f0ffe5fb', 657, 3.318181818181818e-07, 0.7792998477929984, 13035.379726027397, 0, 149.18506773877127, 4.950231793150137e-05, false, 'ok', '', 'warps', '{16,14.039574,0.25,0,33454.08,3352,2,64,4,680,0,0.38964993,0,0,0,0,0,0,0,0.03652968,0.56925416,0.00456621,0.1613183,0,0,0,0,0,0,0.7111882,0,0,0,0,0.071986124,0.055507373,0,0.38964993,0.38964993,0,0,0,0,0,0,0,0,0,5.9501076e-06,4.1834522e-07,1.6075303e-06,2.1646403e-07,2.8360707e-06,4.1759104e-06,3.2445462e-06,3.5938326e-06,6.9724204e-09,7.3072965e-07,9.683305e-06,3.996101e-06,8.789714e-07,1.5776995e-06,1.0585732e-05}', NULL);
INSERT INTO public.simulation VALUES (3, 0, 3, 'e86189b9-1b96-f932-4df0-eb8d13c4851e', 1028, 5.191919191919192e-07, 0.4980544747081712, 8330.977120622569, 0, 185.65444559303168, 9.639028791395787e-05, false, 'ok', '', 'warps', '{2,7.8599224,2,0,133816.31,3352,8,8,4,680,0,0.06225681,0,0,0,0,0,0,0,0.18093385,0.7392996,0.017509727,0.18415841,0,0,0,0,0,0,0.75247526,0,0,0,0,0,0.06336634,0,0.06225681,0.06225681,0,0,0,0,0,0,0,0,0,9.274512e-06,2.618319e-06,1.0061133e-05,1.3547947e-06,1.7750262e-05,8.210506e-06,3.0112022e-07,4.454843e-06,7.6367634e-08,1.1433639e-06,1.4485123e-05,6.2526515e-06,1.375316e-06,2.4686076e-06,1.6563366e-05}', NULL);
INSERT INTO public.simulation VALUES (3, 0, 4, '8cc583be-62f4-f76c-a6a2-e31172f2e375', 575, 2.9040404040404043e-07, 0.8904347826086957, 14894.338226086955, 0, 212.10088913202807, 6.159495517723038e-05, false, 'ok', '', 'warps', '{16,14.900869,0.25,0,133816.31,3352,8,64,4,680,0,0.11130435,0,0,0,0,0,0,0,0.19130434,0.67130435,0.026086956,0.17366947,0,0,0,0,0,0,0.7656396,0,0,0,0,0.0009337068,0.059757236,0,0.11130435,0.11130435,0,0,0,0,0,0,0,0,0,7.531004e-06,1.4645267e-06,5.6275794e-06,7.577888e-07,9.928406e-06,6.058221e-06,1.1346078e-06,3.5028527e-06,4.271536e-08,6.3952746e-07,9.995793e-06,3.4973489e-06,7.692672e-07,1.3807874e-06,9.264529e-06}', NULL);
INSERT INTO public.timing VALUES ('011671e9-3dab-c339-66ac-dc148d7b7b82', 1, '\x026f6b000000f906bebc86b1d9cedc967abfc4bb83b0929c829c01800480800110057761727073bfa00380040000000000000000f60203d00b000000000000a03300000000d813800400c856bfc4bb83b0929c829c01bfc4bb83b0929c829c0100000000000000000084018401c084c3ce9ce299c83a00c0e083040000c180810400000000c1a08104c1a08104000000000000000000');
INSERT INTO public.timing VALUES ('20b3104a-e811-8f56-4a83-4af1160a50c6', 1, '\x0a696e6665617369626c65356120626c6f636b206f662073796e7468657469632068617320342077617270732c20616e6420776172705f736c6f7473206973203200000000000000000577617270730000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.timing VALUES ('a9dcb909-31c9-c4ab-34cc-e2f9466e408a', 1, '\x026f6b000000c104bea6baa4a7feeadce201bfd897c3f2abb5b443800480800110057761727073bfa003800400000000000000a002d80b0cd00b000000000000a03300000000188004008843bf9897c3f2abb5b443bf9897c3f2abb5b44300000000000000000084018401c098f7dff5e1d1db2a00c0e083040000c180810400000000c1a08104c1a08104000000000000000000');
INSERT INTO public.timing VALUES ('fda9043b-51d1-f5c9-00e0-7b2543ae392f', 1, '\x0a696e6665617369626c65356120626c6f636b206f662073796e7468657469632068617320342077617270732c20616e6420776172705f736c6f7473206973203200000000000000000577617270730000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.timing VALUES ('2625fbd0-26ff-c833-3d2c-704d16f89e21', 1, '\x0a696e6665617369626c65356120626c6f636b206f662073796e7468657469632068617320342077617270732c20616e6420776172705f736c6f7473206973203200000000000000000577617270730000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.timing VALUES ('8ca4a447-ea81-fed5-ca0e-8f90ef27d5be', 1, '\x026f6b000000b52cbe90d788eeb19ec55dbfcebab0e48aa3cb0b8002804010057761727073bfa0038002002000ed9f0100000000d80bef0300000000dbeb040000a0330000200009800200a4a105bf8ebab0e48aa3cb0bbfeeb9b0e48aa3cb0b0000000000bfaebab0e48aa3cb0bbfaebab0e48aa3cb0bbfe8aee291b089fb01bf9ae7cffcc482d61c84018401c0eea5d4fdb0b8ce11c08ea6d4fdb0b8ce11c0c083040000c1c08004000000c1c08004c1808104c1e0800400000000c0a08304c0a08304c1808104c180810400');
INSERT INTO public.timing VALUES ('ae737bdc-b85e-32f0-b04a-f0e3992bc92e', 1, '\x0a696e6665617369626c65356120626c6f636b206f662073796e7468657469632068617320342077617270732c20616e6420776172705f736c6f7473206973203200000000000000000577617270730000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.timing VALUES ('e9e30ac8-c86a-8154-8553-0609ada5b1d9', 1, '\x026f6b000000b62cbe90dbb8efe6c0d5d901bfceb6e09393b3a8528002804010057761727073bfa0038002000000ee2600000000f6025200000000b8ea040000a033000000004180020099a005bfceb6e09393b3a852bfaeb6e09393b3a8520000000000bfaeb6e09393b3a852bfaeb6e09393b3a852bfe8aa92b3f3c384a301bf9ae3ff86b587c4f60184018401c0eea1dcace7f19d48c08ea2dcace7f19d48c0c083040000c1c08004000000c1c08004c1808104c1e0800400000000c0a08304c0a08304c1808104c180810400');
INSERT INTO public.timing VALUES ('3c60b55e-7918-94a8-76ef-64fb5a294d2e', 1, '\x026f6b000000f906bebc86b1d9cedc967abfc4bb83b0929c829c01800480800110057761727073bfa00380040000000000000000f60203d00b000000000000a03300000000d813800400c856bfc4bb83b0929c829c01bfc4bb83b0929c829c0100000000000000000084018401c084c3ce9ce299c83a00c0e083040000c180810400000000c1a08104c1a08104000000000000000000');
INSERT INTO public.timing VALUES ('631f43ed-2256-878c-5f47-e04cd51a8019', 1, '\x026f6b000000c104bea6baa4a7feeadce201bfd897c3f2abb5b443800480800110057761727073bfa003800400000000000000a002d80b0cd00b000000000000a03300000000188004008843bf9897c3f2abb5b443bf9897c3f2abb5b44300000000000000000084018401c098f7dff5e1d1db2a00c0e083040000c180810400000000c1a08104c1a08104000000000000000000');
INSERT INTO public.timing VALUES ('a4d4a2a8-077e-a00e-68b6-d95d9798b78c', 1, '\x026f6b000000fc06bebceef1a9a5d9a80dbfc4fb92828ea0c9f101800480800110057761727073bfa00380040000000000000000f90203d00b000000000000d03300000000d813800400f856bfc4fb92828ea0c9f101bfc4fb92828ea0c9f10100000000000000000084018401c08483ae99dc9af92d00c0e083040000c180810400000000c1a08104c1a08104000000000000000000');
INSERT INTO public.timing VALUES ('ad3249b8-6edf-6016-3946-8cef43f4e682', 1, '\x026f6b000000c204bea6de94e285ffe2bd01bfd8e3a299bac3a48601800480800110057761727073bfa003800400000000000000a002dc0b0cd00b000000000000b03300000000188004009843bf98e3a299bac3a48601bf98e3a299bac3a4860100000000000000000084018401c098c3a7f8e2aa9fd30100c0e083040000c180810400000000c1a08104c1a08104000000000000000000');
INSERT INTO public.timing VALUES ('b1493366-b364-fa3c-ea4c-b71a8a78dff0', 1, '\x026f6b000000f906bebc86b1d9cedc967abfc4bb83b0929c829c01800480800110057761727073bfa00380040000000000000000f60203d00b000000000000a03300000000d813800400c856bfc4bb83b0929c829c01bfc4bb83b0929c829c0100000000000000000084018401c084c3ce9ce299c83a00c0e083040000c180810400000000c1a08104c1a08104000000000000000000');
INSERT INTO public.timing VALUES ('e399ae13-ade4-9466-b605-68a897084fba', 1, '\x026f6b000000c104bea6baa4a7feeadce201bfd897c3f2abb5b443800480800110057761727073bfa003800400000000000000a002d80b0cd00b000000000000a03300000000188004008843bf9897c3f2abb5b443bf9897c3f2abb5b44300000000000000000084018401c098f7dff5e1d1db2a00c0e083040000c180810400000000c1a08104c1a08104000000000000000000');
INSERT INTO public.timing VALUES ('e4222ed0-d8c7-29a1-c58a-997792b62a0e', 1, '\x026f6b000000c404bea6a2e5f7d4e7ee74bfd8fff998e0b0fcf001800480800110057761727073bfa003800400000000000000a002e40b0cd00b000000000000d0330000000018800400b843bf98fff998e0b0fcf001bf98fff998e0b0fcf00100000000000000000084018401c098dbc69fc5cf895b00c0e083040000c180810400000000c1a08104c1a08104000000000000000000');
INSERT INTO public.timing VALUES ('ed4323d2-61c4-3448-3b67-54e7da3324b5', 1, '\x026f6b000000fa06bebcaa9994f6f09c56bfc4a39bcbcff58027800480800110057761727073bfa00380040000000000000000f70203d00b000000000000b03300000000d813800400d856bfc4a39bcbcff58027bfc4a39bcbcff5802700000000000000000084018401c084affe85f2f3a40300c0e083040000c180810400000000c1a08104c1a08104000000000000000000');
INSERT INTO public.timing VALUES ('248b898d-51d5-a4c1-1af1-cbcf0a2fb0ae', 1, '\x026f6b000000ff2bbe8eef86f5c695bd53bfce9a828eeac0d1138002804010057761727073bfa0038002001f00fb9d0100000000dc0b860400000000f6e8040000b03300001f0002800200c79e05bf8e9a828eeac0d113bfee99828eeac0d1130000000000bfae9a828eeac0d113bfae9a828eeac0d113bfe8f2f3feacfbb98501bf9c8f82f6e491cd870184018401c0ee8d9eba9ca7847dc08e8e9eba9ca7847dc0c083040000c1c08004000000c1c08004c1808104c1e0800400000000c0a08304c0a08304c1808104c180810400');
INSERT INTO public.timing VALUES ('261316bc-8113-c496-3f9c-f934babeeb88', 1, '\x026f6b000000a72cbe909b90cbecfada9d01bfcef2c08d908d80e7018002804010057761727073bfa0038002001f00b69f0100000000d80bef0300000000fde9040000a03300001f0007800200c39f05bf8ef2c08d908d80e701bfeef1c08d908d80e7010000000000bfaef2c08d908d80e701bfaef2c08d908d80e701bfe8defafef7ede2db01bf9cb3d0bbdc8fcea40184018401c0eee1d4bbb9cd8ba401c08ee2d4bbb9cd8ba401c0c083040000c1c08004000000c1c08004c1808104c1e0800400000000c0a08304c0a08304c1808104c180810400');
INSERT INTO public.timing VALUES ('304490a4-ed32-34db-d011-1876193350a2', 1, '\x026f6b000000b72cbe90e3e0d0bbe3e654bfceb290c39efed49e018002804010057761727073bfa0038002000000ee2600000000f7025200000000b8ea040000b0330000000041800200a9a005bfceb290c39efed49e01bfaeb290c39efed49e010000000000bfaeb290c39efed49e01bfaeb290c39efed49e01bfe8a6c2a4d981f7ab01bf9adfb781e9d2a1d60184018401c0ee9de4eba0c6da7dc08e9ee4eba0c6da7dc0c083040000c1c08004000000c1c08004c1808104c1e0800400000000c0a08304c0a08304c1808104c180810400');
INSERT INTO public.timing VALUES ('5205be91-5172-d2db-689d-ab5d437ff5ad', 1, '\x026f6b000000bf2cbe9083d19bc3f7ec30bfce8ec8aec587d4368002804010057761727073bfa0038002001b00c09f0100000000e40bbd0400000000caea040000d03300001b0007800200bca005bf8e8ec8aec587d436bfee8dc8aec587d4360000000000bfae8ec8aec587d436bfae8ec8aec587d436bfe886eaefc6e1e1e601bf9ab3fff494e2fbc60184018401c0eefdabe4b9dc8717c08efeabe4b9dc8717c0c083040000c1c08004000000c1c08004c1808104c1e0800400000000c0a08304c0a08304c1808104c180810400');
INSERT INTO public.timing VALUES ('bea0735b-886c-e184-7e64-62899093a8d1', 1, '\x026f6b000000cb2cbe90b7e9cb9e96b5f901bfccdeaf9894cb80428002804010057761727073bfa0038002000000832700000000f602520000000088ed040000a0330000000041800200e9a205bfccdeaf9894cb8042bfacdeaf9894cb80420000000000bfacdeaf9894cb8042bfacdeaf9894cb8042bfe8dea9a195e0c78b01bf9af3a6e3a6aee66a84018401c0eec9fbe9bbc4809b01c08ecafbe9bbc4809b01c0c083040000c1c08004000000c1c08004c1808104c1e0800400000000c0a08304c0a08304c1808104c180810400');
INSERT INTO public.timing VALUES ('cc55926c-97aa-3b77-ca89-9f04d28048e5', 1, '\x026f6b000000cd2cbe90bfc9be88dbd6f001bfccd6b7e7eacbb83a8002804010057761727073bfa0038002002100c7a00100000000d80bf4030000000081ef040000a033000021000a800200cca405bf8cd6b7e7eacbb83abfecd5b7e7eacbb83a0000000000bfacd6b7e7eacbb83abfacd6b7e7eacbb83abfe8d6a9c4f1a4fd15bf9ae7b688b5acc97f84018401c0eec1ab88d1b29913c08ec2ab88d1b29913c0c083040000c1c08004000000c1c08004c1808104c1e0800400000000c0a08304c0a08304c1808104c180810400');
INSERT INTO public.timing VALUES ('cfd0abfe-499e-e14e-1504-525965c907f6', 1, '\x026f6b000000a82cbe909fc0cca1ddeb18bfceeee8bcce8bca0a8002804010057761727073bfa0038002000000e02600000000f6025200000000d8e8040000a0330000000041800200b99e05bfceeee8bcce8bca0abfaeeee8bcce8bca0a0000000000bfaeeee8bcce8bca0abfaeeee8bcce8bca0abfe8dea290b6e9dd65bf9caff8f5d587d8ed0184018401c0eeddd4eae4f2934dc08eded4eae4f2934dc0c083040000c1c08004000000c1c08004c1808104c1e0800400000000c0a08304c0a08304c1808104c180810400');
INSERT INTO public.timing VALUES ('f629f15f-6734-7e6d-5854-acf8800339c3', 1, '\x026f6b000000c02cbe9087f99c989afdab01bfce8a80ceebc2c0708002804010057761727073bfa0038002000000f52600000000f9025200000000a8eb040000d0330000000041800200b9a105bfce8a80ceebc2c070bfae8a80ceebc2c0700000000000bfae8a80ceebc2c070bfae8a80ceebc2c070bfe886a2a184a1a88a01bf9aabbfefebfaee7c84018401c0eef9bbd3eec08d45c08efabbd3eec08d45c0c083040000c1c08004000000c1c08004c1808104c1e0800400000000c0a08304c0a08304c1808104c180810400');
INSERT INTO public.timing VALUES ('50223958-653f-626f-f8b7-776f2d9d5ac2', 3, '\x026f6b0000008808bec2f6ebb2f296f39001bfbe83fe9780ff83f0018004808001020577617270734080040000000000000060aa0b06d00b000000000000c02f0000000010800400a03fbf9e83fe9780ff83f001bf9e83fe9780ff83f00100000000000000000084018401c080d7b9f59be7f71800c0e083040000c180810400000000c1a08104c1a08104000000000000000000');
INSERT INTO public.timing VALUES ('8cc583be-62f4-f76c-a6a2-e31172f2e375', 3, '\x026f6b000000bf04bea6f6d3a1af82d12bbfd8fb8bd782b4e79501800480800110057761727073bfa003800400000000000000f006901878d00b000000000000a0330000000008800400f842bff8fa8bd782b4e79501bff8fa8bd782b4e7950100000000000000000084018401c09adfd8a2c9ff871000c0e083040000c180810400000000c1a08104c1a08104000000000000000000');
INSERT INTO public.timing VALUES ('8eb8b446-5d7c-fe19-8d41-ad86f0ffe5fb', 3, '\x026f6b0000009105beac92bab9f9bfb77fbfd0c3b7c0a7c047800480800110057761727073bfa00380040000000000000030ec0506d00b000000000000a0330000000098058004008848bfb0c3b7c0a7c047bfb0c3b7c0a7c04700000000000000000084018401c092d783ab93b7e58e0100c0e083040000c180810400000000c1a08104c1a08104000000000000000000');
INSERT INTO public.timing VALUES ('e86189b9-1b96-f932-4df0-eb8d13c4851e', 3, '\x026f6b0000008408bec2ae9bada3aee7d901bfbe83ff81fc87f02080048080010205776172707340800400000000000000d00bc02f9001d00b000000000000c02f0000000000800400903fbfde82ff81fc87f020bfde82ff81fc87f02000000000000000000084018401c08097eaa7a2d2ef1700c0e083040000c180810400000000c1a08104c1a08104000000000000000000');
SELECT pg_catalog.setval('public.goose_db_version_id_seq', 2, true);
SELECT pg_catalog.setval('public.revision_id_seq', 3, true);
ALTER TABLE ONLY public.bundle
    ADD CONSTRAINT bundle_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.design
    ADD CONSTRAINT design_pkey PRIMARY KEY (revision_id, number);
ALTER TABLE ONLY public.farm
    ADD CONSTRAINT farm_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.goose_db_version
    ADD CONSTRAINT goose_db_version_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.importance
    ADD CONSTRAINT importance_pkey PRIMARY KEY (revision_id, parameter);
ALTER TABLE ONLY public.revision
    ADD CONSTRAINT revision_campaign_excl EXCLUDE USING hash (campaign WITH =) WHERE (current);
ALTER TABLE ONLY public.revision
    ADD CONSTRAINT revision_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.scenario
    ADD CONSTRAINT scenario_pkey PRIMARY KEY (revision_id, number);
ALTER TABLE ONLY public.simulation
    ADD CONSTRAINT simulation_pkey PRIMARY KEY (revision_id, design, scenario);
ALTER TABLE ONLY public.timing
    ADD CONSTRAINT timing_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.worker
    ADD CONSTRAINT worker_pkey PRIMARY KEY (id);
CREATE INDEX batch_by_time ON public.batch USING btree (revision_id, stored_at);
CREATE INDEX design_marked ON public.design USING btree (revision_id) WHERE (pareto OR tied);
CREATE INDEX design_pending ON public.design USING btree (revision_id, number) WHERE (status = 'pending'::text);
CREATE INDEX simulation_failed ON public.simulation USING btree (revision_id, design) WHERE (status = 'failed'::text);
ALTER TABLE ONLY public.batch
    ADD CONSTRAINT batch_revision_id_fkey FOREIGN KEY (revision_id) REFERENCES public.revision(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.importance
    ADD CONSTRAINT importance_revision_id_fkey FOREIGN KEY (revision_id) REFERENCES public.revision(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.scenario
    ADD CONSTRAINT scenario_bundle_hash_fkey FOREIGN KEY (bundle_hash) REFERENCES public.bundle(hash);
ALTER TABLE ONLY public.scenario
    ADD CONSTRAINT scenario_revision_id_fkey FOREIGN KEY (revision_id) REFERENCES public.revision(id) ON DELETE CASCADE;
