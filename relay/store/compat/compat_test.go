package compat_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/store"
	"gamerelay/relay/store/compat"
	"gamerelay/relay/store/storetest"
	"gamerelay/relay/wire/wiretest"
)

// The method sets of eventstore's Store and Counter.
var _ interface {
	Init() error
	Close()
	QueryEvents(context.Context, nostr.Filter) (chan *nostr.Event, error)
	DeleteEvent(context.Context, *nostr.Event) error
	SaveEvent(context.Context, *nostr.Event) error
	ReplaceEvent(context.Context, *nostr.Event) error
	CountEvents(context.Context, nostr.Filter) (int64, error)
} = (*compat.EventStore)(nil)

func TestBehavesAsKhatruExpects(t *testing.T) {
	s := storetest.Open(t, t.TempDir(), store.Options{})
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { s.Run(ctx) })
	defer running.Wait()
	defer stop()

	adapter, random := &compat.EventStore{Store: s.Store, Duplicate: errors.New("theirs")}, wiretest.New(1)
	event := func(kind int, created nostr.Timestamp, tags ...nostr.Tag) *nostr.Event {
		return random.Event(func(e *nostr.Event) {
			e.PubKey, e.Kind, e.CreatedAt, e.Tags = strings.Repeat("a", 64), kind, created, tags
		})
	}
	expect := func(filter nostr.Filter, want ...string) {
		t.Helper()
		results, err := adapter.QueryEvents(ctx, filter)
		var got []string
		for result := range results {
			got = append(got, result.GetID())
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", filter, got, err)
		}
	}
	note, older, newer := event(1, 1), event(0, 2), event(0, 3)
	deletion := event(5, 4, nostr.Tag{"e", note.ID})
	if err := errors.Join(adapter.SaveEvent(ctx, note), adapter.ReplaceEvent(ctx, older), adapter.ReplaceEvent(ctx, newer)); err != nil {
		t.Fatal(err)
	}
	for _, repeat := range []*nostr.Event{note, older, newer} {
		if err := adapter.ReplaceEvent(ctx, repeat); err != adapter.Duplicate { //nolint:errorlint // khatru compares so
			t.Errorf("a repeat gave %v", err)
		}
	}
	expect(nostr.Filter{}, newer.ID, note.ID)
	expect(nostr.Filter{LimitZero: true})
	if count, err := adapter.CountEvents(ctx, nostr.Filter{Limit: 1}); count != 2 || err != nil {
		t.Errorf("counted %d, %v", count, err)
	}
	if err := errors.Join(adapter.SaveEvent(ctx, deletion), adapter.DeleteEvent(ctx, newer), adapter.DeleteEvent(ctx, newer)); err != nil {
		t.Fatal(err)
	}
	expect(nostr.Filter{}, deletion.ID)
	expect(nostr.Filter{Kinds: []int{5}, Tags: nostr.TagMap{"#e": {note.ID}}})
	if err := adapter.SaveEvent(ctx, note); err == nil || !strings.HasPrefix(err.Error(), "blocked: ") {
		t.Errorf("a deleted event gave %v", err)
	}
}
