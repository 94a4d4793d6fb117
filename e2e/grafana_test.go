package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/smfarm/smfarm/internal/testenv/fakegrafana"
)

const mostRows = 2600

// A board is what the test needs of an exported dashboard.
type board struct {
	Templating struct {
		List []struct{ Name, Type, Query string }
	}
	Panels []struct {
		Title           string
		Targets         []struct{ RawSQL string }
		Transformations []struct {
			Options struct{ Include struct{ Names []string } }
		}
	}
}

// A viewer does what Grafana does for somebody who opens the dashboards.
type viewer struct {
	testing.TB
	conn    *pgx.Conn
	boards  []board
	seconds map[string]float64 // the longest that each panel or variable took
}

// newViewer connects with the data source that was pushed to grafana.
func newViewer(u *user, grafana *fakegrafana.Server) *viewer {
	source := grafana.DataSources["smfarm"]
	address := url.URL{
		Scheme: "postgres", User: url.UserPassword(source.User, source.SecureJSONData.Password),
		Host: source.URL, Path: source.JSONData.Database, RawQuery: "sslmode=" + source.JSONData.SSLMode,
	}
	conn, err := pgx.Connect(u.Context(), address.String())
	must(u, err)
	v := &viewer{TB: u, conn: conn, seconds: map[string]float64{}}
	paths, _ := u.run("dashboards", "export", u.TempDir())
	for path := range strings.Lines(paths) {
		text, err := os.ReadFile(strings.TrimSpace(path))
		must(u, err)
		var b board
		must(u, json.Unmarshal(text, &b))
		v.boards = append(v.boards, b)
	}
	return v
}

var sqlString = regexp.MustCompile(`\$\{(\w+):sqlstring\}`)

// query expands variables as Grafana's documentation says: in single quotes, with inner ones doubled.
func (v *viewer) query(name, sql string, vars map[string]string) (columns []string, rows []row) {
	v.Helper()
	if strings.Contains(sqlString.ReplaceAllString(sql, ""), "$") {
		v.Fatalf("a variable or macro is not quoted in:\n%s", sql)
	}
	sql = sqlString.ReplaceAllStringFunc(sql, func(match string) string {
		return "'" + strings.ReplaceAll(vars[sqlString.FindStringSubmatch(match)[1]], "'", "''") + "'"
	})
	began := time.Now()
	results, err := v.conn.PgConn().Exec(v.Context(), sql).ReadAll()
	if err != nil || len(results) != 1 || len(results[0].Rows) > mostRows {
		v.Fatalf("%v, or too many rows, from:\n%s", err, sql)
	}
	v.seconds[name] = max(v.seconds[name], time.Since(began).Seconds())
	for _, field := range results[0].FieldDescriptions {
		columns = append(columns, field.Name)
	}
	for _, values := range results[0].Rows {
		r := row{}
		for i, value := range values {
			r[columns[i]] = string(value)
		}
		rows = append(rows, r)
	}
	return columns, rows
}

// open returns the rows of every panel by title. A variable that is not chosen takes its first value.
func (v *viewer) open(chosen map[string]string) map[string][]row {
	v.Helper()
	panels := map[string][]row{}
	for _, b := range v.boards {
		vars := map[string]string{}
		for _, variable := range b.Templating.List {
			if variable.Type == "custom" {
				vars[variable.Name], _, _ = strings.Cut(variable.Query, ",")
			} else if columns, rows := v.query(variable.Name, variable.Query, vars); len(rows) > 0 {
				vars[variable.Name] = rows[0][columns[0]]
			}
			maps.Copy(vars, chosen)
		}
		for _, panel := range b.Panels {
			columns, rows := v.query(panel.Title, panel.Targets[0].RawSQL, vars)
			for _, wanted := range panel.Transformations[0].Options.Include.Names {
				if len(rows) > 0 && !slices.Contains(columns, wanted) {
					v.Errorf("%q expects the column %s, and gets %v", panel.Title, wanted, columns)
				}
			}
			panels[panel.Title] = rows
		}
	}
	return panels
}

