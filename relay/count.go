package relay

import (
	"gamerelay/relay/limit"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// count answers a NIP-45 COUNT exactly: the events that any filter matches,
// whatever its limit. Each step of the scan is charged as a query.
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
	for steps := 0; !query.Done(); steps++ {
		select {
		case <-c.socket.Ending():
			return
		default:
		}
		c.spend(limit.Queries, min(steps, 1))
		if err := c.relay.step(query, steps, func(store.Record) bool { total++; return true }); err != nil {
			c.relay.Log.Error("count failed", "error", err)
			c.refuse(message, unreadable)
			return
		}
	}
	c.socket.Send(wire.Count(message.Subscription, total), nil)
}
