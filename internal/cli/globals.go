package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/workload"
)

// addGlobalFlags leaves the environment out of the flags' defaults, so that
// help never prints the password in a database URL.
func (a *app) addGlobalFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&a.dataDirFlag, "data-dir", "", "`directory` of the local farm and the trace cache (SMFARM_DATA_DIR)")
	flags.StringVar(&a.temporalFlag, "temporal", "", "`host:port` of an existing farm's Temporal server (TEMPORAL_ADDRESS)")
	flags.StringVar(&a.databaseFlag, "database", "", "`URL` of an existing farm's Postgres database (SMFARM_DATABASE_URL)")
	cobra.CheckErr(root.MarkPersistentFlagDirname("data-dir"))
}

// temporalAddress is the Temporal server that the user chose, or "" for the local farm's.
func (a *app) temporalAddress() string {
	return cmp.Or(a.temporalFlag, os.Getenv("TEMPORAL_ADDRESS"))
}

// databaseURL is the database that the user chose, or "" for the local farm's.
func (a *app) databaseURL() string {
	return cmp.Or(a.databaseFlag, os.Getenv("SMFARM_DATABASE_URL"))
}

// dataDir returns the absolute path of the data directory, which it creates if it is missing.
func (a *app) dataDir() (string, error) {
	dir := cmp.Or(a.dataDirFlag, os.Getenv("SMFARM_DATA_DIR"))
	if dir == "" {
		base, err := userDataDir()
		if err != nil {
			return "", fmt.Errorf("no data directory: %w; set --data-dir", err)
		}
		dir = filepath.Join(base, "smfarm")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("data directory: %w", err)
	}
	return filepath.Abs(dir)
}

func userDataDir() (string, error) {
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	if runtime.GOOS == "darwin" {
		return os.UserConfigDir() // ~/Library/Application Support
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share"), err
}

// setTraceMemory applies the user's memory budget for traces, if they gave one.
func setTraceMemory() error {
	const variable = "SMFARM_TRACE_MEMORY_MB"
	if text := os.Getenv(variable); text != "" {
		mebibytes, err := strconv.ParseUint(text, 10, 32)
		if err != nil {
			return input.Errorf("%s is %q; want a whole number of MiB", variable, text)
		}
		workload.SetMemoryBudget(int64(mebibytes) << 20)
	}
	return nil
}
