// Package storetest opens real stores for tests.
package storetest

import (
	"log/slog"
	"sync"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// Store is a store in a folder. It is closed when the test ends, if not before.
type Store struct {
	*store.Store
	// Close lets the folder be opened again.
	Close func()
	t     testing.TB
}

// Open opens the store in dir, which is usually t.TempDir(). Nothing runs the
// writer's queue; Add does without.
func Open(t testing.TB, dir string, options store.Options) *Store {
	t.Helper()
	db, err := kv.Open(dir, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	s := &Store{t: t, Close: sync.OnceFunc(func() {
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})}
	t.Cleanup(s.Close)
	if s.Store, err = store.New(db, options); err != nil {
		t.Fatal(err)
	}
	return s
}

// Add applies the events in one commit, without checking ids or signatures, and returns their outcomes.
func (s *Store) Add(events ...*nostr.Event) []store.Outcome {
	s.t.Helper()
	writes := make([]*store.Write, len(events))
	for i, event := range events {
		packed, err := wire.FromNostr(event)
		if err != nil {
			s.t.Fatal(err)
		}
		writes[i] = &store.Write{Event: packed}
	}
	s.Apply(writes...)
	outcomes := make([]store.Outcome, len(writes))
	for i, w := range writes {
		if w.Err != nil {
			s.t.Fatal(w.Err)
		}
		outcomes[i] = w.Outcome
	}
	return outcomes
}
