package dashboards

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/smfarm/smfarm/internal/testenv/fakegrafana"
	"github.com/smfarm/smfarm/store"
)

var source = store.Reader{
	Address: "127.0.0.1:5432", Database: "farm", User: "farm_reader", Password: "secret", ServerVersion: 150018,
	SSLMode: "verify-full", RootCertificate: "-----BEGIN CERTIFICATE-----",
}

func pushTo(t *testing.T, server *fakegrafana.Server, token string) error {
	return Push(t.Context(), Grafana{URL: server.URL, Token: token}, source)
}

func checkPushed(t *testing.T, server *fakegrafana.Server) {
	t.Helper()
	if len(server.Folders) != 1 || len(server.DataSources) != 1 || len(server.Dashboards) != 4 {
		t.Errorf("Grafana has %v, %v and %v", server.Folders, server.DataSources, server.Dashboards)
	}
	got := server.DataSources[dataSourceUID]
	if got.URL != source.Address || got.User != source.User || got.SecureJSONData.Password != source.Password ||
		got.JSONData.Database != source.Database || got.JSONData.PostgresVersion != 1500 ||
		got.JSONData.SSLMode != source.SSLMode || got.SecureJSONData.TLSCACert != source.RootCertificate {
		t.Errorf("data source = %+v", got)
	}
}

func TestPushIsSafeToRepeatWithTokenOrPassword(t *testing.T) {
	server := fakegrafana.Start(t)
	moved := source
	moved.Address = "127.0.0.1:1"
	if err := Push(t.Context(), Grafana{URL: server.URL, User: fakegrafana.User, Password: fakegrafana.Password}, moved); err != nil {
		t.Fatal(err)
	}
	if err := pushTo(t, server, fakegrafana.Token); err != nil {
		t.Fatal(err)
	}
	checkPushed(t, server)
}

func TestPushSurvivesLostAnswers(t *testing.T) {
	t.Parallel()
	server := fakegrafana.Start(t)
	seen := map[string]bool{}
	server.Disturb = func(w http.ResponseWriter, r *http.Request, serve http.Handler) bool {
		if r.Method != http.MethodPost || seen[r.URL.Path] {
			return false
		}
		seen[r.URL.Path] = true
		serve.ServeHTTP(httptest.NewRecorder(), r)
		w.WriteHeader(http.StatusBadGateway)
		return true
	}
	if err := pushTo(t, server, fakegrafana.Token); err != nil {
		t.Fatal(err)
	}
	checkPushed(t, server)
}

func TestPushHeedsRetryAfter(t *testing.T) {
	t.Parallel()
	server := fakegrafana.Start(t)
	open := time.Now().Add(time.Second)
	refused := 0
	server.Disturb = func(w http.ResponseWriter, _ *http.Request, _ http.Handler) bool {
		if time.Now().After(open) {
			return false
		}
		refused++
		w.Header().Set("Retry-After", "1")
		fakegrafana.Refuse(w, http.StatusTooManyRequests, "slow down")
		return true
	}
	if err := pushTo(t, server, fakegrafana.Token); err != nil || refused > 1 {
		t.Fatalf("error %v after %d refusals; want none after one", err, refused)
	}
	checkPushed(t, server)
}

func TestPushExplainsRefusals(t *testing.T) {
	for _, test := range []struct {
		name, token string
		prepare     func(*fakegrafana.Server)
		want        string
		requests    int // refusals are not retried
	}{
		{name: "wrong token", token: "glsa_wrong", want: "401 Unauthorized", requests: 1},
		{name: "viewer", token: fakegrafana.ViewerToken, want: "needs the Admin role", requests: 2},
		{name: "wrong path", token: fakegrafana.Token, want: "Is this the address of Grafana", requests: 0,
			prepare: func(s *fakegrafana.Server) { s.URL = strings.TrimSuffix(s.URL, "/grafana") }},
		{name: "redirect", token: fakegrafana.Token, want: "redirects to", requests: 1,
			prepare: func(s *fakegrafana.Server) {
				s.Disturb = func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
					http.Redirect(w, r, "/grafana/login", http.StatusFound)
					return true
				}
			}},
		{name: "name taken", token: fakegrafana.Token, want: "something else has its name", requests: 5,
			prepare: func(s *fakegrafana.Server) { s.DataSources["theirs"] = fakegrafana.DataSource{Name: "smfarm"} }},
		{name: "changed meanwhile", token: fakegrafana.Token, want: "version conflict", requests: 5,
			prepare: func(s *fakegrafana.Server) {
				s.Disturb = func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
					conflict := r.URL.Path == "/api/dashboards/db"
					if conflict {
						fakegrafana.Refuse(w, http.StatusPreconditionFailed, "The dashboard has been changed by someone else")
					}
					return conflict
				}
			}},
	} {
		t.Run(test.name, func(t *testing.T) {
			server := fakegrafana.Start(t)
			if test.prepare != nil {
				test.prepare(server)
			}
			err := pushTo(t, server, test.token)
			if err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), test.token) {
				t.Errorf("error = %v; want %q and no token", err, test.want)
			}
			if server.Requests != test.requests {
				t.Errorf("%d requests, want %d", server.Requests, test.requests)
			}
		})
	}
}
