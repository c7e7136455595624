package store_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// crowdedThread returns events under bob's id, nearly all of one second, and that id among 200 others.
// The more threads a filter reads, the smaller is the share of each.
func crowdedThread(f fixture) (events []*nostr.Event, threads []string) {
	for i := range 3000 {
		second := nostr.Timestamp(start - min(i%100, 2))
		events = append(events, f.event(alice, 2600, second, nostr.Tag{"e", bob}, nostr.Tag{"n", fmt.Sprint(i)}))
	}
	for i := range 200 {
		threads = append(threads, fmt.Sprintf("%064x", i))
	}
	return events, append(threads, bob)
}

func queryThreads(view *store.View, threads ...string) *store.Query {
	return view.Query([]wire.Filter{wire.FilterFromNostr(nostr.Filter{Tags: nostr.TagMap{"e": threads}})}, nil)
}

func TestACrowdedSecondIsReadInOrderAndInBoundedMemory(t *testing.T) {
	f := open(t)
	events, threads := crowdedThread(f)
	for _, thread := range threads {
		events = append(events, f.event(alice, 2600, start-3, nostr.Tag{"e", thread}))
	}
	f.Add(events...)
	snapshot := f.Snapshot()
	defer snapshot.Release()
	for _, limit := range []int{1, 70, 500, 0} {
		filter := nostr.Filter{Tags: nostr.TagMap{"e": threads}, Limit: limit}
		want, wantMore := answer(events, []nostr.Filter{filter})
		if got, more := ask(t, &snapshot.View, filter); !slices.Equal(got, want) || more != wantMore {
			t.Errorf("limit %d: got %d events and more = %v, want %d and %v, in order", limit, len(got), more, len(want), wantMore)
		}
	}
	query, atFirstEvent := queryThreads(&snapshot.View, threads...), 0
	for !query.Done() {
		err := query.Step(func(store.Record) bool {
			atFirstEvent = cmp.Or(atFirstEvent, query.Footprint())
			return false
		})
		if grown := query.Footprint() - atFirstEvent; err != nil || atFirstEvent > 0 && grown > 32<<10 {
			t.Fatalf("the query has grown by %d bytes; error %v", grown, err)
		}
	}
}

func TestEmptyThreadsDoNotMakeACrowdedSecondDearer(t *testing.T) {
	f := open(t)
	events, threads := crowdedThread(f)
	f.Add(events...)
	snapshot := f.Snapshot()
	defer snapshot.Release()
	work := func(threads ...string) int {
		query := queryThreads(&snapshot.View, threads...)
		for !query.Done() {
			if err := query.Step(func(store.Record) bool { return true }); err != nil {
				t.Fatal(err)
			}
		}
		return query.Work()
	}
	if alone, among := work(bob), work(threads...); among > 2*alone {
		t.Errorf("the thread costs %d alone and %d among empty ones", alone, among)
	}
}
