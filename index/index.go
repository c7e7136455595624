// Package index lists the views that the relay derives from its events. Each view
// is a package below this one, with a projection that keeps it and plain
// functions over a store.View that query it; index/api puts those on HTTP.
package index

import (
	"slices"

	"gamerelay/index/puzzles"
	"gamerelay/relay/store"
)

// Projections returns a fresh instance of every view's projection, for one store.
func Projections() []store.Projection {
	return slices.Concat([]store.Projection{puzzles.NewProjection()}, gameProjections(), suiteProjections())
}
