package e2e

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"github.com/smfarm/smfarm/internal/farm/localfarm"
	"github.com/smfarm/smfarm/internal/testenv/fakegrafana"
)

// BenchmarkEfficiency compares a campaign with sim on the same simulations, and then with its own
// repetition under another name. The campaign's time includes creating, starting and stopping the farm.
func BenchmarkEfficiency(b *testing.B) {
	workloads := []string{"saxpy", "mandelbrot", "reduce"}
	axes := []string{
		"schedulers=1,2,4,8", "warp_slots=8,16,32,64", "simd_width=4,8,16,32", "alu_latency=2,4,8,16",
		"dram_latency=400,500,600,700,800,900,1000,1100,1200", "policy=lrr,gto,oldest", "l2_latency=200,260",
	}
	sweep := fmt.Sprintf("preset: h100\nworkloads: [%s]\nspace: {%s]}\n",
		strings.Join(workloads, ", "), strings.ReplaceAll(strings.Join(axes, "], "), "=", ": ["))
	sim := []string{"sim", "--preset", "h100", "--format", "csv"}
	for _, axis := range axes {
		sim = append(sim, "--set", axis)
	}
	for b.Loop() {
		u := newUser(b)
		var alone float64
		for _, workload := range workloads {
			alone += u.seconds(append(sim, workload)...)
		}
		first := u.seconds("run", u.write("first.yaml", "name: first\n"+sweep))
		again := u.seconds("run", u.write("again.yaml", "name: again\n"+sweep))
		b.ReportMetric(float64(u.status("first").Total), "simulations")
		b.ReportMetric(first, "run-s")
		b.ReportMetric(alone/first, "sim/run")
		b.ReportMetric(again/first, "repeat/run")
	}
}

func (u *user) seconds(args ...string) float64 {
	began := time.Now()
	u.run(args...)
	return time.Since(began).Seconds()
}

// BenchmarkMillion runs a million designs, no two of which share a timing, on a tiny kernel. The
// worker, Temporal (here, in the benchmark) and Postgres are separate processes, so that each has
// a cost of its own. SMFARM_BENCH_DIR names a new data directory that is kept, for BenchmarkPanels.
func BenchmarkMillion(b *testing.B) {
	const rows = 1_000_000
	for b.Loop() {
		u := newUser(b)
		u.dataDir = cmp.Or(os.Getenv("SMFARM_BENCH_DIR"), u.dataDir)
		u.write("tiny.yaml", "name: tiny\nsynthetic: {instructions: 8, intensity: 0.5}\ngrid: 2\nblock: 64\nlaunch: per_sm\n")
		u.write("million.yaml", `
name: million
preset: h100
workloads: [tiny.yaml]
space:
  schedulers: [1, 2, 3, 4]
  warp_slots: [2, 4]
  simd_width: [2, 4, 8, 16, 32]
  alu_latency: {from: 2, to: 26, step: 1}
  dram_latency: {from: 400, to: 1399, step: 1}
`)
		farm := localfarm.New(u.dataDir, b.Output())
		b.Cleanup(func() { must(b, farm.Close()) })
		database, err := farm.DatabaseURL(b.Context())
		must(b, err)
		temporal, err := farm.Temporal(b.Context())
		must(b, err)
		conn, err := pgx.Connect(b.Context(), database)
		must(b, err)
		defer conn.Close(b.Context())
		self, postmaster := strconv.Itoa(os.Getpid()), strings.Fields(read(b, u.dataDir, "postgres/data/postmaster.pid"))[0]

		worker := u.start("worker")
		workerPID := strconv.Itoa(worker.cmd.Process.Pid)
		u.run("submit", "million.yaml")
		began, idleTemporal := time.Now(), cpuSeconds(b, self)
		for state, done, tenth := "", 0, 1; state != "done"; time.Sleep(time.Second) {
			must(b, conn.QueryRow(b.Context(), "SELECT state, done FROM campaigns").Scan(&state, &done))
			if done >= tenth*rows/10 {
				b.Logf("%7d rows after %3.0f s: worker %3.0f MB, Temporal %3.0f MB, status in %.2f s", done, time.Since(began).Seconds(),
					megabytes(b, workerPID, "VmRSS:"), megabytes(b, self, "VmRSS:"), u.seconds("status", "million"))
				tenth++
			}
		}
		var batches, bytes float64
		must(b, conn.QueryRow(b.Context(), "SELECT count(*), pg_database_size(current_database()) FROM batches").Scan(&batches, &bytes))
		b.ReportMetric(time.Since(began).Seconds(), "run-s")
		b.ReportMetric(batches, "batches")
		b.ReportMetric(bytes/rows, "B/result")
		b.ReportMetric(megabytes(b, workerPID, "VmHWM:"), "worker-peak-MB")
		b.ReportMetric((cpuSeconds(b, self)-idleTemporal)*1e3/batches, "temporal-ms/batch")
		b.ReportMetric(cpuSeconds(b, workerPID)*1e6/rows, "worker-µs/row")
		b.ReportMetric(treeSeconds(b, postmaster)*1e6/rows, "postgres-µs/row")
		b.ReportMetric(float64(longestHistory(b, temporal)), "events")
	}
}

