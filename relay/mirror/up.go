package mirror

import (
	"context"
	"fmt"
	"slices"

	"gamerelay/relay/client"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// inFlight is how many events are sent ahead of their OKs. The OKs fit in a socket's buffer.
const inFlight = 128

// upload sends the stored events with these ids, in play order.
func (s *session) upload(ctx context.Context, ids []wire.ID) error {
	entries := make([]entry, 0, len(ids))
	err := s.eachStored(ctx, ids, func(record store.Record) {
		if s.leavesOut(record.Kind()) {
			s.status.Up.LeftOut++
		} else {
			entries = append(entries, s.entryFor(record.Unpack(), record.Seq))
		}
	})
	sortForPlay(entries)
	for err == nil && len(entries) > 0 {
		s.enter(Sending)
		ids = make([]wire.ID, batchLength(entries))
		for i := range ids {
			ids[i] = entries[i].id
		}
		entries = entries[len(ids):]
		var events []*wire.Event
		if err = s.eachStored(ctx, ids, func(record store.Record) { events = append(events, record.Unpack()) }); err == nil {
			err = s.publish(ctx, events)
		}
	}
	return err
}

// eachStored passes over the events that have gone since they were compared.
func (r *run) eachStored(ctx context.Context, ids []wire.ID, visit func(store.Record)) error {
	snapshot := r.Store.Snapshot()
	defer snapshot.Release()
	for i := 0; i < len(ids) && ctx.Err() == nil; i++ {
		if record, held, err := snapshot.Event(ids[i]); err != nil {
			return fmt.Errorf("read the stored events: %w", err)
		} else if held {
			visit(record)
		}
	}
	return context.Cause(ctx)
}

// publish sends the events, each once the one before it in its game has been answered.
func (s *session) publish(ctx context.Context, events []*wire.Event) error {
	for _, wave := range s.inWaves(events) {
		for pending := range slices.Chunk(wave, inFlight) {
			err := s.slowDown(ctx, func() (progressed bool, err error) {
				before := len(pending)
				pending, err = s.offer(pending)
				return len(pending) < before, err
			})
			if err != nil {
				return fmt.Errorf("send events: %w", err)
			}
		}
		s.tell()
	}
	return nil
}

// offer sends the events and waits for every OK. If some were too fast for the relay, it returns them and its refusal.
func (s *session) offer(events []*wire.Event) (again []*wire.Event, err error) {
	awaited := map[string]*wire.Event{}
	var messages [][]byte
	for _, event := range events {
		message := append(event.Packed.AppendJSON([]byte(`["EVENT",`)), ']')
		// Sending it would cost the connection, on every attempt.
		if most := s.info.Limitation.MaxMessageLength; most > 0 && len(message) > most {
			s.status.Up.refuse(fmt.Sprintf("not sent: the other relay takes messages of at most %d bytes", most))
		} else {
			awaited[event.ID], messages = event, append(messages, message)
		}
	}
	if messages == nil {
		return nil, nil
	}
	s.crossed.add(events)
	var limit error
	err = s.peer.exchange(func(m client.Message) (reaction, error) {
		event := awaited[m.EventID]
		if m.Type != "OK" || event == nil {
			return unrelated, nil
		}
		if refused := refusal(m.Reason); !m.Accepted && refused.isRateLimit() {
			again, limit = append(again, event), refused
		} else {
			s.settle(&s.status.Up, m.Accepted, m.Reason)
		}
		if delete(awaited, m.EventID); len(awaited) > 0 {
			return partial, nil
		}
		return complete, limit
	}, messages...)
	return again, err
}
