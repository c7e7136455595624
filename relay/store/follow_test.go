package store_test

import (
	"log/slog"
	"testing"

	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
)

func TestReplayReturnsAFailedCommitInsteadOfSkippingTheWrite(t *testing.T) {
	db, err := kv.Open(t.TempDir(), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	s, err := store.New(db, store.Options{})
	if err != nil {
		t.Fatal(err)
	}
	position := []byte{store.OperatorSpace, 'p'}
	uncommittable := &store.Write{Update: func(tx *store.Tx) error {
		tx.Set(make([]byte, 1<<17), nil) // longer than any key may be
		return nil
	}}
	err = s.Replay([]*store.Write{uncommittable}, func(tx *store.Tx) { tx.Set(position, []byte{1}) })
	snapshot := s.Snapshot()
	defer snapshot.Release()
	if value, _ := snapshot.Get(position); err == nil || value != nil || uncommittable.Outcome != store.Failed {
		t.Errorf("got %v, the position %v and the outcome %v", err, value, uncommittable.Outcome)
	}
}