func TestDashboardsShowWhatTheCommandsDo(t *testing.T) {
	t.Parallel()
	const name = `it's "5"; DROP VIEW designs; -- \ é`
	grafana := fakegrafana.Start(t)
	u := newUser(t)
	up := u.with("GRAFANA_TOKEN="+fakegrafana.Token).start("up", "--grafana", grafana.URL)
	up.await("is ready")
	v := newViewer(u, grafana)
	v.open(nil) // an empty farm is no error

	_, said := u.run("submit", u.write("sweep.yaml", fmt.Sprintf(`
name: %q
preset: h100
workloads: [saxpy, reduce]
space: {schedulers: [1, 2, 4], warp_slots: [4, 8, 16, 64], alu_latency: [4, 16], policy: [lrr, gto]}
`, name)))
	if !strings.Contains(said, grafana.URL+"/d/smfarm-campaigns?var-campaign="+url.QueryEscape(name)) {
		t.Errorf("submit printed no link:\n%s", said)
	}
	u.run("watch", name)
	want := u.outcome(name)
	results, designs := where(want.Results, "status", "ok"), where(want.Designs, "status", "ok")

	// Pushing again must leave Grafana's session and password working.
	u.with("GRAFANA_PASSWORD="+fakegrafana.Password).run("dashboards", "push", "--grafana", grafana.URL)
	panels := v.open(map[string]string{"workload": "saxpy"})
	for title, rows := range panels {
		if len(rows) == 0 {
			t.Errorf("%q is empty", title)
		}
	}
	within := func(tolerance float64) func(string, float64, float64) {
		return func(what string, got, want float64) {
			t.Helper()
			if !(math.Abs(got-want) <= tolerance*math.Abs(want)) {
				t.Errorf("%s: the panel has %v, the commands %v", what, got, want)
			}
		}
	}
	equal, near := within(0), within(1e-5) // sums differ by their order, and parts are stored as float32

	equal("done", panels["How far is it?"][0].number("done"), float64(len(want.Results)))
	equal("infeasible", sum(panels["What did not run, and why?"], "simulations"), float64(len(want.Results)-len(results)))
	near("rate", sum(panels["Has the rate held?"], "simulated")*10, float64(len(want.Results)))

	points := panels["What does speed cost in area?"]
	equal("points", float64(len(points)), float64(len(designs)+1))
	equal("baseline", sum(where(points, "series", "baseline"), "speedup"), 1)
	equal("front", float64(len(panels["Which designs are best?"])), float64(len(where(designs, "pareto", "true"))))
	labelled := func(label string, rows []row) []row {
		return where(rows, strings.Fields(strings.ReplaceAll(label, "=", " "))...)
	}
	for _, point := range slices.Concat(points[:len(points)-1], panels["Which designs are best?"]) {
		design := labelled(point["label"], designs)
		for _, column := range []string{"speedup", "area_mm2", "chip_area_mm2", "energy_j"} {
			equal(point["label"]+" "+column, point.number(column), sum(design, column))
		}
		if (point["series"] != "dominated") != (design[0]["pareto"] == "true") {
			t.Errorf("%s is drawn as %s", point["label"], point["series"])
		}
	}
	for metric, rows := range map[string][]row{"speedup": designs, "energy_j": designs, "ipc": where(results, "workload", "saxpy")} {
		panels := v.open(map[string]string{"workload": "saxpy", "metric": metric, "x": "warp_slots", "y": "policy", "axis": "schedulers"})
		for _, cell := range panels["How do $x and $y together change $metric?"] {
			near("heat map of "+metric, cell.number("value"), mean(where(rows, "warp_slots", cell["x"], "policy", cell["y"]), metric))
		}
		for _, bar := range panels["What does $axis do to $metric?"] {
			near("effect on "+metric, bar.number("mean"), mean(where(rows, "schedulers", bar["setting"]), metric))
		}
	}

	label := panels["Which designs are these?"][0]["label"]
	for _, result := range labelled(label, results) {
		of := func(title string) []row { return where(panels[title], "workload", result["workload"]) }
		equal("cycles", sum(of("How does it compare with design $other?"), "cycles"), result.number("cycles"))
		equal("blocks", sum(of("What limits occupancy?"), "blocks_per_sm"), result.number("blocks_per_sm"))
		near("stalls", sum(of("Where do the schedulers' cycles go?"), "value"), 1)
		near("energy", sum(of("Where does the energy go?"), "value"), result.number("energy_j"))
	}
	saxpy := where(labelled(label, results), "workload", "saxpy")
	near("cycles by reason", sum(panels["Why do the two differ on $workload?"], "design"), sum(saxpy, "cycles"))
	equal("roofline", sum(where(panels["Is it bound by arithmetic or by bandwidth?"], "series", "saxpy"), "chip_gflops"), sum(saxpy, "chip_gflops"))
	near("area", sum(panels["Where does the area go?"], "area_mm2"), sum(labelled(label, designs), "chip_area_mm2"))
	curve := where(panels["How many warps do more schedulers need?"], "series", "2")
	for i, slots := range []string{"8", "16", "64"} {
		rows := where(results, "workload", "saxpy", "schedulers", "2", "warp_slots", slots)
		equal("resident warps", curve[i].number("resident_warps"), math.Round(mean(rows, "resident_warps")))
		near("latency hiding", curve[i].number("ipc"), mean(rows, "ipc"))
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
