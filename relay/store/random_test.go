package store_test

import (
	"fmt"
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

const start = 2000

func gameOptions(now *clock.Manual) store.Options {
	return store.Options{Now: now.Now, Rules: store.Rules{
		IsPermanent: isRecord, IsGameLog: isRecord,
		GameOf: func(event *nostr.Event) (string, bool) {
			root := firstValue(event, "e")
			return root, isRecord(event.Kind) && root != ""
		},
	}}
}

// drawEvents returns events, deletions of them and repeats, shuffled.
func drawEvents(random *wiretest.Random, count int) []*nostr.Event {
	for range count {
		random.Event(func(e *nostr.Event) {
			// One game has a second to itself, so that other indexes point into it many times in a row.
			if random.IntN(5) == 0 {
				e.Kind, e.CreatedAt, e.Tags = 2601, wiretest.FirstSecond-1, append(nostr.Tags{{"e", strings.Repeat("1", 64)}}, e.Tags...)
			}
			switch draw := random.IntN(20); {
			case draw < 2:
				e.Tags = append(e.Tags, nostr.Tag{"expiration", fmt.Sprint(start + 100 + random.IntN(3))})
			case draw < 3:
				e.Content += strings.Repeat("x", 40_000) // overflows a cursor's page
			case draw < 7 && len(random.Events) > 0:
				target := wiretest.Pick(random, random.Events)
				// The first target is unknown, so that no request is refused for naming only records.
				e.Kind, e.Tags = 5, nostr.Tags{{"e", random.Key()}, wiretest.Pick(random, []nostr.Tag{{"e", target.ID}, {"a", addressOf(target)}})}
				e.PubKey = wiretest.Pick(random, []string{target.PubKey, target.PubKey, random.Key()})
			}
		})
	}
	events := slices.Concat(random.Events, random.Events[:count/10])
	random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
	return events
}

func ask(t *testing.T, view *store.View, filters ...nostr.Filter) (ids []string, more bool) {
	t.Helper()
	var converted []wire.Filter
	for _, filter := range filters {
		converted = append(converted, wire.FilterFromNostr(filter))
	}
	query := view.Query(converted, nil)
	for !query.Done() {
		err := query.Step(func(record store.Record) bool {
			if !record.HasOwnID() {
				t.Fatalf("event %s came back changed", record.ID())
			}
			ids = append(ids, record.ID().String())
			return len(ids)%7 != 0
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return ids, query.More()
}

func compare(t *testing.T, random *wiretest.Random, view *store.View, held []*nostr.Event, queries int) {
	t.Helper()
	log := nostr.Filter{Kinds: []int{2600, 2601}, Tags: nostr.TagMap{"e": {random.Key(), random.Key()}}}
	for i, filters := 0, []nostr.Filter{log, {}}; i <= queries; i++ {
		got, gotMore := ask(t, view, filters...)
		if want, wantMore := answer(held, filters); !slices.Equal(got, want) || gotMore != wantMore {
			t.Fatalf("%v\ngot  %.4s more=%v\nwant %.4s more=%v", filters, got, gotMore, want, wantMore)
		}
		filters = []nostr.Filter{random.Filter(), random.Filter(), random.Filter()}[:1+random.IntN(3)]
	}
}

func TestAgreesWithTheModel(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random, dir, now := wiretest.New(seed), t.TempDir(), clock.NewManual(time.Unix(start, 0))
			s, m := storetest.Open(t, dir, gameOptions(now)), new(model)
			check := func(queries int) {
				snapshot := s.Snapshot()
				defer snapshot.Release()
				compare(t, random, &snapshot.View, m.held(now.Now().Unix()), queries)
			}
			for part := range slices.Chunk(drawEvents(random, 400), 150) {
				for batch := range slices.Chunk(part, 1+random.IntN(40)) {
					s.Add(batch...)
					m.offered = append(m.offered, batch...)
				}
				check(40)
				s.Close()
				s = storetest.Open(t, dir, gameOptions(now))
			}
			now.Advance(101 * time.Second)
			check(60) // expired events are hidden before any sweep
			err := s.Read(t.Context(), func(swept *store.View) error {
				compare(t, random, swept, m.held(now.Now().Unix()), 20)
				return nil
			})
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}
