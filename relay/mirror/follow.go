package mirror

import (
	"context"
	"time"

	"gamerelay/relay/wire"
)

const (
	// heartbeat is how often a connection that is followed must show that it is alive.
	heartbeat = time.Minute
	// longestRetry bounds the wait before events that are owed are tried again. It doubles while
	// they keep failing, as on a full disk, since each try costs a whole comparison.
	longestRetry = time.Hour
)

// follow listens on both sides before it compares them, so that an event is found
// by the one or the other, whenever it comes. It returns when the connection fails.
func (s *session) follow(ctx context.Context) error {
	if s.Up {
		defer s.Feed.watch(s.notice)()
	}
	if s.Down {
		// The reader keeps this subscription's events from the wait, which only needs the EOSE.
		if _, err := s.peer.subscribe(liveSubscription, limited(s.Filter, 0), nil); err != nil {
			return err
		}
	}
	for retry := heartbeat; ; {
		s.owed = false
		if err := s.reconcile(ctx, s.Filter); err != nil {
			return err
		}
		if retry = min(2*retry, longestRetry); !s.owed {
			retry = heartbeat
		}
		s.enter(Following)
		gap, err := s.relayLive(ctx, s.Clock.Now().Add(retry))
		if err != nil {
			return err
		}
		s.note("%s; comparing again", gap)
	}
}

// hear takes a live event from the other relay, on the reading goroutine.
func (s *session) hear(text []byte) {
	event, fault := wire.DecodeEvent(text, s.MaxTags)
	if fault != nil || !wire.IsEphemeral(event.Kind) {
		s.incoming.push(arrival{event, fault})
	}
}

// notice takes an event that this relay has stored, in the store's writer.
func (s *session) notice(event *wire.Event) {
	if s.Filter.Matches(event.Packed) {
		s.outgoing.push(arrival{event: event})
	}
}

// relayLive moves events as they come, until the two sides must be compared again, and says why.
// Events that are owed are a reason from retryAt on.
func (s *session) relayLive(ctx context.Context, retryAt time.Time) (gap string, err error) {
	for beat, whole := s.Clock.After(heartbeat), true; whole && err == nil; {
		select {
		case <-s.incoming.filled:
			whole, err = s.applyLive(ctx)
		case <-s.outgoing.filled:
			whole, err = s.publishLive(ctx)
		case _, open := <-s.peer.answers:
			if !open {
				return "", s.peer.failure
			}
		case now := <-beat:
			if s.owed && !now.Before(retryAt) {
				return "some events could not be stored", nil
			}
			beat = s.Clock.After(heartbeat)
			err = s.slowDown(ctx, func() (bool, error) {
				_, err := s.peer.query(withIDs(wire.ID{}), listValues, func([]byte) error { return nil })
				return false, err
			})
		}
	}
	return "events came faster than they could be moved", err
}

func (s *session) applyLive(ctx context.Context) (whole bool, err error) {
	arrivals, whole := s.incoming.take()
	var events []*wire.Event
	for _, a := range arrivals {
		if s.status.Fetched++; s.wants(&s.Filter, a.event, a.fault, &s.status.Down) {
			events = append(events, a.event)
		}
	}
	defer s.tell()
	return whole, s.apply(ctx, events)
}

func (s *session) publishLive(ctx context.Context) (whole bool, err error) {
	arrivals, whole := s.outgoing.take()
	var events []*wire.Event
	for _, a := range arrivals {
		if s.leavesOut(a.event.Kind) {
			s.status.Up.LeftOut++
		} else if s.MayShare(a.event.Packed) {
			events = append(events, a.event)
		}
	}
	return whole, s.publish(ctx, events)
}
