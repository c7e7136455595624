package store

import (
	"slices"

	"gamerelay/relay/wire"
)

// deleters returns the keys whose NIP-09 request removes the event.
func (tx *Tx) deleters(event wire.Packed) []wire.Key {
	if kind := event.Kind(); kind == wire.KindDeletion || tx.store.options.IsPermanent(kind) {
		return nil
	}
	keys := []wire.Key{event.Author()}
	// A gift wrap's author is a key used once, so NIP-59 lets its recipient delete it.
	if event.Kind() == wire.KindGiftWrap {
		keys = slices.AppendSeq(keys, event.Recipients())
	}
	return keys
}

// isDeleted reports whether a request to delete the event by id came first.
func (tx *Tx) isDeleted(event *wire.Event) (bool, error) {
	for _, deleter := range tx.deleters(event.Packed) {
		if tombstone, err := tx.Get(tombstoneKey(event.Packed.ID(), deleter)); tombstone != nil || err != nil {
			return true, err
		}
	}
	return false, nil
}

// carryOutDeletion removes the request's targets and keeps them out. If all of
// them are permanent it changes nothing, and returns the reason to refuse it.
func (tx *Tx) carryOutDeletion(request *wire.Event) (refusal string, err error) {
	var targets, permanent int
	for _, tag := range request.Tags {
		if len(tag) < 2 {
			continue
		}
		if id, ok := wire.ParseID(tag[1]); ok && tag[0] == "e" {
			targets++
			var kept bool
			if kept, err = tx.deleteID(id, request.Packed.Author()); kept {
				permanent++
			}
		} else if address, ok := wire.ParseAddress(tag[1]); ok && tag[0] == "a" {
			targets++
			err = tx.deleteAddress(address, request.Packed)
		}
		if err != nil {
			return "", err
		}
	}
	if permanent > 0 && permanent == targets {
		return "blocked: game records and rule systems are permanent, and cannot be deleted", nil
	}
	return "", nil
}

func (tx *Tx) deleteID(id wire.ID, deleter wire.Key) (permanent bool, err error) {
	p, held, err := tx.locate(id)
	if err != nil || held && tx.store.options.IsPermanent(p.kind) {
		return held, err
	}
	tx.batch.Set(tombstoneKey(id, deleter), nil)
	if !held {
		return false, nil
	}
	// The indexes tell whose it is, so naming others' large events costs little.
	entry, err := tx.Get(list{termSpace, wire.AuthorTerm(deleter)}.key(p))
	if entry == nil && err == nil && p.kind == wire.KindGiftWrap {
		entry, err = tx.Get(list{termSpace, wire.TagTerm("p", deleter.String())}.key(p))
	}
	if entry == nil {
		return false, err
	}
	record, held, err := tx.Event(id)
	if !held || !slices.Contains(tx.deleters(record.Packed), deleter) {
		return false, err
	}
	return false, tx.remove(record)
}

// deleteAddress covers the versions up to and including the request's own second.
func (tx *Tx) deleteAddress(address wire.Address, request wire.Packed) error {
	if address.Author != request.Author() || tx.store.options.IsPermanent(address.Kind) {
		return nil
	}
	state, err := tx.addressState(address)
	if err != nil {
		return err
	}
	state.deletedBefore = max(state.deletedBefore, min(request.CreatedAt()+1, wire.MaxTime))
	tx.setAddressState(address, state)
	if state.newestTime < state.deletedBefore {
		return tx.removeNewest(state)
	}
	return nil
}
