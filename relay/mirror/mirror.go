// Package mirror copies stored events between this relay and another one. It knows
// no game; how events group and follow one another comes in through Local.
//
// A sync compares the two sides, by NIP-77 or else by paging through the other
// relay's events, sorts the difference into play order, and moves it. A span of
// time with more events than fit in memory is divided, and the older part goes first.
package mirror

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gamerelay/internal/clock"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// Local is this relay as a sync sees it. Every field is required.
type Local struct {
	Store *store.Store
	// Feed must be listening to Store.
	Feed  *Feed
	Clock clock.Clock
	// Admit checks events from the other relay, applies them in order, and returns a write for each.
	Admit func(context.Context, []*wire.Event) []*store.Write
	// MayShare says whether the other relay may learn of a stored event.
	MayShare func(wire.Packed) bool
	// Place says where an event stands in its game.
	Place func(*wire.Event) Place
	// IsGameLog is store.Rules.IsGameLog.
	IsGameLog func(kind int) bool
	// Admits names the kinds that this relay takes.
	Admits func(kind int) bool

	MaxTags int // in an event
	// MaxEvents bounds the events that are compared and sorted at a time.
	MaxEvents int
	// SpoolDir holds downloads until their turn comes, in a file that has no name.
	SpoolDir string
	// SpoolBytes is the most that they take at a time, give or take one answer.
	SpoolBytes int64
}

// Job is what to sync.
type Job struct {
	URL string // ws or wss
	// Filter selects the events on both sides. Its Limit is ignored.
	Filter wire.Filter
	// LeaveOut lists kinds that are not moved although they match. Ephemeral kinds never are.
	LeaveOut []int
	Up, Down bool
	// Follow keeps the sync going until its context ends, across lost connections.
	Follow bool
}

// run is one job in progress. It outlasts connections.
type run struct {
	Local
	Job
	report func(Report)
	status Report
}

// Sync carries out the job, and calls report on the caller's goroutine whenever there is
// news. Refused events are counted, and are no error. Reports and errors quote the other
// relay, so they must be escaped for a terminal.
func Sync(ctx context.Context, local Local, job Job, report func(Report)) error {
	job.Filter.Limit = wire.NoLimit
	r := &run{Local: local, Job: job, report: report}
	defer r.tell()
	return r.persist(ctx)
}

// persist makes one connection, or when following as many as it takes.
func (r *run) persist(ctx context.Context) error {
	for pause := firstPause; ; pause = longer(pause) {
		began := r.Clock.Now()
		err := r.connect(ctx)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if refused, ok := errors.AsType[refusal](err); !r.Follow || ok && refused.isFinal() {
			return err
		}
		// A relay that hangs up right after each handshake is not hammered.
		if r.status.Phase == Following && r.Clock.Now().Sub(began) > longestPause {
			pause = firstPause
		}
		r.status.Phase = Waiting
		r.note("%v; trying again in %v", err, pause)
		if err := r.sleep(ctx, pause); err != nil {
			return err
		}
	}
}

const firstPause, longestPause = time.Second, time.Minute

func longer(pause time.Duration) time.Duration { return min(2*pause, longestPause) }

func (r *run) sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-r.Clock.After(pause):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// slowDown repeats try for as long as the other relay says that it is too fast,
// and gives up after about five minutes without progress.
func (r *run) slowDown(ctx context.Context, try func() (progressed bool, err error)) error {
	const attempts = 10
	for pause, left := firstPause, attempts; ; pause, left = longer(pause), left-1 {
		progressed, err := try()
		if refused, ok := errors.AsType[refusal](err); !ok || !refused.isRateLimit() {
			return err
		}
		if progressed {
			pause, left = firstPause, attempts
		} else if left == 0 {
			return fmt.Errorf("gave up after %d pauses: %w", attempts, err)
		}
		r.status.Pauses++
		r.tell()
		if err := r.sleep(ctx, pause); err != nil {
			return err
		}
	}
}
