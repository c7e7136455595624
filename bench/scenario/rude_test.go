package scenario_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"gamerelay/bench/scenario"
	"gamerelay/bench/target"
	"gamerelay/cmd/gamerelay/node/nodetest"
	"gamerelay/internal/clock"
)

// quickRunner starts a relay without rate limits, since its clock stands still and would never end a pause.
func quickRunner(t *testing.T, flags ...string) (*scenario.Runner, *nodetest.Relay) {
	if _, err := os.Stat("/proc/self/stat"); err != nil {
		t.Skip("memory and open files are read from /proc")
	}
	relay := nodetest.StartAt(t, clock.NewManual(time.Now()), append(flags, "--no-rate-limits")...)
	return &scenario.Runner{
		Relay:    target.Relay{URL: relay.URL, PID: os.Getpid(), Strict: true},
		Settings: scenario.Settings{Seed: 1, Size: 0.002, Crowd: 0.002, Timeout: time.Minute},
	}, relay
}

var noBounds = scenario.Bounds{OK: time.Hour, MemoryBytes: math.MaxInt64}

func TestAGameGoesOnBesideEachRudeClient(t *testing.T) {
	t.Parallel()
	runner, _ := quickRunner(t)
	for _, s := range scenario.Rude(noBounds) {
		if figures, err := runner.Run(t.Context(), s, 0); err != nil || len(figures) == 0 {
			t.Errorf("%s: %d figures, error %v", s.Name, len(figures), err)
		}
	}
}

func TestRudeScenariosCanFail(t *testing.T) {
	t.Parallel()
	runner, _ := quickRunner(t)
	_, err := runner.Run(t.Context(), scenario.Rude(scenario.Bounds{})[0], 0)
	if !errors.Is(err, scenario.ErrSlow) || !errors.Is(err, scenario.ErrGrew) {
		t.Errorf("with no time and no memory allowed: %v", err)
	}
	runner, _ = quickRunner(t, "--kinds", "7,2601,32601,32602")
	if _, err := runner.Run(t.Context(), scenario.Rude(noBounds)[0], 0); !errors.Is(err, scenario.ErrRefused) {
		t.Errorf("with moves refused: %v", err)
	}
}

func TestSoakFailsOnWhateverKeepsGrowing(t *testing.T) {
	t.Parallel()
	for name, gain := range map[string][4]int64{
		"nothing": {}, "only tables": {0, 0, 20, 20},
		"heap": {10 << 20, 0, 0, 0}, "goroutines": {0, 5, 0, 0}, "files": {0, 0, 5, 0}, "files and tables": {0, 0, 25, 20},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var scrapes atomic.Int64
			metrics := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path != "/metrics" {
					return
				}
				n := scrapes.Add(1)
				for i, gauge := range []string{"go_memstats_heap_alloc_bytes", "go_goroutines", "process_open_fds", "gamerelay_table_files"} {
					fmt.Fprintf(w, "# TYPE %s gauge\n%[1]s %d\n", gauge, 100+n*gain[i])
				}
			}))
			defer metrics.Close()
			runner, _ := quickRunner(t)
			runner.Settings.Size = 0.0001
			want := scenario.ErrGrew
			if name == "nothing" || name == "only tables" {
				want = nil
			}
			if _, err := runner.Run(t.Context(), scenario.Soak(metrics.URL, io.Discard), 0); !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		})
	}
}

// The relay shares this process with other tests, so its vitals may well grow.
func TestSoakReadsARealMetricsListener(t *testing.T) {
	t.Parallel()
	runner, relay := quickRunner(t)
	runner.Settings.Size = 0.0001
	if _, err := runner.Run(t.Context(), scenario.Soak(relay.MetricsURL, io.Discard), 0); err != nil && !errors.Is(err, scenario.ErrGrew) {
		t.Error(err)
	}
}
