package index

import "gamerelay/relay/store"

func gameProjections() []store.Projection { return nil }
