// Package report writes a campaign as one self-contained HTML page.
//
// Go writes the words and chooses what is compared; the page's script draws the charts from that
// data, at the width of the reader's screen. The page's size is bounded whatever the campaign's.
//
// The package serves smfarm's own commands.
package report

import (
	"context"
	"embed"
	"html/template"
	"io"
	"io/fs"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/smfarm/smfarm/store"
)

//go:embed assets
var assets embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"style":  func() (template.CSS, error) { return inline[template.CSS](".css", "style") },
		"script": func(names ...string) (template.JS, error) { return inline[template.JS](".js", names...) },
		"count":  humanize.Comma,
	}).ParseFS(assets, "assets/report.html"))
})

func inline[T ~string](extension string, names ...string) (T, error) {
	var text []byte
	for _, name := range names {
		data, err := fs.ReadFile(assets, "assets/"+name+extension)
		if err != nil {
			return "", err
		}
		text = append(text, data...)
	}
	return T(text), nil
}

// Write writes the report of the named campaign as it stands.
func Write(ctx context.Context, w io.Writer, db *store.Store, campaign string) error {
	revision, err := db.FindRevision(ctx, campaign, 0)
	if err != nil {
		return err
	}
	p, err := newPage(ctx, db, revision, nil)
	if err != nil {
		return err
	}
	return templates().ExecuteTemplate(w, "report", p)
}
