// Package testenv finds what tests need from outside the repository: data, programs and a
// Postgres server.
//
// A test that lacks something is skipped with the reason, unless SMFARM_REQUIRE_ALL=1, as in
// continuous integration, where it fails.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Missing ends a test that cannot run on this machine.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("SMFARM_REQUIRE_ALL") == "1" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// Shared returns the folder of outside data that SMFARM_SHARED names, joined with elem.
func Shared(t testing.TB, elem ...string) string {
	t.Helper()
	dir := os.Getenv("SMFARM_SHARED")
	if dir == "" {
		Missing(t, "needs outside data: set SMFARM_SHARED to its folder")
	}
	path := filepath.Join(dir, filepath.Join(elem...))
	if _, err := os.Stat(path); err != nil {
		Missing(t, "needs outside data: %v", err)
	}
	return path
}

// Tool returns the path of a program. A variable named after it, such as SMFARM_CLANG or
// SMFARM_DOCKER_COMPOSE, goes before PATH. That is also how "nvcc12" and "nvcc13" name two
// releases of one compiler.
func Tool(t testing.TB, name string) string {
	t.Helper()
	variable := "SMFARM_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
	program := os.Getenv(variable)
	if program == "" {
		program = name
	}
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, "needs %s on PATH or in %s: %v", name, variable, err)
	}
	return path
}

// Root ends a test that needs the superuser if another user runs it.
func Root(t testing.TB) {
	t.Helper()
	if os.Geteuid() != 0 {
		Missing(t, "needs root")
	}
}
