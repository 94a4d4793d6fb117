//go:build !slim

package temporalserver

import (
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"go.temporal.io/server/chasm"
	"go.temporal.io/server/client"
	"go.temporal.io/server/common/archiver/provider"
	"go.temporal.io/server/common/authorization"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/dynamicconfig"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/metrics"
	persistenceclient "go.temporal.io/server/common/persistence/client"
	"go.temporal.io/server/common/persistence/visibility"
	esclient "go.temporal.io/server/common/persistence/visibility/store/elasticsearch/client"
	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/common/resolver"
	"go.temporal.io/server/common/resource"
	"go.temporal.io/server/common/rpc/auth"
	"go.temporal.io/server/common/searchattribute"
	"go.temporal.io/server/common/telemetry"
	"go.temporal.io/server/common/wideevents"
	"go.temporal.io/server/service/frontend"
	"go.temporal.io/server/service/history"
	"go.temporal.io/server/service/history/replication"
	"go.temporal.io/server/service/history/tasks"
	"go.temporal.io/server/service/matching"
	"go.uber.org/fx"
	"google.golang.org/grpc"
)

// services start in this order, the frontend after the two that it calls.
var services = []struct {
	name    primitives.ServiceName
	modules fx.Option
}{
	{primitives.MatchingService, matching.Module},
	{primitives.HistoryService, fx.Options(history.QueueModule, history.Module, replication.Module)},
	{primitives.FrontendService, fx.Options(frontend.Module, provide[[]grpc.UnaryServerInterceptor](nil))},
}

var tuning = dynamicconfig.StaticClient{
	// The server would otherwise ask Temporal's website for new versions.
	dynamicconfig.EnableServerVersionCheck.Key(): false,
	// One partition is enough for one machine, and a lone poller then never waits at an empty one.
	dynamicconfig.MatchingNumTaskqueueReadPartitions.Key():  1,
	dynamicconfig.MatchingNumTaskqueueWritePartitions.Key(): 1,
}

// dependencies are what a service's modules need from their host. If a new release of the server
// needs more, fx names the missing type at the start, and GetCommonServiceOptions in the server's
// package "temporal" shows what to provide.
func dependencies(name primitives.ServiceName, cfg *config.Config, logger log.Logger) fx.Option {
	return fx.Options(
		fx.NopLogger,
		fx.Supply(name, cfg, cfg.Persistence, cfg.ClusterMetadata),
		provide(logger),
		provide[dynamicconfig.Client](tuning),

		// TLS has identified the client, who may then do everything.
		fx.Provide(authorization.NewNoopAuthorizer, authorization.NewNoopClaimMapper),

		resource.DefaultOptions,
		chasm.Module,
		fx.Provide(resource.DefaultSnTaggedLoggerProvider, persistenceclient.FactoryProvider, client.NewFactoryProvider),
		provide[resolver.ServiceResolver](resolver.NewNoopResolver()),
		provide[tasks.TaskCategoryRegistry](tasks.NewDefaultTaskCategoryRegistry()),

		noTelemetry,
		noExtensions,
	)
}

var noTelemetry = fx.Options(
	provide[metrics.Handler](metrics.NoopMetricsHandler),
	provide[trace.TracerProvider](telemetry.NoopTracerProvider),
	provide[propagation.TextMapPropagator](propagation.TraceContext{}),
	fx.Provide(wideevents.NoopLogger, telemetry.NewServerStatsHandler, telemetry.NewClientStatsHandler, metrics.NewServerStatsHandler),
)

var noExtensions = fx.Options(
	provide[persistenceclient.AbstractDataStoreFactory](nil),
	provide[visibility.VisibilityStoreFactory](nil),
	provide[provider.CustomHistoryArchiverFactory](nil),
	provide[provider.CustomVisibilityArchiverFactory](nil),
	provide[esclient.Client](nil),
	provide[searchattribute.Mapper](nil),
	provide[authorization.JWTAudienceMapper](nil),
	provide[auth.TokenProvider](nil),
	provide[resource.NamespaceLogger](nil),
	provide[[]grpc.StreamServerInterceptor](nil),
)

// provide offers a value under the type T. fx.Supply would use its dynamic type, and refuses nil.
func provide[T any](value T) fx.Option { return fx.Provide(func() T { return value }) }
