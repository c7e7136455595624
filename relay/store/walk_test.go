package store_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/store"
)

func TestAWalkKeepsArrivalOrderHoweverItReadsAhead(t *testing.T) {
	for name, c := range map[string]struct{ events, games, size, mostSeeks int }{
		"more events than a window":    {events: 10_000, games: 50, size: 10, mostSeeks: 200},
		"more bytes than a window":     {events: 100, games: 2, size: 100_000, mostSeeks: 30},
		"too few of each game to scan": {events: 300, games: 150, size: 10, mostSeeks: 310},
	} {
		t.Run(name, func(t *testing.T) {
			f := open(t)
			var events []*nostr.Event
			var want, got []string
			for i := range c.events {
				game, padding := nostr.Tag{"e", fmt.Sprintf("%064x", i%c.games), "", "root"}, fmt.Sprint(i, strings.Repeat("x", c.size))
				event := f.event(alice, 2600, nostr.Timestamp(start-i/70), game, nostr.Tag{"n", padding})
				events, want = append(events, event), append(want, event.ID)
			}
			f.Add(events...)
			snapshot := f.Snapshot()
			defer snapshot.Release()
			reads := &countingReader{Reader: snapshot.Reader}
			snapshot.Reader = reads
			err := snapshot.Walk(t.Context(), nil, func(record store.Record) error {
				got = append(got, record.ID().String())
				return nil
			})
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("got %d events and %v, want %d in the order stored", len(got), err, len(want))
			}
			if reads.seeks > c.mostSeeks {
				t.Errorf("%d seeks, want at most %d", reads.seeks, c.mostSeeks)
			}
		})
	}
}
