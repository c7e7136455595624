package kv

import (
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"syscall"
)

// If Badger cannot create one file of a compaction, it loses the error, and then
// deletes the tables that held that file's keys. So the process must never run
// out of file descriptors, however briefly.
const (
	// compactionFiles is more than the two largest compactions create together.
	compactionFiles = 400
	// otherFiles is for the journal, backups, metrics and the like, and for the store to grow into.
	otherFiles = 200
)

// ErrFileLimit means that nothing was written, for lack of file descriptors.
var ErrFileLimit = errors.New("too few file descriptors are left; raise the hard limit on open files (ulimit -Hn)")

// Descriptors shares the process's limit on open files between the store, which
// holds one for each table, and whatever clients can make it open.
type Descriptors struct{ limit, tables, lent atomic.Int64 }

func (d *Descriptors) refresh(tables int) error {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return fmt.Errorf("read the limit on open files: %w", err)
	}
	d.limit.Store(int64(min(limit.Cur, math.MaxInt32)))
	d.tables.Store(int64(tables))
	return nil
}

// Spare is how many more could be borrowed now.
func (d *Descriptors) Spare() int {
	tables := d.tables.Load()
	return int(d.limit.Load() - d.lent.Load() - tables - tables/4 - compactionFiles - otherFiles)
}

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
	if limit := d.limit.Load(); limit-d.lent.Load()-d.tables.Load() < compactionFiles {
		return fmt.Errorf("%w, which is %d", ErrFileLimit, limit)
	}
	return nil
}
