package farm

import (
	"context"
	"fmt"
	"net/http"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/smfarm/smfarm/simcore"
)

// A part is something that must work for a worker to make progress.
type part int

const (
	databasePart part = iota
	temporalPart
	workPart
	parts
)

var recoveries = [parts]string{"the database is back", "the Temporal server is back", "work goes on"}

// health holds the latest problem of each part.
type health struct {
	logf func(format string, args ...any)

	mu       sync.Mutex
	problems [parts]error
}

// set records the outcome of a check, unless the end of ctx cut it short.
func (h *health) set(ctx context.Context, p part, err error) {
	if ctx.Err() != nil {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	switch was := h.problems[p]; {
	case err != nil && was == nil:
		h.logf("%v; trying again until it works", err)
	case err == nil && was != nil:
		h.logf("%s", recoveries[p])
	}
	h.problems[p] = err
}

func (h *health) isHealthy(p part) bool { return h.problem(p) == "" }

// problem returns the first problem among the given parts, or "".
func (h *health) problem(among ...part) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, p := range among {
		if err := h.problems[p]; err != nil {
			return err.Error()
		}
	}
	return ""
}

// Problem returns what keeps the worker from working, or "".
func (w *Worker) Problem() string { return w.health.problem(databasePart, temporalPart, workPart) }

// Monitor adds Prometheus metrics at /metrics and a health check at /healthz to mux.
// The check answers 503, with the reason, while the database or Temporal is out of reach.
func (w *Worker) Monitor(mux *http.ServeMux) {
	mux.HandleFunc("GET /healthz", func(reply http.ResponseWriter, _ *http.Request) {
		if problem := w.health.problem(databasePart, temporalPart); problem != "" {
			http.Error(reply, problem, http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(reply, "ok")
	})
	mux.Handle("GET /metrics", promhttp.HandlerFor(w.metrics(), promhttp.HandlerOpts{}))
}

func (w *Worker) metrics() *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	counter := func(name, help string, value func() int64) {
		add.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help}, func() float64 { return float64(value()) })
	}
	totals := w.activities.Totals
	counter("smfarm_simulations_total", "Rows that this worker stored.", func() int64 { return totals().Stored })
	counter("smfarm_simulations_reused_total", "Stored rows whose timing an earlier campaign computed.", func() int64 { return totals().Reused })
	counter("smfarm_simulations_failed_total", "Stored rows whose simulation failed.", func() int64 { return totals().Failed })
	counter("smfarm_batches_total", "Batches that this worker stored.", func() int64 { return totals().Batches })
	counter("smfarm_errors_total", "Tasks that ended in an error and were left to be tried again.", func() int64 { return totals().Errors })

	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "smfarm_processors_busy", Help: "Processors that are simulating."},
		func() float64 { return float64(w.pool.Busy()) })
	add.NewGauge(prometheus.GaugeOpts{
		Name: "smfarm_processors", Help: "Processors that this worker may use.",
		ConstLabels: prometheus.Labels{"model_version": simcore.ModelVersion},
	}).Set(float64(w.pool.Processors()))
	return registry
}
