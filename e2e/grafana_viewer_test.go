package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/smfarm/smfarm/internal/testenv"
	"github.com/smfarm/smfarm/internal/testenv/chromium"
	"github.com/smfarm/smfarm/internal/testenv/fakegrafana"
)

const (
	mostRows = 2600
	// A laptop's width less Grafana's side menu, and tall, as a table out of sight is not drawn.
	screenWidth, screenHeight = 1440 - 300, 2400
)

// A viewer opens the exported dashboards in Chromium with Grafana's own npm packages, through the
// scripts in testdata/grafana. It stands in for Grafana's server, and runs the SQL that they send.
type viewer struct {
	testing.TB
	tab    context.Context
	models map[string]string // the dashboards' JSON, by uid

	mu   sync.Mutex
	conn *pgx.Conn // as the data source's role
}

// A dashboard is what viewer.js reports of an open dashboard.
type dashboard struct {
	Variables map[string]string
	Panels    []panel
}

type panel struct {
	Type, Title string
	Rows        []row // from its query
	Seconds     float64
	Fields      []field // after transformations, units and links
	Text        string  // as drawn
	Overflow    int     // the pixels by which its table is too wide
}

type field struct {
	Name, Type, Link string
	Texts, Colors    []string
}

const viewerPage = `<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="viewer.css"><main></main>
<script>window.process = {env: {}}; window.require = () => ({}); window.grafanaBootData = {settings: {featureToggles: {}}, user: {}}</script>
<script src="viewer.js"></script>`

// bundleViewer returns a directory with the page and its scripts.
func bundleViewer(t testing.TB) string {
	packages, err := filepath.Abs(filepath.Join(cmp.Or(os.Getenv("SMFARM_GRAFANA_PACKAGES"), "testdata/grafana"), "node_modules"))
	must(t, err)
	if _, err := os.Stat(packages); err != nil {
		testenv.Missing(t, "needs Grafana's packages: run `npm ci` in e2e/testdata/grafana, or name such a directory in SMFARM_GRAFANA_PACKAGES")
	}
	dir := t.TempDir()
	execute(t, "env", "NODE_PATH="+packages, filepath.Join(packages, ".bin", "esbuild"), "testdata/grafana/viewer.js", "--outdir="+dir,
		"--bundle", "--global-name=viewer", "--jsx=automatic", "--loader:.ttf=empty", "--loader:.svg=empty",
		"--define:global=window", `--define:process.env.NODE_ENV="production"`,
		"--external:react-router-dom", "--external:@grafana/plugin-compat/*") // unused, and at odds with the other packages' versions
	must(t, os.WriteFile(filepath.Join(dir, "index.html"), []byte(viewerPage), 0o600))
	return dir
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
	v := &viewer{TB: u, conn: conn, models: map[string]string{}}
	paths, _ := u.run("dashboards", "export", u.TempDir())
	for path := range strings.Lines(paths) {
		text, err := os.ReadFile(strings.TrimSpace(path))
		must(u, err)
		v.models[strings.TrimSuffix(filepath.Base(path), ".json\n")] = string(text)
	}

	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServer(http.Dir(bundleViewer(u))))
	mux.HandleFunc("POST /query", v.serveQuery)
	server := httptest.NewServer(mux)
	u.Cleanup(server.Close)

	tab := chromium.NewTab(u)
	chromedp.ListenTarget(tab, func(event any) {
		if thrown, ok := event.(*runtime.EventExceptionThrown); ok {
			u.Error(thrown.ExceptionDetails.Error())
		}
	})
	v.tab = tab
	must(u, chromedp.Run(tab, chromedp.EmulateViewport(screenWidth, screenHeight), chromedp.Navigate(server.URL)))
	return v
}

