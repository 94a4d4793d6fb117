//go:build !slim

package temporalserver

import (
	"context"
	"errors"

	"go.temporal.io/api/serviceerror"
	persistencepb "go.temporal.io/server/api/persistence/v1"
	"go.temporal.io/server/common/cluster"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/metrics"
	"go.temporal.io/server/common/persistence"
	persistenceclient "go.temporal.io/server/common/persistence/client"
	"go.temporal.io/server/common/persistence/serialization"
	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/common/resolver"
	"go.temporal.io/server/common/searchattribute/sadefs"
	"go.temporal.io/server/common/telemetry"
)

// registerCluster stores what the services expect to find when they start: the record of their
// cluster, which it also enters into cfg, and Temporal's own namespace.
func registerCluster(ctx context.Context, cfg *config.Config, logger log.Logger) error {
	serializer := serialization.NewSerializer()
	stores := persistenceclient.FactoryProvider(persistenceclient.NewFactoryParams{
		DataStoreFactory: persistenceclient.DataStoreFactoryProvider(clusterName, resolver.NewNoopResolver(), &cfg.Persistence,
			nil, logger, metrics.NoopMetricsHandler, telemetry.NoopTracerProvider, serializer),
		Cfg: &cfg.Persistence, ClusterName: clusterName,
		MetricsHandler: metrics.NoopMetricsHandler, Logger: logger, Serializer: serializer,
	})
	defer stores.Close()

	clusters, err := stores.NewClusterMetadataManager()
	if err != nil {
		return err
	}
	defer clusters.Close()
	record, err := clusters.GetCurrentClusterMetadata(ctx)
	if _, missing := errors.AsType[*serviceerror.NotFound](err); missing {
		record = &persistence.GetClusterMetadataResponse{ClusterMetadata: newClusterRecord(cfg)}
	} else if err != nil {
		return err
	}
	record.ClusterAddress = cfg.PublicClient.HostPort // the port may differ from the last start's
	_, err = clusters.SaveClusterMetadata(ctx, &persistence.SaveClusterMetadataRequest{ClusterMetadata: record.ClusterMetadata, Version: record.Version})
	if err != nil {
		return err
	}
	cfg.ClusterMetadata.ClusterInformation = map[string]cluster.ClusterInformation{clusterName: *cluster.ClusterInformationFromDB(record)}

	namespaces, err := stores.NewMetadataManager()
	if err != nil {
		return err
	}
	defer namespaces.Close()
	return namespaces.InitializeSystemNamespaces(ctx, clusterName)
}

func newClusterRecord(cfg *config.Config) *persistencepb.ClusterMetadata {
	visibility := cfg.Persistence.GetVisibilityStoreConfig()
	return &persistencepb.ClusterMetadata{
		ClusterName:              clusterName,
		ClusterId:                primitives.NewUUID().String(),
		HistoryShardCount:        historyShards,
		InitialFailoverVersion:   initialFailoverVersion,
		FailoverVersionIncrement: failoverVersionIncrement,
		IsConnectionEnabled:      true,
		IndexSearchAttributes: map[string]*persistencepb.IndexSearchAttributes{
			visibility.GetIndexName(): sadefs.GetDBIndexSearchAttributes(nil),
		},
	}
}
