package store

import (
	"context"
	"errors"
	"fmt"

	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// View reads one consistent state: the events through its methods, and the keys
// of projections through the kv.Reader. It belongs to one goroutine at a time.
type View struct {
	kv.Reader
	store *Store
	// expiredAt hides events that have expired by then. It is zero where the view
	// must agree with the projections, which drop an event only when it is swept.
	expiredAt int64
}

// Snapshot is a View of the store as one commit left it.
type Snapshot struct {
	View
	kv *kv.Snapshot
}

// Snapshot returns the events as of the last commit, without the expired ones. It must be released.
func (s *Store) Snapshot() *Snapshot {
	snapshot := s.db.Snapshot()
	return &Snapshot{View{snapshot, s, s.options.Now().Unix()}, snapshot}
}

// Version numbers the snapshot's commit, as Write.Version does.
func (s *Snapshot) Version() uint64 { return s.kv.Version() }

// Release ends the snapshot.
func (s *Snapshot) Release() { s.kv.Release() }

// Read runs read on a view in which events and projections agree, and nothing has expired.
func (s *Store) Read(ctx context.Context, read func(*View) error) error {
	// Reads go on when the disk refuses the sweep; that failure is in the log.
	if err := s.trySweep(ctx); err != nil && !errors.Is(err, errCommit) {
		return err
	}
	snapshot := s.db.Snapshot()
	defer snapshot.Release()
	return read(&View{Reader: snapshot, store: s})
}

// Has reports whether the event is stored, without reading it. It may have expired.
func (v *View) Has(id wire.ID) (bool, error) {
	_, held, err := v.locate(id)
	return held, err
}

// Event returns the event with this id. The caller may keep it.
func (v *View) Event(id wire.ID) (Record, bool, error) {
	p, held, err := v.locate(id)
	if !held {
		return Record{}, false, err
	}
	record, err := v.load(p)
	if err != nil || record.ID() != id || record.Expiration <= v.expiredAt {
		return Record{}, false, err
	}
	return record, true, nil
}

// Current returns the version held at an address. The caller may keep it.
func (v *View) Current(address wire.Address) (Record, bool, error) {
	state, err := v.addressState(address)
	if err != nil || !state.hasVersion() {
		return Record{}, false, err
	}
	return v.Event(state.newestID)
}

// Each visits the events that match the filter, in the order of a REQ and up to
// its limit, until visit returns false. The record is only lent to visit.
func (v *View) Each(filter wire.Filter, visit func(Record) bool) error {
	query := v.Query([]wire.Filter{filter}, nil)
	for more := true; more && !query.Done(); {
		err := query.Step(func(record Record) bool {
			more = visit(record)
			return more
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (v *View) locate(id wire.ID) (posting, bool, error) {
	value, err := v.Get(idKey(id))
	if value == nil {
		return posting{}, false, err
	}
	return decodeLocator(id, value), true, nil
}

func (v *View) load(p posting) (Record, error) {
	key := p.homeKey()
	value, err := v.Get(key[:])
	if err != nil {
		return Record{}, err
	}
	if value == nil {
		return Record{}, fmt.Errorf("an index names event number %d, which is missing", p.seq)
	}
	return decodeRecord(p, value), nil
}
