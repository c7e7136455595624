package relay

import (
	"time"

	"gamerelay/relay/wire"
)

const (
	// largeLot is a load on the store, in small events, that a live game seldom brings in one read.
	largeLot = 16
	// bulkInterval between large lots tells a stream of them from a burst.
	bulkInterval = time.Second
)

// storeLoad is about how many small events cost the store as much as this one.
func storeLoad(event *wire.Event) int {
	if wire.IsEphemeral(event.Kind) {
		return 0
	}
	return weight(event) + len(event.Packed)>>10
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
