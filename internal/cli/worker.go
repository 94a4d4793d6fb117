package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"time"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/simcore"
)

// workerFlags are those of the commands that work until they are stopped.
type workerFlags struct {
	jobs   positive
	listen string
}

func (f *workerFlags) register(cmd *cobra.Command, serves string) {
	addJobsFlag(cmd, &f.jobs)
	cmd.Flags().StringVar(&f.listen, "listen", "127.0.0.1:0", "`host:port` on which to serve "+serves+"; port 0 picks a free one")
}

func addJobsFlag(cmd *cobra.Command, jobs *positive) {
	cmd.Flags().VarP(jobs, "jobs", "j", "simulations to run at once (default: one for each processor)")
}

func newWorkerCommand(a *app) *cobra.Command {
	var flags workerFlags
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Join a farm and simulate for its campaigns",
		Long: `A worker needs the farm's two addresses and no files. It waits out any outage.
On SIGTERM or Ctrl-C it stores what it has and hands the rest back.

It serves Prometheus metrics at /metrics and a health check at /healthz.
The namespace, TLS and API key come from Temporal's usual environment variables.`,
		Example: `  SMFARM_DATABASE_URL=postgres://smfarm@db.example/smfarm smfarm worker --temporal temporal.example:7233
  smfarm worker --jobs 4 --listen 127.0.0.1:9464`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.work(cmd.Context(), flags, func(*session, *http.ServeMux, netip.AddrPort) error { return nil })
		},
	}
	flags.register(cmd, "metrics and the health check")
	return cmd
}

// work runs a worker and its web server until ctx ends. First it calls ready,
// which may add to what is served at the address that it is given.
func (a *app) work(ctx context.Context, flags workerFlags, ready func(s *session, mux *http.ServeMux, address netip.AddrPort) error) error {
	listener, err := net.Listen("tcp", flags.listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	defer listener.Close()
	err = a.withFarm(ctx, needs{temporal: true, waitForServers: true}, func(s *session) error {
		pool := s.newPool(int(flags.jobs))
		worker := s.farm.NewWorker(pool, a.logf)
		mux, url := http.NewServeMux(), "http://"+listener.Addr().String()
		worker.Monitor(mux)
		if err := ready(s, mux, netip.MustParseAddrPort(listener.Addr().String())); err != nil {
			return err
		}
		server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
		defer server.Close()
		go func() { _ = server.Serve(listener) }() // ends with Close

		a.logf("worker %s is ready: %d processors, model version %s, %s/metrics, %[4]s/healthz",
			worker.ID(), pool.Processors(), simcore.ModelVersion, url)
		worker.Run(ctx)
		a.logf("worker %s has drained", worker.ID())
		return nil
	})
	if errors.Is(err, context.Canceled) { // stopped before it was ready
		return nil
	}
	return err
}

// logf writes a line of a long-lived command's log.
func (a *app) logf(format string, args ...any) {
	a.notef("%s %s", time.Now().Format(time.DateTime), printable(fmt.Sprintf(format, args...)))
}
