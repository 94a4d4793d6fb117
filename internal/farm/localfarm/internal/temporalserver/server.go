//go:build !slim

// Package temporalserver runs a Temporal server inside this process, on SQLite and one port.
//
// It assembles the frontend, history and matching services itself. Temporal's own package
// "temporal" would do that too, but it opens a port for each service, and imports the worker
// service and gossip membership, which never run here and add 400 packages to the build.
package temporalserver

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"slices"

	"go.temporal.io/server/common/cluster"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/log"
	"go.uber.org/fx"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

const (
	clusterName = "local"
	// The failover versions matter only between clusters, but must be valid.
	initialFailoverVersion, failoverVersionIncrement = 1, 10
	historyShards                                    = 1
)

// Options describe a server.
type Options struct {
	Address   string      // the host and port to listen on
	TLS       *tls.Config // for that port, and for the server's own calls to it
	Namespace string
	StateDir  string    // made, or replaced, unless it holds usable state
	Log       io.Writer // for the services' errors
	Notices   io.Writer // for what a user should hear of
}

// A Server is a running server.
type Server struct {
	network  *network
	services []*fx.App // in the order in which they started
}

// Start returns when the server has started.
func Start(ctx context.Context, options Options) (*Server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", options.Address)
	if err != nil {
		return nil, err
	}
	s := &Server{network: newNetwork(listener, options.TLS)}
	store, err := openState(ctx, options.StateDir, options.Namespace, options.Notices)
	if err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	output := zapcore.AddSync(options.Log)
	core := zapcore.NewCore(zapcore.NewConsoleEncoder(log.DefaultZapEncoderConfig), output, zap.ErrorLevel)
	logger := log.NewZapLogger(zap.New(core, zap.ErrorOutput(output)))

	// An interrupt must not be taken for a fault of the state.
	if err := s.startServices(context.WithoutCancel(ctx), newConfig(store, options.Address), logger); err != nil {
		// If the state was to blame, the next attempt succeeds; if not, nothing of worth is lost.
		return nil, errors.Join(err, s.Stop(), discardState(options.StateDir))
	}
	return s, nil
}

func (s *Server) startServices(ctx context.Context, cfg *config.Config, logger log.Logger) error {
	if err := cfg.Validate(); err != nil {
		return err
	}
	if err := registerCluster(ctx, cfg, logger); err != nil {
		return err
	}
	for _, service := range services {
		app := fx.New(dependencies(service.name, cfg, logger), service.modules, s.network.options(service.name))
		if err := app.Start(ctx); err != nil {
			return err
		}
		s.services = append(s.services, app)
	}
	return nil
}

// Stop returns when the server has stopped and its port is free.
func (s *Server) Stop() error {
	var errs []error
	for _, service := range slices.Backward(s.services) {
		errs = append(errs, service.Stop(context.Background()))
	}
	s.network.close()
	return errors.Join(errs...)
}

func newConfig(store *config.SQL, address string) *config.Config {
	return &config.Config{
		Persistence: config.Persistence{
			DefaultStore:     "sqlite",
			VisibilityStore:  "sqlite",
			NumHistoryShards: historyShards,
			DataStores:       map[string]config.DataStore{"sqlite": {SQL: store}},
		},
		ClusterMetadata: &cluster.Config{
			FailoverVersionIncrement: failoverVersionIncrement,
			MasterClusterName:        clusterName,
			CurrentClusterName:       clusterName,
		},
		DCRedirectionPolicy: config.DCRedirectionPolicy{Policy: "noop"},
		PublicClient:        config.PublicClient{HostPort: address},
	}
}
