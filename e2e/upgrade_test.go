package e2e

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/farm/campaign/campaigntest"
	"github.com/smfarm/smfarm/internal/testenv"
	"github.com/smfarm/smfarm/simcore"
)

func stored(t *testing.T, name string) string {
	file, err := os.Open(filepath.Join("testdata", "v1", name+".gz"))
	must(t, err)
	defer file.Close()
	r, err := gzip.NewReader(file)
	must(t, err)
	text, err := io.ReadAll(r)
	must(t, err)
	return string(text)
}

func TestAFarmOfTheFirstReleaseOpensAndFinishes(t *testing.T) {
	t.Parallel()
	url := testenv.Postgres(t)
	campaigntest.SQL(t, url, stored(t, "database.sql"))
	u := newUser(t).with("SMFARM_DATABASE_URL=" + url)
	temporal := filepath.Join(u.dataDir, "temporal")
	must(t, os.MkdirAll(temporal, 0o700))
	must(t, os.WriteFile(filepath.Join(temporal, "state-v1.db"), []byte(stored(t, "temporal.db")), 0o600))
	must(t, os.WriteFile(filepath.Join(temporal, "current"), []byte("1.32.1 state-v1.db\n"), 0o600))

	watch := u.start("watch", "in flight")
	watch.await("waiting")
	up := u.start("up")
	if code := watch.wait(); code != 0 || !strings.Contains(watch.log(), "goes on as revision 2") {
		t.Fatalf("watch ended with status %d:\n%s", code, watch.log())
	}
	if strings.Contains(up.log(), "rebuilt") {
		t.Errorf("Temporal's state was not used:\n%s", up.log())
	}
	results := u.outcome("in flight").Results
	if len(where(results, "status", "ok", "model_version", simcore.ModelVersion)) != 16 || u.status("in flight").Reused != 0 {
		t.Errorf("not all 16 rows are new: %v", results)
	}

	for name, command := range map[string][]string{
		"results.jsonl":   {"results", "finished"},
		"designs.jsonl":   {"designs", "finished"},
		"in-flight.jsonl": {"results", "in flight", "--revision=1"},
	} {
		stdout, _ := u.run(append(command, "--format=jsonl")...)
		want, got := strings.Split(strings.TrimSpace(stored(t, name)), "\n"), strings.Split(strings.TrimSpace(stdout), "\n")
		if len(got) != len(want) {
			t.Fatalf("%q prints %d rows, and the release printed %d", command, len(got), len(want))
		}
		for i := range want {
			expectFields(t, name, []byte(want[i]), []byte(got[i]))
		}
	}
	u.run("report", "finished", "-o", "finished.html")
}

// expectFields compares JSON with what a release printed. Objects may have gained fields.
func expectFields(t *testing.T, path string, want, got json.RawMessage) {
	var wanted, found map[string]json.RawMessage
	if json.Unmarshal(want, &wanted) != nil || wanted == nil || json.Unmarshal(got, &found) != nil {
		if string(want) != string(got) {
			t.Errorf("%s is %s, and was %s", path, got, want)
		}
		return
	}
	delete(wanted, "config_hash") // it covers the parameters that were added since
	for key := range wanted {
		expectFields(t, path+"."+key, wanted[key], found[key])
	}
}
