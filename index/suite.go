package index

import "gamerelay/relay/store"

func suiteProjections() []store.Projection { return nil }
