package node

import (
	"time"

	"gamerelay/index/games"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

const (
	// justStarted covers the two publishes from a start to its head, for each of
	// which the reference GM waits up to 2.5 s on its slowest relay.
	justStarted   = 5 * time.Second
	firstHeadWait = 500 * time.Millisecond
)

// imminent holds back the EOSE for a new game's head. A GM announces a game
// before it writes the first head, and a client that asks in between never asks again.
func (n *Node) imminent(view *store.View, filter *wire.Filter) (time.Duration, error) {
	if awaits, err := games.AwaitsFirstHead(view, filter, n.Clock.Now().Add(-justStarted)); !awaits {
		return 0, err
	}
	return firstHeadWait, nil
}
