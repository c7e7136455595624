package index

import (
	"bytes"

	"gamerelay/index/keyspace"
	"gamerelay/index/puzzles"
	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
)

// Views returns what a check needs to compare the views with a rebuild of them.
func Views() store.Views { return store.Views{Name: keyspace.Name, Comparable: comparableKeys} }

// comparableKeys lists the keys of all views in a form that is the same for any two stores that hold
// the same events, stored in the same order. It leaves out what remembers events that have been removed.
func comparableKeys(keys kv.Reader) kv.Listing {
	return func(visit func(key, value []byte) error) error {
		var last []byte
		return kv.Each(keys, []byte{store.ViewSpace}, func(key, value []byte) (err error) {
			if keyspace.Puzzles.Holds(key) {
				key, value, err = puzzles.Comparable(keys, key, value)
			}
			if key == nil || err != nil || keyspace.IsEpoch(key) || bytes.Equal(key, last) {
				return err
			}
			last = append(last[:0], key...)
			return visit(key, value)
		})
	}
}
