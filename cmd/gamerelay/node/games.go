package node

import (
	"time"

	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

func (n *Node) imminent(*store.View, *wire.Filter) (time.Duration, error) { return 0, nil }
