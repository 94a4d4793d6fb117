package simcore_test

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/cost"
	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/internal/trace/tracetest"
	simtrace "github.com/smfarm/smfarm/simcore/trace"
)

// witness is a change of one parameter and a workload that feels it.
type witness struct {
	value    string
	probe    probe
	builtin  string                                            // instead of the probe
	written  func(*testing.T, *simcore.Config) *simtrace.Trace // likewise
	settings string                                            // of the h100, both before and after the change
}

func witnesses() map[string]witness {
	dependent := func(class trace.Class) probe { return probe{body: body(chain(class, 0)), trips: 32} }
	saturating := func(class trace.Class) probe {
		return probe{body: body(free(class)), trips: 64, warps: 16, laneStride: 4}
	}
	in := func(space trace.Space, p probe) probe {
		p.space, p.address = space, lap(4)
		return p
	}
	footprint := func(lines int) probe {
		return probe{body: body(chain(trace.Load, 0)), trips: 3 * lines, address: lap(lines), loop: true}
	}
	residents := probe{body: body(chain(trace.SFU, 0)), trips: 16, warps: 3, blocks: 64, registers: 41, shared: 9000}
	mixed := probe{body: body(free(trace.SFU), chain(trace.FP32, 0), chain(trace.Load, 1), free(trace.IntAdd)), trips: 8, warps: 32, blocks: 4, laneStride: 4}
	stream, stores := saturating(trace.Load), saturating(trace.Store)
	copying := probe{body: body(free(trace.Load), free(trace.Store)), trips: 64, warps: 16, laneStride: 4}
	twoKinds := probe{body: body(free(trace.FP32), free(trace.IntAdd)), trips: 64, warps: 16}
	longCode := probe{body: make([]trace.Inst, 200), trips: 4, loop: true}
	conflicts := in(trace.Shared, saturating(trace.Load))
	conflicts.laneStride = 128
	conflictChain := in(trace.Shared, dependent(trace.Load))
	conflictChain.laneStride = 128
	gather := in(trace.Global, saturating(trace.Load))
	gather.laneStride = 132
	oneAddress := in(trace.Global, saturating(trace.Atomic))
	oneAddress.laneStride = 0
	barriers := residents
	barriers.body = body(free(trace.Barrier), free(trace.Barrier), chain(trace.SFU, 0))
	barriers.trips, barriers.loop, barriers.registers, barriers.shared, barriers.warps = 16, true, 0, 0, 1
	storesThenWork := probe{body: append(slices.Repeat(body(free(trace.Store)), 64), slices.Repeat(body(chain(trace.SFU, 0)), 200)...), laneStride: 4}
	large := probe{body: body(chain(trace.Load, 0), chain(trace.FP32, 0)), trips: 50, warps: 8, blocks: 5500, chip: true, loop: true}
	twoLaps := func(p probe) probe { // the second lap goes back the way that the first came
		p.address = func(_, _, n int) uint64 { return uint64(min(n, p.trips-1-n)) * trace.LineBytes }
		return p
	}
	hotLine := probe{body: body(free(trace.Store)), trips: 16, blocks: 132, chip: true, laneStride: 4, address: lap(1)}
	copied := footprint(200)
	copied.copied = 200
	everySM := probe{body: body(free(trace.FP32)), blocks: 2000, chip: true}
	firstWarpWorks := probe{body: body(free(trace.FP32)), trips: 256, warps: 4, blocks: 8, onlyFirstWarp: true}
	evenRegisters := saturating(trace.FMA)
	evenRegisters.body[0].Sources = trace.Sources{{Register: 0, Count: 1, Reuse: true}, {Register: 2, Count: 1}, {Register: 4, Count: 1}}
	guarded := dependent(trace.IntAdd)
	guarded.body[0].SetsGuard = true
	carving := footprint(1200)
	carving.shared = 150 << 10
	gemm := func(t *testing.T, cfg *simcore.Config) *simtrace.Trace { return gemmTrace(t, cfg, smallGEMM) }
	queueing := handWritten{cluster: 2, play: func(w *tracetest.Warp) {
		w.Loop(4, func(int) {
			w.Product(256, true)
			w.Copy(trace.BulkToPeer, trace.Copy{Bytes: 4096, Ranks: 1 << (1 - w.Rank)})
		})
		w.Loop(100, func(int) { w.Exec(chain(trace.SFU, 0)) })
	}}.trace
	products := handWritten{warps: 4, play: func(w *tracetest.Warp) {
		w.Loop(4, func(int) { w.Product(256, true) })
		w.Loop(100, func(int) { w.Exec(chain(trace.SFU, 0)) })
	}}.trace

	return map[string]witness{
		"async_tensor_queue":      {value: "1", written: products},
		"async_tensor_latency":    {value: "300", written: gemm},
		"copy_bytes_per_cycle":    {value: "16", written: gemm},
		"copy_queue":              {value: "0", written: queueing},
		"copy_issue_cycles":       {value: "500", written: gemm},
		"copy_latency":            {value: "500", written: gemm},
		"tensor_map_latency":      {value: "0", written: gemm},
		"copy_multicast":          {value: "false", written: gemm},
		"multicast_latency":       {value: "0", written: gemm},
		"mbarrier_latency":        {value: "200", written: gemm},
		"dynamic_registers":       {value: "false", written: gemm},
		"cluster_sms":             {value: "1", written: gemm},
		"cluster_latency":         {value: "500", written: gemm},
		"cluster_bytes_per_cycle": {value: "2", written: queueing},

		"schedulers":         {value: "2", probe: saturating(trace.FP32)},
		"policy":             {value: "lrr", probe: mixed},
		"fetch_group":        {value: "2", probe: mixed, settings: "policy=two_level"},
		"issue_interval":     {value: "2", probe: saturating(trace.FP32)},
		"dual_issue":         {value: "true", probe: twoKinds, settings: "int_pipeline=separate"},
		"warp_switch_cycles": {value: "10", probe: mixed},
		"barrier_cycles":     {value: "200", probe: barriers},
		"operand_collectors": {value: "2", probe: mixed},
		"warp_size":          {value: "16", probe: saturating(trace.FP32)},
		"lowering":           {value: "false", builtin: "mandelbrot"},
		"sass_arch":          {value: "sm_70", builtin: "mandelbrot"},

		"warp_slots":              {value: "16", probe: residents},
		"block_slots":             {value: "4", probe: residents},
		"max_block_threads":       {value: "64", probe: residents},
		"register_file":           {value: "16384", probe: residents},
		"max_thread_registers":    {value: "40", probe: residents},
		"register_unit":           {value: "4096", probe: residents},
		"register_partitions":     {value: "16", probe: residents},
		"registers_by_block":      {value: "true", probe: residents},
		"shared_kb":               {value: "32", probe: residents},
		"max_block_shared_kb":     {value: "8", probe: residents},
		"shared_unit":             {value: "4096", probe: residents, settings: "shared_kb=32"},
		"shared_reserved_bytes":   {value: "30000", probe: residents},
		"barriers_per_block_slot": {value: "1", probe: barriers},
		"block_launch_cycles":     {value: "1000", probe: residents},
		"warp_launch_cycles":      {value: "50", probe: residents},
		"block_retire_cycles":     {value: "100", probe: residents},
		"retire_waits_for_stores": {value: "true", probe: probe{body: body(free(trace.Store)), blocks: 8}, settings: "block_slots=1"},
		"kernel_launch_cycles":    {value: "7", probe: probe{body: body(free(trace.FP32)), launches: 2}},

		"simd_width":     {value: "8", probe: saturating(trace.FP32)},
		"alu_latency":    {value: "9", probe: dependent(trace.FP32)},
		"fp32_pool":      {value: "2", probe: saturating(trace.FP32)},
		"int_pipeline":   {value: "shared", probe: saturating(trace.IntAdd)},
		"int_pool":       {value: "2", probe: saturating(trace.IntAdd)},
		"fp64_lanes":     {value: "2", probe: saturating(trace.FP64)},
		"fp64_latency":   {value: "30", probe: dependent(trace.FP64)},
		"fp64_pool":      {value: "1", probe: saturating(trace.FP64)},
		"sfu_lanes":      {value: "1", probe: saturating(trace.SFU)},
		"sfu_latency":    {value: "50", probe: dependent(trace.SFU)},
		"sfu_pool":       {value: "1", probe: saturating(trace.SFU)},
		"tensor_fmas":    {value: "64", probe: saturating(trace.Tensor)},
		"tensor_latency": {value: "50", probe: dependent(trace.Tensor)},
		"tensor_pool":    {value: "1", probe: saturating(trace.Tensor)},
		"branch_lanes":   {value: "2", probe: saturating(trace.Branch)},
		"branch_pool":    {value: "1", probe: saturating(trace.Branch)},
		"lsu_lanes":      {value: "4", probe: in(trace.Shared, stream)},
		"lsu_pool":       {value: "0", probe: in(trace.Shared, stream), settings: "lsu_lanes=4"},
		"lsu_queue":      {value: "1", probe: conflicts},

		"register_banks":      {value: "4", probe: evenRegisters},
		"register_bank_ports": {value: "2", probe: evenRegisters},
		"reuse_cache":         {value: "false", probe: evenRegisters},
		"uniform_datapath":    {value: "false", probe: saturating(trace.Uniform)},
		"uniform_latency":     {value: "30", probe: dependent(trace.Uniform)},

		"branch_cycles":         {value: "40", probe: longCode},
		"untaken_branch_cycles": {value: "40", probe: probe{body: body(free(trace.Branch), free(trace.FP32)), trips: 8}},
		"guard_latency":         {value: "40", probe: guarded},
		"perfect_icache":        {value: "true", probe: longCode},
		"icache_kb":             {value: "1", probe: longCode},
		"fetch_buffer_lines":    {value: "1", probe: longCode},
		"fetch_bytes_per_cycle": {value: "1", probe: longCode, settings: "icache_kb=1"},

		"shared_banks":         {value: "64", probe: conflicts},
		"shared_latency":       {value: "60", probe: in(trace.Shared, dependent(trace.Load))},
		"shared_atomic_cycles": {value: "9", probe: in(trace.Shared, oneAddress)},
		"pass_latency":         {value: "8", probe: conflictChain},
		"bank_cycles":          {value: "2", probe: conflicts},
		"l1_kb":                {value: "16", probe: footprint(200)},
		"unified_l1":           {value: "false", probe: carving},
		"l1_usable":            {value: "0.05", probe: footprint(200)},
		"l1_latency":           {value: "60", probe: footprint(4)},
		"l1_bank_bytes":        {value: "128", probe: gather},
		"l1_tag_banks":         {value: "1", probe: gather},
		"l1_caches_global":     {value: "false", probe: footprint(4)},
		"l1_miss_registers":    {value: "16", probe: stream},
		"l1_miss_queue":        {value: "4", probe: storesThenWork},
		"store_queue":          {value: "8", probe: stores},
		"constant_latency":     {value: "60", probe: in(trace.Constant, dependent(trace.Load))},
		"perfect_constants":    {value: "true", probe: in(trace.Constant, dependent(trace.Load))},
		"texture_latency":      {value: "300", probe: in(trace.Texture, dependent(trace.Load))},
		"texture_lanes":        {value: "1", probe: in(trace.Texture, stream)},

		"sm_count":            {value: "500", probe: stream},
		"clock_mhz":           {value: "1000", probe: stream},
		"base_clock_mhz":      {value: "1000", probe: dependent(trace.Load)},
		"process_nm":          {value: "12"},
		"sm_port_bytes":       {value: "4", probe: stream},
		"l2_kb":               {value: "128", probe: footprint(200), settings: "l1_kb=0"},
		"l2_ways":             {value: "1", probe: footprint(200), settings: "sm_count=1 l1_kb=0 l2_kb=20"},
		"l2_replacement":      {value: "random", probe: twoLaps(footprint(200)), settings: "sm_count=1 l1_kb=0 l2_kb=20"},
		"l2_slice_bytes":      {value: "16", probe: hotLine},
		"crossbar_blocking":   {value: "true", probe: hotLine},
		"l2_write_header":     {value: "false", probe: hotLine},
		"l2_write_cost":       {value: "8", probe: hotLine},
		"l2_fetch_bytes":      {value: "128", probe: probe{body: body(free(trace.Load)), trips: 64, warps: 16}},
		"copies_fill_l2":      {value: "false", probe: copied},
		"block_issue_cycles":  {value: "5", probe: everySM},
		"first_launch_cycles": {value: "0", probe: everySM},
		"rotate_warps":        {value: "false", probe: firstWarpWorks},
		"l1_ways":             {value: "1", probe: footprint(200), settings: "l1_kb=24"},
		"l1_replacement":      {value: "random", probe: footprint(200), settings: "l1_kb=24"},
		"dram_channel_queues": {value: "64", probe: stream},
		"l2_latency":          {value: "100", probe: footprint(4), settings: "l1_kb=0"},
		"l2_far_latency":      {value: "0", probe: footprint(2000), settings: "l1_kb=0"},
		"l2_bytes_per_cycle":  {value: "500", probe: stream},
		"atomic_cycles":       {value: "9", probe: oneAddress},
		"eager_write_back":    {value: "false", probe: stores},
		"dram_gbps":           {value: "1000", probe: stream},
		"dram_efficiency":     {value: "0.3", probe: stream},
		"dram_latency":        {value: "400", probe: dependent(trace.Load)},
		"dram_channels":       {value: "1", probe: stream},
		"dram_row_cycles":     {value: "30", probe: dependent(trace.Load)},
		"dram_row_interval":   {value: "5000", probe: stream, settings: "dram_row_cycles=30"},
		"dram_queue":          {value: "1000", probe: stream},
		"dram_write_cost":     {value: "4", probe: copying},

		"fidelity":     {value: "exact", probe: large},
		"sample_scale": {value: "2", probe: large},
		"cycle_limit":  {value: "10", probe: stream},
	}
}