// serveQuery answers with each column's name, its type in Grafana, and its values as text.
func (v *viewer) serveQuery(w http.ResponseWriter, r *http.Request) {
	v.mu.Lock()
	defer v.mu.Unlock()
	sql, _ := io.ReadAll(r.Body) // a statement that was cut short fails below
	results, err := v.conn.PgConn().Exec(context.Background(), string(sql)).ReadAll()
	if err != nil || len(results) != 1 || len(results[0].Rows) > mostRows {
		http.Error(w, fmt.Sprintf("%v, or too many rows, from:\n%s", err, sql), http.StatusBadRequest)
		return
	}
	type column struct {
		Name   string    `json:"name"`
		Type   string    `json:"type"`
		Values []*string `json:"values"`
	}
	columns := []column{}
	for i, description := range results[0].FieldDescriptions {
		c := column{Name: description.Name, Type: grafanaType(description.DataTypeOID)}
		for _, values := range results[0].Rows {
			var value *string
			if values[i] != nil {
				value = new(string(values[i]))
			}
			c.Values = append(c.Values, value)
		}
		columns = append(columns, c)
	}
	_ = json.NewEncoder(w).Encode(columns) // the script reports a broken answer
}

func grafanaType(oid uint32) string {
	switch oid {
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.Float4OID, pgtype.Float8OID, pgtype.NumericOID:
		return "number"
	case pgtype.TimestamptzOID:
		return "time"
	case pgtype.BoolOID:
		return "boolean"
	default:
		return "string"
	}
}

// open follows a link such as /d/smfarm-design?var-design=3. With SMFARM_SCREENSHOTS it saves a
// picture in that directory.
func (v *viewer) open(link string) dashboard {
	v.Helper()
	address, err := url.Parse(link)
	must(v, err)
	uid := filepath.Base(address.Path)
	d := v.call(fmt.Sprintf("viewer.open(%s, %q)", v.models[uid], address.RawQuery))
	if dir := os.Getenv("SMFARM_SCREENSHOTS"); dir != "" {
		var picture []byte
		must(v, chromedp.Run(v.tab, chromedp.FullScreenshot(&picture, 100)))
		must(v, os.WriteFile(filepath.Join(dir, time.Now().Format("150405.000-")+uid+".png"), picture, 0o644))
	}
	return d
}

// refresh lets the open dashboard's refresh interval pass.
func (v *viewer) refresh() dashboard { return v.call("viewer.refresh()") }

// openAll opens every dashboard with the given variables, and returns the panels of them all.
func (v *viewer) openAll(variables url.Values) (all dashboard) {
	v.Helper()
	for uid := range v.models {
		all.Panels = append(all.Panels, v.open("/d/"+uid+"?"+variables.Encode()).Panels...)
	}
	return all
}

// call also checks what must hold for every panel, whatever it shows.
func (v *viewer) call(script string) (d dashboard) {
	v.Helper()
	must(v, chromedp.Run(v.tab, chromedp.Evaluate(script, &d, func(p *runtime.EvaluateParams) *runtime.EvaluateParams {
		return p.WithAwaitPromise(true)
	})))
	for _, p := range d.Panels {
		if p.Overflow > 0 {
			v.Errorf("%q is %d pixels too wide for a laptop", p.Title, p.Overflow)
		}
		if p.Type == "xychart" && len(slices.DeleteFunc(slices.Clone(p.Fields), func(f field) bool { return f.Type != "number" })) < 2 {
			v.Errorf(`%q lacks two fields of numbers, and would show "Err"`, p.Title)
		}
		for _, f := range p.Fields {
			if strings.Contains(f.Name+f.Link, "${") || f.Type == "number" && strings.Contains(strings.Join(f.Texts, "|"), "  ") {
				v.Errorf("%q has a variable that was not expanded, or two spaces before a unit: %+v", p.Title, f)
			}
		}
	}
	return d
}

// panel returns the panel whose title begins as given.
func (d dashboard) panel(t testing.TB, title string) panel {
	t.Helper()
	i := slices.IndexFunc(d.Panels, func(p panel) bool { return strings.HasPrefix(p.Title, title) })
	if i < 0 {
		t.Fatalf("no panel asks %q", title)
	}
	return d.Panels[i]
}

func (p panel) field(t testing.TB, name string) field {
	t.Helper()
	i := slices.IndexFunc(p.Fields, func(f field) bool { return f.Name == name })
	if i < 0 {
		t.Fatalf("%q has no field %s: %+v", p.Title, name, p.Fields)
	}
	return p.Fields[i]
}
