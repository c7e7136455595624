package kv

import (
	"errors"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/pb"
)

// A small commit is one of Badger's transactions, which must fit in 15% of a memory
// table. With more keys, a loader is cheaper.
const (
	smallKeys  = 48
	smallBytes = 256 << 10
)

// deletedMark is how Badger's backup format marks a deletion. It is not exported, so a test pins it.
const deletedMark = 1

// syncAndApply lets Badger work during the sync if the commit is small. That lies
// whole in one memory table, which Badger writes to a file no sooner than the next
// commit. Of a large one, a power cut could keep only the first part.
func (db *DB) syncAndApply(version uint64, keys int, changes []byte) error {
	if keys <= smallKeys && len(changes) <= smallBytes {
		applied := make(chan error, 1)
		db.startTransaction(version, changes, applied)
		return errors.Join(db.journal.sync(), <-applied)
	}
	if err := db.journal.sync(); err != nil {
		return err
	}
	loader := db.newLoader()
	if err := load(loader, version, changes); err != nil {
		return err
	}
	return loader.Finish()
}

// startTransaction hands Badger a small commit's changes, which must stay as they are until applied has the result.
func (db *DB) startTransaction(version uint64, changes []byte, applied chan<- error) {
	txn := db.badger.NewTransactionAt(version, true)
	err := eachChange(changes, func(key, value []byte) error {
		if value == nil {
			return txn.Delete(key)
		}
		return txn.Set(key, value)
	})
	if err == nil {
		err = txn.CommitAt(version, func(err error) { applied <- err })
	}
	if err != nil {
		txn.Discard()
		applied <- err
	}
}

// newLoader returns what hands Badger any number of changes, in order. It costs more to
// start than a transaction, but does not shuffle the keys, so that their insertion stays in the CPU's cache.
func (db *DB) newLoader() *badger.KVLoader { return db.badger.NewKVLoader(1) }

// load queues changes, which must stay as they are until the loader has finished.
// After an error it must be abandoned, since Finish could wait for ever.
func load(loader *badger.KVLoader, version uint64, changes []byte) error {
	entry, deleted := &pb.KV{Version: version}, []byte{deletedMark}
	return eachChange(changes, func(key, value []byte) error {
		if entry.Key, entry.Value, entry.Meta = key, value, nil; value == nil {
			entry.Meta = deleted
		}
		return loader.Set(entry)
	})
}
