package node

// addMetrics reports on the parts that do not know of Prometheus.
func (n *Node) addMetrics() {
	n.Metrics.Gauge("disk_free_bytes", "Free space on the data folder's disk.", func() float64 { return float64(n.freeDisk()) })
	n.Metrics.Gauge("disk_reserve_bytes", "Free space below which only running games are stored.",
		func() float64 { return float64(n.Settings().DiskReserve) })
	n.Metrics.Gauge("data_bytes", "Disk that the data folder takes.", func() float64 { return float64(n.dataBytes()) })
	n.Metrics.Gauge("signature_cache_bytes", "Memory in tables for the signature checks of busy keys.",
		func() float64 { return float64(n.Verifier.Stats().Bytes) })
	n.Metrics.Counter("signature_cache_hits_total", "Signatures checked with their key's table.",
		func() float64 { return float64(n.Verifier.Stats().Hits) })
	n.Metrics.Counter("signature_cache_misses_total", "Signatures checked without one.",
		func() float64 { return float64(n.Verifier.Stats().Misses) })
}
