package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"gamerelay/internal/atomicfile"
	"gamerelay/migrations"
	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
)

// ErrHoldsData refuses a folder that a relay has used.
var ErrHoldsData = errors.New("the folder holds a relay's data; restore into a new folder, or move this one away first")

// Target is where and how a backup is restored. Every field is needed.
type Target struct {
	Dir string
	// Plan upgrades a backup of an older format.
	Plan migrations.Plan
	Log  *slog.Logger
	// Finish makes the last changes, before the folder can be opened and before any upgrade.
	Finish func(*store.Tx)
}

// Restore makes a data folder of a backup. If it cannot all be read and stored, the folder holds
// none of it. After a crash no relay opens the folder, and Restore starts afresh.
func Restore(ctx context.Context, file io.Reader, to Target) (_ Contents, err error) {
	r, err := newReader(file)
	if err != nil {
		return Contents{}, err
	}
	defer r.zstd.Close()
	if r.dataFormat > to.Plan.Version() {
		return Contents{}, fmt.Errorf("it holds data of format %d, and this gamerelay reads up to format %d; run the newer release that wrote it",
			r.dataFormat, to.Plan.Version())
	}
	if err := os.MkdirAll(to.Dir, 0o700); err != nil {
		return Contents{}, err
	}
	// The store's own lock cannot be held while its files are removed.
	lock := flock.New(to.Dir, flock.SetFlag(os.O_RDONLY))
	if locked, err := lock.TryLock(); err != nil {
		return Contents{}, err
	} else if !locked {
		return Contents{}, kv.ErrLocked
	}
	defer func() { err = errors.Join(err, lock.Close()) }()

	db, err := to.claim()
	if err != nil {
		return Contents{}, err
	}
	contents, err := to.fill(ctx, r, db)
	if err = errors.Join(err, db.Close()); err != nil {
		return Contents{}, errors.Join(err, to.clear())
	}
	if err := migrations.WriteVersion(to.Dir, r.dataFormat); err != nil {
		return Contents{}, err
	}
	if r.dataFormat < to.Plan.Version() {
		if db, err = to.Plan.Open(ctx, to.Dir, to.Log); err != nil {
			return Contents{}, fmt.Errorf("the data is restored, and its upgrade goes on when the folder is next opened: %w", err)
		}
		err = db.Close()
	}
	return contents, errors.Join(err, atomicfile.Sync(filepath.Dir(filepath.Clean(to.Dir))))
}

func (t Target) path(name string) string { return filepath.Join(t.Dir, name) }

// claim returns an empty store in a folder that is marked as unfinished.
func (t Target) claim() (*kv.DB, error) {
	switch unfinished, err := migrations.IsRestoring(t.Dir); {
	case err != nil:
		return nil, err
	case unfinished:
		if err := t.clear(); err != nil {
			return nil, err
		}
	case migrations.IsDataFolder(t.Dir):
		return nil, ErrHoldsData
	}
	if modules, err := os.ReadDir(t.path(modulesFolder)); len(modules) > 0 {
		return nil, ErrHoldsData
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	db, err := kv.Open(t.Dir, t.Log)
	if err != nil {
		return nil, err
	}
	snapshot := db.Snapshot()
	snapshot.Release()
	if snapshot.Version() > 0 {
		return nil, errors.Join(ErrHoldsData, db.Close())
	}
	if err := migrations.MarkRestoring(t.Dir); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// clear removes what an unfinished restore has written, and its mark last.
func (t Target) clear() error {
	if err := errors.Join(os.RemoveAll(t.path(modulesFolder)), kv.Remove(t.Dir)); err != nil {
		return err
	}
	return migrations.Unmark(t.Dir)
}

func (t Target) fill(ctx context.Context, r *reader, db *kv.DB) (Contents, error) {
	into := &filler{ctx: ctx, db: db, batch: db.Begin()}
	defer func() { into.batch.Release() }()
	contents, err := r.readAll(into)
	if err != nil {
		return Contents{}, err
	}
	if err := into.commit(); err != nil {
		return Contents{}, err
	}
	s, err := store.New(db, store.Options{Log: t.Log})
	if err != nil {
		return Contents{}, err
	}
	return contents, s.Update(func(tx *store.Tx) error {
		t.Finish(tx)
		return nil
	})
}

// filler is the receiver that writes a data folder.
type filler struct {
	ctx   context.Context
	db    *kv.DB
	batch *kv.Batch
	bytes int
}

func (f *filler) key(key, value []byte) error {
	const batchBytes, overhead = 4 << 20, 100
	if len(key) == 0 {
		return ErrDamaged
	}
	f.batch.Set(key, value)
	if f.bytes += overhead + len(key) + len(value); f.bytes < batchBytes {
		return nil
	}
	return f.commit()
}

func (f *filler) commit() error {
	_, err := f.db.Commit(f.batch)
	f.batch, f.bytes = f.db.Begin(), 0
	return errors.Join(err, f.db.Maintain(), f.ctx.Err())
}

func (f *filler) module(name string, content io.Reader) error {
	dir := filepath.Join(f.db.Dir(), modulesFolder)
	if err := errors.Join(f.ctx.Err(), os.MkdirAll(dir, 0o700)); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, name), func(file io.Writer) error {
		_, err := io.Copy(file, content)
		return err
	})
}
