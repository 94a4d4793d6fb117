//go:build slim

package farm

import (
	"context"
	"net"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"testing"
	"time"

	"go.temporal.io/sdk/client"

	"github.com/smfarm/smfarm/internal/testenv"
)

// The slim tests use the server in Temporal's own program. So the race detector need not compile a
// server, and every goroutine that is left at the end is ours.
var server struct {
	once    sync.Once
	process *exec.Cmd
	options client.Options
}

func temporalOptions(t *testing.T) client.Options {
	program := testenv.Tool(t, "temporal")
	server.once.Do(func() {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		check(t, err)
		check(t, free.Close())
		server.options = client.Options{HostPort: free.Addr().String()}
		cmd := exec.Command(program, "server", "start-dev", "--headless", "--ip=127.0.0.1", "--port="+strconv.Itoa(free.Addr().(*net.TCPAddr).Port))
		cmd.Env = append(os.Environ(), "TEMPORAL_VERSION_CHECK_DISABLED=1")
		check(t, cmd.Start())
		server.process = cmd

		f, err := ConnectWith(nil, server.options)
		check(t, err)
		defer f.Close()
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		defer cancel()
		for f.Check(ctx) != nil {
			check(t, ctx.Err())
			time.Sleep(100 * time.Millisecond)
		}
	})
	return server.options
}

type testsWithServer struct{ *testing.M }

func (m testsWithServer) Run() int {
	code := m.M.Run()
	if server.process != nil {
		_ = server.process.Process.Kill() // it keeps its state in memory
		_ = server.process.Wait()
	}
	return code
}

func TestMain(m *testing.M) { testenv.RunWithoutLeaks(testsWithServer{m}) }
