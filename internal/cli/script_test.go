package cli_test

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/smfarm/smfarm/internal/cli"
)

// TestMain lets the test binary stand in for smfarm, so the scripts link nothing.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"smfarm": func() { os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr)) },
	})
}

// TestScripts runs testdata/script. With SMFARM_UPDATE=1 it rewrites the files
// that the scripts compare output with.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           filepath.Join("testdata", "script"),
		UpdateScripts: os.Getenv("SMFARM_UPDATE") != "",
		Setup: func(env *testscript.Env) error {
			env.Setenv("SMFARM_DATA_DIR", filepath.Join(env.WorkDir, ".data"))
			env.Setenv("SMFARM_NVCC13", os.Getenv("SMFARM_NVCC13"))
			return writeManualPython(env.WorkDir)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// writeManualPython saves the manual's Python example as manual.py.
func writeManualPython(dir string) error {
	page, err := os.ReadFile("../../docs/results.md")
	_, rest, _ := bytes.Cut(page, []byte("```python\n"))
	example, _, _ := bytes.Cut(rest, []byte("```"))
	return errors.Join(err, os.WriteFile(filepath.Join(dir, "manual.py"), example, 0o600))
}

// exits is the script command "exits STATUS PROGRAM ARGS...".
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS PROGRAM ARGS...")
	}
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}
