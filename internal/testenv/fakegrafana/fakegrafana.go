// Package fakegrafana is a server for tests that follows Grafana's documented HTTP API for folders,
// data sources and dashboards. Like Grafana 13, it has no routes by numeric id.
package fakegrafana

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

// The credentials that the server accepts.
const (
	Token       = "glsa_admin"
	ViewerToken = "glsa_viewer"
	User        = "admin"
	Password    = "p@ss word"
)

// A DataSource is what a client stored under one uid.
type DataSource struct {
	UID, Name, Type, Access, URL, User string
	JSONData                           struct {
		Database, SSLMode string
		PostgresVersion   int
	}
	SecureJSONData struct{ Password, TLSCACert string }
}

// A Dashboard is what a client stored under one uid.
type Dashboard struct {
	Title, Folder string
	Version       int
}

// A Server holds what was pushed to it. Read its fields only between requests.
type Server struct {
	URL         string
	Folders     map[string]string // titles by uid
	DataSources map[string]DataSource
	Dashboards  map[string]Dashboard
	Requests    int
	// Disturb, if set, sees each authorised request first, and returns true if it has answered.
	Disturb func(w http.ResponseWriter, r *http.Request, serve http.Handler) bool

	mu sync.Mutex
}

// Start serves under the path /grafana until the test ends.
func Start(t testing.TB) *Server {
	s := &Server{Folders: map[string]string{}, DataSources: map[string]DataSource{}, Dashboards: map[string]Dashboard{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/folders/{uid}", s.getFolder)
	mux.HandleFunc("POST /api/folders", s.createFolder)
	mux.HandleFunc("GET /api/datasources/uid/{uid}", s.getDataSource)
	mux.HandleFunc("POST /api/datasources", s.putDataSource)
	mux.HandleFunc("PUT /api/datasources/uid/{uid}", s.putDataSource)
	mux.HandleFunc("POST /api/dashboards/db", s.saveDashboard)
	server := httptest.NewServer(http.StripPrefix("/grafana", s.authorise(mux)))
	t.Cleanup(server.Close)
	s.URL = server.URL + "/grafana"
	return s
}

// Refuse answers as Grafana does when it refuses a request.
func Refuse(w http.ResponseWriter, status int, message string) {
	answer(w, status, struct {
		Message string `json:"message"`
	}{message})
}

func answer[Body any](w http.ResponseWriter, status int, body Body) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may have gone
}

type identity struct {
	ID  int    `json:"id"`
	UID string `json:"uid"`
}

func (s *Server) authorise(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.Requests++
		user, password, _ := r.BasicAuth()
		switch header := r.Header.Get("Authorization"); {
		case header == "Bearer "+ViewerToken:
			Refuse(w, http.StatusForbidden, "You'll need additional permissions to perform this action")
		case header != "Bearer "+Token && (user != User || password != Password):
			Refuse(w, http.StatusUnauthorized, "Unauthorized")
		case s.Disturb == nil || !s.Disturb(w, r, next):
			next.ServeHTTP(w, r)
		}
	})
}

func (s *Server) getFolder(w http.ResponseWriter, r *http.Request) {
	if s.Folders[r.PathValue("uid")] == "" {
		Refuse(w, http.StatusNotFound, "folder not found")
		return
	}
	answer(w, http.StatusOK, identity{1, r.PathValue("uid")})
}

func (s *Server) createFolder(w http.ResponseWriter, r *http.Request) {
	var folder struct{ UID, Title string }
	switch {
	case json.NewDecoder(r.Body).Decode(&folder) != nil || folder.Title == "":
		Refuse(w, http.StatusBadRequest, "bad request data")
	case s.Folders[folder.UID] != "":
		Refuse(w, http.StatusConflict, "a folder with the same uid already exists")
	default:
		s.Folders[folder.UID] = folder.Title
		answer(w, http.StatusOK, identity{1, folder.UID})
	}
}

func (s *Server) getDataSource(w http.ResponseWriter, r *http.Request) {
	if _, ok := s.DataSources[r.PathValue("uid")]; !ok {
		Refuse(w, http.StatusNotFound, "Data source not found")
		return
	}
	answer(w, http.StatusOK, identity{1, r.PathValue("uid")})
}

func (s *Server) putDataSource(w http.ResponseWriter, r *http.Request) {
	var source DataSource
	if json.NewDecoder(r.Body).Decode(&source) != nil || source.Name == "" || source.Type == "" || source.Access == "" {
		Refuse(w, http.StatusBadRequest, "bad request data")
		return
	}
	for uid, other := range s.DataSources {
		if uid != r.PathValue("uid") && (other.Name == source.Name || uid == source.UID) {
			Refuse(w, http.StatusConflict, "data source with the same name already exists")
			return
		}
	}
	s.DataSources[source.UID] = source
	answer(w, http.StatusOK, identity{1, source.UID})
}

func (s *Server) saveDashboard(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Dashboard struct {
			UID, Title string
			Version    int
		}
		FolderUID string
		Overwrite bool
	}
	err := json.NewDecoder(r.Body).Decode(&request)
	model := request.Dashboard
	old := s.Dashboards[model.UID]
	switch {
	case err != nil || model.Title == "" || len(model.UID) > 40:
		Refuse(w, http.StatusBadRequest, "bad request data")
	case s.Folders[request.FolderUID] == "":
		Refuse(w, http.StatusBadRequest, "folder not found")
	case old.Version != model.Version && !request.Overwrite:
		Refuse(w, http.StatusPreconditionFailed, "The dashboard has been changed by someone else")
	default:
		s.Dashboards[model.UID] = Dashboard{model.Title, request.FolderUID, old.Version + 1}
		answer(w, http.StatusOK, identity{1, model.UID})
	}
}
