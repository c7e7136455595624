package kv

import (
	"errors"
	"testing"

	"github.com/dgraph-io/badger/v4"
)

// What a loader holds back is hidden from the checks for room, and must fit in one request.
func TestALoaderHoldsBackOneRequestAtMost(t *testing.T) {
	db := openSieved(t, t.TempDir())
	if keys, bytes := db.badger.MaxBatchCount(), db.badger.MaxBatchSize(); requestKeys >= keys-1 || requestBytes+32*requestKeys >= bytes {
		t.Errorf("Badger's requests take only %d keys and %d bytes", keys, bytes)
	}
	load, next := loader{badger: db.badger}, 0
	for _, c := range []struct{ keys, size, mostHeld int }{{1, 2 << 20, 0}, {3 * requestKeys, 1, requestKeys}, {7, 400 << 10, 2}} {
		batch, first := db.Begin(), next
		for ; next < first+c.keys; next++ {
			batch.Set(sievedKey(next), make([]byte, c.size))
		}
		err := load.add(1, batch.encode(nil))
		batch.Release()
		if held := missing(t, db, first, next); err != nil || held > c.mostHeld {
			t.Errorf("of %d values of %d bytes, %d are held back; error %v", c.keys, c.size, held, err)
		}
	}
	if err := load.flush(); err != nil || missing(t, db, 0, next) > 0 {
		t.Errorf("a flush left keys out; error %v", err)
	}
	closeSieved(t, db)
}

// missing counts the numbered keys that Badger lacks at version 1.
func missing(t *testing.T, db *DB, from, to int) (count int) {
	t.Helper()
	txn := db.badger.NewTransactionAt(1, false)
	defer txn.Discard()
	for n := from; n < to; n++ {
		if _, err := txn.Get(sievedKey(n)); errors.Is(err, badger.ErrKeyNotFound) {
			count++
		} else if err != nil {
			t.Fatal(err)
		}
	}
	return count
}
