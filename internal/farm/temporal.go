// Package farm connects smfarm to Temporal: it starts the workflows of
// campaigns, and runs the worker that serves them.
package farm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/store"
	"github.com/smfarm/smfarm/workflows"
)

// These limits are all short, so that work goes on soon after an outage ends.
const (
	callTimeout         = 5 * time.Second
	workflowTaskTimeout = 5 * time.Second
	longestReconnect    = 2 * time.Second
	keepAlive           = 10 * time.Second // the least that a Temporal server accepts
)

// A Farm is a database and the Temporal server that drives its campaigns.
type Farm struct {
	db       *store.Store
	temporal client.Client
	options  client.Options
}

// Connect returns the farm of db and the Temporal server at address. The namespace,
// TLS and API key come from Temporal's usual environment variables and profiles.
// The server need not be up yet.
func Connect(db *store.Store, address string) (*Farm, error) {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, input.Errorf("Temporal's settings: %w", err)
	}
	options.HostPort = address
	return ConnectWith(db, options)
}

// ConnectWith is Connect for a server to which the environment does not apply, such as the local one.
func ConnectWith(db *store.Store, options client.Options) (*Farm, error) {
	// The SDK logs every failed poll. Workers report a problem once, when it begins.
	handler := slog.DiscardHandler
	if os.Getenv("SMFARM_DEBUG") != "" {
		handler = slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelDebug})
	}
	options.Logger = log.NewStructuredLogger(slog.New(handler))
	options.Namespace = cmp.Or(options.Namespace, client.DefaultNamespace)

	reconnect := backoff.DefaultConfig
	reconnect.BaseDelay, reconnect.MaxDelay = longestReconnect/20, longestReconnect
	conn := &options.ConnectionOptions
	conn.DialOptions = append(conn.DialOptions, grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: callTimeout}))
	conn.KeepAliveTime, conn.KeepAliveTimeout = keepAlive, callTimeout
	conn.GrpcCompression = &client.GrpcCompressionNone{} // payloads are a few numbers

	temporal, err := client.NewLazyClient(options)
	if err != nil {
		return nil, fmt.Errorf("connecting to Temporal at %s: %w", options.HostPort, err)
	}
	return &Farm{db: db, temporal: temporal, options: options}, nil
}

// Close closes the connection to Temporal. The database stays open.
func (f *Farm) Close() { f.temporal.Close() }

// Check reports why Temporal cannot be used, if it cannot.
func (f *Farm) Check(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	_, err := f.temporal.WorkflowService().DescribeNamespace(ctx,
		&workflowservice.DescribeNamespaceRequest{Namespace: f.options.Namespace})
	return f.describe(err)
}

// Await repeats Check for a few seconds, for a server that is starting or moving to another process.
func (f *Farm) Await(ctx context.Context) (err error) {
	waiting, stop := context.WithTimeout(ctx, callTimeout)
	defer stop()
	every(waiting, callTimeout/20, func() {
		if err = f.Check(ctx); err == nil || errors.Is(err, ErrRefused) {
			stop()
		}
	})
	return cmp.Or(ctx.Err(), err)
}

// Drive starts the workflow of a revision, unless it is running already.
func (f *Farm) Drive(ctx context.Context, revision store.RevisionID) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	_, err := f.temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID:                       f.workflowID(revision),
		TaskQueue:                f.taskQueue(),
		WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		WorkflowTaskTimeout:      workflowTaskTimeout,
	}, workflows.Campaign, workflows.Input{Revision: revision})
	return f.describe(err)
}

func (f *Farm) workflowID(revision store.RevisionID) string {
	return fmt.Sprintf("smfarm/%s/revision-%d", f.db.FarmID(), revision)
}

// taskQueue names the model version, so a worker is never offered another model's work.
func (f *Farm) taskQueue() string {
	return fmt.Sprintf("smfarm/%s/model-%s", f.db.FarmID(), simcore.ModelVersion)
}

// ErrRefused marks an answer from Temporal that waiting will not change: a wrong namespace or key.
var ErrRefused = errors.New("refused")

func (f *Farm) describe(err error) error {
	_, unknown := errors.AsType[*serviceerror.NamespaceNotFound](err)
	_, denied := errors.AsType[*serviceerror.PermissionDenied](err)
	switch {
	case err == nil:
		return nil
	case unknown || denied || serviceerror.ToStatus(err).Code() == codes.Unauthenticated:
		return fmt.Errorf("the Temporal server at %s %w: %w", f.options.HostPort, ErrRefused, err)
	default:
		return fmt.Errorf("the Temporal server at %s is down or unreachable: %w", f.options.HostPort, err)
	}
}
