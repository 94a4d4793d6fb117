//go:build !slim

package temporalserver

import (
	"context"
	"crypto/tls"
	"net"
	"sync"
	"time"

	"go.temporal.io/server/common/membership/static"
	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/common/rpc/encryption"
	"go.uber.org/fx"
	"google.golang.org/grpc"
	"google.golang.org/grpc/test/bufconn"
)

// pipeBytes is the buffer of a connection in memory, in each direction.
const pipeBytes = 256 << 10

// A network connects the services. Only the frontend has a port. The history and matching
// services, which check nobody's identity, listen in memory, where no other process can reach them.
type network struct {
	frontend net.Listener
	tls      *tls.Config
	inMemory map[primitives.ServiceName]*bufconn.Listener
}

func newNetwork(frontend net.Listener, config *tls.Config) *network {
	return &network{frontend, config, map[primitives.ServiceName]*bufconn.Listener{
		primitives.HistoryService:  bufconn.Listen(pipeBytes),
		primitives.MatchingService: bufconn.Listen(pipeBytes),
	}}
}

// options put one service on the network, and make its start last until it accepts connections.
// A service that is stopped before that ends the whole process. They go after the service's modules.
func (n *network) options(service primitives.ServiceName) fx.Option {
	listener := &watchedListener{Listener: n.frontend, accepting: make(chan struct{})}
	if inMemory, ok := n.inMemory[service]; ok {
		listener.Listener = inMemory
	}
	frontend := static.SingleLocalHost(n.frontend.Addr().String())
	// The frontend wants an address for the worker service too, though it never calls it.
	hosts := map[primitives.ServiceName]static.Hosts{primitives.FrontendService: frontend, primitives.WorkerService: frontend}
	for name := range n.inMemory {
		hosts[name] = static.SingleLocalHost("passthrough:///" + string(name)) // gRPC looks no such name up
	}
	return fx.Options(
		static.MembershipModule(hosts),
		provide[encryption.TLSConfigProvider](frontendTLS{n.tls}),
		fx.Decorate(func() net.Listener { return listener }, n.dialInMemory),
		fx.Invoke(func(l fx.Lifecycle) { l.Append(fx.StartHook(func() { <-listener.accepting })) }),
	)
}

// A watchedListener closes the channel accepting at the first call of Accept.
type watchedListener struct {
	net.Listener
	accepting chan struct{}
	once      sync.Once
}

func (l *watchedListener) Accept() (net.Conn, error) {
	l.once.Do(func() { close(l.accepting) })
	return l.Listener.Accept()
}

type dialOptions = map[primitives.ServiceName][]grpc.DialOption

func (n *network) dialInMemory(options dialOptions) dialOptions {
	for name, listener := range n.inMemory {
		dial := func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }
		options[name] = append(options[name], grpc.WithContextDialer(dial))
	}
	return options
}

// close frees the port. A frontend that ran has done so already, which is no error.
func (n *network) close() { _ = n.frontend.Close() }

// frontendTLS secures the connections to the frontend, and leaves those in memory plain.
type frontendTLS struct{ config *tls.Config }

func (f frontendTLS) GetFrontendServerConfig() (*tls.Config, error) { return f.config, nil }
func (f frontendTLS) GetFrontendClientConfig() (*tls.Config, error) { return f.config, nil }
func (f frontendTLS) GetRemoteClusterClientConfig(string) (*tls.Config, error) {
	return f.config, nil
}
func (frontendTLS) GetInternodeServerConfig() (*tls.Config, error) { return nil, nil }
func (frontendTLS) GetInternodeClientConfig() (*tls.Config, error) { return nil, nil }
func (frontendTLS) GetExpiringCerts(time.Duration) (expiring, expired encryption.CertExpirationMap, err error) {
	return nil, nil, nil
}
