package relay

import (
	"errors"
	"slices"
	"time"

	"gamerelay/relay/socket"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

const unreadable = "error: the stored events could not be read"

// history is the stored events that a subscription is owed.
type history struct {
	*subscription
	snapshot *store.Snapshot
	settings *Settings
	reader   []wire.Key
	asked    time.Time
	sent     int
}

// queueHistory takes the subscription's snapshot now, and sends from it when its turn comes.
func (c *connection) queueHistory(s *subscription) {
	h := &history{subscription: s, snapshot: c.relay.Store.Snapshot(), settings: c.settings, asked: c.relay.Clock.Now()}
	c.mu.Lock()
	defer c.mu.Unlock()
	s.snapshotVersion, h.reader = h.snapshot.Version(), c.reader
	c.histories = append(c.histories, h)
	if !c.sending {
		c.sending = true
		c.senders.Go(func() {
			for h := c.nextHistory(); h != nil; h = c.nextHistory() {
				c.sendHistory(h)
			}
		})
	}
}

func (c *connection) nextHistory() *history {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.histories) == 0 {
		c.histories, c.sending = nil, false
		return nil
	}
	h := c.histories[0]
	c.histories = slices.Delete(c.histories, 0, 1)
	return h
}

// dropHistory forgets the subscription's history if its turn has not come.
func (c *connection) dropHistory(s *subscription) {
	if at := slices.IndexFunc(c.histories, func(h *history) bool { return h.subscription == s }); at >= 0 {
		c.histories[at].snapshot.Release()
		c.histories = slices.Delete(c.histories, at, at+1)
	}
}

// sendHistory sends one buffer of events at a time, at the socket's pace.
func (c *connection) sendHistory(h *history) {
	defer c.survive()
	defer h.snapshot.Release()
	query := h.snapshot.Query(h.filters, func(event wire.Packed, filter *wire.Filter) bool {
		return h.settings.MayRead(event, filter, h.reader)
	})
	frames := c.relay.pool.Buffer()
	appendEvent := func(record store.Record) bool {
		h.sent++
		*frames = socket.AppendHeader(*frames, len(h.prefix)+record.JSONSize()+len("]"))
		*frames = appendEventEnd(append(*frames, h.prefix...), record.Packed)
		return !socket.IsFull(*frames)
	}
	for wanted := true; wanted; {
		*frames = (*frames)[:0]
		err := c.step(query, appendEvent)
		if errors.Is(err, errConnectionEnding) {
			break
		}
		if wanted = h.queueFrames(*frames); wanted && (err != nil || query.Done()) {
			h.conclude(query.More(), err)
			wanted = false
		}
		if !c.drainHolding(query.Footprint()) {
			return // the queue may still hold the frames
		}
	}
	c.relay.pool.Recycle(frames)
}

// drainHolding is the socket's Drain, with bytes that wait for it counted against the connection.
func (c *connection) drainHolding(bytes int) bool {
	c.socket.Hold(bytes)
	defer c.socket.Hold(-bytes)
	return c.socket.Drain()
}

// queueFrames reports whether the subscription is still open.
func (h *history) queueFrames(frames []byte) bool {
	h.conn.mu.Lock()
	defer h.conn.mu.Unlock()
	if !h.closed && len(frames) > 0 {
		h.conn.socket.SendFrames(frames)
	}
	return !h.closed
}

// conclude queues the EOSE or arranges for it. After an error it queues a CLOSED,
// since a client would take an EOSE for a complete answer.
func (h *history) conclude(more bool, failure error) {
	c := h.conn
	c.relay.Metrics.QueryLatency.Observe(c.relay.Clock.Now().Sub(h.asked).Seconds())
	c.relay.Metrics.HistoryEvents.Add(float64(h.sent))
	awaited, wait, err := h.imminent()
	c.mu.Lock()
	defer c.mu.Unlock()
	switch err = errors.Join(failure, err); {
	case h.closed:
	case err != nil:
		c.relay.Log.Error("query failed", "error", err)
		h.silence()
		c.socket.Send(wire.Closed(h.id, unreadable), nil)
	case awaited != nil:
		h.changed = make(chan struct{}, 1)
		timeout := c.relay.Clock.After(wait)
		c.senders.Go(func() { h.holdEOSE(awaited, timeout, more) })
	default:
		h.goLive(0, more)
	}
}

// imminent finds a filter whose match is about to arrive.
func (h *history) imminent() (*wire.Filter, time.Duration, error) {
	for i := range h.filters {
		if wait, err := h.settings.Imminent(&h.snapshot.View, &h.filters[i]); wait > 0 || err != nil {
			return &h.filters[i], wait, err
		}
	}
	return nil, 0, nil
}

// holdEOSE sends the EOSE right after the awaited event, or at the timeout. Some
// clients take an EOSE for the final word that the event does not exist.
func (s *subscription) holdEOSE(awaited *wire.Filter, timeout <-chan time.Time, more bool) {
	c := s.conn
	defer c.socket.Flush()
	for timedOut := false; ; {
		c.mu.Lock()
		early := 1 + slices.IndexFunc(s.parked, func(p parkedEvent) bool { return awaited.Matches(p.event) })
		if early > 0 || timedOut || s.closed {
			s.goLive(early, more)
			c.mu.Unlock()
			return
		}
		c.mu.Unlock()
		select {
		case <-s.changed:
		case <-timeout:
			timedOut = true
		}
	}
}
