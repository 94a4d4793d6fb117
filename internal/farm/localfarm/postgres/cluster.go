package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
)

// The contents of Server.dir.
const (
	clusterDir   = "data"
	passwordFile = "password"
)

// prepareCluster returns programs that can open the cluster, which it creates on first use.
func (s *Server) prepareCluster(ctx context.Context, lock *os.File) (installation, error) {
	major, err := s.clusterVersion()
	if err != nil {
		return installation{}, err
	}
	account, err := accountFor(s.dir)
	if err != nil {
		return installation{}, err
	}
	install, err := findInstallation(ctx, account, major, s.notices)
	if err != nil {
		return installation{}, err
	}
	if major == anyVersion {
		return install, s.createCluster(ctx, install, lock)
	}
	return install, account.own(s.dir)
}

// clusterVersion returns the major version that wrote the cluster, or anyVersion if there is none.
func (s *Server) clusterVersion() (int, error) {
	if _, err := os.Stat(s.dir); errors.Is(err, fs.ErrNotExist) {
		return anyVersion, nil
	}
	text, err := os.ReadFile(filepath.Join(s.dir, clusterDir, "PG_VERSION"))
	if err != nil {
		return 0, fmt.Errorf("%s holds no usable database; restore it, or move it away to begin anew: %w", s.dir, err)
	}
	return strconv.Atoi(strings.TrimSpace(string(text)))
}

// createCluster works under another name, so that a crash leaves a whole cluster or none.
func (s *Server) createCluster(ctx context.Context, install installation, lock *os.File) error {
	staging := s.dir + ".new"
	if err := os.RemoveAll(staging); err != nil {
		return err
	}
	if err := os.Mkdir(staging, 0o700); err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	if err := os.WriteFile(filepath.Join(staging, passwordFile), []byte(rand.Text()+"\n"), 0o600); err != nil {
		return err
	}
	if err := install.account.own(staging); err != nil {
		return err
	}
	dir, err := os.Open(staging)
	if err != nil {
		return err
	}
	defer dir.Close()

	path := install.account.pathTo(dir)
	cmd := install.account.command(ctx, install.program("initdb"),
		"--pgdata", filepath.Join(path, clusterDir), "--pwfile", filepath.Join(path, passwordFile),
		"--username", owner, "--auth", "scram-sha-256", "--encoding", "UTF8", "--locale", "C", "--no-sync")
	// With the lock, an initdb that outlives this process keeps the next one waiting.
	cmd.ExtraFiles = []*os.File{lock, dir}
	if output, err := cmd.CombinedOutput(); err != nil {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	if err := syncTree(staging); err != nil {
		return err
	}
	if err := os.Rename(staging, s.dir); err != nil {
		return err
	}
	return syncFile(filepath.Dir(s.dir))
}

// syncTree flushes many files at once, which lets the file system commit them together. initdb
// would flush its thousand files one by one.
func syncTree(root string) error {
	var group errgroup.Group
	group.SetLimit(32)
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		group.Go(func() error { return syncFile(path) })
		return err
	})
	return errors.Join(err, group.Wait())
}

func syncFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
