package store

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/smfarm/smfarm/internal/testenv"
)

func require(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A pooler is a PgBouncer in transaction mode in front of a new database. It offers TLS to its
// clients, and uses none to the server.
type pooler struct {
	address, dir, certificate string
	direct                    string // the database's own URL
}

func startPooler(t *testing.T) pooler {
	program := testenv.Tool(t, "pgbouncer")
	p := pooler{direct: testenv.Postgres(t)}
	server, err := pgx.ParseConfig(p.direct)
	require(t, err)
	p.dir, err = os.MkdirTemp("", "smfarm-pooler") // its user cannot enter t.TempDir
	require(t, err)
	t.Cleanup(func() { os.RemoveAll(p.dir) })

	lender := httptest.NewTLSServer(nil) // of a free port, and a certificate for it
	lender.Close()
	p.address = lender.Listener.Addr().String()
	p.certificate = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}))
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	require(t, err)
	_, port, _ := strings.Cut(p.address, ":")
	files := map[string]string{
		"root.pem": p.certificate,
		"key.pem":  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
		"users":    fmt.Sprintf("%q %q\n", server.User, server.Password),
		"pooler.ini": fmt.Sprintf(`[databases]
farm = host=%s port=%d dbname=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir = %s
auth_type = scram-sha-256
auth_file = users
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
server_tls_sslmode = disable
client_tls_sslmode = allow
client_tls_cert_file = root.pem
client_tls_key_file = key.pem
`, server.Host, server.Port, server.Database, port, p.dir),
	}
	for name, text := range files {
		require(t, os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o600))
	}
	cmd := exec.CommandContext(t.Context(), program, "--quiet", "pooler.ini")
	if os.Geteuid() == 0 { // which PgBouncer refuses to be
		require(t, exec.Command("chown", "-R", "nobody", p.dir).Run())
		cmd.Args = append(cmd.Args, "--user=nobody")
	}
	cmd.Dir = p.dir
	require(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // killed with the test's context
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		conn, err := net.Dial("tcp", p.address)
		if err == nil || time.Now().After(deadline) {
			require(t, err)
			conn.Close()
			return p
		}
	}
}

func (p pooler) url(settings string) string {
	address, _ := url.Parse(p.direct)
	address.Host, address.Path, address.RawQuery = p.address, "farm", settings
	return address.String()
}

func readerOf(t *testing.T, url string) Reader {
	s, err := Open(t.Context(), url)
	require(t, err)
	defer s.Close()
	r, err := s.EnsureReader(t.Context())
	require(t, err)
	return r
}

func TestBehindAPooler(t *testing.T) {
	t.Parallel()
	p := startPooler(t)

	var clients sync.WaitGroup
	for range 6 {
		clients.Go(func() {
			s, err := Open(t.Context(), p.url("sslmode=disable"))
			if err == nil {
				defer s.Close()
			}
			for i := 0; i < 10 && err == nil; i++ {
				err = s.SetGrafanaURL(t.Context(), "http://localhost:3000")
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	clients.Wait()

	root := "&sslrootcert=" + filepath.Join(p.dir, "root.pem")
	for settings, want := range map[string]Reader{
		"sslmode=disable":            {Address: p.address, SSLMode: "disable"},
		"sslmode=prefer":             {Address: p.address, SSLMode: "require"},
		"sslmode=verify-ca" + root:   {Address: p.address, SSLMode: "verify-ca", RootCertificate: p.certificate},
		"sslmode=verify-full" + root: {Address: p.address, SSLMode: "verify-full", RootCertificate: p.certificate},
		"host=" + p.dir:              {SSLMode: "disable"}, // a socket, but not of port 5432
	} {
		r := readerOf(t, p.url(settings))
		if got := (Reader{Address: r.Address, SSLMode: r.SSLMode, RootCertificate: r.RootCertificate}); got != want || r.Database != "farm" {
			t.Errorf("with %s Grafana gets %+v, database %s; want %+v", settings, got, r.Database, want)
		}
	}
}

func TestTheReaderCanSignIn(t *testing.T) {
	t.Parallel()
	// This overload stands in for Neon, by refusing to pass a verifier on.
	const refuseVerifiers = `CREATE FUNCTION format(text, name, text) RETURNS text LANGUAGE plpgsql AS $$ BEGIN
		IF $3 LIKE 'SCRAM-%' THEN RAISE internal_error; END IF;
		RETURN pg_catalog.format($1, $2, $3);
	END $$`
	for _, setup := range []string{"", refuseVerifiers} {
		database := testenv.Postgres(t)
		config, err := pgx.ParseConfig(database)
		require(t, err)
		run := func(sql string) {
			conn, err := pgx.ConnectConfig(t.Context(), config)
			require(t, err)
			defer conn.Close(t.Context())
			_, err = conn.Exec(t.Context(), sql)
			require(t, err)
		}
		run(setup)
		r := readerOf(t, database)
		config.User, config.Password = r.User, r.Password
		run("SELECT FROM campaigns")
	}
}
