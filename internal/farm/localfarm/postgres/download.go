package postgres

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	embedded "github.com/fergusstrange/embedded-postgres"
)

// mirrorVariable replaces the Maven repository from which the programs are downloaded.
const mirrorVariable = "SMFARM_POSTGRES_MIRROR"

var releases = map[int]embedded.PostgresVersion{
	anyVersion: embedded.V17,
	14:         embedded.V14,
	15:         embedded.V15,
	16:         embedded.V16,
	17:         embedded.V17,
	18:         embedded.V18,
}

// downloadRoot is where downloaded programs stay. Root's are kept outside its home, where the
// stand-in can run them.
var downloadRoot = func() (string, error) {
	if os.Geteuid() == 0 {
		return "/var/cache/smfarm", nil
	}
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "smfarm"), err
}

// download returns the directory of a portable build of the server, fetching it once.
func download(ctx context.Context, major int, notices io.Writer) (string, error) {
	release, ok := releases[major]
	if !ok {
		return "", fmt.Errorf("no portable build of version %d is known", major)
	}
	root, err := downloadRoot()
	if err != nil {
		return "", err
	}
	target := filepath.Join(root, "postgres-"+string(release))
	bin := filepath.Join(target, "bin")
	if isComplete(target) {
		return bin, nil
	}

	fmt.Fprintf(notices, "No PostgreSQL server found; downloading %s into %s.\n", release, target)
	if err := os.MkdirAll(root, 0o755); err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp(root, "download")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	unpacked := filepath.Join(scratch, "programs")
	done := make(chan error, 1)
	go func() { done <- fetch(release, scratch, unpacked) }()
	select {
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case err := <-done:
		if !isComplete(unpacked) {
			return "", err
		}
	}
	// Another process may have won the race, which serves as well.
	if err := os.Rename(unpacked, target); err != nil && !isComplete(target) {
		return "", err
	}
	return bin, nil
}

// fetch unpacks the programs and always returns an error. The library only fetches on the way to
// starting a server of its own, so it is given a locale that ends the attempt at initdb.
func fetch(release embedded.PostgresVersion, scratch, unpacked string) error {
	config := embedded.DefaultConfig().Version(release).Port(0).Locale("none").Logger(io.Discard).
		CachePath(scratch).RuntimePath(filepath.Join(scratch, "runtime")).BinariesPath(unpacked)
	if mirror := os.Getenv(mirrorVariable); mirror != "" {
		config = config.BinaryRepositoryURL(mirror)
	}
	return embedded.NewDatabase(config).Start()
}

func isComplete(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "bin", "postgres"))
	return err == nil
}
