package cluster

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"gamerelay/relay/wire"
)

const (
	// ephemeralWait is how long a batch waits for the ephemeral events sent before it.
	// Core NATS may lose one, so the log cannot wait for ever.
	ephemeralWait = time.Second
	maxHeldBytes  = 16 << 20
)

// ephemeral merges each origin's ephemeral events with its batches, in the order it
// sent them. The two come by different ways, so either may have to wait for the other.
type ephemeral struct {
	sending sync.Mutex
	sent    uint64

	mu        sync.Mutex // held through a delivery, which keeps them in order
	origins   map[uint64]*origin
	held      []heldEvent // in order of arrival
	heldBytes int
	position  uint64 // up to which the log's events have been forwarded
	lost      atomic.Uint64
}

// origin is what is known of the ephemeral events of one process of another node.
type origin struct {
	// passed is the number of the last event that has been delivered or given up.
	passed progress
	// silent is set from a vain wait until the next event, so that a loss costs one wait and not one for each batch.
	silent bool
}

type heldEvent struct {
	header
	event *wire.Event
}

func (e *ephemeral) lastSent() uint64 {
	e.sending.Lock()
	defer e.sending.Unlock()
	return e.sent
}

func (e *ephemeral) origin(id uint64) *origin {
	if e.origins[id] == nil {
		e.origins[id] = new(origin)
	}
	return e.origins[id]
}

// Broadcast sends an ephemeral event to the other nodes, at most once.
func (l *Log) Broadcast(event *wire.Event) error {
	if err := l.Ready(); err != nil {
		return err
	}
	e := &l.ephemeral
	e.sending.Lock()
	defer e.sending.Unlock()
	head := header{origin: l.origin, number: e.sent + 1, after: l.applying.Load()}
	err := l.nats.Publish(l.subject(ephemeralSubject), append(head.encode(), event.Packed...))
	if err == nil {
		e.sent++
	}
	return err
}

func (l *Log) receiveEphemeral(ctx context.Context, passing *nats.Subscription) error {
	for {
		message, err := passing.NextMsgWithContext(ctx)
		if errors.Is(err, nats.ErrSlowConsumer) {
			continue // the numbers will show what was dropped
		} else if err != nil {
			return err
		}
		var next heldEvent
		var body []byte
		if next.header, body, err = decodeHeader(message.Data); err == nil {
			next.event, err = unpack(body)
		}
		if err != nil {
			l.Log.Warn("dropped an ephemeral event of another node", "error", err)
			continue
		}
		l.takeEphemeral(next)
	}
}

// takeEphemeral needs no look at what is held: an origin's later events wait for no earlier position.
func (l *Log) takeEphemeral(next heldEvent) {
	e := &l.ephemeral
	e.mu.Lock()
	defer e.mu.Unlock()
	e.origin(next.origin).silent = false
	if next.after <= e.position {
		l.deliver(next)
	} else if size := len(next.event.Packed); e.heldBytes+size <= maxHeldBytes {
		e.held, e.heldBytes = append(e.held, next), e.heldBytes+size
	}
}

// releaseEphemeral delivers what has waited for the log to reach the position.
func (l *Log) releaseEphemeral(position uint64) {
	e := &l.ephemeral
	e.mu.Lock()
	defer e.mu.Unlock()
	e.position = position
	e.held = slices.DeleteFunc(e.held, func(next heldEvent) bool {
		if next.after > position {
			return false
		}
		e.heldBytes -= len(next.event.Packed)
		l.deliver(next)
		return true
	})
}

// deliver drops an event that has been given up, since it would now be out of order.
func (l *Log) deliver(next heldEvent) {
	if from := l.ephemeral.origin(next.origin); next.number > from.passed.load() {
		l.giveUp(from, next.number-1)
		l.options.Deliver(next.event)
		from.passed.raise(next.number)
	}
}

// giveUp counts as lost the events up to the number, unless they are from before this node first heard of the origin.
func (l *Log) giveUp(from *origin, number uint64) {
	if passed := from.passed.load(); passed > 0 && number > passed && l.joined.Load() {
		l.ephemeral.lost.Add(number - passed)
	}
	from.passed.raise(number)
}

// hasDelivered reports whether the batch has no ephemeral event to wait for.
func (l *Log) hasDelivered(batch header) bool {
	if batch.origin == l.origin || batch.after == 0 {
		return true
	}
	e := &l.ephemeral
	e.mu.Lock()
	defer e.mu.Unlock()
	from := e.origin(batch.origin)
	// A node that is catching up has no subscribers, and those events have long gone by.
	if from.silent || !l.joined.Load() {
		l.giveUp(from, batch.after)
	}
	return from.passed.load() >= batch.after
}

func (l *Log) awaitEphemeral(ctx context.Context, batch header) {
	e := &l.ephemeral
	e.mu.Lock()
	from := e.origin(batch.origin)
	e.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, min(ephemeralWait, l.Timeout/2))
	defer cancel()
	if from.passed.await(ctx, batch.after) != nil {
		e.mu.Lock()
		defer e.mu.Unlock()
		from.silent = true
		l.giveUp(from, batch.after)
	}
}
