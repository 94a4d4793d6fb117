package dashboards

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/smfarm/smfarm/internal/httpretry"
)

const (
	attemptTimeout  = 20 * time.Second
	maxRefusalBytes = 1 << 20
)

// A transport gives Grafana's client what it lacks: a context, errors that carry their status, and
// retries that heed Retry-After. It may repeat any request, since Push copes with one that took
// effect twice.
type transport struct {
	ctx     context.Context
	grafana Grafana
}

// A statusError is a refusal by Grafana.
type statusError struct {
	code    int
	message string
}

func (e *statusError) Error() string {
	if e.message == "" {
		return fmt.Sprintf("%d %s", e.code, http.StatusText(e.code))
	}
	return fmt.Sprintf("%d %s: %q", e.code, http.StatusText(e.code), e.message)
}

// statusOf returns the status of a refusal, or 0.
func statusOf(err error) int {
	if refusal, ok := errors.AsType[*statusError](err); ok {
		return refusal.code
	}
	return 0
}

// retrying follows no redirect, which could carry the sign-in to another server.
var retrying = httpretry.Transport(&http.Client{
	Timeout:       attemptTimeout,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
})

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(t.ctx)
	if t.grafana.Token != "" {
		request.Header.Set("Authorization", "Bearer "+t.grafana.Token)
	} else if t.grafana.Password != "" {
		request.SetBasicAuth(t.grafana.User, t.grafana.Password)
	}
	response, err := retrying.RoundTrip(request)
	if err != nil || response.StatusCode < http.StatusMultipleChoices {
		return response, err
	}
	defer response.Body.Close()
	if next, err := response.Location(); err == nil {
		return nil, fmt.Errorf("the server redirects to %s; check the address and the sign-in", next.Redacted())
	}
	var answer struct{ Message string }
	_ = json.NewDecoder(io.LimitReader(response.Body, maxRefusalBytes)).Decode(&answer) // a proxy's page has no message
	return nil, &statusError{response.StatusCode, answer.Message}
}
