package kv

import "errors"

// A small commit is one of Badger's transactions, which must fit in 15% of a memory
// table. With more keys, a loader is cheaper.
const (
	smallKeys  = 48
	smallBytes = 256 << 10
)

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
	load := loader{badger: db.badger}
	if err := load.add(version, changes); err != nil {
		return err
	}
	return load.flush()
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
