package sweep

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/workload"
)

// load reads a sweep file of one workload, and returns the plan as a worker
// gets it: through JSON.
func load(t testing.TB, text string) *Plan {
	t.Helper()
	p, _, err := parse("s.yaml", []byte(text+"\nworkloads: saxpy"))
	if err != nil {
		t.Fatal(err)
	}
	data, err := json.Marshal(p)
	var stored Plan
	if err == nil {
		err = json.Unmarshal(data, &stored)
	}
	if err != nil || stored.Hash() != p.Hash() {
		t.Fatalf("the plan does not survive JSON: %v", err)
	}
	return &stored
}

func TestMistakesAreNamedWithTheirLines(t *testing.T) {
	const giant = "space:\n  dram_latency: {from: 1, to: 100000}\n  l2_latency: {from: 1, to: 100000}\n"
	for _, c := range []struct{ text, want string }{
		{"\nspcae: {}", `:2: unknown key "spcae"; did you mean "space"`},
		{"space:\nschedulers: [1]", `:2: schedulers is a parameter; indent it under space`},
		{"space:\n  schedulres: [1]", `:2: unknown parameter "schedulres"; did you mean "schedulers"`},
		{"space:\n  schedulers:\n  - 4\n  - 99", `:4: schedulers: 99 is out of range: 1 to 16`},
		{"space:\n  schedulers:\n    from: 1\n    to: 64", `:4: schedulers: .* 1 to 16`},
		{"space:\n  schedulers: {from: 1, to: 4, step: 0.5}", `:2: .*not a whole number`},
		{"space:\n  schedulers: {from: 1, to: 4, step: 0}", `:2: .*above 0`},
		{"space:\n  schedulers: {from: 1, to: 4, factor: 1}", `:2: .*factor above 1`},
		{"space:\n  schedulers: {from: 4, to: 1}", `:2: .*empty`},
		{"space:\n  schedulers: {form: 4, to: 1}", `:2: .*did you mean "from"`},
		{"space:\n  schedulers: []", `:2: schedulers has no values`},
		{"space:\n  policy: [lrr, gtp]", `:2: .*did you mean "gto"`},
		{"set: {l1_kb: [1, 2]}", `:1: l1_kb takes a single value`},
		{"\npreset: h10", `:2: unknown preset "h10"; did you mean "h100"`},
		{"\ncost: none.yaml", `:2: none.yaml: no such file`},
		{"workloads:\n- saxpy\n- kernels/mine.yaml", `:3: .*mine.yaml.*no such file`},
		{"workloads:\n- saxyp", `:2: .*did you mean "saxpy"`},
		{"workloads: [saxpy, saxpy]", `:1: two workloads are named`},
		{"workloads: [{workload: saxpy, weight: -1}]", `:1: weight: -1 is out of range`},
		{"workloads: []", `:1: the file lists no workloads`},
		{"\nspace: {variant: [fast]}", `:2: .*"fast"`},
		{"space: {schedulers: 1}\nconditions: {schedulers: 2}", `:2: schedulers already gets its value from space on line 1`},
		{"space: {sm_count: 1}\nchip_area_mm2: 500", `:2: sm_count already`},
		{"derive:\n  block_slots: warp_slot / 2", `:2: .*did you mean "warp_slots"`},
		{"derive:\n  block_slots: warp_slots\n  warp_slots: block_slots", `:2: .*circle`},
		{"\nwhere: [speedup > 1]", `:2: .*constraints`},
		{"\nwhere: [policy > 1]", `:2: .*word for a number`},
		{"\nwhere: [schedulers > 16]", `:2: where leaves no design`},
		{"conditions: {dram_latency: 9}\nwhere: [dram_latency > 1]", `:2: .*depends on the condition`},
		{"objectives:\n  maximize: [speed_up]", `:2: .*did you mean "speedup"`},
		{"search: {strategy: adaptiv, budget: 1}", `:1: .*did you mean "adaptive"`},
		{"search: {strategy: random}", `:1: .*needs a budget`},
		{"search: {budget: 10}", `:1: a budget needs`},
		{"search: {strategy: grid, budget: 4}", `:1: a budget needs`},
		{"search: {seed: 4}", `:1: a seed needs`},
		{"max_simulations: 0", `:1: max_simulations: 0 is out of range`},
		{"fidelity: exact\nset: {fidelity: sampled}", `:2: fidelity already gets its value on line 1`},
		{"score: total", `:1: unknown score "total"; did you mean "total_time"`},
		{"space: {dual_issue: [true, false]}\nwhere:\n  - ! dual_issue", `:3: .*put the expression in quotes`},
		{"space: {schedulers: [1, 4]}\nwhere:\n  - ! (schedulers > 1)", `:3: .*put the expression in quotes`},
		{"designs:\n- {name: a}\n- {name: a}", `:3: two designs`},
		{giant, `:1: 10000000000 simulations pass the limit of 1000000000.*max_simulations`},
		{giant + "  l1_latency: {from: 1, to: 10000}\n  dram_gbps: {from: 1, to: 100000}\nsearch: {strategy: random, budget: 1}", `:1: .*designs pass the limit`},
		{"naem: a\nspace: {schedulers: 0}", `(?s):1: unknown key.*:2: schedulers`},
	} {
		if !strings.Contains(c.text, "workloads") {
			c.text += "\nworkloads: saxpy"
		}
		_, _, err := parse("s.yaml", []byte(c.text))
		if !input.IsBad(err) || !regexp.MustCompile(`s\.yaml`+c.want).MatchString(err.Error()) {
			t.Errorf("%q:\n got %v\nwant %s", c.text, err, c.want)
		}
	}
	if p := load(t, giant+"max_simulations: 1e10"); p.Total != 1e10 {
		t.Errorf("with the limit raised, Total = %d", p.Total)
	}
}

