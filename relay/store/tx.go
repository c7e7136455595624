package store

import (
	"context"
	"errors"
	"time"

	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// Tx is the commit being built. Its View sees the changes made so far.
type Tx struct {
	View
	batch            *kv.Batch
	hookContext      context.Context
	now              time.Time
	lastSeq          uint64
	nextExpiry       int64
	removedPermanent map[wire.ID]bool
	failure          error // of a look-up made by a hook, which can only answer yes or no
}

// Now is the received time of the write being applied.
func (tx *Tx) Now() time.Time { return tx.now }

// Set writes a key in ViewSpace or OperatorSpace. The value must not change afterwards.
func (tx *Tx) Set(key, value []byte) { tx.batch.Set(key, value) }

// Delete removes a key in ViewSpace or OperatorSpace.
func (tx *Tx) Delete(key []byte) { tx.batch.Delete(key) }

// Remove takes an event out of the store and its projections, even a permanent
// one, and reports whether it was held. It does not keep the event from returning.
func (tx *Tx) Remove(id wire.ID) (bool, error) {
	record, held, err := tx.Event(id)
	if !held {
		return false, err
	}
	return true, tx.remove(record)
}

func (tx *Tx) apply(w *Write) (err error) {
	if w.Received.IsZero() {
		w.Received = tx.store.options.Now()
	}
	tx.now, w.Outcome, w.Reason, w.Err = w.Received, Passed, "", nil
	switch {
	case w.Update != nil:
		return w.Update(tx)
	case w.Event == nil:
		return nil
	case wire.IsEphemeral(w.Event.Kind):
		tx.store.judge(tx.hookContext, w)
	default:
		w.Outcome, w.Reason, err = tx.admit(w.Event)
	}
	if err != nil {
		return err
	}
	return errors.Join(tx.failure, tx.batch.Err())
}

// admit decides what becomes of a storable event, and carries that out.
func (tx *Tx) admit(event *wire.Event) (Outcome, string, error) {
	expiration, err := event.Expiration()
	switch {
	case tx.store.options.IsPermanent(event.Kind):
		expiration = wire.Never
	case err != nil:
		return Refused, "invalid: " + err.Error(), nil //nolint:nilerr // the event's fault, not the store's
	case expiration <= tx.now.Unix():
		return Refused, "invalid: the event has expired", nil
	}
	if held, err := tx.Has(event.Packed.ID()); held || err != nil {
		return Duplicate, "", err
	}
	if reason := tx.refusal(event); reason != "" {
		return Refused, reason, nil
	}
	if outcome, err := tx.makeRoom(event); outcome != Stored || err != nil {
		return outcome, "", err
	}
	if event.Kind == wire.KindDeletion {
		if reason, err := tx.carryOutDeletion(event); reason != "" || err != nil {
			return Refused, reason, err
		}
	}
	if err := tx.add(event, expiration); err != nil {
		return Failed, "", err
	}
	return Stored, "", tx.reconsider(event)
}

func (tx *Tx) refusal(event *wire.Event) string {
	return wire.FirstRefusal(tx.hookContext, tx.store.options.RejectEvent, event)
}

func (tx *Tx) add(event *wire.Event, expiration int64) error {
	tx.lastSeq++
	record := Record{Packed: event.Packed, Seq: tx.lastSeq, Received: tx.now, Expiration: expiration}
	if game, ok := tx.store.options.GameOf(&event.Event); ok {
		record.home = wire.TagTerm("e", game)
	}
	eachEntry(record, tx.batch.Set)
	tx.nextExpiry = min(tx.nextExpiry, expiration)
	for _, projection := range tx.store.options.Projections {
		if err := projection.Added(tx, event); err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) remove(record Record) error {
	eachEntry(record, func(key, _ []byte) { tx.batch.Delete(key) })
	if tx.store.options.IsPermanent(record.Kind()) {
		if tx.removedPermanent == nil {
			tx.removedPermanent = map[wire.ID]bool{}
		}
		tx.removedPermanent[record.ID()] = true
	}
	event := record.Unpack()
	for _, projection := range tx.store.options.Projections {
		if err := projection.Removed(tx, event); err != nil {
			return err
		}
	}
	return nil
}
