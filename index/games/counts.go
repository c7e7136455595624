package games

import (
	"gamerelay/index/fields"
	"gamerelay/index/keyspace"
	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
)

// Counts is how many games are held, unlisted ones included.
type Counts struct{ Active, Ended, Aborted int64 }

// Count costs one look-up.
func Count(keys kv.Reader) (Counts, error) {
	value, err := keys.Get(keyspace.Games.Key(countsTable))
	f := fields.Reader(value)
	return Counts{f.Number(), f.Number(), f.Number()}, err
}

func (c *Counts) add(e *entry, change int64) {
	switch {
	case e == nil:
	case e.status == Active:
		c.Active += change
	case e.status == Ended:
		c.Ended += change
	default:
		c.Aborted += change
	}
}

func recount(tx *store.Tx, before, after *entry) error {
	c, err := Count(tx)
	if err != nil {
		return err
	}
	c.add(before, -1)
	c.add(after, 1)
	put(tx, keyspace.Games.Key(countsTable), fields.AppendNumbers(nil, c.Active, c.Ended, c.Aborted), c != Counts{})
	return nil
}
