package games

import (
	"time"

	"gamerelay/index/fields"
	"gamerelay/index/keyspace"
	"gamerelay/protocol/nipgm"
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

// Hour counts the held events that are dated within one hour, of unlisted games too.
type Hour struct {
	From     time.Time
	Started  int64 // starts
	Rounds   int64 // deltas, so none of a casual game
	Finished int64 // ends and aborts
}

const secondsPerHour = 3600

// Activity returns so many hours, oldest first, of which the last holds now. Each costs one look-up.
func Activity(keys kv.Reader, now time.Time, hours int) ([]Hour, error) {
	var all []Hour
	for ago := hours - 1; ago >= 0; ago-- {
		h, err := loadHour(keys, now.Unix()/secondsPerHour-int64(ago))
		if err != nil {
			return nil, err
		}
		all = append(all, h)
	}
	return all, nil
}

func hourKey(hour int64) []byte { return keyspace.Activity.Key(hourTable, number(hour)) }

func loadHour(keys kv.Reader, hour int64) (Hour, error) {
	value, err := keys.Get(hourKey(hour))
	f := fields.Reader(value)
	return Hour{time.Unix(hour*secondsPerHour, 0).UTC(), f.Number(), f.Number(), f.Number()}, err
}

// countActivity reads and writes Badger once a commit rather than once an event,
// since the events of a commit mostly share their hour.
func countActivity(tx *store.Tx, s state, held bool) error {
	hour, change := s.event.Packed.CreatedAt()/secondsPerHour, int64(-1)
	if held {
		change = 1
	}
	h, err := loadHour(tx, hour)
	if err != nil {
		return err
	}
	switch s.Phase {
	case nipgm.PhaseStart:
		h.Started += change
	case nipgm.PhaseDelta:
		h.Rounds += change
	default:
		h.Finished += change
	}
	put(tx, hourKey(hour), fields.AppendNumbers(nil, h.Started, h.Rounds, h.Finished), h.Started+h.Rounds+h.Finished > 0)
	return nil
}
