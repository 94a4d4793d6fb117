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
INSERT INTO public.batch VALUES (1, 0, '2026-12-25 15:02:22.189205+00', 4, 0, 0, 'test');
INSERT INTO public.batch VALUES (1, 1, '2026-12-25 15:02:22.196366+00', 4, 0, 0, 'test');
INSERT INTO public.batch VALUES (2, 0, '2026-12-25 15:02:22.267574+00', 4, 2, 2, 'test');
INSERT INTO public.batch VALUES (2, 1, '2026-12-25 15:02:22.27393+00', 4, 2, 2, 'test');
INSERT INTO public.batch VALUES (3, 0, '2026-12-25 15:02:22.314106+00', 4, 0, 0, 'test');
INSERT INTO public.bundle VALUES ('352106e65b25ebc694dbef761c5317d04b534e1604379a501227e0aa59574434', '\x504b0304140008000800000000000000000000000000000000000a000000696e6465782e6a736f6e2cc94b6a03310c80e1ab08ad452793340fb4ee094af74571341d53bfb03534c1f8ee2590e5fffd1da324bf6833e48e456c45c6c96299beb4d9a7ba5c6f1f627295a687e3e974dc9de7cb79daede6c9e55836d3b787c4808449a222e34b91d0f46ec8d89f83e1e5043fd5df18de09ae21bb5f86797f2108b225b73214addf2d12b447b255cd3b86ee53b3ba39f3393586c39ec087c23013447f67e84b1486798c818370f1411b721f842d2ff627559f35fe030000ffff504b07083e51e3e3b6000000e8000000504b01021400140008000800000000003e51e3e3b6000000e80000000a0000000000000000000000000000000000696e6465782e6a736f6e504b0506000000000100010038000000ee0000000000');
INSERT INTO public.bundle VALUES ('5d63884784797d132d053898a0a401f24ffd9023ba5d15c1bcfaccb0387e72f4', '\x504b0304140008000800000000000000000000000000000000000a000000696e6465782e6a736f6e24c8cd6ac3300c00e057113a8b25eed6b4e8bc2718bb0f35511633ff045b652dc6ef5e4a8fdfd7304af2ab56436eb88b6dc83858dc876fadf6a5732ecba7985ca4eafb719a8ee3c99d4fc338baa15a51896f77890109934445c65722a1e9cd90b13d9fe1d504bfc52f0c1f049790e73f0677381304b9a67963d8b5fcd44850efc936353f33349faa95eb6c3ea7cae026021f76860341f43786b64661700421cbc2e07aefd809571fb422b74e58f36aff52f4a9fe080000ffff504b070865233dcbb9000000ee000000504b010214001400080008000000000065233dcbb9000000ee0000000a0000000000000000000000000000000000696e6465782e6a736f6e504b0506000000000100010038000000f10000000000');
INSERT INTO public.design VALUES (0, -1, 1, 0, 1, 1, 3.351418766794813, 789.3365410446327, 0.00017181069237064814, 198.62409305934568, 7186.104862426328, 378.34619544089054, 0.19454022108957392, 1860.996507250887, false, false, false, false, 'ok', '', '{"schedulers": 4, "warp_slots": 64}', '{}', '{23.093452,15.282432,58.72416,7.9075766,103.60357,29.825506,9.4530735,24.228436,0.3820608,13.347022,83.54986,72.99013,73.58208,132.08374,141.28345}');
INSERT INTO public.design VALUES (1, 0, 1, 0, NULL, NULL, 1.7288351864586788, 575.1555084402629, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, 'infeasible', 'compute: a block of synthetic has 4 warps, and warp_slots is 2', '{"schedulers": 1, "warp_slots": 2}', NULL, '{5.773363,3.820608,14.68104,1.9768941,25.900892,7.4324975,1.7803978,23.485538,0,13.347022,57.01786,72.99013,73.58208,132.08374,141.28345}');
INSERT INTO public.design VALUES (3, 2, 1, 0, NULL, NULL, 3.286445038223385, 780.7600088732041, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, 'infeasible', 'compute: a block of synthetic has 4 warps, and warp_slots is 2', '{"schedulers": 4, "warp_slots": 2}', NULL, '{23.093452,15.282432,58.72416,7.9075766,103.60357,28.921648,1.7803978,24.228436,0.3820608,13.347022,83.54986,72.99013,73.58208,132.08374,141.28345}');
INSERT INTO public.design VALUES (4, 3, 1, 0, 1, 1, 3.351418766794813, 789.3365410446327, 0.00017181069237064814, 198.62409305934568, 7186.104862426328, 378.34619544089054, 0.19454022108957392, 1860.996507250887, true, false, false, false, 'ok', '', '{"schedulers": 4, "warp_slots": 64}', '{-1,789.3365410446327,0.00017181069237064814}', '{23.093452,15.282432,58.72416,7.9075766,103.60357,29.825506,9.4530735,24.228436,0.3820608,13.347022,83.54986,72.99013,73.58208,132.08374,141.28345}');
INSERT INTO public.design VALUES (2, 1, 1, 0, 0.8098441606315265, 0.6623376623376623, 1.8143779150301074, 586.4471486116914, 0.00017022727994197914, 165.44707176284388, 4821.650861642294, 374.63886614173225, 0.15754726205735758, 2297.9686681937155, true, true, false, false, 'ok', '', '{"schedulers": 1, "warp_slots": 64}', '{-0.8098441606315265,586.4471486116914,0.00017022727994197914}', '{5.773363,3.820608,14.68104,1.9768941,25.900892,11.051462,9.4530735,23.485538,0,13.347022,57.01786,72.99013,73.58208,132.08374,141.28345}');
INSERT INTO public.design VALUES (0, -1, 2, 0, 1, 1, 3.351418766794813, 789.3365410446327, 0.00017181069237064814, 198.62409305934568, 7186.104862426328, 378.34619544089054, 0.19454022108957392, 1860.996507250887, false, false, false, false, 'ok', '', '{"schedulers": 4, "cycle_limit": 10000000000}', '{}', '{23.093452,15.282432,58.72416,7.9075766,103.60357,29.825506,9.4530735,24.228436,0.3820608,13.347022,83.54986,72.99013,73.58208,132.08374,141.28345}');
INSERT INTO public.design VALUES (1, 0, 2, 0, NULL, NULL, 1.8143779150301074, 586.4471486116914, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, 'failed', 'compute: the simulation passed its limit of 10 cycles; set cycle_limit higher', '{"schedulers": 1, "cycle_limit": 10}', NULL, '{5.773363,3.820608,14.68104,1.9768941,25.900892,11.051462,9.4530735,23.485538,0,13.347022,57.01786,72.99013,73.58208,132.08374,141.28345}');
INSERT INTO public.design VALUES (3, 2, 2, 0, NULL, NULL, 3.351418766794813, 789.3365410446327, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, 'failed', 'compute: the simulation passed its limit of 10 cycles; set cycle_limit higher', '{"schedulers": 4, "cycle_limit": 10}', NULL, '{23.093452,15.282432,58.72416,7.9075766,103.60357,29.825506,9.4530735,24.228436,0.3820608,13.347022,83.54986,72.99013,73.58208,132.08374,141.28345}');
INSERT INTO public.design VALUES (4, 3, 2, 0, 1, 1, 3.351418766794813, 789.3365410446327, 0.00017181069237064814, 198.62409305934568, 7186.104862426328, 378.34619544089054, 0.19454022108957392, 1860.996507250887, true, false, false, false, 'ok', '', '{"schedulers": 4, "cycle_limit": 10000000000}', '{-1,789.3365410446327,0.00017181069237064814}', '{23.093452,15.282432,58.72416,7.9075766,103.60357,29.825506,9.4530735,24.228436,0.3820608,13.347022,83.54986,72.99013,73.58208,132.08374,141.28345}');
INSERT INTO public.design VALUES (2, 1, 2, 0, 0.8098441606315265, 0.6623376623376623, 1.8143779150301074, 586.4471486116914, 0.00017022727994197914, 165.44707176284388, 4821.650861642294, 374.63886614173225, 0.15754726205735758, 2297.9686681937155, true, true, false, false, 'ok', '', '{"schedulers": 1, "cycle_limit": 10000000000}', '{-0.8098441606315265,586.4471486116914,0.00017022727994197914}', '{5.773363,3.820608,14.68104,1.9768941,25.900892,11.051462,9.4530735,23.485538,0,13.347022,57.01786,72.99013,73.58208,132.08374,141.28345}');
INSERT INTO public.design VALUES (0, -1, 3, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, 'pending', '', '{"schedulers": 4, "warp_slots": 64}', NULL, NULL);
INSERT INTO public.design VALUES (1, 0, 3, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, 'pending', '', '{"schedulers": 2, "warp_slots": 8}', NULL, NULL);
INSERT INTO public.design VALUES (2, 1, 3, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, 'pending', '', '{"schedulers": 2, "warp_slots": 64}', NULL, NULL);
INSERT INTO public.design VALUES (3, 2, 3, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, 'pending', '', '{"schedulers": 8, "warp_slots": 8}', NULL, NULL);
INSERT INTO public.design VALUES (4, 3, 3, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, 'pending', '', '{"schedulers": 8, "warp_slots": 64}', NULL, NULL);
INSERT INTO public.farm VALUES ('3feb2c53-14b4-4ffc-9f67-4494298f9d7c', '0a59754f-a225-4aac-ac7d-e1cb564460d2', '');
INSERT INTO public.goose_db_version VALUES (1, 0, true, '2026-12-25 15:02:22.031135');
INSERT INTO public.goose_db_version VALUES (2, 1, true, '2026-12-25 15:02:22.046768');
INSERT INTO public.importance VALUES (1, 'schedulers', 1, false);
INSERT INTO public.importance VALUES (1, 'warp_slots', 0, false);
INSERT INTO public.importance VALUES (2, 'schedulers', 1, false);
INSERT INTO public.importance VALUES (2, 'cycle_limit', 0, false);
INSERT INTO public.revision OVERRIDING SYSTEM VALUE VALUES (1, 'finished', 1, false, 'done', '1', '{"name":"finished","workloads":[{"name":"compute","hash":"352106e65b25ebc694dbef761c5317d04b534e1604379a501227e0aa59574434","weight":1},{"name":"stream","hash":"5d63884784797d132d053898a0a401f24ffd9023ba5d15c1bcfaccb0387e72f4","weight":1}],"preset":"h100","base":{"schedulers":4,"policy":"gto","fetch_group":8,"issue_interval":1,"dual_issue":false,"warp_switch_cycles":0,"barrier_cycles":20,"operand_collectors":0,"warp_size":32,"lowering":true,"warp_slots":64,"block_slots":32,"max_block_threads":1024,"register_file":65536,"max_thread_registers":255,"register_unit":256,"register_partitions":4,"registers_by_block":false,"shared_kb":228,"max_block_shared_kb":0,"shared_unit":128,"shared_reserved_bytes":1024,"barriers_per_block_slot":2,"block_launch_cycles":385,"warp_launch_cycles":6,"block_retire_cycles":4,"retire_waits_for_stores":false,"kernel_launch_cycles":2700,"simd_width":32,"alu_latency":4,"fp32_pool":0,"int_pipeline":"half","int_pool":0,"fp64_lanes":16,"fp64_latency":8,"fp64_pool":0,"sfu_lanes":4,"sfu_latency":17,"sfu_pool":0,"tensor_fmas":512,"tensor_latency":20,"tensor_pool":0,"branch_lanes":16,"branch_pool":0,"lsu_lanes":32,"lsu_pool":1,"lsu_queue":16,"branch_cycles":12,"perfect_icache":false,"icache_kb":128,"fetch_buffer_lines":16,"shared_banks":32,"shared_latency":29,"shared_atomic_cycles":2,"bank_cycles":1,"l1_kb":256,"unified_l1":true,"l1_usable":0.86,"l1_latency":32,"l1_bank_bytes":4,"l1_tag_banks":4,"l1_caches_global":true,"l1_miss_registers":2048,"l1_miss_queue":2048,"store_queue":512,"constant_latency":30,"perfect_constants":false,"texture_latency":100,"texture_lanes":4,"sm_count":132,"clock_mhz":1980,"base_clock_mhz":1980,"process_nm":4,"sm_port_bytes":64,"l2_kb":51200,"l2_ways":16,"l2_latency":280,"l2_far_latency":490,"l2_bytes_per_cycle":4800,"atomic_cycles":1,"eager_write_back":true,"dram_gbps":3352,"dram_efficiency":0.97,"dram_latency":680,"dram_channels":8,"dram_row_cycles":0,"dram_row_interval":0,"dram_queue":131072,"dram_write_cost":1,"fidelity":"exact","cycle_limit":10000000000,"classes":{"nop":{"unit":"none"},"move":{"unit":"int"},"logic":{"unit":"int"},"int_add":{"unit":"int"},"int_mul":{"unit":"fp32","extra_passes":1},"int_mad":{"unit":"fp32","extra_passes":1},"int_minmax":{"unit":"int"},"int_div":{"unit":"sfu","latency":130,"extra_passes":3},"fp32":{"unit":"fp32"},"fma":{"unit":"fp32"},"fp32_minmax":{"unit":"int"},"fp32_div":{"unit":"sfu","latency":60},"fp16":{"unit":"fp32","extra_latency":2},"fp64":{"unit":"fp64"},"fp64_div":{"unit":"fp64","latency":130,"extra_passes":7},"sfu":{"unit":"sfu"},"convert":{"unit":"sfu"},"shuffle":{"unit":"lsu"},"special":{"unit":"none","latency":20},"uniform":{"unit":"none"},"param":{"unit":"none"},"tensor":{"unit":"tensor"},"branch":{"unit":"branch"}}},"space":[{"name":"schedulers","values":[1,4]},{"name":"warp_slots","values":[2,64]}],"objectives":[{"expr":"speedup","maximize":true},{"expr":"chip_area_mm2","maximize":false},{"expr":"energy_j","maximize":false}],"cost":{"Area":{"FP32Lane":1360,"IntLane":1800,"IntOnFP32Lane":900,"FP64Lane":8300,"SFULane":5000,"TensorFMA":520,"BranchLane":150,"LSULane":1800,"TextureLane":20000,"Pipeline":3000,"IssuePort":42000,"OperandCollector":4000,"WarpSlot":750,"WarpOrdering":10,"ThreadSlot":8,"BlockSlot":500,"Barrier":20,"Crosspoint":45,"RegisterPort":1000,"RegisterBit":0.21,"SRAMBit":0.21,"L1TagsPerKB":130,"SharedMapPerKB":15,"Bank":700,"QueueEntry":18,"AccessEntry":400,"L2Bit":0.26,"L2BytePerCycle":12000,"SMPortByte":13000,"DRAMGBps":52000},"Energy":{"FP32Op":1.69,"IntOp":0.75,"FP64Op":30,"SFUOp":8,"TensorFMA":0.85,"Address":1,"Fetch":35,"Issue":50,"IssuePerWarp":1.3,"Operand":1.2,"Crossbar":0.08,"BankPass":600,"L2Byte":28,"DRAMByte":80},"Idle":{"LeakageWPerMM2":0.03,"ClockWPerMM2GHz":0.045,"DRAMWPerGBps":0.01},"Doubling":{"Arithmetic":2,"Control":0.5,"SRAM":4,"L2":35},"Clock":{"VoltageSlope":0.6,"AreaSlope":0.15},"Nodes":[{"NM":4,"Logic":0.67,"SRAM":0.78,"Energy":0.97,"Leakage":1.2,"DRAMArea":0.8,"DRAMEnergy":0.98},{"NM":7,"Logic":1,"SRAM":1,"Energy":1,"Leakage":1,"DRAMArea":1,"DRAMEnergy":1},{"NM":12,"Logic":1.85,"SRAM":1.9,"Energy":1.7,"Leakage":1.3,"DRAMArea":2,"DRAMEnergy":1.1},{"NM":28,"Logic":4.5,"SRAM":4.2,"Energy":4.2,"Leakage":1.7,"DRAMArea":7,"DRAMEnergy":2.1},{"NM":40,"Logic":14.5,"SRAM":12,"Energy":13,"Leakage":2.7,"DRAMArea":11,"DRAMEnergy":2.3},{"NM":65,"Logic":18.5,"SRAM":15,"Energy":20,"Leakage":2,"DRAMArea":13,"DRAMEnergy":2.8},{"NM":90,"Logic":34,"SRAM":28,"Energy":27,"Leakage":1.5,"DRAMArea":18,"DRAMEnergy":3}]},"search":{"strategy":"grid"},"finalists":2,"total":4}', '413d295425735c0974d575082d98ae3b8d9d97e1330d9f5cb4b6b50c2e838ae0', '76c97545a9695b7a', 'h100', 'grid', '{schedulers,warp_slots}', '{"status string","reason string","estimated bool","order_dependent bool","cycles int64","seconds float64","ipc float64","warp_instructions int64","thread_instructions int64","blocks_per_sm int","limiter string","waves float64","stalls.issued int64","stalls.dispatch int64","stalls.memory_pipe int64","stalls.math_pipe int64","stalls.memory int64","stalls.barrier int64","stalls.shared int64","stalls.fetch int64","stalls.dependency int64","stalls.launch int64","stalls.idle int64","warp_stalls.wait int64","warp_stalls.branch_resolving int64","warp_stalls.no_instruction int64","warp_stalls.short_scoreboard int64","warp_stalls.long_scoreboard int64","warp_stalls.membar int64","warp_stalls.barrier int64","warp_stalls.misc int64","warp_stalls.math_pipe_throttle int64","warp_stalls.mio_throttle int64","warp_stalls.lg_throttle int64","warp_stalls.dispatch_stall int64","warp_stalls.not_selected int64","warp_stalls.selected int64","warp_stalls.drain int64","resident_warp_cycles int64","utilization.issue float64","utilization.fp32 float64","utilization.int float64","utilization.fp64 float64","utilization.sfu float64","utilization.tensor float64","utilization.branch float64","utilization.lsu float64","utilization.banks float64","utilization.l2 float64","utilization.dram float64","active_sms int","copies int","chip_gflops float64","chip_dram_gbps float64","events.warp_instructions float64","events.control_lanes float64","events.int_lanes float64","events.fp32_lanes float64","events.fp64_lanes float64","events.sfu_lanes float64","events.tensor_lanes float64","events.memory_lanes float64","events.operands float64","events.flops float64","events.tensor_fmas float64","events.shared_accesses float64","events.shared_passes float64","events.shared_conflicts float64","events.l1_accesses float64","events.l1_passes float64","events.l2_bytes float64","events.dram_read_bytes float64","events.dram_write_bytes float64"}', '{blocks_per_sm,resident_warps,waves,flop_per_byte,peak_gflops,peak_dram_gbps,schedulers,warp_slots,alu_latency,dram_latency,estimated,stalls.issued,stalls.dispatch,stalls.memory_pipe,stalls.math_pipe,stalls.memory,stalls.barrier,stalls.shared,stalls.fetch,stalls.dependency,stalls.launch,stalls.idle,warp_stalls.wait,warp_stalls.branch_resolving,warp_stalls.no_instruction,warp_stalls.short_scoreboard,warp_stalls.long_scoreboard,warp_stalls.membar,warp_stalls.barrier,warp_stalls.misc,warp_stalls.math_pipe_throttle,warp_stalls.mio_throttle,warp_stalls.lg_throttle,warp_stalls.dispatch_stall,warp_stalls.not_selected,warp_stalls.selected,warp_stalls.drain,utilization.issue,utilization.fp32,utilization.int,utilization.fp64,utilization.sfu,utilization.tensor,utilization.branch,utilization.lsu,utilization.banks,utilization.l2,utilization.dram,energy.fp32,energy.int,energy.fp64,energy.sfu,energy.tensor,energy.schedulers,energy.warp_state,energy.fetch,energy.crossbar,energy.load_store,energy.registers,energy.l1_shared,energy.network,energy.l2,energy.dram}', '{fp32,int,fp64,sfu,tensor,schedulers,warp_state,fetch,crossbar,load_store,registers,l1_shared,network,l2,dram}', '2026-12-25 15:02:22.166491+00', '2026-12-25 15:02:22.236672+00', 4, 4, 4, 1, 8, 8, 0, 4, 0, 3, NULL, '{"axes": [{"name": "schedulers", "inert": false, "condition": false, "importance": 1}, {"name": "warp_slots", "inert": false, "condition": false, "importance": 0}], "knee": 1, "ties": null, "survival": 1, "survives": {"1": 1, "3": 1}, "finalists": 2, "tied_with": {}, "knee_number": 2}', 1);
INSERT INTO public.revision OVERRIDING SYSTEM VALUE VALUES (3, 'in flight', 1, true, 'running', '1', '{"name":"in flight","workloads":[{"name":"compute","hash":"352106e65b25ebc694dbef761c5317d04b534e1604379a501227e0aa59574434","weight":1},{"name":"stream","hash":"5d63884784797d132d053898a0a401f24ffd9023ba5d15c1bcfaccb0387e72f4","weight":1}],"preset":"h100","base":{"schedulers":4,"policy":"gto","fetch_group":8,"issue_interval":1,"dual_issue":false,"warp_switch_cycles":0,"barrier_cycles":20,"operand_collectors":0,"warp_size":32,"lowering":true,"warp_slots":64,"block_slots":32,"max_block_threads":1024,"register_file":65536,"max_thread_registers":255,"register_unit":256,"register_partitions":4,"registers_by_block":false,"shared_kb":228,"max_block_shared_kb":0,"shared_unit":128,"shared_reserved_bytes":1024,"barriers_per_block_slot":2,"block_launch_cycles":385,"warp_launch_cycles":6,"block_retire_cycles":4,"retire_waits_for_stores":false,"kernel_launch_cycles":2700,"simd_width":32,"alu_latency":4,"fp32_pool":0,"int_pipeline":"half","int_pool":0,"fp64_lanes":16,"fp64_latency":8,"fp64_pool":0,"sfu_lanes":4,"sfu_latency":17,"sfu_pool":0,"tensor_fmas":512,"tensor_latency":20,"tensor_pool":0,"branch_lanes":16,"branch_pool":0,"lsu_lanes":32,"lsu_pool":1,"lsu_queue":16,"branch_cycles":12,"perfect_icache":false,"icache_kb":128,"fetch_buffer_lines":16,"shared_banks":32,"shared_latency":29,"shared_atomic_cycles":2,"bank_cycles":1,"l1_kb":256,"unified_l1":true,"l1_usable":0.86,"l1_latency":32,"l1_bank_bytes":4,"l1_tag_banks":4,"l1_caches_global":true,"l1_miss_registers":2048,"l1_miss_queue":2048,"store_queue":512,"constant_latency":30,"perfect_constants":false,"texture_latency":100,"texture_lanes":4,"sm_count":132,"clock_mhz":1980,"base_clock_mhz":1980,"process_nm":4,"sm_port_bytes":64,"l2_kb":51200,"l2_ways":16,"l2_latency":280,"l2_far_latency":490,"l2_bytes_per_cycle":4800,"atomic_cycles":1,"eager_write_back":true,"dram_gbps":3352,"dram_efficiency":0.97,"dram_latency":680,"dram_channels":8,"dram_row_cycles":0,"dram_row_interval":0,"dram_queue":131072,"dram_write_cost":1,"fidelity":"exact","cycle_limit":10000000000,"classes":{"nop":{"unit":"none"},"move":{"unit":"int"},"logic":{"unit":"int"},"int_add":{"unit":"int"},"int_mul":{"unit":"fp32","extra_passes":1},"int_mad":{"unit":"fp32","extra_passes":1},"int_minmax":{"unit":"int"},"int_div":{"unit":"sfu","latency":130,"extra_passes":3},"fp32":{"unit":"fp32"},"fma":{"unit":"fp32"},"fp32_minmax":{"unit":"int"},"fp32_div":{"unit":"sfu","latency":60},"fp16":{"unit":"fp32","extra_latency":2},"fp64":{"unit":"fp64"},"fp64_div":{"unit":"fp64","latency":130,"extra_passes":7},"sfu":{"unit":"sfu"},"convert":{"unit":"sfu"},"shuffle":{"unit":"lsu"},"special":{"unit":"none","latency":20},"uniform":{"unit":"none"},"param":{"unit":"none"},"tensor":{"unit":"tensor"},"branch":{"unit":"branch"}}},"space":[{"name":"schedulers","values":[2,8]},{"name":"warp_slots","values":[8,64]}],"objectives":[{"expr":"speedup","maximize":true},{"expr":"chip_area_mm2","maximize":false},{"expr":"energy_j","maximize":false}],"cost":{"Area":{"FP32Lane":1360,"IntLane":1800,"IntOnFP32Lane":900,"FP64Lane":8300,"SFULane":5000,"TensorFMA":520,"BranchLane":150,"LSULane":1800,"TextureLane":20000,"Pipeline":3000,"IssuePort":42000,"OperandCollector":4000,"WarpSlot":750,"WarpOrdering":10,"ThreadSlot":8,"BlockSlot":500,"Barrier":20,"Crosspoint":45,"RegisterPort":1000,"RegisterBit":0.21,"SRAMBit":0.21,"L1TagsPerKB":130,"SharedMapPerKB":15,"Bank":700,"QueueEntry":18,"AccessEntry":400,"L2Bit":0.26,"L2BytePerCycle":12000,"SMPortByte":13000,"DRAMGBps":52000},"Energy":{"FP32Op":1.69,"IntOp":0.75,"FP64Op":30,"SFUOp":8,"TensorFMA":0.85,"Address":1,"Fetch":35,"Issue":50,"IssuePerWarp":1.3,"Operand":1.2,"Crossbar":0.08,"BankPass":600,"L2Byte":28,"DRAMByte":80},"Idle":{"LeakageWPerMM2":0.03,"ClockWPerMM2GHz":0.045,"DRAMWPerGBps":0.01},"Doubling":{"Arithmetic":2,"Control":0.5,"SRAM":4,"L2":35},"Clock":{"VoltageSlope":0.6,"AreaSlope":0.15},"Nodes":[{"NM":4,"Logic":0.67,"SRAM":0.78,"Energy":0.97,"Leakage":1.2,"DRAMArea":0.8,"DRAMEnergy":0.98},{"NM":7,"Logic":1,"SRAM":1,"Energy":1,"Leakage":1,"DRAMArea":1,"DRAMEnergy":1},{"NM":12,"Logic":1.85,"SRAM":1.9,"Energy":1.7,"Leakage":1.3,"DRAMArea":2,"DRAMEnergy":1.1},{"NM":28,"Logic":4.5,"SRAM":4.2,"Energy":4.2,"Leakage":1.7,"DRAMArea":7,"DRAMEnergy":2.1},{"NM":40,"Logic":14.5,"SRAM":12,"Energy":13,"Leakage":2.7,"DRAMArea":11,"DRAMEnergy":2.3},{"NM":65,"Logic":18.5,"SRAM":15,"Energy":20,"Leakage":2,"DRAMArea":13,"DRAMEnergy":2.8},{"NM":90,"Logic":34,"SRAM":28,"Energy":27,"Leakage":1.5,"DRAMArea":18,"DRAMEnergy":3}]},"search":{"strategy":"grid"},"finalists":2,"total":4}', 'c7834bee3267c1442a23339f226a41337f0459448f226a0996a420dde5030be1', '76c97545a9695b7a', 'h100', 'grid', '{schedulers,warp_slots}', '{"status string","reason string","estimated bool","order_dependent bool","cycles int64","seconds float64","ipc float64","warp_instructions int64","thread_instructions int64","blocks_per_sm int","limiter string","waves float64","stalls.issued int64","stalls.dispatch int64","stalls.memory_pipe int64","stalls.math_pipe int64","stalls.memory int64","stalls.barrier int64","stalls.shared int64","stalls.fetch int64","stalls.dependency int64","stalls.launch int64","stalls.idle int64","warp_stalls.wait int64","warp_stalls.branch_resolving int64","warp_stalls.no_instruction int64","warp_stalls.short_scoreboard int64","warp_stalls.long_scoreboard int64","warp_stalls.membar int64","warp_stalls.barrier int64","warp_stalls.misc int64","warp_stalls.math_pipe_throttle int64","warp_stalls.mio_throttle int64","warp_stalls.lg_throttle int64","warp_stalls.dispatch_stall int64","warp_stalls.not_selected int64","warp_stalls.selected int64","warp_stalls.drain int64","resident_warp_cycles int64","utilization.issue float64","utilization.fp32 float64","utilization.int float64","utilization.fp64 float64","utilization.sfu float64","utilization.tensor float64","utilization.branch float64","utilization.lsu float64","utilization.banks float64","utilization.l2 float64","utilization.dram float64","active_sms int","copies int","chip_gflops float64","chip_dram_gbps float64","events.warp_instructions float64","events.control_lanes float64","events.int_lanes float64","events.fp32_lanes float64","events.fp64_lanes float64","events.sfu_lanes float64","events.tensor_lanes float64","events.memory_lanes float64","events.operands float64","events.flops float64","events.tensor_fmas float64","events.shared_accesses float64","events.shared_passes float64","events.shared_conflicts float64","events.l1_accesses float64","events.l1_passes float64","events.l2_bytes float64","events.dram_read_bytes float64","events.dram_write_bytes float64"}', '{blocks_per_sm,resident_warps,waves,flop_per_byte,peak_gflops,peak_dram_gbps,schedulers,warp_slots,alu_latency,dram_latency,estimated,stalls.issued,stalls.dispatch,stalls.memory_pipe,stalls.math_pipe,stalls.memory,stalls.barrier,stalls.shared,stalls.fetch,stalls.dependency,stalls.launch,stalls.idle,warp_stalls.wait,warp_stalls.branch_resolving,warp_stalls.no_instruction,warp_stalls.short_scoreboard,warp_stalls.long_scoreboard,warp_stalls.membar,warp_stalls.barrier,warp_stalls.misc,warp_stalls.math_pipe_throttle,warp_stalls.mio_throttle,warp_stalls.lg_throttle,warp_stalls.dispatch_stall,warp_stalls.not_selected,warp_stalls.selected,warp_stalls.drain,utilization.issue,utilization.fp32,utilization.int,utilization.fp64,utilization.sfu,utilization.tensor,utilization.branch,utilization.lsu,utilization.banks,utilization.l2,utilization.dram,energy.fp32,energy.int,energy.fp64,energy.sfu,energy.tensor,energy.schedulers,energy.warp_state,energy.fetch,energy.crossbar,energy.load_store,energy.registers,energy.l1_shared,energy.network,energy.l2,energy.dram}', '{fp32,int,fp64,sfu,tensor,schedulers,warp_state,fetch,crossbar,load_store,registers,l1_shared,network,l2,dram}', '2026-12-25 15:02:22.301258+00', NULL, 4, 4, 4, 1, 8, 4, 0, 0, 0, 1, NULL, NULL, NULL);
INSERT INTO public.revision OVERRIDING SYSTEM VALUE VALUES (2, 'finished', 2, true, 'done', '1', '{"name":"finished","workloads":[{"name":"compute","hash":"352106e65b25ebc694dbef761c5317d04b534e1604379a501227e0aa59574434","weight":1},{"name":"stream","hash":"5d63884784797d132d053898a0a401f24ffd9023ba5d15c1bcfaccb0387e72f4","weight":1}],"preset":"h100","base":{"schedulers":4,"policy":"gto","fetch_group":8,"issue_interval":1,"dual_issue":false,"warp_switch_cycles":0,"barrier_cycles":20,"operand_collectors":0,"warp_size":32,"lowering":true,"warp_slots":64,"block_slots":32,"max_block_threads":1024,"register_file":65536,"max_thread_registers":255,"register_unit":256,"register_partitions":4,"registers_by_block":false,"shared_kb":228,"max_block_shared_kb":0,"shared_unit":128,"shared_reserved_bytes":1024,"barriers_per_block_slot":2,"block_launch_cycles":385,"warp_launch_cycles":6,"block_retire_cycles":4,"retire_waits_for_stores":false,"kernel_launch_cycles":2700,"simd_width":32,"alu_latency":4,"fp32_pool":0,"int_pipeline":"half","int_pool":0,"fp64_lanes":16,"fp64_latency":8,"fp64_pool":0,"sfu_lanes":4,"sfu_latency":17,"sfu_pool":0,"tensor_fmas":512,"tensor_latency":20,"tensor_pool":0,"branch_lanes":16,"branch_pool":0,"lsu_lanes":32,"lsu_pool":1,"lsu_queue":16,"branch_cycles":12,"perfect_icache":false,"icache_kb":128,"fetch_buffer_lines":16,"shared_banks":32,"shared_latency":29,"shared_atomic_cycles":2,"bank_cycles":1,"l1_kb":256,"unified_l1":true,"l1_usable":0.86,"l1_latency":32,"l1_bank_bytes":4,"l1_tag_banks":4,"l1_caches_global":true,"l1_miss_registers":2048,"l1_miss_queue":2048,"store_queue":512,"constant_latency":30,"perfect_constants":false,"texture_latency":100,"texture_lanes":4,"sm_count":132,"clock_mhz":1980,"base_clock_mhz":1980,"process_nm":4,"sm_port_bytes":64,"l2_kb":51200,"l2_ways":16,"l2_latency":280,"l2_far_latency":490,"l2_bytes_per_cycle":4800,"atomic_cycles":1,"eager_write_back":true,"dram_gbps":3352,"dram_efficiency":0.97,"dram_latency":680,"dram_channels":8,"dram_row_cycles":0,"dram_row_interval":0,"dram_queue":131072,"dram_write_cost":1,"fidelity":"exact","cycle_limit":10000000000,"classes":{"nop":{"unit":"none"},"move":{"unit":"int"},"logic":{"unit":"int"},"int_add":{"unit":"int"},"int_mul":{"unit":"fp32","extra_passes":1},"int_mad":{"unit":"fp32","extra_passes":1},"int_minmax":{"unit":"int"},"int_div":{"unit":"sfu","latency":130,"extra_passes":3},"fp32":{"unit":"fp32"},"fma":{"unit":"fp32"},"fp32_minmax":{"unit":"int"},"fp32_div":{"unit":"sfu","latency":60},"fp16":{"unit":"fp32","extra_latency":2},"fp64":{"unit":"fp64"},"fp64_div":{"unit":"fp64","latency":130,"extra_passes":7},"sfu":{"unit":"sfu"},"convert":{"unit":"sfu"},"shuffle":{"unit":"lsu"},"special":{"unit":"none","latency":20},"uniform":{"unit":"none"},"param":{"unit":"none"},"tensor":{"unit":"tensor"},"branch":{"unit":"branch"}}},"space":[{"name":"schedulers","values":[1,4]},{"name":"cycle_limit","values":[10,10000000000]}],"objectives":[{"expr":"speedup","maximize":true},{"expr":"chip_area_mm2","maximize":false},{"expr":"energy_j","maximize":false}],"cost":{"Area":{"FP32Lane":1360,"IntLane":1800,"IntOnFP32Lane":900,"FP64Lane":8300,"SFULane":5000,"TensorFMA":520,"BranchLane":150,"LSULane":1800,"TextureLane":20000,"Pipeline":3000,"IssuePort":42000,"OperandCollector":4000,"WarpSlot":750,"WarpOrdering":10,"ThreadSlot":8,"BlockSlot":500,"Barrier":20,"Crosspoint":45,"RegisterPort":1000,"RegisterBit":0.21,"SRAMBit":0.21,"L1TagsPerKB":130,"SharedMapPerKB":15,"Bank":700,"QueueEntry":18,"AccessEntry":400,"L2Bit":0.26,"L2BytePerCycle":12000,"SMPortByte":13000,"DRAMGBps":52000},"Energy":{"FP32Op":1.69,"IntOp":0.75,"FP64Op":30,"SFUOp":8,"TensorFMA":0.85,"Address":1,"Fetch":35,"Issue":50,"IssuePerWarp":1.3,"Operand":1.2,"Crossbar":0.08,"BankPass":600,"L2Byte":28,"DRAMByte":80},"Idle":{"LeakageWPerMM2":0.03,"ClockWPerMM2GHz":0.045,"DRAMWPerGBps":0.01},"Doubling":{"Arithmetic":2,"Control":0.5,"SRAM":4,"L2":35},"Clock":{"VoltageSlope":0.6,"AreaSlope":0.15},"Nodes":[{"NM":4,"Logic":0.67,"SRAM":0.78,"Energy":0.97,"Leakage":1.2,"DRAMArea":0.8,"DRAMEnergy":0.98},{"NM":7,"Logic":1,"SRAM":1,"Energy":1,"Leakage":1,"DRAMArea":1,"DRAMEnergy":1},{"NM":12,"Logic":1.85,"SRAM":1.9,"Energy":1.7,"Leakage":1.3,"DRAMArea":2,"DRAMEnergy":1.1},{"NM":28,"Logic":4.5,"SRAM":4.2,"Energy":4.2,"Leakage":1.7,"DRAMArea":7,"DRAMEnergy":2.1},{"NM":40,"Logic":14.5,"SRAM":12,"Energy":13,"Leakage":2.7,"DRAMArea":11,"DRAMEnergy":2.3},{"NM":65,"Logic":18.5,"SRAM":15,"Energy":20,"Leakage":2,"DRAMArea":13,"DRAMEnergy":2.8},{"NM":90,"Logic":34,"SRAM":28,"Energy":27,"Leakage":1.5,"DRAMArea":18,"DRAMEnergy":3}]},"search":{"strategy":"grid"},"finalists":2,"total":4}', '57dfea2f0f6e907e34cde2f46cd7bb8f177f559f0502ea7584d835f210304e0d', '76c97545a9695b7a', 'h100', 'grid', '{schedulers,cycle_limit}', '{"status string","reason string","estimated bool","order_dependent bool","cycles int64","seconds float64","ipc float64","warp_instructions int64","thread_instructions int64","blocks_per_sm int","limiter string","waves float64","stalls.issued int64","stalls.dispatch int64","stalls.memory_pipe int64","stalls.math_pipe int64","stalls.memory int64","stalls.barrier int64","stalls.shared int64","stalls.fetch int64","stalls.dependency int64","stalls.launch int64","stalls.idle int64","warp_stalls.wait int64","warp_stalls.branch_resolving int64","warp_stalls.no_instruction int64","warp_stalls.short_scoreboard int64","warp_stalls.long_scoreboard int64","warp_stalls.membar int64","warp_stalls.barrier int64","warp_stalls.misc int64","warp_stalls.math_pipe_throttle int64","warp_stalls.mio_throttle int64","warp_stalls.lg_throttle int64","warp_stalls.dispatch_stall int64","warp_stalls.not_selected int64","warp_stalls.selected int64","warp_stalls.drain int64","resident_warp_cycles int64","utilization.issue float64","utilization.fp32 float64","utilization.int float64","utilization.fp64 float64","utilization.sfu float64","utilization.tensor float64","utilization.branch float64","utilization.lsu float64","utilization.banks float64","utilization.l2 float64","utilization.dram float64","active_sms int","copies int","chip_gflops float64","chip_dram_gbps float64","events.warp_instructions float64","events.control_lanes float64","events.int_lanes float64","events.fp32_lanes float64","events.fp64_lanes float64","events.sfu_lanes float64","events.tensor_lanes float64","events.memory_lanes float64","events.operands float64","events.flops float64","events.tensor_fmas float64","events.shared_accesses float64","events.shared_passes float64","events.shared_conflicts float64","events.l1_accesses float64","events.l1_passes float64","events.l2_bytes float64","events.dram_read_bytes float64","events.dram_write_bytes float64"}', '{blocks_per_sm,resident_warps,waves,flop_per_byte,peak_gflops,peak_dram_gbps,schedulers,warp_slots,alu_latency,dram_latency,estimated,stalls.issued,stalls.dispatch,stalls.memory_pipe,stalls.math_pipe,stalls.memory,stalls.barrier,stalls.shared,stalls.fetch,stalls.dependency,stalls.launch,stalls.idle,warp_stalls.wait,warp_stalls.branch_resolving,warp_stalls.no_instruction,warp_stalls.short_scoreboard,warp_stalls.long_scoreboard,warp_stalls.membar,warp_stalls.barrier,warp_stalls.misc,warp_stalls.math_pipe_throttle,warp_stalls.mio_throttle,warp_stalls.lg_throttle,warp_stalls.dispatch_stall,warp_stalls.not_selected,warp_stalls.selected,warp_stalls.drain,utilization.issue,utilization.fp32,utilization.int,utilization.fp64,utilization.sfu,utilization.tensor,utilization.branch,utilization.lsu,utilization.banks,utilization.l2,utilization.dram,energy.fp32,energy.int,energy.fp64,energy.sfu,energy.tensor,energy.schedulers,energy.warp_state,energy.fetch,energy.crossbar,energy.load_store,energy.registers,energy.l1_shared,energy.network,energy.l2,energy.dram}', '{fp32,int,fp64,sfu,tensor,schedulers,warp_state,fetch,crossbar,load_store,registers,l1_shared,network,l2,dram}', '2026-12-25 15:02:22.24947+00', '2026-12-25 15:02:22.293775+00', 4, 4, 4, 1, 8, 8, 4, 0, 4, 3, NULL, '{"axes": [{"name": "schedulers", "inert": false, "condition": false, "importance": 1}, {"name": "cycle_limit", "inert": false, "condition": false, "importance": 0}], "knee": 1, "ties": null, "survival": 1, "survives": {"1": 1, "3": 1}, "finalists": 2, "tied_with": {}, "knee_number": 2}', 1);
INSERT INTO public.scenario VALUES (1, 0, 'compute', '352106e65b25ebc694dbef761c5317d04b534e1604379a501227e0aa59574434', '{}', false);
INSERT INTO public.scenario VALUES (1, 1, 'stream', '5d63884784797d132d053898a0a401f24ffd9023ba5d15c1bcfaccb0387e72f4', '{}', false);
INSERT INTO public.scenario VALUES (2, 0, 'compute', '352106e65b25ebc694dbef761c5317d04b534e1604379a501227e0aa59574434', '{}', false);
INSERT INTO public.scenario VALUES (2, 1, 'stream', '5d63884784797d132d053898a0a401f24ffd9023ba5d15c1bcfaccb0387e72f4', '{}', false);
INSERT INTO public.scenario VALUES (3, 0, 'compute', '352106e65b25ebc694dbef761c5317d04b534e1604379a501227e0aa59574434', '{}', false);
INSERT INTO public.scenario VALUES (3, 1, 'stream', '5d63884784797d132d053898a0a401f24ffd9023ba5d15c1bcfaccb0387e72f4', '{}', false);
INSERT INTO public.simulation VALUES (1, 0, 0, '775421c0-877f-2dff-dfaa-76ce2f94bc08', 612, 3.0909090909090907e-07, 0.8366013071895425, 13993.863529411765, 0, 168.23165338874003, 5.199887468379237e-05, false, 'ok', '', 'warps', '{16,14.941176,0.25,0,66908.16,3352,4,64,4,680,0,0.20915033,0,0,0,0,0,0,0,0.11764706,0.6683006,0.004901961,0.16272967,0,0,0,0,0,0,0.77865267,0,0,0,0,0.002624672,0.055993002,0,0.20915033,0.20915033,0,0,0,0,0,0,0,0,0,6.4956757e-06,7.793829e-07,2.9948508e-06,4.0327546e-07,5.2836385e-06,4.7988833e-06,1.8456684e-06,3.5300934e-06,1.9484572e-08,6.8067965e-07,9.295665e-06,3.7223956e-06,8.187679e-07,1.4697317e-06,9.8606815e-06}', NULL);
INSERT INTO public.simulation VALUES (1, 0, 1, '736165ee-0669-1781-2163-011fa83ce951', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, 'infeasible', 'a block of synthetic has 4 warps, and warp_slots is 2', 'warps', NULL, NULL);
INSERT INTO public.simulation VALUES (1, 0, 2, '1f58f6c5-6b9b-fc5b-2acf-d353418c32af', 924, 4.6666666666666666e-07, 0.5541125541125541, 9268.662857142857, 0, 130.02935515770784, 6.068036574026366e-05, false, 'ok', '', 'warps', '{16,12.597403,0.25,0,16727.04,3352,1,64,4,680,0,0.55411255,0,0,0,0,0,0,0,0,0.4426407,0.0032467532,0.12783505,0,0,0,0,0,0,0.61168385,0,0,0,0,0.21649484,0.043986253,0,0.55411255,0.55411255,0,0,0,0,0,0,0,0,0,5.7624784e-06,2.9417885e-07,1.1304094e-06,1.5221671e-07,1.9943145e-06,4.1287635e-06,6.182166e-06,4.1028143e-06,0,1.0276929e-06,1.1942363e-05,5.6200874e-06,1.236179e-06,2.2190068e-06,1.4887695e-05}', NULL);
INSERT INTO public.simulation VALUES (1, 0, 3, '09072de3-c92c-f60c-5ed2-13176f41e5d7', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, 'infeasible', 'a block of synthetic has 4 warps, and warp_slots is 2', 'warps', NULL, NULL);
INSERT INTO public.simulation VALUES (1, 0, 4, '775421c0-877f-2dff-dfaa-76ce2f94bc08', 612, 3.0909090909090907e-07, 0.8366013071895425, 13993.863529411765, 0, 168.23165338874003, 5.199887468379237e-05, false, 'ok', '', 'warps', '{16,14.941176,0.25,0,66908.16,3352,4,64,4,680,0,0.20915033,0,0,0,0,0,0,0,0.11764706,0.6683006,0.004901961,0.16272967,0,0,0,0,0,0,0.77865267,0,0,0,0,0.002624672,0.055993002,0,0.20915033,0.20915033,0,0,0,0,0,0,0,0,0,6.4956757e-06,7.793829e-07,2.9948508e-06,4.0327546e-07,5.2836385e-06,4.7988833e-06,1.8456684e-06,3.5300934e-06,1.9484572e-08,6.8067965e-07,9.295665e-06,3.7223956e-06,8.187679e-07,1.4697317e-06,9.8606815e-06}', NULL);
INSERT INTO public.simulation VALUES (1, 1, 0, '07ff7076-a4cb-98c8-2057-5d6bcaff6870', 5659, 2.8580808080808083e-06, 0.045237674500795196, 378.34619544089054, 756.6923908817811, 198.62409305934568, 0.0005676837083953723, false, 'ok', '', 'warps', '{16,15.255522,0.25,0.5,66908.16,3352,4,64,4,680,0,0.011309419,0,0.0014578548,0,0.8922071,0,0,0,0,0.07227425,0.022751369,0,0,0,0,0.9141444,0,0,0.08247327,0,0,0.0003822497,0,3.4749974e-05,0.002965331,0,0.011309419,0.0056547094,0,0,0,0,0,0.022618838,0.022618838,0.079635315,0.23289229,1.2219677e-05,7.2067446e-06,2.7692584e-05,3.7289801e-06,4.885639e-05,1.5703741e-05,5.139578e-06,1.2572655e-05,1.8016861e-07,6.8185145e-06,4.191702e-05,4.5014087e-05,7.570927e-06,7.2328825e-05,0.00026073382}', NULL);
INSERT INTO public.simulation VALUES (1, 1, 1, 'b2d394e7-7188-1fdd-6648-81593dbd84b9', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, 'infeasible', 'a block of synthetic has 4 warps, and warp_slots is 2', 'warps', NULL, NULL);
INSERT INTO public.simulation VALUES (1, 1, 2, 'ec8bcd9a-b4b5-053a-815a-0f7a14fdf2be', 5715, 2.8863636363636366e-06, 0.04479440069991251, 374.63886614173225, 749.2777322834645, 165.44707176284388, 0.0004775404116791176, false, 'ok', '', 'warps', '{16,15.146981,0.25,0.5,16727.04,3352,1,64,4,680,0,0.0447944,0,0,0,0.8694663,0,0,0,0,0.07156605,0.014173228,0,0,0,0,0.914053,0,0,0.082250334,0,0,0,0,0.00073932885,0.0029573154,0,0.0447944,0.0223972,0,0,0,0,0,0.0223972,0.0223972,0.078854986,0.23061024,4.078975e-06,1.8195152e-06,6.9916555e-06,9.4147026e-07,1.23349655e-05,6.902028e-06,7.2290536e-06,1.2331922e-05,0,6.880799e-06,3.0930074e-05,4.53547e-05,7.645847e-06,7.246331e-05,0.0002616361}', NULL);
INSERT INTO public.simulation VALUES (1, 1, 3, '3dc64530-536d-43a5-97ea-ae2943157688', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, 'infeasible', 'a block of synthetic has 4 warps, and warp_slots is 2', 'warps', NULL, NULL);
INSERT INTO public.simulation VALUES (1, 1, 4, '07ff7076-a4cb-98c8-2057-5d6bcaff6870', 5659, 2.8580808080808083e-06, 0.045237674500795196, 378.34619544089054, 756.6923908817811, 198.62409305934568, 0.0005676837083953723, false, 'ok', '', 'warps', '{16,15.255522,0.25,0.5,66908.16,3352,4,64,4,680,0,0.011309419,0,0.0014578548,0,0.8922071,0,0,0,0,0.07227425,0.022751369,0,0,0,0,0.9141444,0,0,0.08247327,0,0,0.0003822497,0,3.4749974e-05,0.002965331,0,0.011309419,0.0056547094,0,0,0,0,0,0.022618838,0.022618838,0.079635315,0.23289229,1.2219677e-05,7.2067446e-06,2.7692584e-05,3.7289801e-06,4.885639e-05,1.5703741e-05,5.139578e-06,1.2572655e-05,1.8016861e-07,6.8185145e-06,4.191702e-05,4.5014087e-05,7.570927e-06,7.2328825e-05,0.00026073382}', NULL);
INSERT INTO public.simulation VALUES (2, 0, 0, '775421c0-877f-2dff-dfaa-76ce2f94bc08', 612, 3.0909090909090907e-07, 0.8366013071895425, 13993.863529411765, 0, 168.23165338874003, 5.199887468379237e-05, true, 'ok', '', 'warps', '{16,14.941176,0.25,0,66908.16,3352,4,64,4,680,0,0.20915033,0,0,0,0,0,0,0,0.11764706,0.6683006,0.004901961,0.16272967,0,0,0,0,0,0,0.77865267,0,0,0,0,0.002624672,0.055993002,0,0.20915033,0.20915033,0,0,0,0,0,0,0,0,0,6.4956757e-06,7.793829e-07,2.9948508e-06,4.0327546e-07,5.2836385e-06,4.7988833e-06,1.8456684e-06,3.5300934e-06,1.9484572e-08,6.8067965e-07,9.295665e-06,3.7223956e-06,8.187679e-07,1.4697317e-06,9.8606815e-06}', NULL);
INSERT INTO public.simulation VALUES (2, 0, 1, 'f4604cf1-4512-a5cf-42a6-d1aaf07f94d6', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, 'failed', 'the simulation passed its limit of 10 cycles; set cycle_limit higher', 'warps', NULL, '\x066661696c6564447468652073696d756c6174696f6e2070617373656420697473206c696d6974206f66203130206379636c65733b20736574206379636c655f6c696d6974206869676865720000000000000010057761727073bfa00300000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.simulation VALUES (2, 0, 2, '1f58f6c5-6b9b-fc5b-2acf-d353418c32af', 924, 4.6666666666666666e-07, 0.5541125541125541, 9268.662857142857, 0, 130.02935515770784, 6.068036574026366e-05, true, 'ok', '', 'warps', '{16,12.597403,0.25,0,16727.04,3352,1,64,4,680,0,0.55411255,0,0,0,0,0,0,0,0,0.4426407,0.0032467532,0.12783505,0,0,0,0,0,0,0.61168385,0,0,0,0,0.21649484,0.043986253,0,0.55411255,0.55411255,0,0,0,0,0,0,0,0,0,5.7624784e-06,2.9417885e-07,1.1304094e-06,1.5221671e-07,1.9943145e-06,4.1287635e-06,6.182166e-06,4.1028143e-06,0,1.0276929e-06,1.1942363e-05,5.6200874e-06,1.236179e-06,2.2190068e-06,1.4887695e-05}', NULL);
INSERT INTO public.simulation VALUES (2, 0, 3, '04332672-a9b5-c59a-1d23-78f7e8f48894', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, 'failed', 'the simulation passed its limit of 10 cycles; set cycle_limit higher', 'warps', NULL, '\x066661696c6564447468652073696d756c6174696f6e2070617373656420697473206c696d6974206f66203130206379636c65733b20736574206379636c655f6c696d6974206869676865720000000000000010057761727073bfa00300000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.simulation VALUES (2, 0, 4, '775421c0-877f-2dff-dfaa-76ce2f94bc08', 612, 3.0909090909090907e-07, 0.8366013071895425, 13993.863529411765, 0, 168.23165338874003, 5.199887468379237e-05, true, 'ok', '', 'warps', '{16,14.941176,0.25,0,66908.16,3352,4,64,4,680,0,0.20915033,0,0,0,0,0,0,0,0.11764706,0.6683006,0.004901961,0.16272967,0,0,0,0,0,0,0.77865267,0,0,0,0,0.002624672,0.055993002,0,0.20915033,0.20915033,0,0,0,0,0,0,0,0,0,6.4956757e-06,7.793829e-07,2.9948508e-06,4.0327546e-07,5.2836385e-06,4.7988833e-06,1.8456684e-06,3.5300934e-06,1.9484572e-08,6.8067965e-07,9.295665e-06,3.7223956e-06,8.187679e-07,1.4697317e-06,9.8606815e-06}', NULL);
INSERT INTO public.simulation VALUES (2, 1, 0, '07ff7076-a4cb-98c8-2057-5d6bcaff6870', 5659, 2.8580808080808083e-06, 0.045237674500795196, 378.34619544089054, 756.6923908817811, 198.62409305934568, 0.0005676837083953723, true, 'ok', '', 'warps', '{16,15.255522,0.25,0.5,66908.16,3352,4,64,4,680,0,0.011309419,0,0.0014578548,0,0.8922071,0,0,0,0,0.07227425,0.022751369,0,0,0,0,0.9141444,0,0,0.08247327,0,0,0.0003822497,0,3.4749974e-05,0.002965331,0,0.011309419,0.0056547094,0,0,0,0,0,0.022618838,0.022618838,0.079635315,0.23289229,1.2219677e-05,7.2067446e-06,2.7692584e-05,3.7289801e-06,4.885639e-05,1.5703741e-05,5.139578e-06,1.2572655e-05,1.8016861e-07,6.8185145e-06,4.191702e-05,4.5014087e-05,7.570927e-06,7.2328825e-05,0.00026073382}', NULL);
INSERT INTO public.simulation VALUES (2, 1, 1, '63e94004-9234-9260-3aa7-acc51099fdf6', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, 'failed', 'the simulation passed its limit of 10 cycles; set cycle_limit higher', 'warps', NULL, '\x066661696c6564447468652073696d756c6174696f6e2070617373656420697473206c696d6974206f66203130206379636c65733b20736574206379636c655f6c696d6974206869676865720000000000000010057761727073bfa00300000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.simulation VALUES (2, 1, 2, 'ec8bcd9a-b4b5-053a-815a-0f7a14fdf2be', 5715, 2.8863636363636366e-06, 0.04479440069991251, 374.63886614173225, 749.2777322834645, 165.44707176284388, 0.0004775404116791176, true, 'ok', '', 'warps', '{16,15.146981,0.25,0.5,16727.04,3352,1,64,4,680,0,0.0447944,0,0,0,0.8694663,0,0,0,0,0.07156605,0.014173228,0,0,0,0,0.914053,0,0,0.082250334,0,0,0,0,0.00073932885,0.0029573154,0,0.0447944,0.0223972,0,0,0,0,0,0.0223972,0.0223972,0.078854986,0.23061024,4.078975e-06,1.8195152e-06,6.9916555e-06,9.4147026e-07,1.23349655e-05,6.902028e-06,7.2290536e-06,1.2331922e-05,0,6.880799e-06,3.0930074e-05,4.53547e-05,7.645847e-06,7.246331e-05,0.0002616361}', NULL);
INSERT INTO public.simulation VALUES (2, 1, 3, '237acf59-4c09-a078-5fb2-5bc273e8c518', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, 'failed', 'the simulation passed its limit of 10 cycles; set cycle_limit higher', 'warps', NULL, '\x066661696c6564447468652073696d756c6174696f6e2070617373656420697473206c696d6974206f66203130206379636c65733b20736574206379636c655f6c696d6974206869676865720000000000000010057761727073bfa00300000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.simulation VALUES (2, 1, 4, '07ff7076-a4cb-98c8-2057-5d6bcaff6870', 5659, 2.8580808080808083e-06, 0.045237674500795196, 378.34619544089054, 756.6923908817811, 198.62409305934568, 0.0005676837083953723, true, 'ok', '', 'warps', '{16,15.255522,0.25,0.5,66908.16,3352,4,64,4,680,0,0.011309419,0,0.0014578548,0,0.8922071,0,0,0,0,0.07227425,0.022751369,0,0,0,0,0.9141444,0,0,0.08247327,0,0,0.0003822497,0,3.4749974e-05,0.002965331,0,0.011309419,0.0056547094,0,0,0,0,0,0.022618838,0.022618838,0.079635315,0.23289229,1.2219677e-05,7.2067446e-06,2.7692584e-05,3.7289801e-06,4.885639e-05,1.5703741e-05,5.139578e-06,1.2572655e-05,1.8016861e-07,6.8185145e-06,4.191702e-05,4.5014087e-05,7.570927e-06,7.2328825e-05,0.00026073382}', NULL);
INSERT INTO public.simulation VALUES (3, 0, 0, '775421c0-877f-2dff-dfaa-76ce2f94bc08', 612, 3.0909090909090907e-07, 0.8366013071895425, 13993.863529411765, 0, 168.23165338874003, 5.199887468379237e-05, true, 'ok', '', 'warps', '{16,14.941176,0.25,0,66908.16,3352,4,64,4,680,0,0.20915033,0,0,0,0,0,0,0,0.11764706,0.6683006,0.004901961,0.16272967,0,0,0,0,0,0,0.77865267,0,0,0,0,0.002624672,0.055993002,0,0.20915033,0.20915033,0,0,0,0,0,0,0,0,0,6.4956757e-06,7.793829e-07,2.9948508e-06,4.0327546e-07,5.2836385e-06,4.7988833e-06,1.8456684e-06,3.5300934e-06,1.9484572e-08,6.8067965e-07,9.295665e-06,3.7223956e-06,8.187679e-07,1.4697317e-06,9.8606815e-06}', NULL);
INSERT INTO public.simulation VALUES (3, 0, 1, 'ed26c9d2-d95f-84cb-9e4a-5609b024ae75', 1102, 5.565656565656566e-07, 0.4646098003629764, 7771.54671506352, 0, 119.49275807027836, 6.650556535022563e-05, false, 'ok', '', 'warps', '{2,7.8548093,2,0,33454.08,3352,2,8,4,680,0,0.2323049,0,0,0,0,0,0,0,0.043557167,0.7214156,0.002722323,0.17190388,0,0,0,0,0,0,0.76709795,0,0,0,0,0.0018484289,0.059149724,0,0.2323049,0.2323049,0,0,0,0,0,0,0,0,0,6.3782873e-06,7.016993e-07,2.6963446e-06,3.630797e-07,4.7570015e-06,4.6204736e-06,5.7257506e-07,4.473914e-06,1.1694988e-08,1.2256683e-06,1.2125616e-05,6.702745e-06,1.4743173e-06,2.6464777e-06,1.775567e-05}', NULL);
INSERT INTO public.simulation VALUES (3, 0, 2, '428fdca7-fc75-b300-68e4-a1ad93e4b1fc', 692, 3.494949494949495e-07, 0.7398843930635838, 12376.07583815029, 0, 146.18378107133734, 5.10904931825078e-05, false, 'ok', '', 'warps', '{16,14.138728,0.25,0,33454.08,3352,2,64,4,680,0,0.3699422,0,0,0,0,0,0,0,0.03468208,0.5910405,0.00433526,0.15208504,0,0,0,0,0,0,0.7277187,0,0,0,0,0.0678659,0.052330334,0,0.3699422,0.3699422,0,0,0,0,0,0,0,0,0,5.983785e-06,4.406315e-07,1.6931673e-06,2.279956e-07,2.987155e-06,4.223754e-06,3.272262e-06,3.6630524e-06,7.3438584e-09,7.696574e-07,9.875397e-06,4.2089832e-06,9.2579637e-07,1.6618535e-06,1.1149659e-05}', NULL);
INSERT INTO public.simulation VALUES (3, 0, 3, '8f2f7f42-f486-545d-8b82-e4240b938cab', 1098, 5.545454545454546e-07, 0.4663023679417122, 7799.858360655738, 0, 183.77980817407058, 0.00010191425726016642, false, 'ok', '', 'warps', '{2,7.8688526,2,0,133816.31,3352,8,8,4,680,0,0.058287796,0,0,0,0,0,0,0,0.1693989,0.7559199,0.016393442,0.17222223,0,0,0,0,0,0,0.7685185,0,0,0,0,0,0.05925926,0,0.058287796,0.058287796,0,0,0,0,0,0,0,0,0,9.543929e-06,2.7966091e-06,1.0746229e-05,1.4470472e-06,1.895894e-05,8.54639e-06,3.1606385e-07,4.601949e-06,8.156777e-08,1.2212195e-06,1.5178838e-05,6.6784155e-06,1.4689659e-06,2.6368716e-06,1.7691222e-05}', NULL);
INSERT INTO public.simulation VALUES (3, 0, 4, '2ebebde4-cbfe-d1ce-91bc-c2a9bba4b48f', 610, 3.0808080808080806e-07, 0.839344262295082, 14039.745049180328, 0, 208.96619790216283, 6.437847511127239e-05, false, 'ok', '', 'warps', '{16,14.963935,0.25,0,133816.31,3352,8,64,4,680,0,0.10491803,0,0,0,0,0,0,0,0.18032786,0.6901639,0.024590164,0.1630149,0,0,0,0,0,0,0.78001755,0,0,0,0,0.0008764242,0.05609115,0,0.10491803,0.10491803,0,0,0,0,0,0,0,0,0,7.6657125e-06,1.5536717e-06,5.9701274e-06,8.039151e-07,1.05327435e-05,6.2274626e-06,1.1623056e-06,3.576406e-06,4.5315428e-08,6.7845525e-07,1.0342651e-05,3.7102309e-06,8.1609215e-07,1.4649287e-06,9.828457e-06}', NULL);
INSERT INTO public.timing VALUES ('09072de3-c92c-f60c-5ed2-13176f41e5d7', 1, '\x0a696e6665617369626c65356120626c6f636b206f662073796e7468657469632068617320342077617270732c20616e6420776172705f736c6f7473206973203200000000000000000577617270730000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.timing VALUES ('1f58f6c5-6b9b-fc5b-2acf-d353418c32af', 1, '\x026f6b0000009c07bebec6aac4d6a1e67fbfc2efd584c8d1f629800480800110057761727073bfa00380040000000000000000990303d00b000000000000d03700000000d813800400f85abfc2efd584c8d1f629bfc2efd584c8d1f62900000000000000000084018401c084eba0859be0dd3f00c0e083040000c180810400000000c1a08104c1a08104000000000000000000');
INSERT INTO public.timing VALUES ('736165ee-0669-1781-2163-011fa83ce951', 1, '\x0a696e6665617369626c65356120626c6f636b206f662073796e7468657469632068617320342077617270732c20616e6420776172705f736c6f7473206973203200000000000000000577617270730000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.timing VALUES ('775421c0-877f-2dff-dfaa-76ce2f94bc08', 1, '\x026f6b000000e404bea8faa59286b0ace601bfd49786a7a3b1b81b800480800110057761727073bfa003800400000000000000a002e40c0cd00b000000000000d0370000000018800400b847bf949786a7a3b1b81bbf949786a7a3b1b81b00000000000000000084018401c096d3f28eb1c8dd5500c0e083040000c180810400000000c1a08104c1a08104000000000000000000');
INSERT INTO public.timing VALUES ('07ff7076-a4cb-98c8-2057-5d6bcaff6870', 1, '\x026f6b0000009b2cbe8ee7f7aad1dc91d401bfcea6a196cfc3ab218002804010057761727073bfa0038002002100e49d0100000000e40c830400000000c7e8040000d0370000210003800200bba205bf8ea6a196cfc3ab21bfeea5a196cfc3ab210000000000bfaea6a196cfc3ab21bfaea6a196cfc3ab21bfe88ad3bfbcd7a948bf9abfd6c6c58f88eb0184018401c0ee95d5c8e08e8563c08e96d5c8e08e8563c0c083040000c1c08004000000c1c08004c1808104c1e0800400000000c0a08304c0a08304c1808104c180810400');
INSERT INTO public.timing VALUES ('3dc64530-536d-43a5-97ea-ae2943157688', 1, '\x0a696e6665617369626c65356120626c6f636b206f662073796e7468657469632068617320342077617270732c20616e6420776172705f736c6f7473206973203200000000000000000577617270730000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.timing VALUES ('b2d394e7-7188-1fdd-6648-81593dbd84b9', 1, '\x0a696e6665617369626c65356120626c6f636b206f662073796e7468657469632068617320342077617270732c20616e6420776172705f736c6f7473206973203200000000000000000577617270730000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO public.timing VALUES ('ec8bcd9a-b4b5-053a-815a-0f7a14fdf2be', 1, '\x026f6b000000d32cbe90dbd986a6aabbd501bfccbed7c4b5c6cf558002804010057761727073bfa0038002000000e926000000009903510000000095ea040000d0370000000040800200a5a405bfccbed7c4b5c6cf55bfacbed7c4b5c6cf550000000000bfacbed7c4b5c6cf55bfacbed7c4b5c6cf55bfe8beb9ddc4f0fe72bf9a9394fa9b96a52e84018401c0eea9c3b399ad8a30c08eaac3b399ad8a30c0c083040000c1c08004000000c1c08004c1808104c1e0800400000000c0a08304c0a08304c1808104c180810400');
INSERT INTO public.timing VALUES ('0e0355c5-396e-2c0c-4ed7-0e212b2ff7cd', 1, '\x026f6b0000009f07bebeaeeb94ad9ef812bfc2b3cdb9b1ddf59001800480800110057761727073bfa003800400000000000000009c0303d00b000000000000803800000000d813800400a85bbfc2b3cdb9b1ddf59001bfc2b3cdb9b1ddf5900100000000000000000084018401c084afa8e58c93f9fa0100c0e083040000c180810400000000c1a08104c1a08104000000000000000000');
INSERT INTO public.timing VALUES ('0f4721a9-9a11-2638-10fb-6d0ae2b9e0ad', 1, '\x026f6b0000009c07bebec6aac4d6a1e67fbfc2efd584c8d1f629800480800110057761727073bfa00380040000000000000000990303d00b000000000000d03700000000d813800400f85abfc2efd584c8d1f629bfc2efd584c8d1f62900000000000000000084018401c084eba0859be0dd3f00c0e083040000c180810400000000c1a08104c1a08104000000000000000000');
INSERT INTO public.timing VALUES ('6727bd47-55b1-b4fb-17f7-96c5856f329e', 1, '\x026f6b0000009d07bebee6928ffeb5ec5bbfc2db8d86bfb3f433800480800110057761727073bfa003800400000000000000009a0303d00b000000000000e03700000000d813800400885bbfc2db8d86bfb3f433bfc2db8d86bfb3f43300000000000000000084018401c084d790b5e897d4800100c0e083040000c180810400000000c1a08104c1a08104000000000000000000');
INSERT INTO public.timing VALUES ('88f09e5d-b673-046c-eff4-4536f0c7f0c7', 1, '\x026f6b000000e404bea8faa59286b0ace601bfd49786a7a3b1b81b800480800110057761727073bfa003800400000000000000a002e40c0cd00b000000000000d0370000000018800400b847bf949786a7a3b1b81bbf949786a7a3b1b81b00000000000000000084018401c096d3f28eb1c8dd5500c0e083040000c180810400000000c1a08104c1a08104000000000000000000');
INSERT INTO public.timing VALUES ('8dee8d33-901c-7751-29c0-d322ec2279a4', 1, '\x026f6b000000e704bea8e2dee2fcacbe79bfd4938da095908da401800480800110057761727073bfa003800400000000000000a002f00c0cd00b00000000000080380000000018800400e847bf94938da095908da401bf94938da095908da40100000000000000000084018401c096cbe1ec9cd880990100c0e083040000c180810400000000c1a08104c1a08104000000000000000000');
INSERT INTO public.timing VALUES ('9293df8b-a6b8-c8bf-bbd2-2347f7c33c0a', 1, '\x026f6b000000e404bea8faa59286b0ace601bfd49786a7a3b1b81b800480800110057761727073bfa003800400000000000000a002e40c0cd00b000000000000d0370000000018800400b847bf949786a7a3b1b81bbf949786a7a3b1b81b00000000000000000084018401c096d3f28eb1c8dd5500c0e083040000c180810400000000c1a08104c1a08104000000000000000000');
INSERT INTO public.timing VALUES ('b943edfd-01cb-5c31-385c-7cdd12d2cf38', 1, '\x026f6b000000e504bea89a8eedad84b2c201bfd4eb8db4dff4f2b101800480800110057761727073bfa003800400000000000000a002e80c0cd00b000000000000e0370000000018800400c847bf94eb8db4dff4f2b101bf94eb8db4dff4f2b10100000000000000000084018401c096a7a2c8ef8db2950100c0e083040000c180810400000000c1a08104c1a08104000000000000000000');
INSERT INTO public.timing VALUES ('f5c0dbbc-ecd2-e024-d34a-f03baf994bba', 1, '\x026f6b0000009c07bebec6aac4d6a1e67fbfc2efd584c8d1f629800480800110057761727073bfa00380040000000000000000990303d00b000000000000d03700000000d813800400f85abfc2efd584c8d1f629bfc2efd584c8d1f62900000000000000000084018401c084eba0859be0dd3f00c0e083040000c180810400000000c1a08104c1a08104000000000000000000');
INSERT INTO public.timing VALUES ('203ef783-ab95-87f6-903a-96d68aaf697a', 1, '\x026f6b000000df2cbe908ffab6e188849e01bfcc8aefdf88fde92a8002804010057761727073bfa0038002002400fd9f0100000000f00ceb0300000000d0eb04000080380000250002800200f7a505bf8c8aefdf88fde92abfec89efdf88fde92a0000000000bfac8aefdf88fde92abfac8aefdf88fde92abfe89699d0e2e590ed01bf9ad3eb9caee5c2f80184018401c0eef5cacaeef1f96dc08ef6cacaeef1f96dc0c083040000c1c08004000000c1c08004c1808104c1e0800400000000c0a08304c0a08304c1808104c180810400');
INSERT INTO public.timing VALUES ('3d4b5571-7275-312b-ffbd-4545d42919c3', 1, '\x026f6b000000dd2cbe90879ac4d7c3e2a701bfcc96cf90a8a69f058002804010057761727073bfa0038002000000f026000000009c03510000000085eb04000080380000000040800200c5a505bfcc96cf90a8a69f05bfac96cf90a8a69f050000000000bfac96cf90a8a69f05bfac96cf90a8a69f05bfe89a819da9ec9acb01bf9adffbd6bab2dbef0184018401c0eefd828c8dfeeccc01c08efe828c8dfeeccc01c0c083040000c1c08004000000c1c08004c1808104c1e0800400000000c0a08304c0a08304c1808104c180810400');
INSERT INTO public.timing VALUES ('4ca83608-ccb8-3705-ed39-fd5885454b82', 1, '\x026f6b000000b12cbe90c7d088be94826fbfcecaf0968783c98b018002804010057761727073bfa0038002002100bb9e0100000000e40c8404000000009aeb040000d03700002200038002008fa505bf8ecaf0968783c98b01bfeec9f0968783c98b010000000000bfaecaf0968783c98b01bfaecaf0968783c98b01bfe8baa2ccdd93e2ec01bf9ac7e5cd92ade56c84018401c0eeb9c481b6f3db36c08ebac481b6f3db36c0c083040000c1c08004000000c1c08004c1808104c1e0800400000000c0a08304c0a08304c1808104c180810400');
INSERT INTO public.timing VALUES ('788735f4-5909-271a-2824-5cc55a593662', 1, '\x026f6b0000009d2cbe8eefcf9ddba1b3ca01bfce9ee1a486f5a2488002804010057761727073bfa0038002001a00e89d0100000000e80c8a0400000000e9e9040000e03700001a0006800200e9a305bf8e9ee1a486f5a248bfee9de1a486f5a2480000000000bfae9ee1a486f5a248bfae9ee1a486f5a248bfe88693d2bbab9f8b01bf9ab3beebfeceb5db0184018401c0ee8db5b6d0e4e58901c08e8eb5b6d0e4e58901c0c083040000c1c08004000000c1c08004c1808104c1e0800400000000c0a08304c0a08304c1808104c180810400');
INSERT INTO public.timing VALUES ('9107efa7-b927-97f5-e5c4-a28589892b3c', 1, '\x026f6b000000d42cbe90df8188fb8ccc50bfccba9ff4f6a7fd448002804010057761727073bfa0038002000000e926000000009a03510000000095ea040000e0370000000040800200b5a405bfccba9ff4f6a7fd44bfacba9ff4f6a7fd440000000000bfacba9ff4f6a7fd44bfacba9ff4f6a7fd44bfe8baf9aef6e6ed74bf9a8f84f5adb2c51f84018401c0eea5e3d2cab2908c01c08ea6e3d2cab2908c01c0c083040000c1c08004000000c1c08004c1808104c1e0800400000000c0a08304c0a08304c1808104c180810400');
INSERT INTO public.timing VALUES ('9556c9c4-f685-fe6e-0c71-c8623cd641ae', 1, '\x026f6b000000c52cbe909fe1f3e086d114bfccf6afabb799f7d9018002804010057761727073bfa0038002000000db260000000099035100000000b5e8040000d0370000000040800200c5a205bfccf6afabb799f7d901bfacf6afabb799f7d9010000000000bfacf6afabb799f7d901bfacf6afabb799f7d901bfe8f2b9889f9de05fbf9adf8c83eee4a45484018401c0eee18bafe483cb54c08ee28bafe483cb54c0c083040000c1c08004000000c1c08004c1808104c1e0800400000000c0a08304c0a08304c1808104c180810400');
INSERT INTO public.timing VALUES ('b020204d-4d06-02bd-2051-d651d7ab7adf', 1, '\x026f6b000000e82cbe90b78ae3ddff9af501bfcce6defcdb89f5ef018002804010057761727073bfa0038002000000fe260000000099035100000000e5ec040000d0370000000040800200f5a605bfcce6defcdb89f5ef01bface6defcdb89f5ef010000000000bface6defcdb89f5ef01bface6defcdb89f5ef01bfe8f2d8eed4c1b641bf9aa3c38fb0a28dc70184018401c0eed1b2f4d8afc455c08ed2b2f4d8afc455c0c083040000c1c08004000000c1c08004c1808104c1e0800400000000c0a08304c0a08304c1808104c180810400');
INSERT INTO public.timing VALUES ('b024b56a-0dae-4619-f870-f9017de60532', 1, '\x026f6b0000008e2cbe8eafaf89c19bb88f01bfceded9c0d093dba3018002804010057761727073bfa0038002002000b09d0100000000e40c840400000000eae6040000d0370000200002800200dca005bf8eded9c0d093dba301bfeeddd9c0d093dba3010000000000bfaeded9c0d093dba301bfaeded9c0d093dba301bfe8bafbff8584cc59bf9a83e7efaea79fd80184018401c0eecdd5c7c7faf5e601c08eced5c7c7faf5e601c0c083040000c1c08004000000c1c08004c1808104c1e0800400000000c0a08304c0a08304c1808104c180810400');
INSERT INTO public.timing VALUES ('2ebebde4-cbfe-d1ce-91bc-c2a9bba4b48f', 3, '\x026f6b000000e204bea8b2cd9cd7c7a02fbfd4efc6fe8fa5c85e800480800110057761727073bfa003800400000000000000f006a81a78d00b000000000000d0370000000008800400a847bff4eec6fe8fa5c85ebff4eec6fe8fa5c85e00000000000000000084018401c096affbddabf1c1b60100c0e083040000c180810400000000c1a08104c1a08104000000000000000000');
INSERT INTO public.timing VALUES ('428fdca7-fc75-b300-68e4-a1ad93e4b1fc', 3, '\x026f6b000000b405beaed2bbb481c5868401bfceb7958281b8f6c301800480800110057761727073bfa00380040000000000000030b20606d00b000000000000d037000000009805800400b84cbfaeb7958281b8f6c301bfaeb7958281b8f6c30100000000000000000084018401c090b3c9d096c4c1a40100c0e083040000c180810400000000c1a08104c1a08104000000000000000000');
INSERT INTO public.timing VALUES ('8f2f7f42-f486-545d-8b82-e4240b938cab', 3, '\x026f6b000000ca08bec4ee9498cbf3b6de01bfbadfaebedcc5ec4c80048080010205776172707340800400000000000000d00bf0339001d00b000000000000f0330000000000800400c043bfdadeaebedcc5ec4cbfdadeaebedcc5ec4c00000000000000000084018401c0fcdedbddd7a190910100c0e083040000c180810400000000c1a08104c1a08104000000000000000000');
INSERT INTO public.timing VALUES ('ed26c9d2-d95f-84cb-9e4a-5609b024ae75', 3, '\x026f6b000000ce08bec4b2e5ad9adcc29501bfbaf3d5e2b7dfb8d4018004808001020577617270734080040000000000000060b60c06d00b000000000000f0330000000010800400d043bf9af3d5e2b7dfb8d401bf9af3d5e2b7dfb8d40100000000000000000084018401c0fceedad89ea1db0d00c0e083040000c180810400000000c1a08104c1a08104000000000000000000');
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
