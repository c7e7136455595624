package kv

import (
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"syscall"

	"github.com/dgraph-io/badger/v4"
)

// otherFiles is for the journal, backups, metrics and the like, and for the store to grow into.
const otherFiles = 300

// ErrFileLimit means that nothing was written, for lack of file descriptors.
var ErrFileLimit = errors.New("too few file descriptors are left; raise the hard limit on open files (ulimit -Hn)")

// Descriptors shares the process's limit on open files between the store, which
// holds one for each table, and whatever clients can make it open.
//
// If Badger cannot create one file of a compaction, it loses the error, and then
// deletes the tables that held that file's keys. So the process must never run
// out of descriptors, however briefly.
type Descriptors struct{ limit, tables, compaction, lent atomic.Int64 }

func (d *Descriptors) refresh(tables []badger.TableInfo) error {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return fmt.Errorf("read the limit on open files: %w", err)
	}
	d.limit.Store(int64(min(limit.Cur, math.MaxInt32)))
	d.tables.Store(int64(len(tables)))
	d.compaction.Store(int64(compactionFiles(tables)))
	return nil
}

// compactionFiles is how many files may be created before any is deleted. The largest
// compaction cuts all of level 0 into small tables, and rewrites the next level with them.
func compactionFiles(tables []badger.TableInfo) int {
	const memoryTables, nextLevel = 150, 300
	files := memoryTables + min(len(tables), nextLevel)
	for _, table := range tables {
		if table.Level == 0 {
			files += int(table.OnDiskSize / baseTableSize)
		}
	}
	return files
}

func (d *Descriptors) beyondCompaction() int64 {
	return d.limit.Load() - d.lent.Load() - d.tables.Load() - d.compaction.Load()
}

// Tables is how many the store's tables hold.
func (d *Descriptors) Tables() int { return int(d.tables.Load()) }

// Spare is how many more could be borrowed now.
func (d *Descriptors) Spare() int { return int(d.beyondCompaction() - d.tables.Load()/4 - otherFiles) }

// Borrow reports whether one more descriptor may be held, until Return.
func (d *Descriptors) Borrow() bool {
	if d.lent.Add(1); d.Spare() < 0 {
		d.Return()
		return false
	}
	return true
}

// Return undoes Borrow.
func (d *Descriptors) Return() { d.lent.Add(-1) }

// ensureEnough stops commits, and with them compaction, once the store has grown into what that needs.
func (d *Descriptors) ensureEnough() error {
	if d.beyondCompaction() < 0 {
		return fmt.Errorf("%w, which is %d", ErrFileLimit, d.limit.Load())
	}
	return nil
}
