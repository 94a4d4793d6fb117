package postgres

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	anyVersion    = 0
	oldestVersion = 14

	// binVariable names the one directory in which to look for the server's programs.
	binVariable = "SMFARM_POSTGRES_BIN"
)

// packagedDirs are where package managers put the server without adding it to PATH.
var packagedDirs = []string{
	"/usr/lib/postgresql/*/bin", // Debian, Ubuntu
	"/usr/pgsql-*/bin",          // Fedora, RHEL
	"/usr/libexec/postgresql*",  // Alpine
	"/opt/homebrew/opt/postgresql*/bin",
	"/usr/local/opt/postgresql*/bin",
	"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
	"/Applications/Postgres.app/Contents/Versions/*/bin",
}

var versionPattern = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// An installation is a directory with the server's programs, and an account that can run them.
type installation struct {
	bin     string
	account account
}

func (i installation) program(name string) string { return filepath.Join(i.bin, name) }

// check says why the installation cannot serve a cluster of the given major version.
func (i installation) check(ctx context.Context, major int) error {
	output, err := i.account.command(ctx, i.program("postgres"), "--version").Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok { // a missing library, for one
		return fmt.Errorf("%s: %w: %s", i.program("postgres"), err, bytes.TrimSpace(failure.Stderr))
	}
	if err != nil {
		return err
	}
	match := versionPattern.FindSubmatch(output)
	if match == nil {
		return fmt.Errorf("%s: unknown version %q", i.bin, output)
	}
	found, _ := strconv.Atoi(string(match[1]))
	if found < oldestVersion || major != anyVersion && found != major {
		return fmt.Errorf("%s has version %d", i.bin, found)
	}
	return nil
}

// findInstallation looks on the machine first, and downloads the programs if they are not there.
func findInstallation(ctx context.Context, account account, major int, notices io.Writer) (installation, error) {
	if bin := os.Getenv(binVariable); bin != "" {
		install := installation{bin, account}
		if err := install.check(ctx, major); err != nil {
			return installation{}, notFound(major, []error{fmt.Errorf("%s: %w", binVariable, err)})
		}
		return install, nil
	}
	return firstUsable(ctx, candidates(), account, major, notices)
}

func firstUsable(ctx context.Context, dirs []string, account account, major int, notices io.Writer) (installation, error) {
	var rejected []error
	for _, bin := range dirs {
		install := installation{bin, account}
		if _, err := os.Stat(install.program("initdb")); err != nil {
			continue
		}
		err := install.check(ctx, major)
		if err == nil {
			return install, nil
		}
		rejected = append(rejected, err)
	}
	if ctx.Err() != nil {
		return installation{}, context.Cause(ctx)
	}
	bin, err := download(ctx, major, notices)
	install := installation{bin, account}
	if err == nil {
		err = install.check(ctx, major)
	}
	if err != nil {
		return installation{}, notFound(major, append(rejected, fmt.Errorf("download: %w", err)))
	}
	return install, nil
}

// candidates lists directories in order of preference: PATH, the active conda environment, then
// each package manager's versions, newest first.
func candidates() []string {
	dirs := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
	if prefix := os.Getenv("CONDA_PREFIX"); prefix != "" {
		dirs = append(dirs, filepath.Join(prefix, "bin"))
	}
	for _, pattern := range packagedDirs {
		matches, _ := filepath.Glob(pattern) // the patterns are well formed
		slices.SortFunc(matches, func(a, b string) int { return cmp.Compare(b, a) })
		dirs = append(dirs, matches...)
	}
	return dirs
}

func notFound(major int, reasons []error) error {
	var text strings.Builder
	if major == anyVersion {
		fmt.Fprintf(&text, "PostgreSQL %d or later is needed", oldestVersion)
	} else {
		fmt.Fprintf(&text, "PostgreSQL %d, which wrote this data directory, is needed", major)
	}
	text.WriteString(", and none can be used here:\n")
	for _, reason := range reasons {
		fmt.Fprintf(&text, "  %v\n", reason)
	}
	return fmt.Errorf(`%sInstall it with one of
  apt-get install postgresql
  brew install postgresql@17
  conda install -c conda-forge postgresql
or name the directory of initdb in %s, or use another server with --database`, text.String(), binVariable)
}
