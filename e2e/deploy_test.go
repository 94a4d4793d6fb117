package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/smfarm/smfarm/internal/testenv"
)

func TestComposeUsesFlagsThatExist(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("../docker-compose.yml")
	must(t, err)
	var compose struct {
		Services map[string]struct{ Command []string }
	}
	must(t, yaml.Unmarshal(text, &compose))
	u := newUser(t)
	for _, name := range []string{"worker", "dashboards"} {
		var args []string
		for _, arg := range compose.Services[name].Command {
			args = append(args, os.Expand(arg, func(string) string { return "3000" }))
		}
		u.run(append(args, "--help")...) // flags are checked first, and nothing is started
	}
}

// The dump of one local farm goes into another, as docs/operations.md says.
func TestBackupAndRestore(t *testing.T) {
	t.Parallel()
	dump := filepath.Join(t.TempDir(), "farm.dump")
	original, restored := newUser(t), newUser(t)
	original.run("run", original.write("small.yaml", smallSweep))
	original.run("submit", "small.yaml", "--name", "in flight")
	original.run("pause", "in flight")
	original.start("up").await("is ready")
	up := restored.start("up")
	up.await("is ready")

	execute(t, testenv.Tool(t, "pg_dump"), "--format=custom", "--no-privileges", "--file="+dump, original.localDatabase())
	execute(t, testenv.Tool(t, "pg_restore"), "--no-owner", "--clean", "--if-exists", "--dbname="+restored.localDatabase(), dump)

	up.stop()
	up.start()
	restored.run("resume", "in flight")
	restored.run("watch", "in flight")
	want := original.outcome("small")
	restored.expect("small", want)
	restored.expect("in flight", want)
}
