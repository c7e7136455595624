package store_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/store"
)

// playedInTurn stores events of the games in rotation, each second older than the last, and returns their ids.
func playedInTurn(f fixture, count, games, padding int) (ids []string) {
	var events []*nostr.Event
	for i := range count {
		game := nostr.Tag{"e", fmt.Sprintf("%064x", i%games), "", "root"}
		event := f.event(alice, 2600, nostr.Timestamp(start-i/70), game, nostr.Tag{"n", fmt.Sprint(i, strings.Repeat("x", padding))})
		events, ids = append(events, event), append(ids, event.ID)
	}
	f.Add(events...)
	return ids
}

func TestAWalkReadsAheadWithinBoundsAndKeepsArrivalOrder(t *testing.T) {
	for name, c := range map[string]struct{ events, games, padding, mostSeeks int }{
		"more events than a window":    {events: 10_000, games: 50, padding: 10, mostSeeks: 200},
		"more bytes than a window":     {events: 100, games: 2, padding: 100_000, mostSeeks: 30},
		"too few of each game to scan": {events: 300, games: 150, padding: 10, mostSeeks: 310},
	} {
		t.Run(name, func(t *testing.T) {
			f := open(t)
			want := playedInTurn(f, c.events, c.games, c.padding)
			snapshot := f.Snapshot()
			defer snapshot.Release()
			reads := &countingReader{Reader: snapshot.Reader}
			snapshot.Reader = reads
			var kept []store.Record
			var seeksAtFirst int
			err := snapshot.Walk(t.Context(), nil, func(record store.Record) error {
				if kept = append(kept, record); len(kept) == 1 {
					seeksAtFirst = reads.seeks
				}
				return nil
			})
			isWanted := func(record store.Record, id string) bool { return record.ID().String() == id && record.HasOwnID() }
			if err != nil || !slices.EqualFunc(kept, want, isWanted) {
				t.Errorf("got %d events and %v, want %d, whole and in the order stored", len(kept), err, len(want))
			}
			if reads.seeks > c.mostSeeks || reads.seeks == seeksAtFirst {
				t.Errorf("%d seeks, %d before the first event; want at most %d, and not all ahead", reads.seeks, seeksAtFirst, c.mostSeeks)
			}
		})
	}
}

func TestAWalkStopsWithItsContext(t *testing.T) {
	f := open(t)
	playedInTurn(f, 10, 1, 0)
	snapshot := f.Snapshot()
	defer snapshot.Release()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	visits := 0
	err := snapshot.Walk(ctx, nil, func(store.Record) error {
		visits++
		cancel()
		return nil
	})
	if visits != 1 || !errors.Is(err, context.Canceled) {
		t.Errorf("got %d visits and %v, want one and the cancellation", visits, err)
	}
}
