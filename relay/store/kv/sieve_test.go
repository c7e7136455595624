package kv

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"
)

func openSieved(t *testing.T, dir string) *DB {
	t.Helper()
	db, err := Open(dir, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	db.ExpectMisses('i')
	return db
}

func sievedKey(n int) []byte { return fmt.Appendf(nil, "i%d", n) }

// commitRange sets the keys from one number up to another, or deletes them.
func commitRange(t *testing.T, db *DB, from, to int, held bool) {
	t.Helper()
	batch := db.Begin()
	for n := from; n < to; n++ {
		if held {
			batch.Set(sievedKey(n), nil)
		} else {
			batch.Delete(sievedKey(n))
		}
	}
	if _, err := db.Commit(batch); err != nil {
		t.Fatal(err)
	}
}

func expectHeld(t *testing.T, snapshot *Snapshot, n int, want bool) {
	t.Helper()
	if value, err := snapshot.Get(sievedKey(n)); err != nil || (value != nil) != want {
		t.Fatalf("key %d at version %d: value %v, error %v; held should be %t", n, snapshot.Version(), value, err, want)
	}
}

func closeSieved(t *testing.T, db *DB) {
	t.Helper()
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
}

func TestTheSieveHidesNoKeyWhileItIsRenewed(t *testing.T) {
	const keys, step = 6 * leastKeys, 128
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 1))
	db := openSieved(t, dir)
	for held := 0; held < keys; held += step {
		if held == keys/2 {
			closeSieved(t, db)
			db = openSieved(t, dir)
		}
		commitRange(t, db, held, held+step, true)
		snapshot := db.Snapshot()
		for range step {
			n := random.IntN(held + 2*step)
			expectHeld(t, snapshot, n, n < held+step)
		}
		snapshot.Release()
	}
	db.sieve.filling.Wait()
	commitRange(t, db, 0, 1, true) // renews a filter that was outgrown while it was being filled
	db.sieve.filling.Wait()
	snapshot, passed := db.Snapshot(), 0
	for n := range keys {
		expectHeld(t, snapshot, n, true)
		if !db.sieve.rulesOut(sievedKey(keys+n), snapshot.version) {
			passed++
		}
	}
	snapshot.Release()
	if passed > keys/20 {
		t.Errorf("%d of %d absent keys were left to Badger", passed, keys)
	}
	closeSieved(t, db)
}

func TestOneFillingIsEnoughAfterAStart(t *testing.T) {
	const keys = 5 * leastKeys
	dir := t.TempDir()
	db := openSieved(t, dir)
	commitRange(t, db, 0, keys, true)
	closeSieved(t, db)
	db = openSieved(t, dir)
	commitRange(t, db, keys, keys+1, true)
	db.sieve.filling.Wait()
	if f := db.sieve.current; f.isOutgrown() || f.capacity > 4*keys {
		t.Errorf("the first filter is for %d keys, and the store has %d", f.capacity, f.added)
	}
	closeSieved(t, db)
}

func TestDeletedKeysLeaveTheSieveButNotOlderSnapshots(t *testing.T) {
	db := openSieved(t, t.TempDir())
	const batch = leastKeys / 4
	commitRange(t, db, 0, batch, true)
	old := db.Snapshot()
	for from := 0; from < 4*leastKeys; from += batch {
		db.sieve.filling.Wait()
		commitRange(t, db, from, from+batch, false)
		commitRange(t, db, from+batch, from+2*batch, true)
	}
	db.sieve.filling.Wait()
	if f := db.sieve.current; f.capacity != leastKeys || f.version <= old.version {
		t.Errorf("the filter is for %d keys as of version %d; want a new one of the least size", f.capacity, f.version)
	}
	for n := range batch {
		expectHeld(t, old, n, true)
	}
	old.Release()
	closeSieved(t, db)
}

func TestTheSieveKnowsAKeyBeforeReadersSeeIt(t *testing.T) {
	db := openSieved(t, t.TempDir())
	commitRange(t, db, 0, 1, true)
	db.sieve.filling.Wait()
	batch, key := db.Begin(), sievedKey(1)
	batch.Set(key, nil)
	isHidden := func() bool { return db.sieve.rulesOut(key, batch.base.version+1) }
	if !isHidden() {
		t.Fatal("the sieve does not rule out an absent key")
	}
	db.mu.Lock() // holds the commit up where it would publish
	committed := make(chan error, 1)
	go func() {
		_, err := db.Commit(batch)
		committed <- err
	}()
	for deadline := time.Now().Add(time.Minute); isHidden() && time.Now().Before(deadline); {
		runtime.Gosched()
	}
	if isHidden() {
		t.Error("the sieve would still rule the key out when readers see its commit")
	}
	db.mu.Unlock()
	if err := <-committed; err != nil {
		t.Error(err)
	}
	closeSieved(t, db)
}
