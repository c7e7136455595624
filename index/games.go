package index

import (
	"gamerelay/index/games"
	"gamerelay/relay/store"
)

func gameProjections() []store.Projection { return []store.Projection{games.Projection{}} }
