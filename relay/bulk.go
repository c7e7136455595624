package relay

import (
	"time"

	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

const (
	// largeLot is a store.Cost that a live game seldom brings in one read: 16 to 24 small events.
	largeLot = 16 << 10
	// bulkInterval between large lots tells a stream of them from a burst.
	bulkInterval = time.Second
)

func storeCost(event *wire.Event) int {
	if wire.IsEphemeral(event.Kind) {
		return 0
	}
	return store.Cost(event)
}

// lots is what a connection's reads have brought for the store.
type lots struct{ lastLarge time.Time }

// isBulk notes a lot, and reports whether it should give way to live games.
func (l *lots) isBulk(load int, now time.Time) bool {
	if load < largeLot {
		return false
	}
	previous := l.lastLarge
	l.lastLarge = now
	return now.Sub(previous) < bulkInterval
}
