// Package httpretry holds the one way in which smfarm repeats HTTP requests.
package httpretry

import (
	"net/http"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	attempts     = 5
	firstPause   = 250 * time.Millisecond
	longestPause = 30 * time.Second
)

// Transport sends requests through client. It repeats one that meets a network error, a 429 or a
// 5xx other than 501, after the pause that Retry-After asks for, and returns the last answer.
func Transport(client *http.Client) http.RoundTripper {
	return &retryablehttp.RoundTripper{Client: &retryablehttp.Client{
		HTTPClient: client,
		RetryMax:   attempts - 1, RetryWaitMin: firstPause, RetryWaitMax: longestPause,
		CheckRetry:   retryablehttp.DefaultRetryPolicy,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
		Backoff: func(first, longest time.Duration, attempt int, answer *http.Response) time.Duration {
			return min(longest, retryablehttp.DefaultBackoff(first, longest, attempt, answer))
		},
	}}
}
