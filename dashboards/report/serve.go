package report

import (
	"bytes"
	"errors"
	"fmt"
	"hash/fnv"
	"net/http"
	"strconv"
	"strings"

	"github.com/smfarm/smfarm/store"
)

// Handler serves a list of the campaigns, and at ?campaign=NAME each one's report.
// Both pages keep asking for themselves with If-None-Match, and update in place.
func Handler(db *store.Store) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		serve := serveIndex
		if r.URL.Query().Has("campaign") {
			serve = serveReport
		}
		w.Header().Set("Cache-Control", "no-store")
		switch err := serve(w, r, db); {
		case errors.Is(err, store.ErrNotFound):
			http.Error(w, "there is no such campaign", http.StatusNotFound)
		case err != nil:
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	})
}

type index struct {
	Version   string
	Campaigns []store.Progress
}

func serveIndex(w http.ResponseWriter, r *http.Request, db *store.Store) error {
	campaigns, err := db.List(r.Context(), false)
	if err != nil {
		return err
	}
	var state strings.Builder
	for _, c := range campaigns {
		fmt.Fprintln(&state, strconv.Quote(c.Name), c.State, c.Total, c.Done)
	}
	version := versionOf(state.String())
	if unchanged(w, r, version) {
		return nil
	}
	return send(w, "index", index{version, campaigns})
}

func serveReport(w http.ResponseWriter, r *http.Request, db *store.Store) error {
	query := r.URL.Query()
	// Postgres would refuse such bytes, which no campaign's name can have.
	name := strings.ReplaceAll(strings.ToValidUTF8(query.Get("campaign"), "?"), "\x00", "?")
	revision, err := db.FindRevision(r.Context(), name, 0)
	if err != nil {
		return err
	}
	progress, err := db.Progress(r.Context(), revision.ID)
	if err != nil {
		return err
	}
	// A large campaign's page has the results of only some designs, and asks for those that its reader selects.
	var wanted []int64
	for _, key := range []string{"design", "compare"} {
		if number, err := strconv.ParseInt(query.Get(key), 10, 62); err == nil {
			wanted = append(wanted, number)
		}
	}
	version := versionOf(fmt.Sprintln(revision.ID, revision.State, revision.Epoch, progress.Done, progress.Rate > 0, wanted))
	if unchanged(w, r, version) {
		return nil
	}
	p, err := newPage(r.Context(), db, revision, wanted)
	if err != nil {
		return err
	}
	p.Version = version
	return send(w, "report", p)
}

// versionOf returns an entity tag for a description of all that a page depends on.
func versionOf(state string) string {
	hash := fnv.New64()
	hash.Write([]byte(state))
	return fmt.Sprintf(`"%x"`, hash.Sum64())
}

// unchanged answers a reader who has this version already.
func unchanged(w http.ResponseWriter, r *http.Request, version string) bool {
	w.Header().Set("ETag", version)
	if r.Header.Get("If-None-Match") != version {
		return false
	}
	w.WriteHeader(http.StatusNotModified)
	return true
}

func send[Data any](w http.ResponseWriter, template string, data Data) error {
	var body bytes.Buffer
	if err := templates().ExecuteTemplate(&body, template, data); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = body.WriteTo(w) // a reader who has left needs no answer
	return nil
}
