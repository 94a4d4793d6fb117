package cli

import (
	"strings"
	"testing"

	"github.com/smfarm/smfarm/store"
)

func TestWithoutDatabaseFlag(t *testing.T) {
	for _, test := range []struct{ args, rest, url string }{
		{"smfarm worker --database a --jobs 2", "smfarm worker --jobs 2", "a"},
		{"smfarm --database=a status x --database b", "smfarm status x", "b"},
		{"smfarm status -- --database=a", "smfarm status -- --database=a", ""},
		{"smfarm list --database", "smfarm list --database", ""},
	} {
		rest, url := withoutDatabaseFlag(strings.Fields(test.args))
		if got := strings.Join(rest, " "); got != test.rest || url != test.url {
			t.Errorf("%s: got %q and %q", test.args, got, url)
		}
	}
}

func TestWhyWaiting(t *testing.T) {
	well, ill := store.Worker{ModelVersion: "2"}, store.Worker{ModelVersion: "2", Problem: "disk full"}
	outdated := store.Worker{ModelVersion: "1"}
	for _, test := range []struct {
		state   store.State
		workers []store.Worker
		want    string
	}{
		{store.Done, nil, ""},
		{store.Paused, []store.Worker{well}, `paused; ` + "`" + `smfarm resume -- '-it'\''s'`},
		{store.Running, nil, "no worker is running"},
		{store.Running, []store.Worker{outdated}, "no worker has model version 2"},
		{store.Running, []store.Worker{ill, outdated}, "disk full"},
		{store.Running, []store.Worker{ill, well, ill}, ""},
	} {
		got := whyWaiting(&store.Progress{Name: "-it's", State: test.state, ModelVersion: "2"}, test.workers)
		if !strings.HasPrefix(got, test.want) || test.want == "" && got != "" {
			t.Errorf("%s with %v: got %q, want %q", test.state, test.workers, got, test.want)
		}
	}
}
