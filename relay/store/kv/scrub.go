package kv

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/table"
	"golang.org/x/sync/errgroup"
)

// Badger takes a block that it cannot read for the end of its table, in reads and
// in compaction alike, and tells nobody. So every table is checked before Badger
// opens it, and again at this interval.
const scrubInterval = 6 * time.Hour

// ErrDamaged means that a file in the folder is not what was written.
var ErrDamaged = errors.New("a file is damaged or missing; move the folder aside, then `gamerelay restore` a backup or `gamerelay sync` from another relay")

func damaged(path string) error { return fmt.Errorf("%w (%s)", ErrDamaged, path) }

// checkTables checks the tables that Badger's manifest lists, on every core.
// It returns their levels and sizes.
func checkTables(options badger.Options) (tables []badger.TableInfo, _ error) {
	path := filepath.Join(options.Dir, badger.ManifestFilename)
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		// Badger would take the tables for leftovers, and delete them.
		if eachFile(options.Dir, ".sst", damaged) != nil {
			return nil, damaged(path)
		}
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	manifest, _, err := badger.ReplayManifestFile(file, options.ExternalMagicVersion, options)
	if err != nil {
		return nil, damaged(path)
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for id, listed := range manifest.Tables {
		if file, err := os.Stat(table.NewFilename(id, options.Dir)); err == nil { // else its check fails
			tables = append(tables, badger.TableInfo{Level: int(listed.Level), OnDiskSize: uint32(file.Size())})
		}
		group.Go(func() error { return checkTable(id, options) })
	}
	return tables, group.Wait()
}

func checkTable(id uint64, options badger.Options) (err error) {
	path := table.NewFilename(id, options.Dir)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return damaged(path)
	}
	if err != nil {
		return err
	}
	// Badger reports most damage by a panic.
	defer func() {
		if recover() != nil || err != nil {
			err = damaged(path)
		}
	}()
	opened, err := table.OpenInMemoryTable(data, id, &table.Options{BlockSize: options.BlockSize, Compression: options.Compression})
	if err != nil {
		return err
	}
	return opened.VerifyChecksum()
}

// Scrub checks every table against its checksums, as Open does. If one is damaged,
// all later reads and commits fail, since their answers could be wrong.
func (db *DB) Scrub() error {
	for _, checked := range db.badger.Tables() {
		err := checkTable(checked.ID, db.badger.Opts())
		// Compaction may have replaced the table meanwhile.
		if err == nil || !slices.ContainsFunc(db.badger.Tables(), func(t badger.TableInfo) bool { return t.ID == checked.ID }) {
			continue
		}
		if errors.Is(err, ErrDamaged) {
			return db.fail(err)
		}
		return err
	}
	return nil
}
