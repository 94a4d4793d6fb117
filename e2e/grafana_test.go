package e2e

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/smfarm/smfarm/internal/testenv/fakegrafana"
)

const awkwardName = `it's "5"; DROP VIEW designs; -- \" & #1+$x é`

// The designs with 4 warp slots cannot run, and those with one scheduler and 8 slots are left out.
var dashboardSweep = fmt.Sprintf(`
name: %q
preset: h100
workloads: [saxpy, reduce]
space: {schedulers: [1, 2, 4], warp_slots: [4, 8, 16, 64], alu_latency: [4, 16], policy: [lrr, gto]}
where: [schedulers > 1 or warp_slots > 8]
`, awkwardName)

// TestDashboards follows one farm from empty to a finished campaign.
func TestDashboards(t *testing.T) {
	t.Parallel()
	grafana := fakegrafana.Start(t)
	u := newUser(t)
	up := u.with("GRAFANA_TOKEN="+fakegrafana.Token).start("up", "--grafana", grafana.URL)
	up.await("is ready")
	v := newViewer(u, grafana)

	v.openAll(nil) // an empty farm is no error
	v.open("/d/smfarm-campaigns?var-campaign=")
	_, said := u.run("submit", u.write("sweep.yaml", dashboardSweep))
	if !strings.Contains(said, grafana.URL+"/d/smfarm-campaigns?var-campaign="+url.QueryEscape(awkwardName)) {
		t.Errorf("submit printed no link:\n%s", said)
	}
	if shown := v.refresh().Variables["campaign"]; shown != awkwardName {
		t.Errorf("a dashboard that was open before the first campaign shows %q", shown)
	}
	conclusion, _ := u.run("run", "sweep.yaml")
	want := u.outcome(awkwardName)

	// Pushing again must leave Grafana's session and password working.
	u.with("GRAFANA_PASSWORD="+fakegrafana.Password).run("dashboards", "push", "--grafana", grafana.URL)
	all := v.openAll(url.Values{"var-campaign": {awkwardName}, "var-workload": {"saxpy"}})
	for _, p := range all.Panels {
		if len(p.Rows) == 0 || p.Rows[0]["series"] == "no data" {
			t.Errorf("%q is empty", p.Title)
		}
	}
	c := dashboardCheck{t, v, all, where(want.Results, "status", "ok"), where(want.Designs, "status", "ok")}
	c.progress(len(want.Results))
	c.front()
	c.recommendation(conclusion)
	c.heatMap()
	c.oneDesign()
	c.latencyHiding()
	c.links()
	c.outage(u.localDatabase())

	u.run("run", u.write("scan.yaml", "{name: scan, preset: h100, workloads: [db_scan], space: {schedulers: [4]}}"))
	if roof := v.open("/d/smfarm-design?var-campaign=scan").panel(t, "Is it bound").Rows; len(where(roof, "series", "roof (peak)")) != 3 {
		t.Errorf("the roofline of a workload with no flops is %v", roof)
	}

	// The role's privileges must hold by themselves, since a session can undo its read-only default.
	_, err := v.conn.Exec(t.Context(), "SET default_transaction_read_only = off")
	must(t, err)
	for _, statement := range []string{"DELETE FROM workers", "DELETE FROM design", "SELECT FROM farm", "CREATE SCHEMA mine"} {
		if _, err := v.conn.Exec(t.Context(), statement); err == nil || !strings.Contains(err.Error(), "permission denied") {
			t.Errorf("Grafana's role runs %q: %v", statement, err)
		}
	}
	up.stop()
}

// A dashboardCheck compares the panels with what the commands print.
type dashboardCheck struct {
	*testing.T
	viewer           *viewer
	all              dashboard
	results, designs []row // those that ran
}

func (c dashboardCheck) rows(title string) []row { return c.all.panel(c, title).Rows }

// near allows for the order of a sum, and for parts that are stored as float32.
func (c dashboardCheck) near(what string, got, want float64) {
	c.Helper()
	if !(math.Abs(got-want) <= 1e-5*math.Abs(want)) {
		c.Errorf("%s: the panel has %v, the commands %v", what, got, want)
	}
}

// labelled returns the rows of the design with a label such as "schedulers=2 policy=gto".
func labelled(label string, rows []row) []row {
	return where(rows, strings.Fields(strings.ReplaceAll(label, "=", " "))...)
}

func (c dashboardCheck) progress(total int) {
	c.near("done", c.rows("How far is it?")[0].number("done"), float64(total))
	c.near("infeasible", sum(c.rows("What did not run"), "simulations"), float64(total-len(c.results)))
	if text := c.all.panel(c, "How far is it?").Text; !strings.Contains(text, "100%") {
		c.Errorf("the progress is drawn as %q", text)
	}
}

func (c dashboardCheck) front() {
	points, best := c.rows("What does speed cost in area?"), c.rows("Which designs are best?")
	c.near("points", float64(len(points)), float64(len(c.designs)+1))
	c.near("baseline", sum(where(points, "series", "baseline"), "speedup"), 1)
	c.near("best", float64(len(best)), float64(len(c.designs)-len(where(c.designs, "pareto", "false", "knee", "false"))))
	for _, point := range slices.Concat(points[:len(points)-1], best) {
		design := labelled(point["label"], c.designs)
		for _, column := range []string{"speedup", "area_mm2", "chip_area_mm2", "energy_j"} {
			if _, shown := point[column]; shown {
				c.near(point["label"]+" "+column, point.number(column), sum(design, column))
			}
		}
		if (point["series"] == "dominated") != (design[0]["pareto"] == "false" && design[0]["knee"] == "false") {
			c.Errorf("%s is drawn as %s", point["label"], point["series"])
		}
	}
	if baseline := c.all.panel(c, "What does speed cost in area?").field(c, "speedup baseline"); baseline.Texts[0] != "1 ×" || baseline.Colors[0] != "#D55E00" {
		c.Errorf("the baseline's point is %+v", baseline)
	}
}

