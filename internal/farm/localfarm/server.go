//go:build !slim

package localfarm

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"go.temporal.io/server/common/authorization"
	"go.temporal.io/server/common/cluster"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/dynamicconfig"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/membership/static"
	"go.temporal.io/server/common/metrics"
	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/temporal"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/smfarm/smfarm/internal/farm/localfarm/internal/claim"
)

const (
	clusterName = "local"
	loopback    = "127.0.0.1"
)

// services leaves out the server's own worker. Campaigns need none of its schedules and scanners,
// and it would add a second to every stop.
var services = []primitives.ServiceName{primitives.FrontendService, primitives.HistoryService, primitives.MatchingService}

var tuning = dynamicconfig.StaticClient{
	// The server would otherwise call home.
	dynamicconfig.EnableServerVersionCheck.Key(): false,
	// One partition is enough for one machine, and a lone poller then never waits at an empty one.
	dynamicconfig.MatchingNumTaskqueueReadPartitions.Key():  1,
	dynamicconfig.MatchingNumTaskqueueWritePartitions.Key(): 1,
}

// serve starts a server whose frontend listens on port.
func (h *temporalHost) serve(ctx context.Context, port int) (stop func() error, err error) {
	// The server would end the whole process on finding its port in use.
	if !claim.IsFree(port) {
		return nil, fmt.Errorf("%s is in use", claim.Address(port))
	}
	store, err := openState(ctx, h.stateDir, h.notices)
	if err != nil {
		return nil, err
	}
	cfg, hosts, err := serverConfig(store, port)
	if err != nil {
		return nil, err
	}
	logFile, err := h.seat.OpenLog()
	if err != nil {
		return nil, err
	}
	encoder := zapcore.NewConsoleEncoder(log.DefaultZapEncoderConfig)
	logger := zap.New(zapcore.NewCore(encoder, logFile, zap.ErrorLevel), zap.ErrorOutput(logFile))

	names := make([]string, len(services))
	for i, service := range services {
		names[i] = string(service)
	}
	server, err := temporal.NewServer(
		temporal.WithConfig(cfg),
		temporal.ForServices(names),
		// With membership by gossip, a restart would wait most of a minute for the dead server.
		temporal.WithStaticHosts(hosts),
		temporal.WithDynamicConfigClient(tuning),
		temporal.WithLogger(log.NewZapLogger(logger)),
		temporal.WithAuthorizer(authorization.NewNoopAuthorizer()),
		temporal.WithCustomMetricsHandler(metrics.NoopMetricsHandler),
	)
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		// If the state was to blame, the next attempt succeeds; if not, nothing of worth is lost.
		return nil, errors.Join(err, discardState(h.stateDir), logFile.Close())
	}
	return func() error { return errors.Join(server.Stop(), logFile.Close()) }, nil
}

func serverConfig(store *config.SQL, frontendPort int) (*config.Config, map[primitives.ServiceName]static.Hosts, error) {
	frontend := claim.Address(frontendPort)
	cfg := &config.Config{
		Global: config.Global{Membership: config.Membership{BroadcastAddress: loopback}},
		Persistence: config.Persistence{
			DefaultStore:     "sqlite",
			VisibilityStore:  "sqlite",
			NumHistoryShards: 1,
			DataStores:       map[string]config.DataStore{"sqlite": {SQL: store}},
		},
		ClusterMetadata: &cluster.Config{
			FailoverVersionIncrement: 10,
			MasterClusterName:        clusterName,
			CurrentClusterName:       clusterName,
			ClusterInformation: map[string]cluster.ClusterInformation{
				clusterName: {Enabled: true, InitialFailoverVersion: 1, RPCAddress: frontend},
			},
		},
		DCRedirectionPolicy: config.DCRedirectionPolicy{Policy: "noop"},
		PublicClient:        config.PublicClient{HostPort: frontend},
		Services:            map[string]config.Service{},
	}

	ports := []int{frontendPort}
	for len(ports) < len(services) {
		port, err := claim.FreePort()
		if err != nil {
			return nil, nil, err
		}
		if !slices.Contains(ports, port) {
			ports = append(ports, port)
		}
	}
	// The server wants an address for its worker too, though nothing calls that.
	hosts := map[primitives.ServiceName]static.Hosts{primitives.WorkerService: static.SingleLocalHost(frontend)}
	for i, service := range services {
		cfg.Services[string(service)] = config.Service{RPC: config.RPC{GRPCPort: ports[i], BindOnIP: loopback}}
		hosts[service] = static.SingleLocalHost(claim.Address(ports[i]))
	}
	return cfg, hosts, nil
}
