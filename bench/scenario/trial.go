package scenario

import (
	"context"
	"hash/fnv"
	"math"
	"sync"
	"time"

	"gamerelay/bench/target"
	"gamerelay/bench/traffic"
)

// Settings are shared by every relay of a comparison, so that each gets the same games.
type Settings struct {
	Seed    uint64
	Size    float64       // scales the number of events and queries
	Crowd   float64       // scales the number of connections, simultaneous games and subscriptions
	Timeout time.Duration // how long a relay may stay silent when it owes an answer
}

// Runner runs scenarios on one relay, one at a time, and remembers what it has loaded there.
type Runner struct {
	Relay    target.Relay
	Settings Settings
	archive  *archive
	library  *library
}

// Run plays one round of a scenario. Each round has events of its own.
// An error means that the relay failed a check or could not be reached, and comes without figures.
func (r *Runner) Run(ctx context.Context, scenario Scenario, round int) ([]Figure, error) {
	t := r.newTrial(ctx, scenario.Name, round)
	defer t.close()
	if err := scenario.run(t); err != nil {
		return nil, err
	}
	return t.figures, nil
}

// trial is one round of one scenario on one relay.
type trial struct {
	*Runner
	traffic *traffic.Generator
	ctx     context.Context
	fail    context.CancelCauseFunc // closes every link, so that no goroutine waits on after a failure
	closing sync.WaitGroup          // the links still open

	spent   cost
	figures []Figure
}

// seed gives each name and round traffic of its own.
func (r *Runner) seed(name string, round int) uint64 {
	hash := fnv.New32a()
	hash.Write([]byte(name))
	return r.Settings.Seed ^ uint64(hash.Sum32())<<32 ^ uint64(round)<<24
}

func (r *Runner) newTrial(ctx context.Context, name string, round int) *trial {
	t := &trial{Runner: r, traffic: traffic.New(r.seed(name, round), time.Now())}
	t.ctx, t.fail = context.WithCancelCause(ctx)
	return t
}

func (t *trial) close() {
	t.fail(nil)
	t.closing.Wait()
}

// size scales an amount of work.
func (t *trial) size(full int) int { return scale(full, t.Settings.Size) }

// crowd scales a number of participants.
func (t *trial) crowd(full int) int { return scale(full, t.Settings.Crowd) }

func scale(full int, factor float64) int { return max(1, int(math.Round(float64(full)*factor))) }

// together runs work for each index below n at once, and returns the first failure.
func (t *trial) together(n int, work func(i int) error) error {
	var workers sync.WaitGroup
	for i := range n {
		workers.Go(func() {
			if err := work(i); err != nil {
				t.fail(err)
			}
		})
	}
	workers.Wait()
	return context.Cause(t.ctx)
}

// pause waits, and reports whether the trial still goes on.
func (t *trial) pause(d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-t.ctx.Done():
	}
	return t.ctx.Err() == nil
}