func (w witness) run(t *testing.T, settings ...string) (simcore.Result, cost.Area) {
	t.Helper()
	cfg := design(t, "h100", append(strings.Fields("block_issue_cycles=0 "+w.settings), settings...)...)
	switch {
	case w.builtin != "":
		return simulate(t, cfg, builtinTrace(t, w.builtin, cfg)), cost.Area{}
	case w.written != nil:
		result, err := simcore.Run(t.Context(), cfg, w.written(t, &cfg))
		if err != nil {
			t.Fatal(err)
		}
		return result, cost.Area{}
	case w.probe.body != nil:
		return w.probe.run(t, cfg), cost.Area{}
	default:
		return simcore.Result{}, cost.Default().Area(cfg)
	}
}

func TestEveryParameterChangesAResult(t *testing.T) {
	all := witnesses()
	for _, name := range simcore.ParameterNames() {
		w, ok := all[name]
		if !ok {
			t.Errorf("%s has no witness", name)
			continue
		}
		before, areaBefore := w.run(t)
		after, areaAfter := w.run(t, name+"="+w.value)
		if before.Cycles == after.Cycles && areaBefore == areaAfter {
			t.Errorf("%s=%s changes nothing: %d cycles %s", name, w.value, after.Cycles, after.Reason)
		}
	}
}

