package scenario

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"
)

// ErrGrew is a relay that took more than it may, or kept taking more.
var ErrGrew = errors.New("grew")

const (
	soakLength  = 20 * time.Minute
	soakSamples = 120
	// What each may gain between the last two quarters.
	heapSlackBytes = 8 << 20
	goroutineSlack = 4
	fileSlack      = 8
)

// Soak returns the scenario of light, mixed traffic for 20 minutes. It reads the relay's vitals from
// its metrics listener, an http:// URL on loopback, and writes each sample to progress.
func Soak(metricsURL string, progress io.Writer) Scenario {
	return Scenario{
		Name: "soak", Once: true, OnRequest: true, Summary: "20 minutes of mixed traffic",
		run: func(t *trial) error { return t.soak(metricsURL, progress) },
	}
}

func (t *trial) soak(metricsURL string, progress io.Writer) error {
	samples := make([]vitals, max(8, t.size(soakSamples)))
	interval := time.Duration(float64(soakLength)*t.Settings.Size) / time.Duration(len(samples))
	mix := &mixture{soak: t, regulars: t.traffic.Keys(64)}
	start := time.Now()
	err := t.timed(func() (err error) {
		for i := range samples {
			if err := mix.playUntil(start.Add(time.Duration(i+1) * interval)); err != nil {
				return err
			}
			if samples[i], err = t.readVitals(metricsURL); err != nil {
				return err
			}
			fmt.Fprintf(progress, "%6s  %d events  %s\n", time.Since(start).Round(time.Second), mix.events, samples[i])
		}
		return nil
	})
	if err != nil {
		return err
	}
	t.reportCost("event", mix.events)
	// The first half is for the bounded caches to fill.
	n := len(samples)
	return t.checkFlat(medianVitals(samples[n/2:n*3/4]), medianVitals(samples[n*3/4:]))
}

func (t *trial) checkFlat(before, after vitals) error {
	if after.heapBytes > before.heapBytes+heapSlackBytes ||
		after.goroutines > before.goroutines+goroutineSlack || after.files > before.files+fileSlack {
		return fmt.Errorf("%w: from %s in the third quarter to %s in the last", ErrGrew, before, after)
	}
	t.report("heap, third quarter", mebibytes, before.heapBytes/(1<<20))
	t.report("heap, last quarter", mebibytes, after.heapBytes/(1<<20))
	t.report("goroutines, third quarter", number, before.goroutines)
	t.report("goroutines, last quarter", number, after.goroutines)
	t.report("open files, third quarter", number, before.files)
	t.report("open files, last quarter", number, after.files)
	return nil
}

// medianVitals passes over the samples that caught a flush or a compaction.
func medianVitals(samples []vitals) vitals {
	median := func(of func(vitals) float64) float64 {
		values := make([]float64, len(samples))
		for i, sample := range samples {
			values[i] = of(sample)
		}
		slices.Sort(values)
		return values[(len(values)-1)/2]
	}
	return vitals{
		heapBytes:  median(func(v vitals) float64 { return v.heapBytes }),
		goroutines: median(func(v vitals) float64 { return v.goroutines }),
		files:      median(func(v vitals) float64 { return v.files }),
	}
}
