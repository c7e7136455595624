package relay

import (
	"fmt"

	"gamerelay/relay/hub"
	"gamerelay/relay/limit"
	"gamerelay/relay/socket"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// subscription is one REQ. It joins the hub before its snapshot is taken and
// parks live events until its EOSE. Those that the snapshot holds too are told by
// their version and dropped, so each event is sent exactly once.
type subscription struct {
	conn    *connection
	id      string
	prefix  []byte // of its EVENT messages
	filters []wire.Filter
	bytes   int
	entry   *hub.Entry[*delivery]

	// The connection's lock guards the rest.
	snapshotVersion uint64
	parked          []parkedEvent
	live, closed    bool
	changed         chan struct{} // tells a held EOSE of parking and closing
}

type parkedEvent struct {
	event   wire.Packed
	message *socket.Shared
	version uint64
}

const tooManyQueries = "rate-limited: too many queries from your address; slow down"

func (c *connection) subscribe(message wire.Message) {
	c.closeSubscription(message.Subscription)
	limits := c.settings.Limits
	s := &subscription{conn: c, id: message.Subscription, prefix: wire.EventPrefix(message.Subscription), filters: message.Filters}
	for i := range s.filters {
		s.bytes += s.filters[i].Footprint()
		limits.clamp(&s.filters[i])
	}
	switch {
	case len(c.subscriptions) >= limits.Subscriptions:
		c.refuse(message, fmt.Sprintf("blocked: a connection may have %d subscriptions; close one first", limits.Subscriptions))
	case c.filterBytes+s.bytes > limits.BacklogBytes:
		c.refuse(message, "blocked: the filters of this connection are too large together; close a subscription first")
	case c.spend(limit.Queries, 1):
		c.refuse(message, tooManyQueries)
	case !c.catchUp():
		c.refuse(message, store.Unavailable)
	case !c.relay.addresses.HoldFilters(c.address, s.bytes, limits.FilterBytesPerAddress):
		c.refuse(message, "rate-limited: your address has too many filters open; close a subscription first")
	default:
		c.open(s)
	}
}

// clamp gives a filter the limit it will be answered under.
func (l Limits) clamp(filter *wire.Filter) {
	if filter.Limit == wire.NoLimit && !filter.IsNarrow() {
		filter.Limit = l.DefaultLimit
	}
	filter.Limit = min(filter.Limit, l.MaxLimit)
}

func (c *connection) open(s *subscription) {
	if c.subscriptions == nil {
		c.subscriptions = map[string]*subscription{}
	}
	c.subscriptions[s.id] = s
	c.filterBytes += s.bytes
	c.socket.Hold(s.bytes)
	c.relay.Metrics.Subscriptions.Inc()
	s.entry = c.relay.hub.Add(s, s.filters)
	c.queueHistory(s)
}

func (c *connection) closeSubscription(id string) {
	if s, open := c.subscriptions[id]; open {
		c.unsubscribe(s)
	}
}

func (c *connection) unsubscribe(s *subscription) {
	c.relay.hub.Remove(s.entry)
	delete(c.subscriptions, s.id)
	c.filterBytes -= s.bytes
	c.socket.Hold(-s.bytes)
	c.relay.addresses.HoldFilters(c.address, -s.bytes, 0)
	c.relay.Metrics.Subscriptions.Dec()
	c.mu.Lock()
	defer c.mu.Unlock()
	s.silence()
	c.dropHistory(s)
}

// silence makes sure that nothing more is sent for the subscription.
func (s *subscription) silence() {
	s.closed = true
	s.release(len(s.parked))
	s.signal()
}

func (s *subscription) signal() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

// Offer implements hub.Subscriber.
func (s *subscription) Offer(d *delivery, filter *wire.Filter) bool {
	c := s.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case s.closed || s.inSnapshot(d.version) || !d.settings.MayRead(d.event, filter, c.reader):
		return false
	case s.live:
		c.socket.SendShared(s.prefix, d.message(), d.flusher)
	case c.socket.Park(d.message()):
		s.parked = append(s.parked, parkedEvent{d.event, d.message(), d.version})
		s.signal()
	}
	return true
}

func (s *subscription) inSnapshot(version uint64) bool {
	return version != 0 && version <= s.snapshotVersion
}

// release queues the first count parked events, unless the subscription is closed.
func (s *subscription) release(count int) {
	for _, p := range s.parked[:count] {
		s.conn.socket.Unpark(p.message)
		if !s.closed && !s.inSnapshot(p.version) {
			s.conn.socket.SendShared(s.prefix, p.message, nil)
		}
	}
	if s.parked = s.parked[count:]; len(s.parked) == 0 {
		s.parked = nil
	}
}

// goLive queues the EOSE, after the first early parked events and before the others.
func (s *subscription) goLive(early int, more bool) {
	if s.closed {
		return
	}
	s.release(early)
	s.conn.socket.Send(wire.EOSE(s.id, more), nil)
	s.release(len(s.parked))
	s.live = true
}
