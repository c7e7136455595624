package mirror

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"gamerelay/relay/client"
	"gamerelay/relay/negentropy"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// session is the part of a run that one connection lasts for.
type session struct {
	*run
	peer *peer
	info peerInfo
	// pagesOnly is set once the other relay has shown that it does not know NIP-77.
	pagesOnly bool
	// crossed is the events that have lately gone either way, and must not come back.
	crossed            *recentIDs
	incoming, outgoing *backlog
	// shortfall is why the two sides may differ although the sync ran to its end.
	shortfall error
	// owed is set once either relay has failed to store an event that it may yet take.
	owed bool
}

func (r *run) connect(ctx context.Context) error {
	dialing, stopDialing := context.WithTimeout(ctx, patience)
	conn, err := client.Dial(dialing, r.URL)
	stopDialing()
	if err != nil {
		return err
	}
	crossed := newRecentIDs()
	s := &session{
		run: r, peer: &peer{conn: conn, clock: r.Clock, answers: make(chan client.Message, 16)},
		crossed: crossed, incoming: newBacklog(crossed), outgoing: newBacklog(crossed),
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	running.Go(func() { s.peer.read(ctx, s.hear) })
	running.Go(func() {
		<-ctx.Done()
		_ = conn.Close() // nothing is in flight that the outcome depends on
	})
	s.info = fetchInfo(ctx, r.URL)
	if r.Follow {
		return s.follow(ctx)
	}
	if err := s.reconcile(ctx, r.Filter); err != nil {
		return err
	}
	return s.shortfall
}

func (r *run) leavesOut(kind int) bool {
	return wire.IsEphemeral(kind) || slices.Contains(r.LeaveOut, kind)
}

// fallShort lets the sync go on with what else there is, and makes it fail in the end.
func (s *session) fallShort(cause error) {
	if s.shortfall == nil && s.Follow {
		s.note("%v", cause)
	}
	s.shortfall = cause
}

// overfull means that a span of time has too many events to handle at once.
// Those after the second that it names are few enough.
type overfull int64

func (o overfull) Error() string {
	return fmt.Sprintf("too many events are dated %d to sync them at once; narrow the filter, or allow a sync more events", int64(o))
}

// reconcile makes the two sides equal within the filter.
func (s *session) reconcile(ctx context.Context, filter wire.Filter) error {
	for spans := []wire.Filter{filter}; len(spans) > 0; {
		span := spans[len(spans)-1]
		spans = spans[:len(spans)-1]
		err := s.reconcileSpan(ctx, span)
		if at, full := errors.AsType[overfull](err); full && span.Since < span.Until {
			last := max(min(int64(at), span.Until-1), span.Since)
			spans = append(spans, during(span, last+1, span.Until), during(span, span.Since, last))
		} else if err != nil {
			return err
		}
	}
	return nil
}

// reconcileSpan has moved nothing if it fails with overfull.
func (s *session) reconcileSpan(ctx context.Context, filter wire.Filter) error {
	s.enter(Comparing)
	ours, err := s.gather(ctx, filter)
	if err != nil {
		return err
	}
	arrivals, err := newSpool(s.SpoolDir)
	if err != nil {
		return err
	}
	defer arrivals.file.Close()
	surplus, err := s.compare(ctx, filter, ours, arrivals)
	if err != nil {
		return err
	}
	if err := s.applySpool(ctx, arrivals); err != nil || !s.Up {
		return err
	}
	return s.upload(ctx, surplus)
}

// gather returns the stored matches that the other relay may learn of.
func (s *session) gather(ctx context.Context, filter wire.Filter) (*negentropy.Set, error) {
	snapshot := s.Store.Snapshot()
	defer snapshot.Release()
	query := snapshot.Query([]wire.Filter{limited(filter, s.MaxEvents)}, func(event wire.Packed, _ *wire.Filter) bool {
		return s.MayShare(event)
	})
	var items []negentropy.Item
	for !query.Done() {
		err := query.Step(func(record store.Record) bool {
			items = append(items, negentropy.ItemOf(record.Packed))
			return true
		})
		if err := errors.Join(err, context.Cause(ctx)); err != nil {
			return nil, fmt.Errorf("read the stored events: %w", err)
		}
	}
	if query.More() {
		return nil, overfull(items[len(items)-1].Time)
	}
	return negentropy.NewSet(items), nil
}
