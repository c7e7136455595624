// Package metrics declares what the relay tells Prometheus. Every label comes
// from a fixed set, never from a client.
package metrics

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

const prefix = "gamerelay_"

// Metrics is the relay's instruments, all in one registry.
type Metrics struct {
	Registry *prometheus.Registry

	Connections   prometheus.Gauge
	Subscriptions prometheus.Gauge
	Disconnects   *prometheus.CounterVec // by reason
	Throttled     prometheus.Counter     // seconds
	OKLatency     prometheus.Histogram
	QueryLatency  prometheus.Histogram
	HistoryEvents prometheus.Counter
	FanOut        prometheus.Histogram

	kindLabels    map[int]string
	events        *prometheus.CounterVec
	refusals      *prometheus.CounterVec
	batchSize     prometheus.Histogram
	commitLatency prometheus.Histogram
}

// New registers the instruments. Kinds beyond the given ones are counted as "other".
func New(kinds []int) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(registry)
	gauge := func(name, help string) prometheus.Gauge {
		return factory.NewGauge(prometheus.GaugeOpts{Name: prefix + name, Help: help})
	}
	counters := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: prefix + name, Help: help}, labels)
	}
	histogram := func(name, help string, buckets []float64) prometheus.Histogram {
		return factory.NewHistogram(prometheus.HistogramOpts{Name: prefix + name, Help: help, Buckets: buckets})
	}
	seconds := []float64{.0001, .00025, .0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10}
	counts := []float64{0, 1, 2, 4, 8, 16, 64, 256, 1024, 4096}
	m := &Metrics{
		Registry:      registry,
		Connections:   gauge("connections", "Open WebSocket connections."),
		Subscriptions: gauge("subscriptions", "Open subscriptions."),
		Disconnects:   counters("disconnects_total", "Connections ended, by reason.", "reason"),
		Throttled:     counters("throttled_seconds_total", "Time that connections over a rate limit were not read.").WithLabelValues(),
		OKLatency:     histogram("ok_duration_seconds", "From reading an EVENT to queueing its OK.", seconds),
		QueryLatency:  histogram("query_duration_seconds", "From reading a REQ to queueing its last stored event.", seconds),
		HistoryEvents: counters("history_events_total", "Stored events sent in answer to a REQ.").WithLabelValues(),
		FanOut:        histogram("fanout_subscriptions", "Subscriptions that each new event went to.", counts),
		kindLabels:    map[int]string{},
		events:        counters("events_total", "EVENT messages by kind and outcome: accepted, duplicate, or the refusal's prefix.", "kind", "outcome"),
		refusals:      counters("refusals_total", "Refused connections, requests and other messages but events.", "what", "reason"),
		batchSize:     histogram("commit_batch_size", "Writes that shared one commit.", counts[1:]),
		commitLatency: histogram("commit_duration_seconds", "Time to judge, sync and apply one commit.", seconds),
	}
	for _, kind := range kinds {
		m.kindLabels[kind] = strconv.Itoa(kind)
	}
	return m
}

var prefixes = []string{"duplicate", "invalid", "pow", "blocked", "rate-limited", "restricted", "auth-required", "unsupported"}

func reasonLabel(reason string) string {
	if reason == "" {
		return "accepted"
	}
	word, _, _ := strings.Cut(reason, ":")
	if at := slices.Index(prefixes, word); at >= 0 {
		return prefixes[at]
	}
	return "error"
}

// CountEvent counts an EVENT by the reason in its OK.
func (m *Metrics) CountEvent(kind int, reason string) {
	label, known := m.kindLabels[kind]
	if !known {
		label = "other"
	}
	m.events.WithLabelValues(label, reasonLabel(reason)).Inc()
}

// CountRefusal counts anything else that was refused; what must be a constant.
func (m *Metrics) CountRefusal(what, reason string) {
	m.refusals.WithLabelValues(what, reasonLabel(reason)).Inc()
}

// ObserveCommit records one commit of the store.
func (m *Metrics) ObserveCommit(writes int, took time.Duration) {
	m.batchSize.Observe(float64(writes))
	m.commitLatency.Observe(took.Seconds())
}

// Gauge adds a value that is read at each scrape.
func (m *Metrics) Gauge(name, help string, read func() float64) {
	promauto.With(m.Registry).NewGaugeFunc(prometheus.GaugeOpts{Name: prefix + name, Help: help}, read)
}

// Counter adds a running total that is read at each scrape.
func (m *Metrics) Counter(name, help string, read func() float64) {
	promauto.With(m.Registry).NewCounterFunc(prometheus.CounterOpts{Name: prefix + name, Help: help}, read)
}