func (c dashboardCheck) recommendation(terminal string) {
	unwrapped := strings.Join(strings.Fields(terminal), " ")
	for _, line := range c.rows("What should we build?") {
		if !strings.Contains(unwrapped, line["text"]) {
			c.Errorf("Grafana says %q, and the terminal:\n%s", line["text"], terminal)
		}
	}
}

func (c dashboardCheck) heatMap() {
	held := where(c.designs, "alu_latency", "16", "policy", "lrr")[0]["design"]
	for metric, rows := range map[string][]row{"energy_j": c.designs, "ipc": where(c.results, "workload", "saxpy")} {
		link := "/d/smfarm-design-space?var-workload=saxpy&var-x=schedulers&var-y=warp_slots&var-held=" + held + "&var-metric=" + metric
		heatMap := c.viewer.open(link).panel(c, "How do schedulers and warp_slots together change "+metric)
		for _, cell := range heatMap.Rows {
			design := where(rows, "schedulers", cell["x"], "warp_slots", cell["y"], "alu_latency", "16", "policy", "lrr")
			if len(design) > 0 || cell["value"] != "" {
				c.near("heat map of "+metric, cell.number("value"), mean(design, metric))
			}
		}
		var headings []string
		for _, f := range heatMap.Fields {
			headings = append(headings, f.Name)
		}
		if !slices.Equal(headings, []string{`warp_slots \ schedulers`, "1", "2", "4"}) {
			c.Errorf("the heat map's columns are %q", headings)
		}
		if first := heatMap.field(c, "1"); first.Texts[1] != "–" || first.Colors[1] != "#00000000" && first.Colors[1] != "rgba(0,0,0,0)" {
			c.Errorf("the design that was left out is drawn as %q in %s", first.Texts[1], first.Colors[1])
		}
	}
}

func (c dashboardCheck) oneDesign() {
	label := c.rows("Which designs are these?")[0]["label"]
	for _, result := range labelled(label, c.results) {
		of := func(title string) []row { return where(c.rows(title), "workload", result["workload"]) }
		c.near("cycles", sum(of("How does it compare with design 0?"), "cycles"), result.number("cycles"))
		c.near("cycles by kernel", sum(of("Which kernels take the time?"), "cycles"), result.number("cycles"))
		c.near("blocks", sum(of("What limits occupancy?"), "blocks_per_sm"), result.number("blocks_per_sm"))
		c.near("stalls", sum(of("Where do the schedulers' cycles go?"), "value"), 1)
		c.near("energy", sum(of("Where does the energy go?"), "value"), result.number("energy_j"))
	}
	saxpy := where(labelled(label, c.results), "workload", "saxpy")
	c.near("cycles by reason", sum(c.rows("Why do the two differ on saxpy?"), "design"), sum(saxpy, "cycles"))
	c.near("roofline", sum(where(c.rows("Is it bound"), "series", "saxpy"), "chip_gflops"), sum(saxpy, "chip_gflops"))
	c.near("area", sum(c.rows("Where does the area go?"), "area_mm2"), sum(labelled(label, c.designs), "chip_area_mm2"))
}

func (c dashboardCheck) latencyHiding() {
	held := labelled(c.rows("Which designs are these?")[0]["label"], c.designs)[0] // both variables pick the same first
	curve := where(c.rows("How many warps do more schedulers need?"), "series", "2")
	for i, slots := range []string{"8", "16", "64"} {
		rows := where(c.results, "workload", "saxpy", "schedulers", "2", "warp_slots", slots, "alu_latency", held["alu_latency"], "policy", held["policy"])
		c.near("resident warps", curve[i].number("resident_warps"), math.Round(mean(rows, "resident_warps")))
		c.near("latency hiding", curve[i].number("ipc"), mean(rows, "ipc"))
	}
}

// links follows each kind of link. saxpy is not the workload that a dashboard picks by itself.
func (c dashboardCheck) links() {
	for title, linked := range map[string]string{"Which designs are best?": "design", "What does speed cost in area?": "speedup dominated", "What did not run": "design"} {
		from := c.all.panel(c, title)
		got := c.viewer.open(from.field(c, linked).Link).Variables
		if got["campaign"] != awkwardName || got["design"] != from.Rows[0]["design"] || got["workload"] != cmp.Or(from.Rows[0]["workload"], "saxpy") {
			c.Errorf("the link of %v in %q leads to %v", from.Rows[0], title, got)
		}
	}
	if got := c.viewer.open(c.all.panel(c, "Which campaigns").field(c, "campaign").Link).Variables; got["campaign"] != awkwardName {
		c.Errorf("a campaign's link leads to %v", got)
	}
}

// outage moves the campaign's batches to two moments of yesterday, 100 seconds apart.
func (c dashboardCheck) outage(database string) {
	conn, err := pgx.Connect(c.Context(), database)
	must(c, err)
	defer conn.Close(c.Context())
	_, err = conn.Exec(c.Context(), `UPDATE batch SET stored_at = now() - interval '1 day' + scenario % 2 * interval '100 seconds'`)
	must(c, err)
	steps := c.viewer.open("/d/smfarm-campaigns").panel(c, "Has the rate held?").Rows
	c.near("rate", sum(steps, "simulated")*10, c.rows("How far is it?")[0].number("done"))
	if idle := where(steps, "simulated", "0"); len(steps) != 11 || len(idle) != 9 {
		c.Errorf("an outage is drawn as %v", steps)
	}
}
