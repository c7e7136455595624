package relay

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"gamerelay/relay/limit"
	"gamerelay/relay/negentropy"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

const (
	maxSyncs       = 4 // of one connection
	syncIdleTime   = time.Minute
	syncFrameBytes = 128 << 10 // of a reply, before hex
)

// syncs is a connection's NIP-77 reconciliations. Its lock comes before the socket's,
// and is held while a reply is queued, so that none follows a NEG-ERR.
type syncs struct {
	mu   sync.Mutex
	open map[string]*reconciliation
}

// reconciliation is the events that matched a NEG-OPEN when it came.
type reconciliation struct {
	set    *negentropy.Set
	used   time.Time
	closed chan struct{}
}

// reconcile handles every NEG- message, well formed or not.
func (c *connection) reconcile(message wire.Message) {
	switch id := message.Subscription; {
	case !message.HasSubscription:
		c.refuse(message, message.Refusal)
	case message.Refusal != "":
		c.refuseSync(id, message.Refusal)
	case message.Label == wire.LabelNegClose:
		c.closeSync(id)
	case message.Label == wire.LabelNegOpen:
		c.closeSync(id)
		c.refuseSync(id, c.openSync(message))
	default:
		c.spend(limit.Queries, 1) // only slowed: starting over would cost both sides more
		c.refuseSync(id, c.answerSync(id, message.Negentropy))
	}
}

// refuseSync ends the sync for the reason, if there is one.
func (c *connection) refuseSync(id, reason string) {
	if reason == "" {
		return
	}
	c.closeSync(id)
	c.wasted++
	c.relay.Metrics.CountRefusal("message", reason)
	c.socket.Send(wire.NegErr(id, reason), nil)
}

func (c *connection) openSync(message wire.Message) (refusal string) {
	if err := negentropy.Check(message.Negentropy); err != nil {
		return "invalid: " + err.Error()
	}
	if c.syncs.count() >= maxSyncs {
		return fmt.Sprintf("blocked: a connection may have %d syncs; close one first", maxSyncs)
	}
	if c.spend(limit.Queries, 1) {
		return tooManyQueries
	}
	if !c.catchUp() {
		return store.Unavailable
	}
	c.flush()
	set, err := c.gather(message.Filters[0])
	switch {
	case errors.Is(err, errSetTooLarge):
		return fmt.Sprintf("blocked: the filter matches more than %d events; narrow it, as with since and until", c.settings.Limits.SyncEvents)
	case errors.Is(err, errConnectionEnding):
		return "closed: " + err.Error()
	case err != nil:
		c.relay.Log.Error("query failed", "error", err)
		return unreadable
	}
	r := &reconciliation{set: set, used: c.relay.Clock.Now(), closed: make(chan struct{})}
	c.socket.Hold(set.Footprint())
	c.syncs.add(message.Subscription, r)
	idle := c.relay.Clock.After(syncIdleTime)
	c.senders.Go(func() { c.expireSync(message.Subscription, r, idle) })
	return c.answerSync(message.Subscription, message.Negentropy)
}

var errSetTooLarge = errors.New("too many events")

// gather collects the matches that the client may see.
func (c *connection) gather(filter wire.Filter) (set *negentropy.Set, err error) {
	most := c.settings.Limits.SyncEvents
	capped := filter.Limit == wire.NoLimit || filter.Limit > most
	if capped {
		filter.Limit = most
	}
	snapshot := c.relay.Store.Snapshot()
	defer snapshot.Release()
	query := snapshot.Query([]wire.Filter{filter}, func(event wire.Packed, _ *wire.Filter) bool {
		return c.settings.MayRead(event, nil, c.reader)
	})
	var items []negentropy.Item
	held := 0
	defer func() { c.socket.Hold(-held) }()
	for err == nil && !query.Done() {
		err = c.step(query, func(record store.Record) bool {
			items = append(items, negentropy.ItemOf(record.Packed))
			return true
		})
		grown := cap(items)*negentropy.ItemBytes - held
		c.socket.Hold(grown)
		held += grown
	}
	if err == nil && capped && query.More() {
		err = errSetTooLarge
	}
	if err != nil {
		return nil, err
	}
	return negentropy.NewSet(items), nil
}

func (c *connection) answerSync(id string, message []byte) (refusal string) {
	c.syncs.mu.Lock()
	defer c.syncs.mu.Unlock()
	r, open := c.syncs.open[id]
	if !open {
		return "closed: no sync is open under this id"
	}
	reply, err := r.set.Answer(message, syncFrameBytes)
	if err != nil {
		return "invalid: " + err.Error()
	}
	r.used = c.relay.Clock.Now()
	c.socket.Send(wire.NegMsg(id, reply), nil)
	return ""
}

// expireSync returns once the sync is closed, and closes it if the client falls silent.
func (c *connection) expireSync(id string, r *reconciliation, idle <-chan time.Time) {
	for {
		select {
		case <-r.closed:
			return
		case <-idle:
		}
		c.syncs.mu.Lock()
		left := syncIdleTime - c.relay.Clock.Now().Sub(r.used)
		if left <= 0 && c.syncs.open[id] == r {
			c.dropSync(id)
			c.socket.Send(wire.NegErr(id, "closed: the sync was idle for too long"), nil)
		}
		c.syncs.mu.Unlock()
		c.socket.Flush()
		idle = c.relay.Clock.After(left)
	}
}

func (c *connection) closeSync(id string) {
	c.syncs.mu.Lock()
	defer c.syncs.mu.Unlock()
	c.dropSync(id)
}

func (c *connection) closeSyncs() {
	c.syncs.mu.Lock()
	defer c.syncs.mu.Unlock()
	for id := range c.syncs.open {
		c.dropSync(id)
	}
}

// dropSync needs the lock of the syncs.
func (c *connection) dropSync(id string) {
	if r, open := c.syncs.open[id]; open {
		delete(c.syncs.open, id)
		c.socket.Hold(-r.set.Footprint())
		close(r.closed)
	}
}

func (s *syncs) add(id string, r *reconciliation) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open == nil {
		s.open = map[string]*reconciliation{}
	}
	s.open[id] = r
}

func (s *syncs) count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.open)
}
