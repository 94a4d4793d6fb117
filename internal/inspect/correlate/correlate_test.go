package correlate

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
)

// files are what the measurements name: a chain of n loads or of n multiplications, and a kernel launched twice.
var files = map[string]string{
	"loads.yaml": "{vars: {n: 1}, grid: n, block: 32, launch: per_sm, synthetic: {instructions: 16, mix: {load: 1}}}",
	"fma.yaml":   "{vars: {n: 1}, grid: n, block: 32, launch: per_sm, synthetic: {instructions: 400}}",
	"scale.yaml": "{ptx: k.ptx, kernel: scale, grid: 4, block: 64, registers: 8, args: [{u64: 0}], repeat: 2}",
	"app.yaml":   "{ptx: k.ptx, grid: 4, block: 64, launches: [{kernel: scale, args: [{u64: 0}], repeat: 2}, {kernel: other, grid: 90000}]}",
	"k.ptx":      ".version 8.0\n.target sm_80\n.address_size 64\n.entry _Z5scaleIfLi4EEvPT_(.param .u64 x) { ret; }\n.entry other() { ret; }\n",
}

func read(t testing.TB, text string, o Options) (*Measurements, error) {
	t.Helper()
	dir := t.TempDir()
	write := func(name, content string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for name, content := range files {
		write(name, content)
	}
	write("t.csv", text)
	return Read(t.Context(), filepath.Join(dir, "t.csv"), o)
}

func compare(t *testing.T, text string, o Options) *Report {
	t.Helper()
	m, err := read(t, text, o)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	report, err := m.Compare(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-9*math.Abs(b) }

func TestErrorsAndRanks(t *testing.T) {
	const rows = "workload,preset,alu_latency,cycles,warp_slots\nfma.yaml,a100,4,%v\nfma.yaml,a100,8,%v\nfma.yaml,a100,16,%v\nscale.yaml,a100,,9,1\n"
	own := compare(t, fmt.Sprintf(rows, 1, 1, 1), Options{}).Rows
	// The first is simulated 10% too slow, the second 80% too fast, which puts it last, and the third is right.
	r := compare(t, fmt.Sprintf(rows, own[0].Simulated/1.1, own[1].Simulated/0.2, own[2].Simulated), Options{})
	if !near(r.Rows[0].Error, 0.1) || !near(r.Rows[1].Error, -0.8) || !near(r.MeanError, 0.3) || !near(*r.RankCorrelation, 0.5) {
		t.Errorf("got %+v with a rank correlation of %v", r, *r.RankCorrelation)
	}
	if r.LeftOut != 1 || r.Rows[3].Status != simcore.Infeasible {
		t.Errorf("the row that cannot run is %+v", r.Rows[3])
	}
	var svg bytes.Buffer
	if err := r.Plot(&svg, "svg"); err != nil || !strings.Contains(svg.String(), "Mean error 30.0%") {
		t.Errorf("the plot lacks its title: %v", err)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		"workload,preset,n,clock_mhz,seconds\nfma.yaml,a100,1024,1410.5,0.0012345\n",
		"\ufeffMy GPU, in May\r\n\r\n Workload , Preset,n,Clock MHz,Time (ms),remark\r\n,,,,\r\n\"fma.yaml\",A100,\"1,024\",\"1,410.5\",1.2345,\"warm, idle\"\r\n",
		"sep=;\nworkload;preset;n;clock_mhz;time_us;\nfma.yaml;a100;1024;1.410,5;1\u00a0234,5;\n",
		"# cycles,seconds\n\tworkload\tpreset\tn\tclock_mhz\tcycles\tseconds\n0\tfma.yaml\ta100\t1024\t1410,5\t\t1,2345E-03\n",
	} {
		m, err := read(t, text, Options{})
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := m.list[0]; len(m.list) != 1 || got.unit != Seconds || !near(got.value, 0.0012345) || got.design.At(0).Label != "a100 n=1024 clock_mhz=1410.5" {
			t.Errorf("%q: got %v %s on %s", text, got.value, got.unit, got.design.At(0).Label)
		}
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"workload,time\nfma.yaml,1":                       "t.csv: no line names the columns",
		"\nkernel,cycles\nfma.yaml,1":                     `t.csv:2: the header has no column "workload"`,
		"workload,cycles\n":                               "t.csv:1: no measurement",
		"workload,cycles,Cycles\nfma.yaml,1,2":            "t.csv:1: two columns",
		"workload,cycles,shedulers\nfma.yaml,1,2":         `t.csv:1: unknown column "shedulers"; did you mean "schedulers"?`,
		"workload,cycles\n\nfma.yaml,1,234":               "t.csv:3: the row has 3 cells",
		"workload,cycles\nfma.yaml,0":                     "t.csv:2: cycles: 0 is out of range",
		"workload,cycles\nfma.yaml,":                      "t.csv:2: the row has neither",
		"workload,cycles\nfma.yaml,\"1":                   "t.csv:2: extraneous or missing",
		"workload;time_ms\nfma.yaml;1,234":                "t.csv:2: time_ms: 1,234 is ambiguous: write 1234 or 1.2340",
		"workload,cycles\nfmma.yaml,1":                    `did you mean "fma.yaml"?`,
		"workload,cycles,preset\nfma.yaml,1,h10":          `t.csv:2: unknown preset "h10"`,
		"workload,cycles,n\nfma.yaml,1,2\nscale.yaml,1,2": `t.csv:3: unknown parameter "n"`,
		"ID,Kernel Name,Duration\n0,other(int),1":         `t.csv:1: no workload launches ["other(int)"]`,
	} {
		if _, err := read(t, text, Options{}); !input.IsBad(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

const (
	launchOf = `"void scale<float, (int)4>(T1 *)","(64, 1, 1)",`
	details  = `==PROF== Connected to process 7 (/home/me/app)
it's "done"
"ID","Kernel Name","Block Size","Grid Size","Section Name","Metric Name","Metric Unit","Metric Value","Rule Name"
"0",` + launchOf + `"(2, 2, 1)","GPU Speed Of Light Throughput","SM Frequency","cycle/nsecond","1.09",
"0",` + launchOf + `"(2, 2, 1)","GPU Speed Of Light Throughput","Elapsed Cycles","cycle","2,000",
"0",` + launchOf + `"(2, 2, 1)","SpeedOfLight","","","","SOLBottleneck"
"1",` + launchOf + `"(2, 2, 1)","GPU Speed Of Light Throughput","SM Frequency","Ghz","1.09",
"1",` + launchOf + `"(2, 2, 1)","GPU Speed Of Light Throughput","Elapsed Cycles","cycle","4,000",
"2",` + launchOf + `"(9, 1, 1)","GPU Speed Of Light Throughput","Elapsed Cycles","cycle","90,000",
"3","other","(1, 1, 1)","(1, 1, 1)","GPU Speed Of Light Throughput","Elapsed Cycles","cycle","1",
`
	rawPage = `"ID","Kernel Name","Block Size","Grid Size","gpc__cycles_elapsed.max","gpu__time_duration.sum"
"","","","","cycle","usecond"
"0",` + launchOf + `"(4, 1, 1)","3,000","2.7523"
`
)

func TestNsightComputeGivesTheMeanLaunchAtItsClock(t *testing.T) {
	twice := compare(t, "workload,cycles,clock_mhz\nscale.yaml,1,1090", Options{}).Rows[0].Simulated
	for _, text := range []string{details, rawPage} {
		r := compare(t, text, Options{})
		if row := r.Rows[0]; len(r.Rows) != 1 || row.Name != "scale<float, 4>" || row.Measured != 3000 || row.Simulated != twice/2 || row.Design != "h100 clock_mhz=1090" {
			t.Errorf("got %+v, want half of %v cycles against 3000", r.Rows, twice)
		}
	}
	if m, _ := read(t, details, Options{}); len(m.Notes) != 2 {
		t.Errorf("the launch of another size and the other kernel are noted as %q", m.Notes)
	}
}

func TestNsightComputeFindsEachKernelOfAnApplication(t *testing.T) {
	m, err := read(t, details, Options{})
	if err != nil {
		t.Fatal(err)
	}
	app := filepath.Join(filepath.Dir(m.Paths[0]), "app.yaml")
	o := Options{Workloads: []string{app}, Settings: []string{"clock_mhz=1000"}}
	rows, whole := compare(t, details, o).Rows, compare(t, "workload,cycles,clock_mhz\napp.yaml,1,1000", Options{}).Rows[0]
	if len(rows) != 2 || rows[1].Name != "other" || rows[1].Simulated < 10*rows[0].Simulated || !near(2*rows[0].Simulated+rows[1].Simulated, whole.Simulated) {
		t.Errorf("got %+v, want them to add up to %v cycles", rows, whole.Simulated)
	}
}

func TestFitFindsTheValuesThatMadeTheTimes(t *testing.T) {
	const rows = "workload,n,cycles\nloads.yaml,1,%v\nfma.yaml,1,%v\nloads.yaml,2,%v\nfma.yaml,2,%v\nloads.yaml,4,%v\nfma.yaml,4,%v\n"
	var times []any
	board := Options{Preset: "a100", Settings: []string{"sm_count=4", "dram_latency=900", "alu_latency=7"}}
	for _, row := range compare(t, strings.ReplaceAll(rows, "%v", "1"), board).Rows {
		times = append(times, row.Simulated)
	}
	m, err := read(t, fmt.Sprintf(rows, times...), Options{Preset: "a100", Settings: board.Settings[:1]})
	if err != nil {
		t.Fatal(err)
	}
	r, err := m.Fit(t.Context(), []string{"dram_latency", "alu_latency"})
	if err != nil {
		t.Fatal(err)
	}
	if c := r.Fit.Preset.Config; math.Abs(float64(c.DRAMLatency)-900) > 20 || c.ALULatency != 7 || c.SMCount != 4 || r.Fit.HeldOutError > 0.02 || r.Fit.HeldOutErrorBefore < 0.1 {
		t.Errorf("got %+v", r.Fit.Parameters)
	}

	// The held-out rows have no say in the fit.
	for i, row := range r.Rows {
		if row.HeldOut {
			m.list[i].value *= 1.0001
		}
	}
	if again, err := m.Fit(t.Context(), []string{"dram_latency", "alu_latency"}); err != nil || again.Fit.FittedError != r.Fit.FittedError || again.Fit.HeldOutError == r.Fit.HeldOutError {
		t.Errorf("got %+v, %v", again.Fit, err)
	}
	for name, want := range map[string]string{"sm_count": "is set for this row", "policy": "no number", "dram_latncy": "did you mean"} {
		if _, err := m.Fit(t.Context(), []string{name}); !input.IsBad(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("fitting %s: got %v, want %s", name, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(details)
	f.Add("title\nworkload;preset;n;time_us\nfma.yaml;a100;1.024;1 234,5\n")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "/dev") || strings.Contains(text, "/proc") {
			t.Skip("a device is not the parser's business")
		}
		if _, err := read(t, text, Options{}); err != nil && !input.IsBad(err) {
			t.Errorf("not marked as bad input: %v", err)
		}
	})
}
