package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/xdg-go/scram"
)

// A Reader is a database role that can read the views and nothing else, and the way to its server.
// Grafana sends whatever SQL its users type, so it gets no other role.
type Reader struct {
	User, Password, Database string
	// Address is host:port, or the directory of a Unix socket. It is empty for a socket of another
	// port than 5432, which Grafana cannot be told.
	Address string
	// SSLMode is disable, require, verify-ca or verify-full.
	SSLMode string
	// RootCertificate, in PEM, is the one that vouches for the server, if the database's URL names any.
	RootCertificate string
	// ServerVersion is Postgres's, as in 150018.
	ServerVersion int
}

// EnsureReader creates the read-only role of this database, or brings it up to date. Its password
// is generated once, so that repeating the call locks no Grafana out.
func (s *Store) EnsureReader(ctx context.Context) (Reader, error) {
	r, err := s.grantReader(ctx, scramVerifier)
	// Neon, for one, takes only the password itself, and refuses its verifier with an internal error.
	const internalError = "XX000"
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == internalError {
		r, err = s.grantReader(ctx, func(password string) (string, error) { return password, nil })
	}
	if err != nil {
		return Reader{}, fmt.Errorf("create the read-only role: %w", err)
	}
	return r, nil
}

func (s *Store) grantReader(ctx context.Context, encode func(password string) (string, error)) (r Reader, err error) {
	err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		r.copyConnection(tx.Conn())
		if err := tx.QueryRow(ctx, statement("ReaderLock")).Scan(&r.User, &r.Password, &r.ServerVersion); err != nil {
			return err
		}
		password, err := encode(r.Password)
		if err != nil {
			return err
		}
		var grants string
		if err := tx.QueryRow(ctx, statement("ReaderWriteGrants"), r.User, password).Scan(&grants); err != nil {
			return err
		}
		_, err = tx.Exec(ctx, grants)
		return err
	})
	return r, err
}

// copyConnection takes the address and the TLS settings that worked for conn, since Grafana has no
// mode that tries TLS and falls back. Asking the server would not do: behind a pooler, it knows
// only of the pooler's connection.
func (r *Reader) copyConnection(conn *pgx.Conn) {
	const defaultPort = 5432
	config := conn.Config()
	r.Database = cmp.Or(config.Database, config.User) // a pooler may know it by another name than the server
	if network, address := pgconn.NetworkAddress(config.Host, config.Port); network == "tcp" {
		r.Address = address
	} else if config.Port == defaultPort {
		r.Address = config.Host
	}

	encrypted, ok := conn.PgConn().Conn().(*tls.Conn)
	switch settings := config.TLSConfig; {
	case !ok:
		r.SSLMode = "disable"
	case settings == nil || settings.InsecureSkipVerify && settings.VerifyPeerCertificate == nil:
		r.SSLMode = "require"
	default:
		r.SSLMode = "verify-full"
		if settings.InsecureSkipVerify { // pgx checks the chain itself, and not the name
			r.SSLMode = "verify-ca"
		}
		r.RootCertificate = rootOf(encrypted.ConnectionState().PeerCertificates, settings.RootCAs)
	}
}

// rootOf returns the certificate among roots on which a server's chain rests, or "" if there is none.
func rootOf(chain []*x509.Certificate, roots *x509.CertPool) string {
	options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
	for _, intermediate := range chain[1:] {
		options.Intermediates.AddCert(intermediate)
	}
	verified, _ := chain[0].Verify(options) // the handshake has reported any error
	if roots == nil || len(verified) == 0 {
		return ""
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: verified[0][len(verified[0])-1].Raw}))
}

// scramVerifier hashes a password as Postgres stores it (RFC 5803), which keeps the password
// itself out of a server's statement log.
func scramVerifier(password string) (string, error) {
	client, err := scram.SHA256.NewClient("", password, "")
	if err != nil {
		return "", err
	}
	keys, encode := client.GetStoredCredentials(scram.KeyFactors{Salt: rand.Text(), Iters: 4096}), base64.StdEncoding.EncodeToString
	return fmt.Sprintf("SCRAM-SHA-256$%d:%s$%s:%s", keys.Iters, encode([]byte(keys.Salt)), encode(keys.StoredKey), encode(keys.ServerKey)), nil
}

// SetGrafanaURL records where people find the Grafana that shows this farm.
func (s *Store) SetGrafanaURL(ctx context.Context, url string) error {
	_, err := s.exec(ctx, "FarmSetGrafanaURL", url)
	return err
}

// GrafanaURL returns what SetGrafanaURL recorded, or "".
func (s *Store) GrafanaURL(ctx context.Context) (string, error) {
	return one(ctx, s, pgx.RowTo[string], "FarmGetGrafanaURL")
}
