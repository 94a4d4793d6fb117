package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const module = "github.com/smfarm/smfarm"

// The program is built in a module of its own, as a user's is. output.txt is what it printed with
// the first release.
func TestAProgramForTheFirstReleaseStillRuns(t *testing.T) {
	t.Parallel()
	_, err := install() // which tells go test that the result depends on every file
	must(t, err)
	clone, err := filepath.Abs("..")
	must(t, err)
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/release1")))
	execute(t, "cp", "../go.mod", "../go.sum", dir)
	execute(t, "go", "-C", dir, "mod", "edit", "-module=example.com/user", "-require="+module+"@v0.0.0", "-replace="+module+"="+clone)
	execute(t, "go", "-C", dir, "build", "-o", "program")

	want, err := os.ReadFile(filepath.Join(dir, "output.txt"))
	must(t, err)
	if diff := cmp.Diff(string(want), execute(t, filepath.Join(dir, "program"))); diff != "" {
		t.Errorf("the output differs (-release +now):\n%s", diff)
	}
}

// A package's build ID is its key in Go's cache. A profile beside the main package would change
// them all, and the README's second command would compile everything again.
func TestTheProgramAndTheTestsShareOneBuild(t *testing.T) {
	t.Parallel()
	buildIDs := func(args ...string) map[string]string {
		// GOFLAGS may turn profiles off, and a new user's does not.
		list := []string{"go", "list", "-pgo=auto", "-deps", "-export", "-json=ImportPath,BuildID"}
		ids := map[string]string{}
		for packages := json.NewDecoder(strings.NewReader(execute(t, append(list, args...)...))); packages.More(); {
			var p struct{ ImportPath, BuildID string }
			must(t, packages.Decode(&p))
			ids[p.ImportPath] = p.BuildID
		}
		return ids
	}
	program, tests := buildIDs("../cmd/smfarm"), buildIDs("-test", "../internal/cli")
	unused := regexp.MustCompile(`^k8s\.io/|ringpop|^go\.temporal\.io/server/(temporal|service/worker)$`)
	for path, id := range program {
		if !strings.HasPrefix(path, module) && tests[path] != id {
			t.Fatalf("%s is compiled once for the program and again for the tests", path)
		}
		if unused.MatchString(path) {
			t.Fatalf("the program imports %s, which the embedded Temporal server never runs", path)
		}
	}
}
