package store

import (
	"context"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// A Reader is a database role that can read the views and nothing else. Grafana sends whatever
// SQL its users type, so it gets no other.
type Reader struct {
	User, Password, Database string
	// ServerVersion is Postgres's, as in 150018.
	ServerVersion int
	// Encrypted reports whether the store's own connections use TLS.
	Encrypted bool
}

// grantReader writes the statements that make the role $1, with the password verifier $2.
const grantReader = `
SELECT concat_ws('; ',
    CASE WHEN NOT EXISTS (SELECT FROM pg_roles WHERE rolname = $1) THEN format('CREATE ROLE %I', $1) END,
    format('ALTER ROLE %I LOGIN PASSWORD %L', $1, $2::text),
    format('ALTER ROLE %I SET default_transaction_read_only = on', $1),
    format('ALTER ROLE %I SET statement_timeout = %L', $1, '30s'),
    format('ALTER ROLE %I SET search_path = %I', $1, current_schema()),
    format('GRANT CONNECT ON DATABASE %I TO %I', current_database(), $1),
    format('GRANT USAGE ON SCHEMA %I TO %I', current_schema(), $1),
    string_agg(format('GRANT SELECT ON %I TO %I', viewname, $1), '; '))
FROM pg_views
WHERE schemaname = current_schema() AND viewowner = (
    SELECT tableowner FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'farm')`

// EnsureReader creates the read-only role of this database, or brings it up to date. Its password
// is generated once, so that repeating the call locks no Grafana out.
func (s *Store) EnsureReader(ctx context.Context) (Reader, error) {
	var r Reader
	err := pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		// The row lock keeps two callers from altering the role at once, which Postgres refuses.
		err := tx.QueryRow(ctx, `
			SELECT left(current_database(), 56) || '_reader', reader_password, current_database(),
			       current_setting('server_version_num')::integer,
			       EXISTS (SELECT FROM pg_stat_ssl WHERE pid = pg_backend_pid() AND ssl)
			FROM farm FOR UPDATE`).Scan(&r.User, &r.Password, &r.Database, &r.ServerVersion, &r.Encrypted)
		if err != nil {
			return err
		}
		verifier, err := scramVerifier(r.Password)
		if err != nil {
			return err
		}
		var statements string
		if err := tx.QueryRow(ctx, grantReader, r.User, verifier).Scan(&statements); err != nil {
			return err
		}
		_, err = tx.Exec(ctx, statements)
		return err
	})
	if err != nil {
		return Reader{}, fmt.Errorf("create the read-only role: %w", err)
	}
	return r, nil
}

// scramVerifier hashes a password as Postgres stores it (RFC 5803), which keeps the password
// itself out of a server's statement log.
func scramVerifier(password string) (string, error) {
	const iterations = 4096
	salt := []byte(rand.Text())
	salted, err := pbkdf2.Key(sha256.New, password, salt, iterations, sha256.Size)
	if err != nil {
		return "", err
	}
	key := func(name string) []byte {
		mac := hmac.New(sha256.New, salted)
		mac.Write([]byte(name))
		return mac.Sum(nil)
	}
	stored, encode := sha256.Sum256(key("Client Key")), base64.StdEncoding.EncodeToString
	return fmt.Sprintf("SCRAM-SHA-256$%d:%s$%s:%s", iterations, encode(salt), encode(stored[:]), encode(key("Server Key"))), nil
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
