package backup_test

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gamerelay/migrations"
	"gamerelay/relay/backup"
	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAKilledRestoreOfAnOlderFormatStartsAfreshAndUpgrades(t *testing.T) {
	log, key := slog.New(slog.DiscardHandler), []byte("okey")
	db, err := kv.Open(t.TempDir(), log)
	must(t, err)
	batch := db.Begin()
	batch.Set(key, []byte("old"))
	_, err = db.Commit(batch)
	var file bytes.Buffer
	must(t, errors.Join(err, backup.Write(&file, db, 1), db.Close()))
	for end := range file.Len() {
		if _, err := backup.Verify(io.LimitReader(bytes.NewReader(file.Bytes()), int64(end))); err == nil {
			t.Fatalf("the first %d of %d bytes verify", end, file.Len())
		}
	}

	plan := migrations.Plan{{Name: "shout", Advance: func(batch *kv.Batch, _ []byte) ([]byte, error) {
		value, err := batch.Get(key)
		batch.Set(key, bytes.ToUpper(value))
		return nil, err
	}}}
	// Killed gets the mark that the folder has while the restore is under way.
	first, killed := t.TempDir(), t.TempDir()
	_, err = backup.Restore(t.Context(), bytes.NewReader(file.Bytes()), backup.Target{Dir: first, Plan: plan, Log: log, Finish: func(*store.Tx) {
		mark, err := os.ReadFile(filepath.Join(first, "FORMAT"))
		must(t, errors.Join(err, os.WriteFile(filepath.Join(killed, "FORMAT"), mark, 0o600)))
	}})
	must(t, err)
	if _, err := plan.Open(t.Context(), killed, log); err == nil || !strings.Contains(err.Error(), "run `gamerelay restore` again") {
		t.Fatalf("opening an unfinished restore gave %v", err)
	}
	_, err = backup.Restore(t.Context(), &file, backup.Target{Dir: killed, Plan: plan, Log: log, Finish: func(*store.Tx) {}})
	must(t, err)
	db, err = kv.Open(killed, log)
	must(t, err)
	snapshot := db.Snapshot()
	value, err := snapshot.Get(key)
	snapshot.Release()
	if must(t, errors.Join(err, db.Close())); string(value) != "OLD" {
		t.Fatalf("the key holds %q", value)
	}
}
