package scenario_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"
	"time"

	"go.uber.org/goleak"

	"gamerelay/bench/internal/memrelay"
	"gamerelay/bench/scenario"
	"gamerelay/bench/target"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func newRunner(t *testing.T, quirk memrelay.Quirk, strict bool) *scenario.Runner {
	return &scenario.Runner{
		Relay:    target.Relay{URL: memrelay.Start(t, quirk), Strict: strict},
		Settings: scenario.Settings{Seed: 1, Size: 0.004, Crowd: 0.004, Timeout: time.Minute},
	}
}

func named(name string) scenario.Scenario {
	all := scenario.All()
	return all[slices.IndexFunc(all, func(s scenario.Scenario) bool { return s.Name == name })]
}

func TestEveryScenarioPassesOnAFaithfulRelay(t *testing.T) {
	t.Parallel()
	runner := newRunner(t, memrelay.None, true)
	if _, err := os.Stat("/proc/self/stat"); err == nil {
		runner.Relay.PID, runner.Relay.DataDir = os.Getpid(), t.TempDir()
	}
	for _, s := range scenario.All() {
		if s.OnRequest {
			continue
		}
		figures, err := runner.Run(t.Context(), s, 0)
		if err != nil || len(figures) == 0 {
			t.Errorf("%s: %d figures, error %v", s.Name, len(figures), err)
		}
		for _, figure := range figures {
			if math.IsNaN(figure.Value) || math.IsInf(figure.Value, 0) {
				t.Errorf("%s: %+v", s.Name, figure)
			}
		}
	}
}

func TestEachRoundHasNewEvents(t *testing.T) {
	t.Parallel()
	runner := newRunner(t, memrelay.None, true)
	for round := range 2 {
		if _, err := runner.Run(t.Context(), named("ingest"), round); err != nil {
			t.Fatalf("round %d: %v", round, err)
		}
	}
}

func TestChecks(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		situation string
		quirk     memrelay.Quirk
		strict    bool
		scenarios []string
		want      error
	}{
		{"an event is refused", memrelay.Refuse, false, []string{"ingest", "fanout"}, scenario.ErrRefused},
		{"an OK never comes", memrelay.DropOK, false, []string{"ingest-wait"}, scenario.ErrLost},
		{"an OK comes twice", memrelay.DoubleOK, false, []string{"ingest", "games"}, scenario.ErrDoubled},
		{"a live event never comes", memrelay.DropLive, false, []string{"games", "fanout"}, scenario.ErrLost},
		{"a live event comes twice", memrelay.DoubleLive, false, []string{"games", "fanout", "unrelated"}, scenario.ErrDoubled},
		{"live events swap", memrelay.DelayLive, false, []string{"fanout"}, scenario.ErrReordered},
		{"live events of one second swap", memrelay.DelayLive, false, []string{"unrelated"}, nil},
		{"strictly, live events of one second swap", memrelay.DelayLive, true, []string{"unrelated"}, scenario.ErrReordered},
		{"an accepted event is not kept", memrelay.DropStored, false, []string{"ingest", "games", "fanout"}, scenario.ErrLost},
		{"an event is kept twice", memrelay.DoubleStored, false, []string{"ingest"}, scenario.ErrDoubled},
		{"an event is changed", memrelay.AlterStored, false, []string{"ingest"}, scenario.ErrAltered},
		{"old versions stay", memrelay.KeepVersions, false, []string{"churn"}, scenario.ErrUnexpected},
		{"a peer caps, reverses and gives no hint", memrelay.Peer, false, []string{"ingest"}, nil},
		{"strictly, a log is capped", memrelay.Peer, true, []string{"ingest"}, scenario.ErrLost},
		{"strictly, a log is reversed", memrelay.NewestFirst, true, []string{"ingest"}, scenario.ErrReordered},
		{"strictly, EOSE has no hint", memrelay.PlainEOSE, true, []string{"ingest"}, scenario.ErrUnexpected},
	} {
		for _, name := range c.scenarios {
			t.Run(fmt.Sprint(c.situation, " in ", name), func(t *testing.T) {
				runner := newRunner(t, c.quirk, c.strict)
				runner.Settings.Size = 0.03
				if c.quirk == memrelay.DropOK || c.quirk == memrelay.DropLive {
					runner.Settings.Timeout = 500 * time.Millisecond
				}
				if _, err := runner.Run(t.Context(), named(name), 0); !errors.Is(err, c.want) {
					t.Errorf("got %v, want %v", err, c.want)
				}
			})
		}
	}
}
