// Package index lists the views that the relay derives from its events. Each view
// is a package below this one, with a projection that keeps it and plain
// functions over a store.View that query it; index/api puts those on HTTP.
package index

import (
	"gamerelay/index/challenges"
	"gamerelay/index/games"
	"gamerelay/index/puzzles"
	"gamerelay/index/rulesystems"
	"gamerelay/relay/store"
)

// Projections returns a fresh instance of every view's projection, for one store.
func Projections() []store.Projection {
	return []store.Projection{puzzles.NewProjection(), games.NewProjection(), rulesystems.NewProjection(), challenges.Projection{}}
}
