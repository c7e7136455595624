package scenario

import (
	"bytes"
	"fmt"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// vitals is what a leak would show in. Files leaves out the store's tables, which grow with the data.
type vitals struct{ heapBytes, goroutines, files float64 }

func (v vitals) String() string {
	return fmt.Sprintf("heap %.1f MiB, %.0f goroutines, %.0f open files beside tables", v.heapBytes/(1<<20), v.goroutines, v.files)
}

// readVitals has the relay collect its garbage first, so that the heap is only what it holds on to.
func (t *trial) readVitals(metricsURL string) (v vitals, err error) {
	if _, err := t.fetch(metricsURL+"/debug/pprof/heap?gc=1", ownAddress); err != nil {
		return v, err
	}
	page, err := t.fetch(metricsURL+"/metrics", ownAddress)
	if err != nil {
		return v, err
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(bytes.NewReader(page))
	if err != nil {
		return v, fmt.Errorf("read %s/metrics: %w", metricsURL, err)
	}
	var tables float64
	for name, value := range map[string]*float64{
		"go_memstats_heap_alloc_bytes": &v.heapBytes, "go_goroutines": &v.goroutines, "process_open_fds": &v.files,
		"gamerelay_table_files": &tables,
	} {
		series := families[name].GetMetric()
		if len(series) == 0 {
			return v, fmt.Errorf("%s/metrics lacks %s", metricsURL, name)
		}
		*value = series[0].GetGauge().GetValue()
	}
	v.files -= tables
	return v, nil
}
