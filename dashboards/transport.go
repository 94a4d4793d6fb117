package dashboards

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"
)

const (
	attempts       = 5
	firstPause     = 250 * time.Millisecond
	longestPause   = 30 * time.Second
	attemptTimeout = 20 * time.Second
	maxAnswerBytes = 8 << 20
)

// A transport gives Grafana's client what it lacks: a context, errors that carry their status, and
// retries that heed Retry-After.
type transport struct {
	ctx     context.Context
	grafana Grafana
}

// A statusError is a refusal by Grafana.
type statusError struct {
	code       int
	message    string
	retryAfter time.Duration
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

// RoundTrip may repeat any request, since Push copes with one that took effect twice.
func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	for attempt := 1; ; attempt++ {
		response, err := t.try(request)
		if err == nil || attempt == attempts || !mayRetry(err) {
			return response, err
		}
		pause := firstPause << (attempt - 1)
		if refusal, ok := errors.AsType[*statusError](err); ok {
			pause = max(pause, min(refusal.retryAfter, longestPause))
		}
		select {
		case <-time.After(pause):
		case <-t.ctx.Done():
			return nil, t.ctx.Err()
		}
	}
}

func mayRetry(err error) bool {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return false
	}
	code := statusOf(err)
	return code == 0 || code == http.StatusTooManyRequests || code >= 500 && code != http.StatusNotImplemented
}

func (t *transport) try(request *http.Request) (response *http.Response, err error) {
	ctx, cancel := context.WithTimeout(t.ctx, attemptTimeout)
	defer cancel()
	request = request.Clone(ctx)
	if request.GetBody != nil {
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	if t.grafana.Token != "" {
		request.Header.Set("Authorization", "Bearer "+t.grafana.Token)
	} else if t.grafana.Password != "" {
		request.SetBasicAuth(t.grafana.User, t.grafana.Password)
	}

	if response, err = http.DefaultTransport.RoundTrip(request); err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	if err != nil {
		return nil, err
	}
	if response.StatusCode >= http.StatusBadRequest {
		var answer struct{ Message string }
		_ = json.Unmarshal(body, &answer) // a proxy's page has no message
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		return nil, &statusError{response.StatusCode, answer.Message, time.Duration(seconds) * time.Second}
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}
