package kv_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gamerelay/relay/store/kv"
)

// afterPowerCut returns a new folder with the journal of an open one, damaged as
// given, and none of what Badger has not synced.
func afterPowerCut(t *testing.T, dir string, damage func(segment []byte) []byte) string {
	t.Helper()
	copied := t.TempDir()
	must(t, os.Mkdir(filepath.Join(copied, "journal"), 0o700))
	segments, _ := filepath.Glob(filepath.Join(dir, "journal", "*"))
	for _, path := range segments {
		segment, err := os.ReadFile(path)
		must(t, err)
		must(t, os.WriteFile(filepath.Join(copied, "journal", filepath.Base(path)), damage(segment), 0o600))
	}
	return copied
}

func TestRecovery(t *testing.T) {
	dir := t.TempDir()
	db := open(t, dir)
	defer func() { must(t, db.Close()) }()
	for _, key := range []string{"first", "second", "third"} {
		set(t, db, key, "v")
	}
	spoil := func(key string) func([]byte) []byte {
		return func(segment []byte) []byte { return bytes.Replace(segment, []byte(key), bytes.ToUpper([]byte(key)), 1) }
	}
	for name, c := range map[string]struct {
		damage func([]byte) []byte
		want   []string
	}{
		"whole":                {spoil("none"), []string{"first=v", "second=v", "third=v"}},
		"last record torn":     {spoil("third"), []string{"first=v", "second=v"}},
		"last record cut":      {func(s []byte) []byte { return bytes.Split(s, []byte("third"))[0] }, []string{"first=v", "second=v"}},
		"only record unsynced": {func(s []byte) []byte { return s[:10] }, nil},
	} {
		recovered := afterPowerCut(t, dir, c.damage)
		again := open(t, recovered)
		set(t, again, "z", "later")
		must(t, again.Maintain())
		twice := afterKill(t, recovered)
		must(t, again.Close())
		want := slices.Concat(c.want, []string{"z=later"})
		if closed, cut := contents(t, recovered), contents(t, twice); !slices.Equal(closed, want) || !slices.Equal(cut, want) {
			t.Errorf("%s: got %v after a close and %v after a second cut, want %v", name, closed, cut, want)
		}
	}
	withoutJournal := t.TempDir()
	must(t, os.CopyFS(filepath.Join(withoutJournal, "tables"), os.DirFS(filepath.Join(dir, "tables"))))
	if _, err := kv.Open(withoutJournal, quiet); !errors.Is(err, kv.ErrDamaged) {
		t.Errorf("a crashed folder without its journal gave %v", err)
	}
	if _, err := kv.Open(afterPowerCut(t, dir, spoil("second")), quiet); !errors.Is(err, kv.ErrDamaged) {
		t.Errorf("damage before acknowledged commits gave %v", err)
	}
}

// Commits reach Badger in one of two ways, by their size, and a replay in the second.
func TestDeletionsHoldInCommitsOfAnySize(t *testing.T) {
	for _, keys := range []int{3, 3000} {
		db := open(t, t.TempDir())
		all, allButTwo := db.Begin(), []string{"k0=", "k1=again"}
		for i := range keys {
			all.Set(fmt.Append(nil, "k", i), []byte("v"))
		}
		_, err := db.Commit(all)
		must(t, err)
		second := db.Begin()
		for i := range keys {
			second.Delete(fmt.Append(nil, "k", i))
		}
		second.Set([]byte("k0"), nil)
		second.Set([]byte("k1"), []byte("again"))
		_, err = db.Commit(second)
		must(t, err)
		snapshot := db.Snapshot()
		live, replayed := dump(t, snapshot, kv.Range{}), contents(t, afterPowerCut(t, db.Dir(), slices.Clone))
		snapshot.Release()
		must(t, db.Close())
		if closed := contents(t, db.Dir()); !slices.Equal(live, allButTwo) || !slices.Equal(replayed, allButTwo) || !slices.Equal(closed, allButTwo) {
			t.Errorf("%d keys: %d are left, %d after a replay and %d after a close; want %v", keys, len(live), len(replayed), len(closed), allButTwo)
		}
	}
}

// afterKill returns a copy of an open folder, in which Badger must be idle.
func afterKill(t *testing.T, dir string) string {
	t.Helper()
	copied := afterPowerCut(t, dir, slices.Clone)
	must(t, os.CopyFS(filepath.Join(copied, "tables"), os.DirFS(filepath.Join(dir, "tables"))))
	return copied
}

// closeInto closes the store, and puts its tables beside an earlier copy of its journal.
func closeInto(t *testing.T, db *kv.DB, copied string) {
	t.Helper()
	must(t, db.Close())
	must(t, os.CopyFS(filepath.Join(copied, "tables"), os.DirFS(filepath.Join(db.Dir(), "tables"))))
}

// Badger has a small commit before its sync has failed, and a close then writes it to a table.
func TestACommitThatOnlyTheTablesHoldLeavesNoGapInTheJournal(t *testing.T) {
	db := open(t, t.TempDir())
	set(t, db, "first", "v")
	dir := afterPowerCut(t, db.Dir(), slices.Clone)
	set(t, db, "second", "v")
	closeInto(t, db, dir)

	db = open(t, dir)
	defer func() { must(t, db.Close()) }()
	set(t, db, "third", "v")
	if got, want := contents(t, afterKill(t, dir)), []string{"first=v", "second=v", "third=v"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestALargeValueSurvivesAPowerCutAndThenAKill(t *testing.T) {
	db := open(t, t.TempDir())
	set(t, db, "large", strings.Repeat("v", 8<<20)) // fills a segment
	set(t, db, "small", "v")
	dir := afterPowerCut(t, db.Dir(), slices.Clone)
	closeInto(t, db, dir)
	// The table was synced, and the value that it points to was not.
	const header = 20
	logs, _ := filepath.Glob(filepath.Join(dir, "tables", "*.vlog"))
	must(t, os.Truncate(logs[0], header))

	db = open(t, dir)
	defer func() { must(t, db.Close()) }()
	must(t, db.Maintain())
	if got, want := contents(t, afterKill(t, dir)), []string{"large=" + strings.Repeat("v", 20), "small=v"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// Badger's files are empty for a moment when it makes them, and again when it deletes them.
func TestAKillMayLeaveEmptyFiles(t *testing.T) {
	closed := t.TempDir()
	db := open(t, closed)
	set(t, db, "large", strings.Repeat("v", 1<<20)) // goes to the value log
	must(t, db.Close())
	for _, name := range []string{"000000.vlog", "000009.vlog", "000009.sst", "00009.mem", "DISCARD", "MANIFEST-REWRITE", "REWRITE-KEYREGISTRY"} {
		dir := t.TempDir()
		must(t, os.CopyFS(dir, os.DirFS(closed)))
		must(t, os.WriteFile(filepath.Join(dir, "tables", name), nil, 0o600))
		if got, want := contents(t, dir), []string{"large=" + strings.Repeat("v", 20)}; !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestBadgerFailingLateInItsStartIsAnError(t *testing.T) {
	dir := t.TempDir()
	must(t, open(t, dir).Close())
	stray := filepath.Join(dir, "tables", "stray.vlog")
	must(t, os.WriteFile(stray, []byte("no log"), 0o600))
	if _, err := kv.Open(dir, quiet); err == nil || !strings.Contains(err.Error(), "stray.vlog") {
		t.Fatalf("got %v, want an error that names the file", err)
	}
	must(t, os.Remove(stray))
	must(t, open(t, dir).Close())
}
