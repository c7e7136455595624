package node

import (
	"math"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"gamerelay/index/games"
	"gamerelay/index/paging"
	"gamerelay/index/puzzles"
	"gamerelay/relay/store"
)

// addMetrics reports on the parts that do not know of Prometheus.
func (n *Node) addMetrics() {
	for status, pick := range map[games.Status]func(games.Counts) int64{
		games.Active:  func(c games.Counts) int64 { return c.Active },
		games.Ended:   func(c games.Counts) int64 { return c.Ended },
		games.Aborted: func(c games.Counts) int64 { return c.Aborted },
	} {
		n.Metrics.Registry.MustRegister(prometheus.NewGaugeFunc(
			prometheus.GaugeOpts{Name: "gamerelay_games", Help: "NIP-GM games held, by status.", ConstLabels: prometheus.Labels{"status": string(status)}},
			n.viewGauge(func(view *store.View) (int64, error) {
				counts, err := games.Count(view)
				return pick(counts), err
			})))
	}
	n.Metrics.Gauge("puzzles", "Puzzles that a --validator vouches for.", n.viewGauge(n.countPuzzles))
	n.Metrics.Gauge("disk_free_bytes", "Free space on the data folder's disk.", func() float64 { return float64(n.freeDisk()) })
	n.Metrics.Gauge("disk_reserve_bytes", "Free space below which only running games are stored.",
		func() float64 { return float64(n.Settings().DiskReserve) })
	n.Metrics.Gauge("spare_file_descriptors", "Connections that the limit on open files still has room for.",
		func() float64 { return float64(n.DB.Descriptors.Spare()) })
	n.Metrics.Gauge("table_files", "Table files of the store, each of which is kept open.",
		func() float64 { return float64(n.DB.Descriptors.Tables()) })
	n.Metrics.Gauge("data_bytes", "Disk that the data folder takes.", func() float64 { return float64(n.dataBytes()) })
	n.Metrics.Gauge("signature_cache_bytes", "Memory in tables for the signature checks of busy keys.",
		func() float64 { return float64(n.Verifier.Stats().Bytes) })
	n.Metrics.Counter("signature_cache_hits_total", "Signatures checked with their key's table.",
		func() float64 { return float64(n.Verifier.Stats().Hits) })
	n.Metrics.Counter("signature_cache_misses_total", "Signatures checked without one.",
		func() float64 { return float64(n.Verifier.Stats().Misses) })
}

// viewGauge reads a count from the views. A failure shows as a gap in the graph.
func (n *Node) viewGauge(count func(*store.View) (int64, error)) func() float64 {
	return func() float64 {
		snapshot := n.Store.Snapshot()
		defer snapshot.Release()
		value, err := count(&snapshot.View)
		if err != nil {
			n.Log.Error("metric could not be read", "error", err)
			return math.NaN()
		}
		return float64(value)
	}
}

// countPuzzles adds up the top level of the facets, where each puzzle stands once.
func (n *Node) countPuzzles(view *store.View) (total int64, err error) {
	validators := n.Settings().Validator
	for request, more := (paging.Request{}), len(validators) > 0; more; more = request.Cursor != "" {
		page, err := puzzles.Facets(view, validators, "", request)
		if err != nil {
			return 0, err
		}
		for _, facet := range page.Items {
			if !strings.Contains(facet.Label, ":") {
				total += int64(facet.Count)
			}
		}
		request.Cursor = page.Next
	}
	return total, nil
}
