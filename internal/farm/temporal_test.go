package farm

import (
	"context"
	"encoding/pem"
	"errors"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// A gate stands for a hosted Temporal, which wants a key for its namespace.
type gate struct {
	workflowservice.UnimplementedWorkflowServiceServer
}

func (gate) DescribeNamespace(ctx context.Context, r *workflowservice.DescribeNamespaceRequest) (*workflowservice.DescribeNamespaceResponse, error) {
	if r.Namespace != "lab" || !slices.Contains(metadata.ValueFromIncomingContext(ctx, "authorization"), "Bearer right-key") {
		return nil, status.Error(codes.Unauthenticated, "who are you?")
	}
	return new(workflowservice.DescribeNamespaceResponse), nil
}

func TestSettingsComeFromTheEnvironment(t *testing.T) {
	service := grpc.NewServer()
	workflowservice.RegisterWorkflowServiceServer(service, gate{})
	server := httptest.NewUnstartedServer(service)
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()

	t.Setenv("TEMPORAL_CONFIG_FILE", filepath.Join(t.TempDir(), "none.toml"))
	t.Setenv("TEMPORAL_NAMESPACE", "lab")
	t.Setenv("TEMPORAL_TLS_SERVER_CA_CERT_DATA", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	checkWith := func(key string) error {
		t.Setenv("TEMPORAL_API_KEY", key)
		f, err := Connect(nil, server.Listener.Addr().String())
		check(t, err)
		defer f.Close()
		return f.Check(t.Context())
	}
	check(t, checkWith("right-key"))
	if err := checkWith("wrong-key"); !errors.Is(err, ErrRefused) || strings.Contains(err.Error(), "wrong-key") {
		t.Errorf("with a wrong key: %v", err)
	}
}
