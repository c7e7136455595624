package store_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

const labelledEvents = 2000

// labelled stores events of no game: four in five are common, and one in forty is rare.
func labelled(f fixture) (events []*nostr.Event) {
	for i := range labelledEvents {
		tags := nostr.Tags{{"n", strings.Repeat("x", i%1500)}}
		if i%5 > 0 {
			tags = append(tags, nostr.Tag{"t", "common"}, nostr.Tag{"e", bob})
		} else if i%40 == 0 {
			tags = append(tags, nostr.Tag{"t", "rare"})
		}
		if i == 701 {
			tags[0][1] = strings.Repeat("x", 200_000) // more than a page holds
		}
		events = append(events, f.event(alice, 1, nostr.Timestamp(start-i/7), tags...))
	}
	f.Add(events...)
	return events
}

func TestLabelsAreReadWholeHoweverTheirRecordsLie(t *testing.T) {
	f := open(t)
	events := labelled(f)
	snapshot := f.Snapshot()
	defer snapshot.Release()
	for _, tags := range []nostr.TagMap{{"t": {"common"}}, {"t": {"rare"}}, {"t": {"common", "rare"}}, {"e": {bob}}} {
		for _, limit := range []int{0, 40, 1000} {
			filter := nostr.Filter{Tags: tags, Limit: limit}
			want, wantMore := answer(events, []nostr.Filter{filter})
			if got, more := ask(t, &snapshot.View, filter); !slices.Equal(got, want) || more != wantMore {
				t.Errorf("%v: got %d events and more = %v, want %d and %v, in order", filter, len(got), more, len(want), wantMore)
			}
		}
	}
}

func TestAScanGivesUpAtLargeRecordsInItsWay(t *testing.T) {
	f := open(t)
	var events []*nostr.Event
	for i := range 2 * 40 {
		tag := nostr.Tag{"t", "small"}
		if i%2 == 1 {
			tag = nostr.Tag{"n", strings.Repeat("x", 100<<10)}
		}
		events = append(events, f.event(alice, 1, nostr.Timestamp(start-i), tag))
	}
	f.Add(events...)
	snapshot := f.Snapshot()
	defer snapshot.Release()
	reads := &countingReader{Reader: snapshot.Reader}
	snapshot.Reader = reads
	if got, _ := ask(t, &snapshot.View, nostr.Filter{Tags: nostr.TagMap{"t": {"small"}}}); len(got) != 40 || reads.bytes > 200<<10 {
		t.Errorf("%d events were found by scanning %d bytes; want 40, and one large record at most", len(got), reads.bytes)
	}
}

type countingReader struct {
	kv.Reader
	bytes, seeks int // bytes are those scanned
}

func (r *countingReader) Get(key []byte) ([]byte, error) {
	r.seeks++
	return r.Reader.Get(key)
}

func (r *countingReader) Scan(keys kv.Range, visit func(key, value []byte) bool) error {
	r.seeks++
	return r.Reader.Scan(keys, func(key, value []byte) bool {
		r.bytes += len(value)
		return visit(key, value)
	})
}

func TestACommonLabelIsScannedAndARareOneLookedUp(t *testing.T) {
	f := open(t)
	labelled(f)
	snapshot := f.Snapshot()
	defer snapshot.Release()
	// A look-up counts as eight entries.
	for label, most := range map[string]int{"common": 6, "rare": 12} {
		query, events := snapshot.Query([]wire.Filter{wire.FilterFromNostr(nostr.Filter{Tags: nostr.TagMap{"t": {label}}})}, nil), 0
		for !query.Done() {
			if err := query.Step(func(store.Record) bool { events++; return true }); err != nil {
				t.Fatal(err)
			}
		}
		if query.Work() > most*events {
			t.Errorf("%s: %d events cost %d entries, want at most %d each", label, events, query.Work(), most)
		}
	}
}

// interleavedGames stores the events of games that alice runs at once. A few are larger than a page.
func interleavedGames(f fixture, games int) (events []*nostr.Event) {
	for i := range 6000 {
		size := i % 300
		if i%2500 == 1 {
			size = 200_000
		}
		game := nostr.Tag{"e", fmt.Sprintf("%064x", i%games), "", "root"}
		events = append(events, f.event(alice, 2600+min(i/games%5, 1), nostr.Timestamp(start-i/50), game, nostr.Tag{"n", fmt.Sprint(i, strings.Repeat("x", size))}))
	}
	f.Add(events...)
	return events
}

func TestInterleavedGamesAreScannedOneByOne(t *testing.T) {
	for _, games := range []int{3, 100} {
		f := open(t)
		events := interleavedGames(f, games)
		snapshot := f.Snapshot()
		defer snapshot.Release()
		reads := &countingReader{Reader: snapshot.Reader}
		snapshot.Reader = reads
		var filters []nostr.Filter
		for _, limit := range []int{20, 3000, 0} {
			filters = append(filters, nostr.Filter{Authors: []string{alice}, Kinds: []int{2601}, Limit: limit})
		}
		var byID nostr.Filter
		for _, event := range events[:20*games] {
			byID.IDs = append(byID.IDs, event.ID)
		}
		for i, filter := range append(filters, byID) {
			want, wantMore := answer(events, []nostr.Filter{filter})
			reads.seeks = 0
			if got, more := ask(t, &snapshot.View, filter); !slices.Equal(got, want) || more != wantMore {
				t.Errorf("%d games, filter %d: got %d events and more = %v, want %d and %v, in order", games, i, len(got), more, len(want), wantMore)
			}
			if len(want) > games && reads.seeks > len(filter.IDs)+len(want)/3 {
				t.Errorf("%d games, filter %d: %d events took %d seeks", games, i, len(want), reads.seeks)
			}
		}
	}
}

func TestReadingAheadKeepsStepsShortAndSparseGamesCheap(t *testing.T) {
	const games, rounds = 32, 40
	for _, players := range []int{6, 14} {
		f := open(t)
		var events []*nostr.Event
		for i := range games * rounds * players {
			author, game := bob, nostr.Tag{"e", fmt.Sprintf("%064x", i%games)}
			if i/games%players == 0 {
				author = alice
			}
			events = append(events, f.event(author, 2600, nostr.Timestamp(start-i/games), game))
		}
		f.Add(events...)
		snapshot := f.Snapshot()
		defer snapshot.Release()
		query, longest := snapshot.Query([]wire.Filter{wire.FilterFromNostr(nostr.Filter{Authors: []string{alice}})}, nil), 0
		for !query.Done() {
			before := query.Work()
			if err := query.Step(func(store.Record) bool { return true }); err != nil {
				t.Fatal(err)
			}
			longest = max(longest, query.Work()-before)
		}
		// Looked up, an event costs nine entries; a step has a budget of 4,096.
		if query.Work() > 12*games*rounds || longest > 2*4096 {
			t.Errorf("%d players: %d events cost %d entries, and one step %d", players, games*rounds, query.Work(), longest)
		}
	}
}
