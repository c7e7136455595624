package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// ErrRebuilding means that another Rebuild of the store is open.
var ErrRebuilding = errors.New("another check is running on this data folder")

// RebuildOptions configures a Rebuild. Every field is needed.
type RebuildOptions struct {
	// Projections returns fresh instances of the store's projections.
	Projections func() []Projection
	// Progress comes before each commit to the copy. An error stops the rebuild.
	Progress func(events, total int) error
}

// Rebuild is a second store, made from the records of the first and from its
// memory of deletions and addresses. It shows what every other key should be.
// It belongs to one goroutine; the first store goes on serving meanwhile.
type Rebuild struct {
	// Events is how many records there were when it began.
	Events int

	options RebuildOptions
	live    *Store
	from    *kv.Snapshot // the state of live that scratch mirrors
	scratch *Store
}

func (s *Store) scratchDir() string { return filepath.Join(s.db.Dir(), "scratch") }

// DropRebuild frees the disk of a Rebuild whose process was killed. None may be open.
func (s *Store) DropRebuild() error { return os.RemoveAll(s.scratchDir()) }

// Rebuild makes the copy, in a folder beside the store's tables. It must be closed.
func (s *Store) Rebuild(ctx context.Context, options RebuildOptions) (*Rebuild, error) {
	if err := os.Mkdir(s.scratchDir(), 0o700); errors.Is(err, os.ErrExist) {
		return nil, ErrRebuilding
	} else if err != nil {
		return nil, err
	}
	db, err := kv.Open(s.scratchDir(), s.options.Log)
	if err != nil {
		return nil, errors.Join(err, s.DropRebuild())
	}
	rules := Rules{IsPermanent: s.options.IsPermanent, IsGameLog: s.options.IsGameLog, GameOf: s.options.GameOf, Projections: options.Projections()}
	scratch, err := New(db, Options{Rules: rules, Now: s.options.Now, Log: s.options.Log})
	if err != nil {
		return nil, errors.Join(err, db.Close(), s.DropRebuild())
	}
	r := &Rebuild{options: options, live: s, from: s.db.Snapshot(), scratch: scratch}
	if err := r.fill(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("rebuild the indexes: %w", err), r.Close())
	}
	return r, nil
}

// Close removes the copy.
func (r *Rebuild) Close() error {
	r.from.Release()
	return errors.Join(r.scratch.db.Close(), r.live.DropRebuild())
}

func (r *Rebuild) fill(ctx context.Context) error {
	order := r.live.newArrivals()
	defer order.close()
	if err := (&View{Reader: r.from}).collect(ctx, nil, order); err != nil {
		return err
	}
	r.Events = order.count()
	replayed := 0
	edits := &editor{store: r.scratch, beforeCommit: func() error {
		return errors.Join(ctx.Err(), r.options.Progress(replayed, r.Events))
	}}
	for _, space := range []byte{addressSpace, seqSpace, tombstoneSpace} {
		if err := kv.Each(r.from, []byte{space}, edits.remember); err != nil {
			return err
		}
	}
	err := order.drainRecords(r.from, func(record Record, sound bool) error {
		replayed++
		return edits.replay(record, sound)
	})
	if err != nil {
		return err
	}
	return edits.commit()
}

// catchUp brings the copy to a later state of the live store, which it then owns.
// It tells changed of every key that either store has changed on the way.
func (r *Rebuild) catchUp(to *kv.Snapshot, changed func(key []byte) error) error {
	from, before := r.from, r.scratch.db.Snapshot()
	r.from = to
	defer from.Release()
	defer before.Release()
	if err := r.follow(from, to); err != nil {
		return err
	}
	after := r.scratch.db.Snapshot()
	defer after.Release()
	return errors.Join(to.ChangedSince(from, changed), after.ChangedSince(before, changed))
}

// follow does to the copy what happened between two states: the removals, then
// the arrivals, and last what the store remembers of both.
func (r *Rebuild) follow(from, to *kv.Snapshot) error {
	edits := &editor{store: r.scratch, beforeCommit: func() error { return nil }}
	order := r.live.newArrivals()
	defer order.close()
	err := to.ChangedSince(from, func(key []byte) error {
		if key[0] != threadSpace && key[0] != kindSpace {
			return nil
		}
		if value, err := to.Get(key); err != nil {
			return err
		} else if isHome(key, value) {
			return order.add(key)
		}
		return edits.remove(from, key)
	})
	if err != nil {
		return err
	}
	if err := order.drainRecords(to, edits.replay); err != nil {
		return err
	}
	err = to.ChangedSince(from, func(key []byte) error {
		if key[0] != addressSpace && key[0] != seqSpace && key[0] != tombstoneSpace {
			return nil
		}
		value, err := to.Get(key)
		if value == nil {
			return err
		}
		return edits.remember(key, value)
	})
	if err != nil {
		return err
	}
	return edits.commit()
}

// editor changes the copy in commits of the usual size.
type editor struct {
	store        *Store
	beforeCommit func() error
	edits        []func(*Tx) error
	bytes        int
}

func (e *editor) add(size int, edit func(*Tx) error) error {
	const overhead = 200
	e.edits = append(e.edits, edit)
	if e.bytes += overhead + size; e.bytes < maxBatchBytes {
		return nil
	}
	return e.commit()
}

func (e *editor) commit() error {
	edits := e.edits
	e.edits, e.bytes = nil, 0
	if err := e.beforeCommit(); err != nil {
		return err
	}
	err := e.store.Update(func(tx *Tx) error {
		for _, edit := range edits {
			if err := edit(tx); err != nil {
				return err
			}
		}
		return nil
	})
	return errors.Join(err, e.store.db.Maintain())
}

// remember copies a key that no event can give back, unless it is malformed.
func (e *editor) remember(key, value []byte) error {
	const seqSize, addressStateSize = 5, 42
	key, value = slices.Clone(key), slices.Clone(value)
	return e.add(0, func(tx *Tx) error {
		switch {
		case key[0] == seqSpace && len(key) == 1 && len(value) == seqSize:
			tx.lastSeq = max(tx.lastSeq, read40(value))
		case key[0] == addressSpace && len(value) == addressStateSize, key[0] == tombstoneSpace:
			tx.Set(key, value)
		}
		return nil
	})
}

// replay stores a record again under its own seq and received time. No policy is
// asked, but a second copy, or one that is deleted or superseded, stays out.
func (e *editor) replay(record Record, sound bool) error {
	if !sound {
		return nil
	}
	return e.add(len(record.Packed), func(tx *Tx) error {
		if held, err := tx.Has(record.ID()); held || err != nil {
			return err
		}
		event := record.Unpack()
		tx.now = record.Received
		if outcome, err := tx.makeRoom(event); outcome != Stored || err != nil {
			return err
		}
		expiration, err := event.Expiration()
		if err != nil || tx.store.options.IsPermanent(event.Kind) {
			expiration = wire.Never
		}
		last := max(tx.lastSeq, record.Seq)
		defer func() { tx.lastSeq = last }()
		tx.lastSeq = record.Seq - 1
		return tx.add(event, expiration)
	})
}

// remove takes out the event, if any, that the source holds under the key.
func (e *editor) remove(source kv.Reader, key []byte) error {
	value, err := source.Get(key)
	record, sound := decodeHome(key, value)
	if !sound {
		return err
	}
	id := record.ID()
	return e.add(len(record.Packed), func(tx *Tx) error {
		_, err := tx.Remove(id)
		return err
	})
}
