// Package kv owns durability: an ordered key-value store on Badger with one
// writer, atomic commits of any size, and snapshots that never wait for a sync.
//
// Badger's own synced commit flushes a memory map, at several times the cost of
// an fdatasync. So Badger runs unsynced, and each commit is first synced to a
// journal, which is kept until Badger has written that commit to a table file.
// Recovery trusts only the tables and the journal, and is therefore the same
// after a killed process as after a power cut.
package kv

import (
	"errors"
	"fmt"
	"hash/maphash"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dgraph-io/badger/v4"
	"github.com/gofrs/flock"

	"gamerelay/internal/atomicfile"
)

// ErrLocked means that another process has the folder open.
var ErrLocked = errors.New("in use by another process")

const tablesFolder, journalFolder = "tables", "journal"

// Remove deletes the store in dir, which must not be open.
func Remove(dir string) error {
	return errors.Join(os.RemoveAll(filepath.Join(dir, tablesFolder)), os.RemoveAll(filepath.Join(dir, journalFolder)), atomicfile.Sync(dir))
}

// DB is an open data folder. Snapshots may be taken from any goroutine; Begin,
// Commit and Close belong to one goroutine at a time.
type DB struct {
	Descriptors Descriptors

	badger   *badger.DB
	journal  *journal
	sieve    sieve
	lock     *flock.Flock
	tables   string // Badger's folder
	lastSize int    // keys in the last commit
	scrubbed time.Time
	failure  atomic.Pointer[error]

	mu      sync.Mutex
	version uint64         // the last commit that readers may see
	pins    map[uint64]int // open snapshots by version
}

// Open opens or creates the store in dir, and recovers it if it was not closed.
func Open(dir string, log *slog.Logger) (_ *DB, err error) {
	db := &DB{tables: filepath.Join(dir, tablesFolder), lock: flock.New(filepath.Join(dir, "LOCK")), pins: map[uint64]int{}}
	db.sieve.seed = maphash.MakeSeed()
	if err := os.MkdirAll(db.tables, 0o700); err != nil {
		return nil, err
	}
	if locked, err := db.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, ErrLocked
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, db.release())
		}
	}()
	options := badgerOptions(db.tables, log)
	tables, err := checkTables(options)
	if err := errors.Join(err, db.Descriptors.refresh(tables)); err != nil {
		return nil, err
	}
	if err := dropUnsynced(db.tables, filepath.Join(dir, journalFolder)); err != nil {
		return nil, err
	}
	if err := db.ensureRoom(0); err != nil {
		return nil, err
	}
	if err := db.openBadger(options); err != nil {
		return nil, err
	}
	db.scrubbed, db.version = time.Now(), db.lastInTables()
	if err := db.replay(filepath.Join(dir, journalFolder)); err != nil {
		return nil, fmt.Errorf("replay journal: %w", err)
	}
	// Until what was replayed is in tables, their versions do not tell what is safe to trim.
	if len(db.journal.segments) > 0 {
		if err := db.emptyIntoTables(); err != nil {
			return nil, err
		}
		if err := db.openBadger(options); err != nil {
			return nil, err
		}
	}
	return db, atomicfile.Sync(dir)
}

func (db *DB) openBadger(options badger.Options) error {
	if err := eachFile(db.tables, valueLogSuffix, giveHeader); err != nil {
		return err
	}
	// Beside some errors Badger returns a half-made store, which panics when closed.
	opened, err := badger.OpenManaged(options)
	if err != nil {
		return fmt.Errorf("open tables: %w", err)
	}
	db.badger = opened
	return nil
}

// replay applies the whole journal, also what the tables seem to hold: a commit can
// straddle two of them, and the value log is synced only before a trim.
func (db *DB) replay(dir string) (err error) {
	load := loader{badger: db.badger}
	db.journal, err = openJournal(dir, func(version uint64, changes []byte) error {
		if err := db.ensureRoom(len(changes)); err != nil {
			return err
		}
		db.version = max(db.version, version)
		return load.add(version, changes)
	})
	if err != nil {
		return err
	}
	return load.flush()
}

// Begin starts a batch on top of the last commit.
func (db *DB) Begin() *Batch {
	return &Batch{base: db.Snapshot(), expected: db.lastSize}
}

// Commit makes the batch durable, then visible, and releases it. It returns the
// version that snapshots have from then on. After an error that leaves the
// disk's state unknown, every later commit fails too.
func (db *DB) Commit(batch *Batch) (uint64, error) {
	defer batch.Release()
	if len(batch.changes) == 0 {
		return batch.base.version, nil
	}
	if err := errors.Join(db.Err(), batch.Err()); err != nil {
		return 0, err
	}
	if err := db.ensureRoom(batch.bytes); err != nil {
		return 0, err
	}
	db.lastSize = min(batch.Len(), 1<<13)
	version := batch.base.version + 1
	changes, err := db.journal.write(version, batch)
	if err != nil {
		return 0, fmt.Errorf("write journal: %w", err)
	}
	if err := db.syncAndApply(version, batch.Len(), changes); err != nil {
		return 0, db.fail(fmt.Errorf("sync and apply commit: %w", err))
	}
	db.sieve.note(batch.changes)
	db.publish(version)
	db.sieve.renew(db)
	return version, nil
}

// Err returns the failure that has stopped all writing until a restart, if any.
func (db *DB) Err() error {
	if failure := db.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

func (db *DB) fail(err error) error {
	db.failure.Store(&err)
	return err
}

// publish shows the version to readers, and now and then tells Badger which
// older ones nobody reads any more.
func (db *DB) publish(version uint64) {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.version = version
	if version%16 == 0 {
		for pinned := range db.pins {
			version = min(version, pinned)
		}
		db.badger.SetDiscardTs(version)
	}
}

// Close writes everything to tables and empties the journal. Snapshots must be released first.
func (db *DB) Close() error {
	db.sieve.close()
	return errors.Join(db.emptyIntoTables(), db.release())
}

// emptyIntoTables closes Badger, which has no other way to write out its memory tables.
func (db *DB) emptyIntoTables() error {
	if err := errors.Join(db.closeBadger(), db.Err()); err != nil {
		return err
	}
	return db.trimJournal(db.version + 1)
}

// closeBadger leaves Badger as a crash would if there is no room for its last table.
func (db *DB) closeBadger() error {
	opened := db.badger
	if db.badger = nil; opened == nil {
		return nil
	}
	if err := db.ensureRoom(0); err != nil {
		return fmt.Errorf("%w; nothing is lost, as the next start replays the journal", err)
	}
	return opened.Close()
}

func (db *DB) release() error {
	err := db.closeBadger()
	if db.journal != nil {
		err = errors.Join(err, db.journal.close())
	}
	return errors.Join(err, db.lock.Close())
}