func TestWhereMeansWhatWasTyped(t *testing.T) {
	const space = "designs: [{name: fast or small}, {name: other}]\nspace: {dual_issue: [true, false]}\nwhere:\n"
	for where, want := range map[string][]int64{
		`- "! dual_issue"`:                 {1, 3},
		`- not dual_issue`:                 {1, 3},
		`- design_name != 'fast or small'`: {2, 3},
	} {
		if got, _ := load(t, space+where).Page(0, 10); !slices.Equal(got, want) {
			t.Errorf("%s keeps the designs %v, want %v", where, got, want)
		}
	}
}

func TestVarsAreSetForTheBaselineToo(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "k.yaml"), []byte("vars: {batch: 1, rows: 2}\ngrid: batch * rows\nsynthetic: {}"), 0o600); err != nil {
		t.Fatal(err)
	}
	read := func(text string) (*Plan, error) {
		p, _, err := parse(filepath.Join(dir, "s.yaml"), []byte("workloads: [k.yaml, saxpy]\n"+text))
		return p, err
	}
	p, err := read("set: {rows: 8}\nconditions: {batch: {from: 1, to: 4, factor: 4}}\nspace: {schedulers: [1, 2]}")
	if err != nil {
		t.Fatal(err)
	}
	want := workload.Vars("").With("rows", 8).With("batch", 4)
	if design, base := p.Point(1, 1).Software.Vars, p.Baseline(1).Software.Vars; design != want || base != want {
		t.Errorf("the design has the vars %q and the baseline %q, want %q", design, base, want)
	}
	for text, want := range map[string]string{
		"space: {batch: [1, 2]}":                "s.yaml:2: batch is a var",
		"designs: [{name: a, set: {batch: 2}}]": "s.yaml:2: batch is a var",
		"conditions: {btach: [1]}":              `did you mean "batch"`,
		"conditions: {batch: [one]}":            `batch: "one" is not a number`,
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestSpellingsGiveOnePlan(t *testing.T) {
	want := load(t, "preset: a100\nset: {fidelity: sampled}\nspace:\n  policy: [lrr, gto]\n  simd_width: [8, 16, 32]\n  dual_issue: [false, true]\n  l1_usable: [0.1, 0.2, 0.3]")
	got := load(t, "\ufeffname: other\r\npreset: A100\r\nfidelity: Sampled\r\nspace:\r\n  policy: [LRR, Gto, lrr]\r\n"+
		"  simd_width: {from: '8', to: \"40\", factor: 2.0}\r\n  dual_issue: [no, 'TRUE']\r\n  l1_usable: {from: 0.1, to: 0.3, step: 0.1}")
	if got.Hash() != want.Hash() {
		t.Errorf("got %v, want %v", got.Space, want.Space)
	}
}

func TestPathsAreRelativeToTheFile(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "mes études")
	if err := os.CopyFS(dir, os.DirFS("testdata/relative")); err != nil {
		t.Fatal(err)
	}
	p, _, err := Load(filepath.Join(dir, "study.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	if p.Name != "study" || p.Base.Schedulers != 3 || p.Cost.Hash() == load(t, "").Cost.Hash() {
		t.Errorf("name %q, %d schedulers, coefficients %s", p.Name, p.Base.Schedulers, p.Cost.Hash())
	}
}

// uncommented is the template with every optional key switched on.
var uncommented = regexp.MustCompile(`(?m)^#(\w)`).ReplaceAllString(template, "$1")

func TestTemplateAndExamplesLoad(t *testing.T) {
	for _, text := range []string{template, uncommented} {
		if _, _, err := parse("sweep.yaml", []byte(text)); err != nil {
			t.Error(err)
		}
	}
	paths, _ := filepath.Glob("../../../examples/*.yaml")
	if len(paths) == 0 {
		t.Fatal("no examples found")
	}
	for _, path := range paths {
		if _, _, err := Load(path); err != nil {
			t.Error(err)
		}
	}
}

func TestSchemaHasTheKeysThatLoadReads(t *testing.T) {
	var root schema
	if err := json.Unmarshal(Schema(), &root); err != nil {
		t.Fatal(err)
	}
	for typ, s := range map[reflect.Type]schema{
		reflect.TypeFor[file]():           root,
		reflect.TypeFor[fileSearch]():     root.Properties["search"],
		reflect.TypeFor[fileObjectives](): root.Properties["objectives"],
		reflect.TypeFor[fileNamed]():      root.Properties["designs"].AnyOf[1],
		reflect.TypeFor[workloadEntry]():  root.Properties["workloads"].AnyOf[1].AnyOf[1],
		reflect.TypeFor[fileRange]():      root.Definitions["range"],
	} {
		var keys []string
		for field := range typ.Fields() {
			keys = append(keys, field.Tag.Get("yaml"))
		}
		if slices.Sort(keys); !slices.Equal(keys, slices.Sorted(maps.Keys(s.Properties))) {
			t.Errorf("%s has the keys %v, and its schema others", typ, keys)
		}
	}
	if s := root.Definitions["settings"].Properties["schedulers"]; s.Type != "integer" || *s.Maximum != 16 {
		t.Errorf("schedulers: %+v", s)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(uncommented)
	f.Add(everything + "workloads: [{workload: saxpy, weight: 2, name: x}]\nfinalists: 3\nfidelity: exact")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "/dev") || strings.Contains(text, "/proc") {
			t.Skip("a device is not the parser's business")
		}
		p, _, err := parse(filepath.Join("testdata", "s.yaml"), []byte(text))
		if err != nil {
			if !input.IsBad(err) {
				t.Errorf("not marked as bad input: %v", err)
			}
			return
		}
		if _, err := json.Marshal(p); err != nil {
			t.Fatal(err)
		}
		last := p.Size() - 1
		point := p.Point(last, p.ConditionCount()-1)
		if err := point.Config.Validate(); err != nil || len(p.Design(last).Values) != len(p.Columns()) {
			t.Errorf("the last design is malformed: %v", err)
		}
	})
}
