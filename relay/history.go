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
	query    *store.Query
	frames   *[]byte // nil until the first step; the socket's from each step until it has drained
	finished bool    // nothing more will be queued
	settings *Settings
	asked    time.Time
	sent     int
}

// queueHistory takes the subscription's snapshot now, and sends from it when its turn comes.
func (c *connection) queueHistory(s *subscription) {
	h := &history{subscription: s, snapshot: c.relay.Store.Snapshot(), settings: c.settings, asked: c.relay.Clock.Now()}
	c.mu.Lock()
	s.snapshotVersion = h.snapshot.Version()
	reader, first := c.reader, !c.sending
	c.mu.Unlock()
	h.query = h.snapshot.Query(s.filters, func(event wire.Packed, filter *wire.Filter) bool {
		return h.settings.MayRead(event, filter, reader)
	})
	queued := false
	defer func() {
		if !queued { // after a panic too
			h.snapshot.Release()
		}
	}()
	if first && c.sendAtOnce(h) {
		return
	}
	queued = true
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.sending {
		c.sending = true
		c.senders.Go(func() {
			for next := h; next != nil; next = c.nextHistory() {
				c.sendHistory(next)
			}
		})
		return
	}
	c.histories = append(c.histories, h)
}

// sendAtOnce takes the first step on the connection's own goroutine, unless that would
// mean waiting, and reports whether that was all. Most answers need no more, nor a goroutine.
func (c *connection) sendAtOnce(h *history) (sent bool) {
	c.flusher.Flush() // others must not wait for the step
	if time.Duration(c.scanPause.Load()) >= shortestPause || !c.socket.TryDrain() {
		return false
	}
	if h.advance(); !h.finished || !c.socket.TryDrain() {
		return false
	}
	c.relay.pool.Recycle(h.frames)
	return true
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
	if h.frames == nil {
		h.advance()
	}
	for c.drainHolding(h.query.Footprint()) {
		if h.finished {
			c.relay.pool.Recycle(h.frames)
			return
		}
		h.advance()
	}
}

// drainHolding is the socket's Drain, with bytes that wait for it counted against the connection.
func (c *connection) drainHolding(bytes int) bool {
	c.socket.Hold(bytes)
	defer c.socket.Hold(-bytes)
	return c.socket.Drain()
}

// advance queues one buffer of events, and after the last of them the conclusion.
func (h *history) advance() {
	if h.frames == nil {
		h.frames = h.conn.relay.pool.Buffer()
	}
	frames := (*h.frames)[:0]
	err := h.conn.step(h.query, func(record store.Record) bool {
		h.sent++
		frames = socket.AppendHeader(frames, len(h.prefix)+record.JSONSize()+len("]"))
		frames = appendEventEnd(append(frames, h.prefix...), record.Packed)
		return !socket.IsFull(frames)
	})
	*h.frames = frames
	h.finished = errors.Is(err, errConnectionEnding) || !h.queueFrames(frames)
	if !h.finished && (err != nil || h.query.Done()) {
		h.conclude(h.query.More(), err)
		h.finished = true
	}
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
