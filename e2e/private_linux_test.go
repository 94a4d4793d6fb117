package e2e

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/taskqueue/v1"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	grpcstatus "google.golang.org/grpc/status"

	"github.com/smfarm/smfarm/internal/farm/localfarm"
)

var reportsAddress = regexp.MustCompile(`reports are at (http://127.0.0.1:(\d+)/)\?(token=\w+)`)

func TestAClientWithoutTheSecretIsRefused(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	up := u.start("up")
	up.await("is ready")
	u.run("run", u.write("small.yaml", smallSweep))
	printed := reportsAddress.FindStringSubmatch(up.log())
	if printed == nil {
		t.Fatal("up printed no address")
	}
	site, reportsPort, token := printed[1], printed[2], printed[3]
	temporalPort := strings.TrimSpace(read(t, u.dataDir, "run/temporal.port"))

	t.Run("the process has no port but these two", func(t *testing.T) {
		want := slices.Sorted(slices.Values([]string{reportsPort, temporalPort}))
		if got := listeningPorts(t, up.cmd.Process.Pid); !slices.Equal(got, want) {
			t.Errorf("up listens on %v; want %v", got, want)
		}
	})

	t.Run("reports", func(t *testing.T) {
		for _, c := range []struct {
			query, host string
			want        int
		}{
			{token, "", http.StatusOK},
			{token + "&campaign=small", "", http.StatusOK},
			{"", "", http.StatusUnauthorized},
			{"campaign=small", "", http.StatusUnauthorized},
			{token + "X&campaign=small", "", http.StatusUnauthorized},
			{token + "&campaign=small", "other.example", http.StatusForbidden},
		} {
			request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, site+"?"+c.query, nil)
			must(t, err)
			request.Host = c.host
			reply, err := http.DefaultClient.Do(request)
			must(t, err)
			page, err := io.ReadAll(reply.Body)
			must(t, err)
			reply.Body.Close()
			if shown := strings.Contains(string(page), "small"); reply.StatusCode != c.want || shown != (c.want == http.StatusOK) {
				t.Errorf("?%s at host %q: status %d, campaign shown: %v; want status %d", c.query, c.host, reply.StatusCode, shown, c.want)
			}
		}
	})

	t.Run("workflows", func(t *testing.T) {
		owner, stranger := certificateOf(t, u.dataDir), certificateOf(t, t.TempDir())
		for _, c := range []struct {
			client string
			shows  credentials.TransportCredentials
			want   codes.Code
		}{
			{"with no TLS", insecure.NewCredentials(), codes.Unavailable},
			{"with no certificate", credentials.NewTLS(&tls.Config{RootCAs: owner.RootCAs}), codes.Unavailable},
			{"with another farm's certificate", credentials.NewTLS(&tls.Config{RootCAs: owner.RootCAs, Certificates: stranger.Certificates}), codes.Unavailable},
			{"with the certificate", credentials.NewTLS(owner), codes.OK},
		} {
			for i, err := range listStartStop(t, "127.0.0.1:"+temporalPort, c.shows) {
				if grpcstatus.Code(err) != c.want {
					t.Errorf("a client %s, call %d of list, start and stop: %v; want %v", c.client, i+1, err, c.want)
				}
			}
		}
	})

	// The way in for Temporal's own tools that docs/operations.md gives.
	pem := filepath.Join(u.dataDir, "run", "temporal.pem")
	u.with("TEMPORAL_ADDRESS=127.0.0.1:"+temporalPort, "TEMPORAL_TLS_CLIENT_CERT_PATH="+pem,
		"TEMPORAL_TLS_CLIENT_KEY_PATH="+pem, "TEMPORAL_TLS_SERVER_CA_CERT_PATH="+pem).run("run", "small.yaml", "--name", "again")
}

func certificateOf(t *testing.T, dataDir string) *tls.Config {
	farm := localfarm.New(dataDir, t.Output())
	options, err := farm.Temporal(t.Context())
	must(t, err)
	must(t, farm.Close())
	return options.ConnectionOptions.TLS
}

func listStartStop(t *testing.T, address string, shows credentials.TransportCredentials) []error {
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(shows))
	must(t, err)
	defer conn.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	service := workflowservice.NewWorkflowServiceClient(conn)

	_, list := service.ListWorkflowExecutions(ctx, &workflowservice.ListWorkflowExecutionsRequest{Namespace: "default"})
	_, start := service.StartWorkflowExecution(ctx, &workflowservice.StartWorkflowExecutionRequest{
		Namespace: "default", WorkflowId: "probe", RequestId: "probe",
		WorkflowType: &common.WorkflowType{Name: "Wait"}, TaskQueue: &taskqueue.TaskQueue{Name: "idle"},
	})
	_, stop := service.TerminateWorkflowExecution(ctx, &workflowservice.TerminateWorkflowExecutionRequest{
		Namespace: "default", WorkflowExecution: &common.WorkflowExecution{WorkflowId: "probe"},
	})
	return []error{list, start, stop}
}

// listeningPorts returns the TCP ports of a process, sorted as text.
func listeningPorts(t *testing.T, pid int) (ports []string) {
	const listening = "0A"
	dir := fmt.Sprint("/proc/", pid)
	descriptors, err := filepath.Glob(dir + "/fd/*")
	must(t, err)
	open := map[string]bool{}
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor) // it may just have been closed
		open[target] = true
	}
	for _, table := range []string{"tcp", "tcp6"} {
		text, _ := os.ReadFile(dir + "/net/" + table) // a machine may have no IPv6
		for line := range strings.Lines(string(text)) {
			fields := strings.Fields(line)
			if address, state, inode := fields[1], fields[3], fields[9]; state == listening && open["socket:["+inode+"]"] {
				port, err := strconv.ParseUint(address[len(address)-4:], 16, 16)
				must(t, err)
				ports = append(ports, fmt.Sprint(port))
			}
		}
	}
	slices.Sort(ports)
	return ports
}
