package index

import (
	"gamerelay/index/challenges"
	"gamerelay/index/rulesystems"
	"gamerelay/relay/store"
)

func suiteProjections() []store.Projection {
	return []store.Projection{rulesystems.Projection{}, challenges.Projection{}}
}