// BenchmarkPanels times status and every query of the dashboards on what BenchmarkMillion left.
func BenchmarkPanels(b *testing.B) {
	u, grafana := newUser(b), fakegrafana.Start(b)
	if u.dataDir = os.Getenv("SMFARM_BENCH_DIR"); u.dataDir == "" {
		b.Skip("needs the SMFARM_BENCH_DIR of BenchmarkMillion")
	}
	b.ReportMetric(u.seconds("status", "million"), "status-alone-s")
	u.with("GRAFANA_TOKEN="+fakegrafana.Token).start("up", "--grafana", grafana.URL).await("is ready")
	b.ReportMetric(u.seconds("status", "million"), "status-s")
	v := newViewer(u, grafana)
	panels := slices.Concat(v.openAll(nil).Panels, v.openAll(url.Values{"var-metric": {"ipc"}, "var-x": {"dram_latency"}, "var-y": {"alu_latency"}}).Panels)
	slices.SortFunc(panels, func(a, b panel) int { return cmp.Compare(b.Seconds, a.Seconds) })
	for _, p := range panels[:8] {
		b.Logf("%.2f s  %s", p.Seconds, p.Title)
	}
	b.ReportMetric(panels[0].Seconds, "slowest-panel-s")
}

func longestHistory(b *testing.B, options client.Options) (events int64) {
	c, err := client.DialContext(b.Context(), options)
	must(b, err)
	defer c.Close()
	runs, err := c.ListWorkflow(b.Context(), &workflowservice.ListWorkflowExecutionsRequest{PageSize: 1000})
	must(b, err)
	for _, run := range runs.GetExecutions() {
		described, err := c.DescribeWorkflowExecution(b.Context(), run.GetExecution().GetWorkflowId(), run.GetExecution().GetRunId())
		must(b, err)
		events = max(events, described.GetWorkflowExecutionInfo().GetHistoryLength())
	}
	return events
}

func read(b testing.TB, elem ...string) string {
	text, err := os.ReadFile(filepath.Join(elem...))
	must(b, err)
	return string(text)
}

func megabytes(b *testing.B, pid, key string) float64 {
	fields := strings.Fields(read(b, "/proc", pid, "status"))
	kilobytes, err := strconv.ParseFloat(fields[slices.Index(fields, key)+1], 64)
	must(b, err)
	return kilobytes / 1024
}

// processStat returns a process's parent, its own processor time, and that of its ended children.
func processStat(pid string) (parent string, own, children float64, err error) {
	const ticksPerSecond = 100
	text, err := os.ReadFile(filepath.Join("/proc", pid, "stat"))
	if err != nil {
		return "", 0, 0, err
	}
	fields := strings.Fields(string(text[strings.LastIndexByte(string(text), ')')+1:]))
	var ticks [4]float64
	_, err = fmt.Sscan(strings.Join(fields[11:15], " "), &ticks[0], &ticks[1], &ticks[2], &ticks[3])
	return fields[1], (ticks[0] + ticks[1]) / ticksPerSecond, (ticks[2] + ticks[3]) / ticksPerSecond, err
}

func cpuSeconds(b *testing.B, pid string) float64 {
	_, own, _, err := processStat(pid)
	must(b, err)
	return own
}

// treeSeconds is the processor time of a process and of its children, living or not.
func treeSeconds(b *testing.B, root string) (seconds float64) {
	entries, err := os.ReadDir("/proc")
	must(b, err)
	for _, entry := range entries {
		if parent, own, children, err := processStat(entry.Name()); err == nil && (entry.Name() == root || parent == root) {
			seconds += own + children
		}
	}
	return seconds
}
