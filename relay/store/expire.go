package store

import (
	"context"
	"fmt"

	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// sweepSize keeps each commit of a sweep short, so that other writes get their turn.
const sweepSize = 256

// sweep removes the events that have expired by now.
func (s *Store) sweep(ctx context.Context) error {
	for now := s.options.Now().Unix(); s.nextExpiry.Load() <= now; {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.Update(func(tx *Tx) error { return tx.removeExpired(now) }); err != nil {
			return fmt.Errorf("remove expired events: %w", err)
		}
	}
	return nil
}

func (tx *Tx) removeExpired(now int64) error {
	due, next, err := dueToExpire(tx, now)
	if err != nil {
		return err
	}
	tx.nextExpiry = next
	for _, key := range due {
		tx.batch.Delete(key)
		if _, err := tx.Remove(wire.ID(key[6:])); err != nil {
			return err
		}
	}
	return nil
}

// dueToExpire returns the first expiry keys that are due, and the time of the one after them.
func dueToExpire(keys kv.Reader, now int64) (due [][]byte, next int64, err error) {
	next = wire.Never
	err = keys.Scan(kv.Range{Prefix: []byte{expirySpace}}, func(key, _ []byte) bool {
		if at := int64(read40(key[1:])); at > now || len(due) == sweepSize {
			next = at
			return false
		}
		due = append(due, append([]byte(nil), key...))
		return true
	})
	return due, next, err
}
