// Package report writes a campaign as one self-contained HTML page.
//
// The page shows the views of the Grafana dashboards, from the same queries. Go
// draws the charts; a small script adds selection, brushing and the marks of the
// selected design. Its size is bounded whatever the size of the campaign.
//
// The package serves smfarm's own commands.
package report

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"html/template"
	"io"
	"io/fs"
	"net/http"
	"sync"

	"github.com/smfarm/smfarm/store"
)

// reloadSeconds is how often a served page of a running campaign fetches itself again.
const reloadSeconds = 30

//go:embed assets
var assets embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"style":  func() (template.CSS, error) { return inline[template.CSS]("style.css") },
		"script": func() (template.JS, error) { return inline[template.JS]("page.js", "space.js", "design.js") },
		"count":  count,
	}).ParseFS(assets, "assets/report.html"))
})

func inline[T ~string](names ...string) (T, error) {
	var text []byte
	for _, name := range names {
		data, err := fs.ReadFile(assets, "assets/"+name)
		if err != nil {
			return "", err
		}
		text = append(text, data...)
	}
	return T(text), nil
}

// Write writes the report of the named campaign as it stands.
func Write(ctx context.Context, w io.Writer, db *store.Store, campaign string) error {
	p, err := newPage(ctx, db, campaign)
	if err != nil {
		return err
	}
	return templates().ExecuteTemplate(w, "report", p)
}

// Handler serves a list of the campaigns, and at ?campaign=NAME each one's live report.
func Handler(db *store.Store) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body bytes.Buffer
		switch err := respond(&body, r, db); {
		case errors.Is(err, store.ErrNotFound):
			http.Error(w, err.Error(), http.StatusNotFound)
		case err != nil:
			http.Error(w, err.Error(), http.StatusInternalServerError)
		default:
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			w.Header().Set("Cache-Control", "no-store")
			_, _ = body.WriteTo(w) // a reader who has left needs no answer
		}
	})
}

func respond(w io.Writer, r *http.Request, db *store.Store) error {
	if query := r.URL.Query(); query.Has("campaign") {
		p, err := newPage(r.Context(), db, query.Get("campaign"))
		if err != nil {
			return err
		}
		if p.running {
			p.Data.ReloadSeconds = reloadSeconds
		}
		return templates().ExecuteTemplate(w, "report", p)
	}
	campaigns, err := db.List(r.Context(), false)
	if err != nil {
		return err
	}
	return templates().ExecuteTemplate(w, "index", campaigns)
}
