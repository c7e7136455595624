package relay

import (
	"errors"

	"gamerelay/relay/limit"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// count answers a NIP-45 COUNT exactly: the events that any filter matches,
// whatever its limit.
func (c *connection) count(message wire.Message) {
	if c.spend(limit.Queries, 1) {
		c.refuse(message, tooManyQueries)
		return
	}
	if !c.catchUp() {
		c.refuse(message, store.Unavailable)
		return
	}
	for i := range message.Filters {
		message.Filters[i].Limit = wire.NoLimit
	}
	c.flush()
	snapshot := c.relay.Store.Snapshot()
	defer snapshot.Release()
	query := snapshot.Query(message.Filters, func(event wire.Packed, _ *wire.Filter) bool {
		return c.settings.MayRead(event, nil, c.reader)
	})
	total := 0
	for !query.Done() {
		if err := c.step(query, func(store.Record) bool { total++; return true }); errors.Is(err, errConnectionEnding) {
			return
		} else if err != nil {
			c.relay.Log.Error("count failed", "error", err)
			c.refuse(message, unreadable)
			return
		}
	}
	c.socket.Send(wire.Count(message.Subscription, total), nil)
}
