package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// sweepSize keeps each commit of a sweep short, so that other writes get their turn.
const sweepSize = 256

// SweepCommand names the Command of a Sweep.
const SweepCommand = "sweep"

// Sweep returns a write that removes some of the events that have expired by its received time.
func Sweep() *Write {
	return &Write{Command: &Command{Name: SweepCommand}, Update: func(tx *Tx) error { return tx.removeExpired(tx.now.Unix()) }}
}

// trySweep is sweep, but leaves the work for later while the log takes no writes.
func (s *Store) trySweep(ctx context.Context) error {
	if err := s.sweep(ctx); !errors.Is(err, ErrUnavailable) {
		return err
	}
	return nil
}

// sweep removes the events that have expired by now.
func (s *Store) sweep(ctx context.Context) error {
	for now := s.options.Now().Unix(); s.nextExpiry.Load() <= now; {
		if err := ctx.Err(); err != nil {
			return err
		}
		w := Sweep()
		w.Received = time.Unix(now, 0)
		if s.Apply(w); w.Err != nil {
			return fmt.Errorf("remove expired events: %w", w.Err)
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
