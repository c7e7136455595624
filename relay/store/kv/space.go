package kv

import (
	"errors"
	"math"
	"syscall"
)

// flushRoom is the disk that Badger may need at any moment to write a memory
// table. It writes through memory maps, where a full disk kills the process.
const flushRoom = 24 << 20

// ErrDiskFull means that nothing was written, for lack of room.
var ErrDiskFull = errors.New("the disk is full; free some space")

// FreeSpace returns the bytes left on the folder's disk. A file system that cannot
// tell is taken to have room; a write to it reports its own error.
func FreeSpace(dir string) int64 {
	var stat syscall.Statfs_t
	if syscall.Statfs(dir, &stat) != nil || stat.Blocks == 0 {
		return math.MaxInt64
	}
	return int64(stat.Bavail * uint64(stat.Bsize))
}

// ensureRoom checks that so many bytes of changes fit in the journal, Badger's
// log and a table, and that Badger can open the files for them.
func (db *DB) ensureRoom(bytes int) error {
	if FreeSpace(db.tables) < flushRoom+3*int64(bytes) {
		return ErrDiskFull
	}
	return db.Descriptors.ensureEnough()
}