func TestEveryFieldIsAParameter(t *testing.T) {
	const classTable = 1
	if fields := reflect.TypeFor[simcore.Config]().NumField(); fields != len(simcore.Parameters())+classTable {
		t.Errorf("Config has %d fields for %d parameters", fields, len(simcore.Parameters()))
	}
}

func TestConfigAndResultSurviveJSON(t *testing.T) {
	type pair struct {
		Config simcore.Config
		Result simcore.Result
	}
	cfg := design(t, "k40", "dram_efficiency=0.123456789")
	want := pair{cfg, witnesses()["policy"].probe.run(t, cfg)}
	data, err := json.Marshal(want)
	if err != nil {
		t.Fatal(err)
	}
	var got pair
	if err := json.Unmarshal(data, &got); err != nil || got != want {
		t.Errorf("got %+v, %v from %s", got, err, data)
	}
}

// compareFile checks a generated file, or with SMFARM_UPDATE=1 rewrites it.
func compareFile(t *testing.T, path, want string) {
	t.Helper()
	if os.Getenv("SMFARM_UPDATE") != "" {
		if err := os.WriteFile(path, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s is out of date (%v); SMFARM_UPDATE=1 rewrites it", path, err)
	}
}

const parametersIntro = `# Parameters

Set any of these with ` + "`--set name=value`" + `, in a [sweep](sweeps.md) or in a [preset](presets.md). Any combination
in range is valid. [The model](model.md) explains them, and ` + "`smfarm describe`" + ` gives other presets' values.

<!-- generated: SMFARM_UPDATE=1 go test ./simcore -run ParametersPage -->
`

func TestParametersPageIsCurrent(t *testing.T) {
	h100 := design(t, "h100")
	page, section := []byte(parametersIntro), ""
	for _, p := range simcore.Parameters() {
		if p.Section != section {
			section = p.Section
			page = fmt.Appendf(page, "\n## %s\n\n| name | range | h100 | meaning |\n| --- | --- | --- | --- |\n", section)
		}
		page = fmt.Appendf(page, "| `%s` | %s | %s | %s |\n", p.Name, p.Range(), strings.TrimSpace(p.Text(&h100)+" "+p.Unit), p.Doc)
	}
	compareFile(t, "../docs/parameters.md", string(page))
}
