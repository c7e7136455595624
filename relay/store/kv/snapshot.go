package kv

import (
	"errors"

	"github.com/dgraph-io/badger/v4"
)

// Reader is a consistent view of the keys: a Snapshot, or a Batch over one.
type Reader interface {
	// Get returns the key's value, or nil if it is absent. The caller may keep
	// the value but not change it.
	Get(key []byte) ([]byte, error)
	// Scan visits the keys of the range in order until visit returns false. Key
	// and value are only lent to visit.
	Scan(keys Range, visit func(key, value []byte) bool) error
}

// Range is the keys that start with Prefix, from From on.
type Range struct {
	Prefix []byte
	// From is the first key to visit, or where it would stand. It is optional going forward.
	From    []byte
	Reverse bool
}

// Snapshot is the store as one commit left it. It belongs to one goroutine at a
// time. Holding it blocks nothing, but keeps compaction from freeing what is deleted meanwhile.
type Snapshot struct {
	db      *DB
	txn     *badger.Txn
	version uint64
}

// Snapshot returns the state after the last synced commit. It must be released.
func (db *DB) Snapshot() *Snapshot {
	db.mu.Lock()
	version := db.version
	db.pins[version]++
	db.mu.Unlock()
	return &Snapshot{db: db, txn: db.badger.NewTransactionAt(version, false), version: version}
}

// Version numbers the commit that the snapshot shows. Later commits have higher numbers.
func (s *Snapshot) Version() uint64 { return s.version }

// Release ends the snapshot. Calling it again does nothing.
func (s *Snapshot) Release() {
	if s.txn == nil {
		return
	}
	s.txn.Discard()
	s.txn = nil
	s.db.mu.Lock()
	defer s.db.mu.Unlock()
	if s.db.pins[s.version]--; s.db.pins[s.version] == 0 {
		delete(s.db.pins, s.version)
	}
}

// Get implements Reader.
func (s *Snapshot) Get(key []byte) ([]byte, error) {
	if err := s.db.Err(); errors.Is(err, ErrDamaged) {
		return nil, err
	}
	if s.db.sieve.rulesOut(key, s.version) {
		return nil, nil
	}
	item, err := s.txn.Get(key)
	if errors.Is(err, badger.ErrKeyNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return item.ValueCopy([]byte{})
}

// Scan implements Reader.
func (s *Snapshot) Scan(keys Range, visit func(key, value []byte) bool) error {
	if err := s.db.Err(); errors.Is(err, ErrDamaged) {
		return err
	}
	it := s.txn.NewIterator(badger.IteratorOptions{Prefix: keys.Prefix, Reverse: keys.Reverse})
	defer it.Close()
	var item *badger.Item
	more := true
	lend := func(value []byte) error {
		more = visit(item.Key(), value)
		return nil
	}
	for it.Seek(keys.From); it.Valid(); it.Next() {
		item = it.Item()
		if err := item.Value(lend); err != nil || !more {
			return err
		}
	}
	return nil
}
