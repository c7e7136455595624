package store

import (
	"bytes"

	"gamerelay/relay/wire"
)

// addressState outlives the versions of an address, so that removing the newest
// never lets an older one in. On disk:
//
//	0                5            10
//	| deletedBefore | newestTime | newestID 32 |
type addressState struct {
	deletedBefore int64 // versions created earlier are deleted
	newestTime    int64
	newestID      wire.ID // zero if no version has been seen
}

func (a addressState) hasVersion() bool { return a.newestID != wire.ID{} }

// outranks applies NIP-01: the later version wins, and the lower id on a tie.
func (a addressState) outranks(event wire.Packed) bool {
	id := event.ID()
	return a.hasVersion() && (a.newestTime > event.CreatedAt() ||
		a.newestTime == event.CreatedAt() && bytes.Compare(a.newestID[:], id[:]) < 0)
}

func (v *View) addressState(address wire.Address) (addressState, error) {
	value, err := v.Get(addressKey(address))
	if value == nil {
		return addressState{}, err
	}
	return addressState{int64(read40(value)), int64(read40(value[5:])), wire.ID(value[10:])}, nil
}

func (tx *Tx) setAddressState(address wire.Address, state addressState) {
	value := append40(append40(make([]byte, 0, 42), uint64(state.deletedBefore)), uint64(state.newestTime))
	tx.batch.Set(addressKey(address), append(value, state.newestID[:]...))
}

// makeRoom removes the version that the event replaces, and says Stored unless
// the event is deleted or superseded itself. A version that arrives after its
// own deletion still replaces older ones, as it would have done before it.
func (tx *Tx) makeRoom(event *wire.Event) (Outcome, error) {
	deleted, err := tx.isDeleted(event)
	if err != nil {
		return Failed, err
	}
	superseded := false
	if address, ok := event.Address(); ok {
		state, err := tx.addressState(address)
		if err != nil {
			return Failed, err
		}
		deleted = deleted || event.Packed.CreatedAt() < state.deletedBefore
		if superseded = state.outranks(event.Packed); !superseded {
			if err := tx.removeNewest(state); err != nil {
				return Failed, err
			}
			tx.setAddressState(address, addressState{state.deletedBefore, event.Packed.CreatedAt(), event.Packed.ID()})
		}
	}
	switch {
	case deleted:
		return Deleted, nil
	case superseded:
		return Superseded, nil
	}
	return Stored, nil
}

func (tx *Tx) removeNewest(state addressState) (err error) {
	if state.hasVersion() {
		_, err = tx.Remove(state.newestID)
	}
	return err
}
