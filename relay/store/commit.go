package store

// Commit returns the version of the commit that the view shows, or that a Tx
// builds on. Exact is false if what the view shows also depends on the time.
func (v *View) Commit() (version uint64, exact bool) {
	versioned, ok := v.Reader.(interface{ Version() uint64 })
	if !ok {
		return 0, false
	}
	return versioned.Version(), v.expiredAt == 0
}

// ProjectionOf returns the projection of type P that the view's store runs, so
// that a query can reach what it keeps in memory.
func ProjectionOf[P Projection](view *View) (found P, ok bool) {
	for _, projection := range view.store.options.Projections {
		if found, ok = projection.(P); ok {
			break
		}
	}
	return found, ok
}
