package kv

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dgraph-io/badger/v4"

	"gamerelay/internal/atomicfile"
)

// MaxValueSize is the largest value that a key can have.
const MaxValueSize = 24 << 20

// baseTableSize doubles with each level. Compaction builds up to 26 tables at once,
// each in a buffer of two to six times its size.
const baseTableSize = 512 << 10

const (
	valueLogSuffix = ".vlog"
	logHeaderSize  = 20 // zeros are a valid header of a log that is not encrypted
)

// badgerOptions trades Badger's defaults, which suit a machine of its own, for a small heap.
//
// Values under 1 MiB, so all events under the default size limit, stay in the
// tables, where compaction frees what is deleted. The value log is never
// collected: Badger would move its live values outside the journal's protection.
func badgerOptions(dir string, log *slog.Logger) badger.Options {
	return badger.DefaultOptions(dir).
		WithLogger(badgerLog{log}).
		WithMetricsEnabled(false).
		WithDetectConflicts(false). // there is one writer
		WithMemTableSize(12 << 20). // with more, the buffer that writes one to a file doubles
		WithNumMemtables(3).
		WithBlockSize(8 << 10).
		WithBlockCacheSize(32 << 20).
		WithNumCompactors(2).
		WithNumLevelZeroTables(5).       // every scan seeks in each, but with fewer the next level is rewritten more often
		WithNumLevelZeroTablesStall(30). // a stall would hold up every OK
		WithBaseTableSize(baseTableSize).
		WithBaseLevelSize(32 << 20).
		WithValueLogFileSize(MaxValueSize + 1<<20).
		WithVerifyValueChecksum(true)
}

// dropUnsynced removes the logs of Badger's memory tables. They were never
// synced and may have holes; the journal holds all that they did.
func dropUnsynced(dir, journal string) error {
	hasJournal := false
	err := eachFile(journal, segmentSuffix, func(string) error {
		hasJournal = true
		return nil
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return eachFile(dir, ".mem", func(path string) error {
		if !hasJournal && holdsEntries(path) {
			return damaged(journal)
		}
		return os.Remove(path)
	})
}

// holdsEntries looks past the header of a log, which Badger fills with zeros beforehand.
func holdsEntries(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var start [8]byte
	_, err = file.ReadAt(start[:], logHeaderSize)
	return err == nil && start != [8]byte{}
}

// giveHeader mends a value log that a kill left empty while Badger was making or deleting it.
// Badger refuses such a file, and removing it would let a new log take its number.
func giveHeader(path string) error {
	file, err := os.Stat(path)
	if err != nil || file.Size() > 0 {
		return err
	}
	return os.Truncate(path, logHeaderSize)
}

// lastInTables returns the newest version in a table file. Badger flushes its
// memory tables in order and syncs each file, so all older versions are safe.
func (db *DB) lastInTables() (version uint64) {
	for _, table := range db.badger.Tables() {
		version = max(version, table.MaxVersion)
	}
	return version
}

// Maintain gives back needless journal segments and buffers, and now and then
// scrubs. It may run beside commits, on one goroutine at a time.
func (db *DB) Maintain() error {
	dropBuilderBuffers(db.badger)
	if time.Since(db.scrubbed) >= scrubInterval {
		db.scrubbed = time.Now()
		if err := db.Scrub(); err != nil {
			return err
		}
	}
	return errors.Join(db.Descriptors.refresh(db.badger.Tables()), db.trimJournal(db.lastInTables()))
}

// trimJournal drops the segments that end before the version, once all that the
// tables rest on is synced: their names in the folder, and the values they point to.
func (db *DB) trimJournal(version uint64) error {
	return db.journal.trim(version, func() error {
		return errors.Join(eachFile(db.tables, valueLogSuffix, atomicfile.Sync), atomicfile.Sync(db.tables))
	})
}

func eachFile(dir, suffix string, do func(path string) error) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), suffix) {
			if failed := do(filepath.Join(dir, entry.Name())); !errors.Is(failed, fs.ErrNotExist) {
				err = errors.Join(err, failed)
			}
		}
	}
	return err
}

// badgerLog passes on Badger's errors and warnings, and drops its chatter.
type badgerLog struct{ log *slog.Logger }

func (l badgerLog) Errorf(format string, args ...any) {
	l.log.Error("badger", "detail", strings.TrimSpace(fmt.Sprintf(format, args...)))
}

func (l badgerLog) Warningf(format string, args ...any) {
	// The block cache is small on purpose, and no setting changes it.
	if strings.Contains(format, "cache might be too small") || strings.Contains(format, "Cache life expectancy") {
		return
	}
	l.log.Warn("badger", "detail", strings.TrimSpace(fmt.Sprintf(format, args...)))
}

func (badgerLog) Infof(string, ...any)  {}
func (badgerLog) Debugf(string, ...any) {}
