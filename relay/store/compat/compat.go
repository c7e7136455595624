// Package compat gives the store the method sets of eventstore's Store and
// Counter, so that a khatru relay can mount it with its rules and indexes kept up.
package compat

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// ErrDuplicate is the default of EventStore.Duplicate.
var ErrDuplicate = errors.New("duplicate: event already exists")

const defaultMaxLimit = 100_000

// EventStore adapts a store. It checks neither ids nor signatures; the relay
// around it does. The store's Run must be running.
type EventStore struct {
	Store *store.Store
	// Duplicate is returned for an event that is held or superseded. khatru compares
	// it with ==, so set it to eventstore.ErrDupEvent there.
	Duplicate error
	// MaxLimit caps the events of one query, which are all read into memory. Zero means 100,000.
	MaxLimit int
}

// Init implements eventstore.Store. The store is open already.
func (*EventStore) Init() error { return nil }

// Close implements eventstore.Store. The store is closed by whoever opened it.
func (*EventStore) Close() {}

// SaveEvent stores the event as the relay would: a newer version replaces an older
// one, and a deletion request is carried out. A refusal's text has a NIP-01 prefix.
func (e *EventStore) SaveEvent(ctx context.Context, event *nostr.Event) error {
	packed, err := wire.FromNostr(event)
	if err != nil {
		return fmt.Errorf("invalid: %w", err)
	}
	w := &store.Write{Event: packed}
	if err := e.Store.Await(ctx, w); err != nil {
		return err
	}
	switch accepted, reason := w.Verdict(); {
	case !accepted:
		return errors.New(reason)
	case reason == "":
		return nil
	case e.Duplicate != nil:
		return e.Duplicate
	}
	return ErrDuplicate
}

// ReplaceEvent is SaveEvent, which replaces atomically.
func (e *EventStore) ReplaceEvent(ctx context.Context, event *nostr.Event) error {
	return e.SaveEvent(ctx, event)
}

// DeleteEvent removes the event if it is held, even a permanent one: guard those
// with an OverwriteDeletionOutcome hook.
func (e *EventStore) DeleteEvent(ctx context.Context, event *nostr.Event) error {
	id, ok := wire.ParseID(event.ID)
	if !ok {
		return nil
	}
	return e.Store.Await(ctx, &store.Write{Update: func(tx *store.Tx) error {
		_, err := tx.Remove(id)
		return err
	}})
}

// QueryEvents returns fresh events, newest first, in a channel that is already
// filled and closed, so a caller may walk away from it.
func (e *EventStore) QueryEvents(ctx context.Context, filter nostr.Filter) (chan *nostr.Event, error) {
	f, most := wire.FilterFromNostr(filter), e.MaxLimit
	if most == 0 {
		most = defaultMaxLimit
	}
	if f.Limit == wire.NoLimit || f.Limit > most {
		f.Limit = most
	}
	var events []*nostr.Event
	err := e.each(ctx, f, func(record store.Record) {
		events = append(events, &wire.Packed(bytes.Clone(record.Packed)).Unpack().Event)
	})
	results := make(chan *nostr.Event, len(events))
	defer close(results)
	if err != nil {
		return results, err
	}
	for _, event := range events {
		results <- event
	}
	return results, nil
}

// CountEvents counts all matches, whatever the filter's limit.
func (e *EventStore) CountEvents(ctx context.Context, filter nostr.Filter) (count int64, err error) {
	f := wire.FilterFromNostr(filter)
	f.Limit = wire.NoLimit
	err = e.each(ctx, f, func(store.Record) { count++ })
	return count, err
}

func (e *EventStore) each(ctx context.Context, filter wire.Filter, visit func(store.Record)) error {
	for _, tag := range filter.Tags {
		// khatru probes for deletions under the names "#e" and "#a" at every write.
		// They match nothing, and must not cost a scan of all deletion requests.
		if tag.Name == "#e" || tag.Name == "#a" {
			return nil
		}
	}
	snapshot := e.Store.Snapshot()
	defer snapshot.Release()
	for query := snapshot.Query([]wire.Filter{filter}, nil); !query.Done(); {
		err := query.Step(func(record store.Record) bool {
			visit(record)
			return true
		})
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}
