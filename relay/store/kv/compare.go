package kv

import (
	"bytes"
	"errors"
	"iter"
	"path/filepath"

	"github.com/dgraph-io/badger/v4"
)

// Dir returns the folder that the store was opened in.
func (db *DB) Dir() string { return filepath.Dir(db.tables) }

// ChangedSince visits, in order, each key that was set or deleted after an older
// snapshot, which must still be open. It reads only the tables written since.
// The key is only lent to visit.
func (s *Snapshot) ChangedSince(older *Snapshot, visit func(key []byte) error) error {
	it := s.txn.NewIterator(badger.IteratorOptions{AllVersions: true, SinceTs: older.version})
	defer it.Close()
	var last []byte
	for it.Rewind(); it.Valid(); it.Next() {
		if key := it.Item().Key(); !bytes.Equal(key, last) {
			last = append(last[:0], key...)
			if err := visit(last); err != nil {
				return err
			}
		}
	}
	return nil
}

// Each visits the keys with a prefix, in order, until visit fails. Key and value
// are only lent to visit, and the value is never nil.
func Each(keys Reader, prefix []byte, visit func(key, value []byte) error) (err error) {
	scanErr := keys.Scan(Range{Prefix: prefix}, func(key, value []byte) bool {
		if value == nil {
			value = []byte{}
		}
		err = visit(key, value)
		return err == nil
	})
	if scanErr != nil {
		return scanErr
	}
	return err
}

// Listing visits keys in order, as Each does.
type Listing func(visit func(key, value []byte) error) error

// Diff visits each key on which two listings disagree, with its value in each: nil where it is absent.
func Diff(a, b Listing, visit func(key, inA, inB []byte) error) error {
	var failed error
	next, stop := iter.Pull2(func(yield func(key, value []byte) bool) {
		failed = b(func(key, value []byte) error {
			if !yield(key, value) {
				return errAbandoned
			}
			return nil
		})
	})
	defer stop()
	keyB, inB, more := next()
	// onlyInB visits b's keys that come before a key of a, or with nil all that are left.
	onlyInB := func(before []byte) error {
		for ; more && (before == nil || bytes.Compare(keyB, before) < 0); keyB, inB, more = next() {
			if err := visit(keyB, nil, inB); err != nil {
				return err
			}
		}
		return failed
	}
	err := a(func(key, inA []byte) (err error) {
		if err := onlyInB(key); err != nil {
			return err
		}
		if !more || !bytes.Equal(key, keyB) {
			return visit(key, inA, nil)
		}
		if !bytes.Equal(inA, inB) {
			err = visit(key, inA, inB)
		}
		keyB, inB, more = next()
		return err
	})
	if err != nil {
		return err
	}
	return onlyInB(nil)
}

var errAbandoned = errors.New("the listing is no longer read")
