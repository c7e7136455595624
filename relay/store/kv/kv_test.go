package kv_test

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gamerelay/relay/store/kv"
)

var quiet = slog.New(slog.DiscardHandler)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *kv.DB {
	t.Helper()
	db, err := kv.Open(dir, quiet)
	must(t, err)
	return db
}

func set(t *testing.T, db *kv.DB, key, value string) {
	t.Helper()
	batch := db.Begin()
	batch.Set([]byte(key), []byte(value))
	_, err := db.Commit(batch)
	must(t, err)
}

func dump(t *testing.T, reader kv.Reader, keys kv.Range) (entries []string) {
	t.Helper()
	must(t, reader.Scan(keys, func(key, value []byte) bool {
		entries = append(entries, fmt.Sprintf("%s=%.20s", key, value))
		return true
	}))
	return entries
}

func contents(t *testing.T, dir string) []string {
	t.Helper()
	db := open(t, dir)
	snapshot := db.Snapshot()
	entries := dump(t, snapshot, kv.Range{})
	snapshot.Release()
	must(t, db.Close())
	return entries
}

func TestACommitLargerThanBadgersIsWhole(t *testing.T) {
	dir := t.TempDir()
	db := open(t, dir)
	batch := db.Begin()
	for i := range 12 {
		batch.Set(fmt.Appendf(nil, "k%02d", i), bytes.Repeat([]byte{'v'}, 600_000+i*50_000))
	}
	before := db.Snapshot()
	_, err := db.Commit(batch)
	must(t, err)
	if seen := dump(t, before, kv.Range{}); seen != nil {
		t.Errorf("an earlier snapshot sees %v", seen)
	}
	before.Release()
	must(t, db.Close())
	if got := contents(t, dir); len(got) != 12 {
		t.Errorf("got %v", got)
	}
	if left, _ := filepath.Glob(filepath.Join(dir, "journal", "*")); left != nil {
		t.Errorf("a clean close left %v", left)
	}
}

func TestADamagedTableIsReportedAndNeverRead(t *testing.T) {
	dir := t.TempDir()
	db := open(t, dir)
	batch := db.Begin()
	for i := range 5000 {
		batch.Set(fmt.Append(nil, i), fmt.Append(nil, i*i))
	}
	_, err := db.Commit(batch)
	must(t, errors.Join(err, db.Close()))
	tables, _ := filepath.Glob(filepath.Join(dir, "tables", "*.sst"))
	whole, err := os.ReadFile(tables[0])
	must(t, err)

	for _, at := range []int{100, len(whole) / 2, len(whole) - 100, len(whole) - 2} {
		spoiled := slices.Clone(whole)
		spoiled[at] ^= 0xff
		must(t, os.WriteFile(tables[0], spoiled, 0o600))
		if _, err := kv.Open(dir, quiet); !errors.Is(err, kv.ErrDamaged) {
			t.Errorf("damage at byte %d gave %v", at, err)
		}
	}
	must(t, os.Remove(tables[0]))
	if _, err := kv.Open(dir, quiet); !errors.Is(err, kv.ErrDamaged) {
		t.Errorf("a missing table gave %v", err)
	}
	must(t, os.WriteFile(tables[0], whole, 0o600))
	db = open(t, dir)
	must(t, db.Scrub())
	file, err := os.OpenFile(tables[0], os.O_WRONLY, 0)
	must(t, err)
	_, err = file.WriteAt([]byte("rot"), 100)
	must(t, errors.Join(err, file.Close()))
	scrubbed, snapshot := db.Scrub(), db.Snapshot()
	_, read := snapshot.Get([]byte("1"))
	snapshot.Release()
	for _, err := range []error{scrubbed, read, db.Close()} {
		if !errors.Is(err, kv.ErrDamaged) {
			t.Errorf("after damage to an open table: %v", err)
		}
	}
	must(t, os.Remove(filepath.Join(dir, "tables", "MANIFEST")))
	if _, err := kv.Open(dir, quiet); !errors.Is(err, kv.ErrDamaged) {
		t.Errorf("a missing manifest gave %v", err)
	}
}

func TestAFolderOpensOnce(t *testing.T) {
	dir := t.TempDir()
	db := open(t, dir)
	if _, err := kv.Open(dir, quiet); !errors.Is(err, kv.ErrLocked) {
		t.Errorf("got %v", err)
	}
	must(t, db.Close())
}

func TestABatchReadsItsOwnChanges(t *testing.T) {
	db, random, model := open(t, t.TempDir()), rand.New(rand.NewPCG(1, 1)), map[string]string{}
	key := func() string { return fmt.Sprintf("%d%d", random.IntN(3), random.IntN(10)) }
	for range 30 {
		batch := db.Begin()
		for range 10 {
			if k := key(); random.IntN(3) == 0 {
				batch.Delete([]byte(k))
				delete(model, k)
			} else {
				model[k] = key()[:random.IntN(3)]
				batch.Set([]byte(k), []byte(model[k]))
			}
			from, reverse := key(), random.IntN(2) == 0
			var want []string
			for _, k := range slices.Sorted(maps.Keys(model)) {
				if k[0] == from[0] && (k == from || k < from == reverse) {
					want = append(want, k+"="+model[k])
				}
			}
			if reverse {
				slices.Reverse(want)
			}
			got := dump(t, batch, kv.Range{Prefix: []byte(from[:1]), From: []byte(from), Reverse: reverse})
			value, err := batch.Get([]byte(from))
			if wantValue, held := model[from]; err != nil || !slices.Equal(got, want) || held != (value != nil) || string(value) != wantValue {
				t.Fatalf("from %s, reverse %v: got %v and %q, want %v", from, reverse, got, value, want)
			}
		}
		_, err := db.Commit(batch)
		must(t, err)
	}
	must(t, db.Close())
}
