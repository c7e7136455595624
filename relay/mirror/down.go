package mirror

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"gamerelay/relay/client"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// fetch spools the events with these ids.
func (s *session) fetch(ctx context.Context, filter wire.Filter, need []wire.ID, arrivals *spool) error {
	s.enter(Fetching)
	for ids := range slices.Chunk(need, listValues) {
		if arrivals.size >= s.SpoolBytes {
			return fmt.Errorf("%w: more than %d MiB of events are missing here", errNoNegentropy, s.SpoolBytes>>20)
		}
		missing := idSet{}
		for _, id := range ids {
			// Events that may not be shared are held without being in the compared set.
			if held, err := s.holds(id); err != nil {
				return err
			} else if !held {
				missing.add(id)
			}
		}
		// The relay's cap may be lower than the number of ids.
		for before := len(missing) + 1; 0 < len(missing) && len(missing) < before; {
			before = len(missing)
			if err := s.slowDown(ctx, func() (bool, error) { return false, s.fetchOnce(&filter, missing, arrivals) }); err != nil {
				return err
			}
		}
		for range missing {
			arrivals.tally.refuse("the other relay listed the event but did not serve it")
		}
		s.tell()
	}
	return nil
}

// fetchOnce asks for the missing events, and strikes out those that come.
func (s *session) fetchOnce(filter *wire.Filter, missing idSet, arrivals *spool) error {
	_, err := s.peer.query(withIDs(slices.Collect(maps.Keys(missing))...), 10*listValues, func(text []byte) error {
		s.status.Fetched++
		id, _ := wire.ParseID(string(client.EventID(text)))
		if !missing.has(id) {
			arrivals.tally.refuse(notAskedFor)
			return nil
		}
		delete(missing, id)
		event, fault := wire.DecodeEvent(text, s.MaxTags)
		return s.keep(filter, event, fault, arrivals)
	})
	return err
}

const notAskedFor = "blocked: the event does not match the filter"

// wants reports whether a download is worth checking further, and counts it if not.
// Fault is the error of decoding it.
func (s *session) wants(filter *wire.Filter, event *wire.Event, fault error, tally *Tally) bool {
	switch {
	case fault != nil:
		tally.refuse("invalid: " + fault.Error())
	case !filter.Matches(event.Packed):
		tally.refuse(notAskedFor)
	case s.leavesOut(event.Kind):
		tally.LeftOut++
	default:
		return true
	}
	return false
}

// keep spools a download that is wanted and not held.
func (s *session) keep(filter *wire.Filter, event *wire.Event, fault error, arrivals *spool) error {
	if fault == nil {
		if held, err := s.holds(event.Packed.ID()); held || err != nil {
			return err
		}
	}
	if !s.wants(filter, event, fault, &arrivals.tally) {
		return nil
	}
	return arrivals.add(s.entryFor(event, unknownArrival), event.Packed)
}

func (r *run) holds(id wire.ID) (bool, error) {
	snapshot := r.Store.Snapshot()
	defer snapshot.Release()
	return snapshot.Has(id)
}

// applySpool stores the downloads in play order.
func (s *session) applySpool(ctx context.Context, arrivals *spool) error {
	s.status.Down.add(arrivals.tally)
	entries := arrivals.entries
	sortForPlay(entries)
	if s.info.servesLogsInOrder() {
		if err := s.learnArrivals(ctx, entries); err != nil {
			return err
		}
		sortForPlay(entries)
	}
	for len(entries) > 0 {
		s.enter(Storing)
		length := batchLength(entries)
		events, err := arrivals.load(entries[:length])
		if err != nil {
			return err
		}
		if err := s.apply(ctx, events); err != nil {
			return err
		}
		entries = entries[length:]
	}
	return nil
}

func (s *session) apply(ctx context.Context, events []*wire.Event) (err error) {
	if ctx.Err() != nil || len(events) == 0 {
		return context.Cause(ctx)
	}
	s.crossed.add(events)
	for i, w := range s.Admit(ctx, events) {
		if w.Outcome == store.Failed {
			err = fmt.Errorf("store an event: %w", w.Err)
			continue
		}
		if w.Outcome == store.Refused {
			// It may have been a forgery, and the real one is still to be passed on.
			s.crossed.forget(events[i].Packed.ID())
		}
		accepted, reason := w.Verdict()
		s.settle(&s.status.Down, accepted, reason)
	}
	return err
}
