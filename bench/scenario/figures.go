package scenario

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"gamerelay/bench/target"
)

// Figure is one measurement.
type Figure struct {
	Name  string
	Unit  Unit
	Value float64
}

// Unit is what a figure is counted in. Less is better in all but PerSecond.
type Unit string

// The units of figures.
const (
	Microseconds Unit = "µs"
	Milliseconds Unit = "ms"
	PerSecond    Unit = "/s"
	Bytes        Unit = "B"
	Megabytes    Unit = "MB"
	mebibytes    Unit = "MiB"
	cores        Unit = "cores"
	number       Unit = ""
)

// cost is what the timed parts of a trial have taken.
type cost struct{ wall, relayCPU, toolCPU time.Duration }

// timed runs work on the clock. Signing, connecting and reading back belong outside it.
func (t *trial) timed(work func() error) error {
	runtime.GC() // the garbage of signing is not collected on the relay's time
	relayBefore, relayErr := t.Relay.CPU()
	toolBefore, toolErr := target.OwnCPU()
	if err := errors.Join(relayErr, toolErr); err != nil {
		return err
	}
	start := time.Now()
	if err := work(); err != nil {
		return err
	}
	t.spent.wall += time.Since(start)
	toolAfter, toolErr := target.OwnCPU()
	relayAfter, relayErr := t.Relay.CPU()
	t.spent.toolCPU += toolAfter - toolBefore
	t.spent.relayCPU += relayAfter - relayBefore
	return errors.Join(relayErr, toolErr)
}

func (t *trial) report(name string, unit Unit, value float64) {
	t.figures = append(t.figures, Figure{Name: name, Unit: unit, Value: value})
}

// reportCost divides the timed work among n operations. A few ticks of the relay's CPU are too coarse to report.
func (t *trial) reportCost(operation string, n int) {
	if t.spent.relayCPU >= 5*target.CPUTick {
		t.report("relay CPU per "+operation, Microseconds, t.spent.relayCPU.Seconds()*1e6/float64(n))
	}
	t.report("tool CPU per "+operation, Microseconds, t.spent.toolCPU.Seconds()*1e6/float64(n))
	t.report(operation+" rate", PerSecond, float64(n)/t.spent.wall.Seconds())
}

func (t *trial) reportLatency(name string, samples []time.Duration) {
	t.report(name+" p50", Milliseconds, percentile(samples, 50))
	t.report(name+" p99", Milliseconds, percentile(samples, 99))
	t.report(name+" max", Milliseconds, percentile(samples, 100))
}

// percentile returns, in milliseconds, the nearest-rank percentile of at least one sample. It sorts them.
func percentile(samples []time.Duration, p int) float64 {
	slices.Sort(samples)
	return samples[(len(samples)*p+99)/100-1].Seconds() * 1e3
}

// measureMedian reports the median time of operation, for a scenario that measures many things.
// A larger size makes a larger store, and not a longer series.
func (t *trial) measureMedian(name string, operation func(i int) error) error {
	const repeats = 300
	return t.timed(func() error {
		delays, err := sample(min(repeats, t.size(10*repeats)), operation)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		t.report(name+" p50", Milliseconds, percentile(delays, 50))
		return nil
	})
}

// sampleBudget ends a series of round trips early, so that a slow relay is measured on fewer of them.
const sampleBudget = 5 * time.Second

// sample times operation for each index below n in turn, until the budget is spent.
func sample(n int, operation func(i int) error) ([]time.Duration, error) {
	return sampleUntil(budgetSpent(), n, operation)
}

func budgetSpent() func() bool {
	began := time.Now()
	return func() bool { return time.Since(began) >= sampleBudget }
}

// sampleUntil times the first operation even if it is over already.
func sampleUntil(over func() bool, n int, operation func(i int) error) ([]time.Duration, error) {
	delays := make([]time.Duration, 0, n)
	for len(delays) < n && (len(delays) == 0 || !over()) {
		start := time.Now()
		if err := operation(len(delays)); err != nil {
			return nil, err
		}
		delays = append(delays, time.Since(start))
	}
	return delays, nil
}
