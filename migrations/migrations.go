// Package migrations owns the on-disk format version, and the steps that bring
// older data up to it.
//
// The version is a line in the data folder's FORMAT file, so that data of a newer
// release is recognised before anything opens or changes it.
package migrations

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"gamerelay/relay/store/kv"
)

// Step brings data from one format version to the next.
type Step struct {
	Name string
	// Advance does a bounded part of the work, from where the last part ended (nil
	// at first), and returns where to go on, or nil when all is done. Its changes
	// and that position are committed together, so an interrupted step resumes.
	Advance func(batch *kv.Batch, from []byte) (next []byte, err error)
}

// Plan lists the steps in order; the first leads from version 1 to version 2.
type Plan []Step

// Released is the plan of this release. Only ever append to it.
func Released() Plan { return nil }

// Version is the format that the plan leads to.
func (p Plan) Version() int { return 1 + len(p) }

// Open opens the data folder, creating it if need be, and brings it to the plan's version.
func (p Plan) Open(ctx context.Context, dir string, log *slog.Logger) (*kv.DB, error) {
	if _, err := p.storedVersion(dir); err != nil {
		return nil, err
	}
	db, err := kv.Open(dir, log)
	if err != nil {
		return nil, err
	}
	if err := p.upgrade(ctx, dir, db, log); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// upgrade reads the version again, since only now is the folder locked.
func (p Plan) upgrade(ctx context.Context, dir string, db *kv.DB, log *slog.Logger) error {
	version, err := p.storedVersion(dir)
	if err != nil {
		return err
	}
	if version == 0 {
		snapshot := db.Snapshot()
		defer snapshot.Release()
		if snapshot.Version() > 0 {
			return errors.New("it holds data but no FORMAT file; put that file back, or restore the folder from a backup")
		}
		return WriteVersion(dir, p.Version())
	}
	for ; version < p.Version(); version++ {
		step := p[version-1]
		log.Info("upgrading data", "to_format", version+1, "step", step.Name)
		if err := step.run(ctx, db, fmt.Appendf(nil, "m%d", version+1)); err != nil {
			return fmt.Errorf("upgrade to format %d: %w", version+1, err)
		}
		if err := WriteVersion(dir, version+1); err != nil {
			return err
		}
	}
	return nil
}

// The first byte of a step's progress; a position follows the second.
const (
	finished = 'f'
	underway = 'u'
)

func (s Step) run(ctx context.Context, db *kv.DB, progressKey []byte) error {
	for ctx.Err() == nil {
		if done, err := s.commitPart(db, progressKey); done || err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (s Step) commitPart(db *kv.DB, progressKey []byte) (done bool, err error) {
	batch := db.Begin()
	defer batch.Release()
	progress, err := batch.Get(progressKey)
	if err != nil {
		return false, err
	}
	var position []byte
	if progress != nil {
		if progress[0] == finished {
			return true, nil
		}
		position = progress[1:]
	}
	if position, err = s.Advance(batch, position); err != nil {
		return false, err
	}
	if progress = []byte{finished}; position != nil {
		progress = append([]byte{underway}, position...)
	}
	batch.Set(progressKey, progress)
	if _, err = db.Commit(batch); err != nil {
		return false, err
	}
	return false, db.Maintain()
}
