package store

import (
	"context"
	"sync"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/internal/recent"
	"gamerelay/relay/wire"
)

type txKey struct{}

// Find returns the held event with this id, or nil. It is for policies that
// depend on other events: given the context of a Rules.RejectEvent hook it sees
// the transaction in progress. The event is shared and must not be changed.
func (s *Store) Find(ctx context.Context, id string) (*nostr.Event, error) {
	parsed, ok := wire.ParseID(id)
	if !ok {
		return nil, nil
	}
	var event *wire.Event
	var err error
	if tx, writing := ctx.Value(txKey{}).(*Tx); writing {
		if event, err = tx.Find(parsed); err != nil {
			tx.failure = err
		}
	} else {
		event, err = s.permanent.find(parsed, s.options.IsPermanent, func() (Record, bool, error) {
			snapshot := s.Snapshot()
			defer snapshot.Release()
			return snapshot.Event(parsed)
		})
	}
	if event == nil {
		if missed, watched := ctx.Value(missKey{}).(*bool); watched {
			*missed = true
		}
		return nil, err
	}
	return &event.Event, nil
}

// Find is Event, decoded, and nil if not held. It is fast for permanent events
// that are asked for often, such as a running game's start.
func (tx *Tx) Find(id wire.ID) (*wire.Event, error) {
	if tx.removedPermanent[id] {
		tx.store.permanent.forget(id)
	}
	return tx.store.permanent.find(id, tx.store.options.IsPermanent, func() (Record, bool, error) { return tx.Event(id) })
}

// permanentCache holds decoded permanent events, which only a removal can outdate.
type permanentCache struct {
	mu       sync.Mutex
	events   *recent.Map[wire.ID, *wire.Event]
	removals uint64 // a look-up that overlaps a removal is not kept
}

func newPermanentCache() *permanentCache {
	// A decoded event takes about four times its packed size.
	const packedBytes = 2 << 20
	return &permanentCache{events: recent.NewWeighted[wire.ID](packedBytes, func(e *wire.Event) int { return len(e.Packed) })}
}

func (c *permanentCache) find(id wire.ID, isPermanent func(int) bool, load func() (Record, bool, error)) (*wire.Event, error) {
	c.mu.Lock()
	event, cached := c.events.Get(id)
	removals := c.removals
	c.mu.Unlock()
	if cached {
		return event, nil
	}
	record, held, err := load()
	if !held {
		return nil, err
	}
	event = record.Unpack()
	c.mu.Lock()
	defer c.mu.Unlock()
	if isPermanent(event.Kind) && removals == c.removals {
		c.events.Put(id, event)
	}
	return event, nil
}

func (c *permanentCache) forget(id wire.ID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.removals++
	c.events.Delete(id)
}

func (c *permanentCache) forgetAll() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.removals++
	c.events.Clear()
}
