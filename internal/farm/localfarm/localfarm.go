// Package localfarm runs the farm of a data directory: a Postgres server, and a Temporal server
// inside one of the processes that use it.
//
// Any number of processes may use one data directory at once, and come and go in any order. Both
// servers listen on loopback only and keep their addresses while anybody uses them. When the
// process that hosts Temporal ends, another takes over within about a second, so clients see no
// more than a short outage. The last process to leave stops both.
//
// Other users of the machine can reach loopback too, so each server demands a secret that only the
// owner of the data directory can read: Postgres a password, and Temporal a client certificate.
//
// The build tag slim leaves the Temporal server out. Such a program can still use a server that
// a full one hosts.
package localfarm

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"strings"
	"sync"

	"go.temporal.io/sdk/client"

	"github.com/smfarm/smfarm/internal/farm/localfarm/internal/runfiles"
	"github.com/smfarm/smfarm/internal/farm/localfarm/postgres"
)

// namespace is the one Temporal namespace of a local farm.
const namespace = "default"

// A Farm is one process's use of the servers of a data directory. Each server is started when
// its address is first asked for, so a command that only reads never waits for Temporal.
type Farm struct {
	dir     string
	notices io.Writer

	databaseMu sync.Mutex
	database   *postgres.Server

	temporalMu sync.Mutex
	temporal   *temporalHost
}

// New returns the farm of a data directory, and starts nothing. Events worth a user's notice,
// such as a download or a restart, are written to notices from any goroutine.
func New(dataDir string, notices io.Writer) *Farm {
	return &Farm{dir: dataDir, notices: notices}
}

// DatabaseURL returns the address of the running database, with its password.
func (f *Farm) DatabaseURL(ctx context.Context) (string, error) {
	f.databaseMu.Lock()
	defer f.databaseMu.Unlock()
	if f.database == nil {
		server, err := postgres.Join(ctx, f.dir, f.notices)
		if err != nil {
			return "", err
		}
		f.database = server
	}
	return f.database.URL(), nil
}

// RunningDatabaseURL returns the address of the database of a data directory if another command
// keeps it running. It starts nothing and returns at once, as shell completion must.
func RunningDatabaseURL(dataDir string) (url string, ok bool) { return postgres.Peek(dataDir) }

// Temporal returns what a client needs to reach the running Temporal server: its address,
// namespace and certificate.
func (f *Farm) Temporal(ctx context.Context) (client.Options, error) {
	f.temporalMu.Lock()
	defer f.temporalMu.Unlock()
	if f.temporal == nil {
		host, err := joinTemporal(ctx, f.dir, f.notices)
		if err != nil {
			return client.Options{}, err
		}
		f.temporal = host
	}
	return client.Options{
		HostPort:          runfiles.Address(f.temporal.port),
		Namespace:         namespace,
		ConnectionOptions: client.ConnectionOptions{TLS: f.temporal.tls},
	}, nil
}

// ReportToken returns the secret that opens the reports of a data directory. It stays the same
// from one start to the next, so that open pages outlive a restart. With no directory it is a new one.
func ReportToken(dataDir string) (string, error) {
	if dataDir == "" {
		return rand.Text(), nil
	}
	token, err := runfiles.Of(dataDir, "reports").Secret("token", func() ([]byte, error) {
		return []byte(rand.Text() + "\n"), nil
	})
	return strings.TrimSpace(string(token)), err
}

// Close leaves both servers, which stop if nobody else uses them.
// The end of a context does not, so that an interrupted command
// can finish its writes. Close clients first.
func (f *Farm) Close() error {
	f.temporalMu.Lock()
	defer f.temporalMu.Unlock()
	f.databaseMu.Lock()
	defer f.databaseMu.Unlock()
	var errs []error
	if f.temporal != nil {
		errs = append(errs, f.temporal.close())
	}
	if f.database != nil {
		errs = append(errs, f.database.Close())
	}
	f.temporal, f.database = nil, nil
	return errors.Join(errs...)
}
