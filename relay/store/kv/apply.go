package kv

import (
	"errors"
	"sync"
)

// A run is the changes that go into one of Badger's transactions. Badger inserts
// those in random order, so short runs of sorted keys keep it in the CPU's cache.
// A run, with the value that takes it past runBytes, must fit in 15% of a memory table.
const (
	runKeys  = 128
	runBytes = 256 << 10
)

// application is a commit on its way into Badger.
type application struct {
	runs sync.WaitGroup
	mu   sync.Mutex
	err  error
}

// apply starts to hand a journal record's changes to Badger. They must not change until wait has returned.
func (db *DB) apply(version uint64, changes []byte) *application {
	a := new(application)
	for len(changes) > 0 {
		txn := db.badger.NewTransactionAt(version, true)
		var err error
		for keys, start := 0, len(changes); err == nil && len(changes) > 0 && keys < runKeys && start-len(changes) < runBytes; keys++ {
			var key, value []byte
			if key, value, changes = decodeChange(changes); value == nil {
				err = txn.Delete(key)
			} else {
				err = txn.Set(key, value)
			}
		}
		a.runs.Add(1)
		if err == nil {
			err = txn.CommitAt(version, a.finishRun)
		}
		if err != nil {
			txn.Discard()
			a.finishRun(err)
			break
		}
	}
	return a
}

func (a *application) finishRun(err error) {
	a.mu.Lock()
	a.err = errors.Join(a.err, err)
	a.mu.Unlock()
	a.runs.Done()
}

func (a *application) wait() error {
	a.runs.Wait()
	return a.err
}

// syncAndApply lets Badger work during the sync if the commit is a single run.
// That lies whole in one memory table, which Badger writes to a file no sooner
// than the next commit. Of several runs, a power cut could keep only the first.
func (db *DB) syncAndApply(version uint64, keys int, changes []byte) error {
	if keys <= runKeys && len(changes) <= runBytes {
		applying := db.apply(version, changes)
		return errors.Join(db.journal.sync(), applying.wait())
	}
	if err := db.journal.sync(); err != nil {
		return err
	}
	return db.apply(version, changes).wait()
}
