package store_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/internal/clock"
	"gamerelay/relay/store"
	"gamerelay/relay/store/storetest"
	"gamerelay/relay/wire"
	"gamerelay/relay/wire/wiretest"
)

var alice, bob = strings.Repeat("a", 64), strings.Repeat("b", 64)

type fixture struct {
	*storetest.Store
	random *wiretest.Random
}

func open(t *testing.T, projections ...store.Projection) fixture {
	options := gameOptions(clock.NewManual(time.Unix(start, 0)))
	options.Projections = projections
	return fixture{storetest.Open(t, t.TempDir(), options), wiretest.New(1)}
}

func (f fixture) event(author string, kind int, created nostr.Timestamp, tags ...nostr.Tag) *nostr.Event {
	return f.random.Event(func(e *nostr.Event) { e.PubKey, e.Kind, e.CreatedAt, e.Tags = author, kind, created, tags })
}

func write(event *nostr.Event) *store.Write {
	packed, _ := wire.FromNostr(event)
	return &store.Write{Event: packed}
}

func TestOutcomes(t *testing.T) {
	f := open(t)
	move, older, newer := f.event(alice, 2600, 1), f.event(alice, 0, 1), f.event(alice, 0, 2)
	got := f.Add(move, move, newer, older, f.event(alice, 5, 3, nostr.Tag{"e", move.ID}), f.event(alice, 5, 3, nostr.Tag{"e", newer.ID}),
		newer, older, f.event(alice, 1, 1, nostr.Tag{"expiration", "2000"}), f.event(alice, 1, 1, nostr.Tag{"expiration", "soon"}), f.event(alice, 20001, 1))
	want := []store.Outcome{
		store.Stored, store.Duplicate, store.Stored, store.Superseded, store.Refused, store.Stored,
		store.Deleted, store.Superseded, store.Refused, store.Refused, store.Passed,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnEventIsADuplicateAfterARestart(t *testing.T) {
	dir, options := t.TempDir(), gameOptions(clock.NewManual(time.Unix(start, 0)))
	f := fixture{storetest.Open(t, dir, options), wiretest.New(1)}
	event := f.event(alice, 1, 1)
	f.Add(event)
	f.Close()
	f.Store = storetest.Open(t, dir, options)
	// The filter of ids is filled during the first few of these.
	for range 20 {
		if got := f.Add(f.event(alice, 1, 1), event); !slices.Equal(got, []store.Outcome{store.Stored, store.Duplicate}) {
			t.Fatalf("got outcomes %v", got)
		}
	}
}

// allergic fails on kind 7, panics on kind 8, and writes too long a key for kind 9.
type allergic struct{}

func (allergic) Removed(*store.Tx, *wire.Event) error { return nil }

func (allergic) Added(tx *store.Tx, event *wire.Event) error {
	switch event.Kind {
	case 7:
		return errors.New("no")
	case 9:
		tx.Set(make([]byte, 70_000), nil)
	case 8:
		panic("no")
	}
	return nil
}

func TestOneBadWriteFailsAlone(t *testing.T) {
	f := open(t, allergic{})
	var writes []*store.Write
	for _, kind := range []int{1, 7, 1, 8, 1, 9} {
		writes = append(writes, write(f.event(alice, kind, 1)))
	}
	f.Apply(writes...)
	snapshot := f.Snapshot()
	defer snapshot.Release()
	for _, w := range writes {
		held, _ := snapshot.Has(w.Event.Packed.ID())
		if accepted, _ := w.Verdict(); accepted != held || held != (w.Event.Kind == 1) {
			t.Errorf("kind %d: accepted %v, held %v", w.Event.Kind, accepted, held)
		}
	}
}

func TestFindForgetsARemovedRecord(t *testing.T) {
	f := open(t)
	record := f.event(alice, 2601, 1)
	f.Add(record)
	if found, err := f.Find(t.Context(), record.ID); err != nil || found.ID != record.ID {
		t.Fatalf("got %v, %v", found, err)
	}
	id, _ := wire.ParseID(record.ID)
	err := f.Update(func(tx *store.Tx) error {
		_, err := tx.Remove(id)
		if found, _ := tx.Find(id); found != nil {
			t.Error("found in the transaction that removed it")
		}
		return err
	})
	if found, _ := f.Find(t.Context(), record.ID); err != nil || found != nil {
		t.Errorf("got %v, %v", found, err)
	}
}

func TestThePlannerTakesTheSmallerIndex(t *testing.T) {
	f := open(t)
	rare := strings.Repeat("c", 64)
	events := []*nostr.Event{f.event(rare, 2600, 1, nostr.Tag{"p", bob}), f.event(alice, 2600, 1, nostr.Tag{"p", rare})}
	for range 2000 {
		events = append(events, f.event(alice, 2600, 2, nostr.Tag{"p", bob}))
	}
	f.Add(events...)
	snapshot := f.Snapshot()
	defer snapshot.Release()
	counter := &storetest.CountingReader{Reader: snapshot.Reader}
	snapshot.Reader = counter
	for _, filter := range []nostr.Filter{
		{Authors: []string{rare}, Tags: nostr.TagMap{"p": {bob}}},
		{Authors: []string{alice}, Tags: nostr.TagMap{"p": {rare}}},
		{Kinds: []int{2600}, Tags: nostr.TagMap{"p": {bob}}, Limit: 1},
	} {
		counter.Reads = 0
		if ids, _ := ask(t, &snapshot.View, filter); len(ids) != 1 || counter.Reads > 100 {
			t.Errorf("%s: %d events for %d reads", filter, len(ids), counter.Reads)
		}
	}
}

func TestRunAnswersAllThatWasQueued(t *testing.T) {
	f := open(t)
	var outcomes []store.Outcome
	submit := func() {
		w := write(f.event(alice, 1, 1))
		w.Done = func(w *store.Write) { outcomes = append(outcomes, w.Outcome) }
		f.Submit(w)
	}
	submit()
	submit()
	stopped, stop := context.WithCancel(t.Context())
	stop()
	f.Run(stopped)
	submit()
	if want := []store.Outcome{store.Stored, store.Stored, store.Failed}; !slices.Equal(outcomes, want) {
		t.Errorf("got %v, want %v", outcomes, want)
	}
}
