package challenges_test

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/index/challenges"
	"gamerelay/protocol/sample"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
	"gamerelay/relay/wire/tag"
)

var games = []string{"go", "gomoku"}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func (w *world) randomEvents(r *rand.Rand) (events []*nostr.Event) {
	add := func(d sample.Draft) { events = append(events, w.event(d.At(sample.Now-r.Int64N(4)))) }
	for range 4 {
		scope := pick(r, "*", games[0], games[1])
		rated := policy(scope, "rating", "max_delta|100")
		add(pick(r, rated, rated, policy(scope, pick(r, "everyone", "following", "nobody"))))
		add(list(pick(r, 3, 3, 10000), "p|"+pick(r, friend, stranger)))
	}
	for range 40 {
		elo := pick(r, "1400", "1500", "1600", "high")
		add(rating(pick(r, player, friend, stranger), pick(r, games...), elo).By(pick(r, authority, authority, stranger)))
	}
	for range 12 {
		target := pick(r, events[:48]...)
		add(sample.New(5, "e|"+target.ID).By(pick(r, target.PubKey, target.PubKey, friend)))
	}
	return events
}

// model is the held events: the newest first, then by id.
type model []*nostr.Event

func (w *world) model() (m model) {
	snapshot := w.Snapshot()
	defer snapshot.Release()
	err := snapshot.Each(wire.Everything(), func(record store.Record) bool {
		m = append(m, &slices.Clone(record.Packed).Unpack().Event)
		return true
	})
	if err != nil {
		w.t.Fatal(err)
	}
	slices.SortFunc(m, func(a, b *nostr.Event) int {
		return cmp.Or(cmp.Compare(b.CreatedAt, a.CreatedAt), cmp.Compare(a.ID, b.ID))
	})
	return m
}

func (m model) first(kind int, name, value string) *nostr.Event {
	for _, e := range m {
		if e.Kind == kind && tag.HasValue(e.Tags, name, value) {
			return e
		}
	}
	return nil
}

func (m model) elo(trusted, rated, game string) (elo int, known bool) {
	for _, e := range m {
		elo, err := strconv.Atoi(tag.First(e.Tags, "elo_post"))
		if err == nil && e.PubKey == trusted && tag.First(e.Tags, "p") == rated && tag.First(e.Tags, "game") == game {
			return elo, true
		}
	}
	return 0, false
}

func (m model) outcome(game, from, trusted string) challenges.Outcome {
	mode := "everyone"
	if e := cmp.Or(m.first(30420, "d", game), m.first(30420, "d", "*")); e != nil {
		mode = tag.First(e.Tags, "mode")
	}
	own, ownKnown := m.elo(trusted, player, game)
	theirs, theirsKnown := m.elo(trusted, from, game)
	switch {
	case m.first(10000, "p", from) != nil:
		return challenges.Filtered
	case mode == "rating" && trusted == "":
		return challenges.Unknown
	case mode == "everyone", mode == "following" && m.first(3, "p", from) != nil,
		mode == "rating" && ownKnown && theirsKnown && max(own-theirs, theirs-own) <= 100:
		return challenges.Accepted
	}
	return challenges.Filtered
}

func TestAdviceFollowsTheHeldEventsInAnyOrder(t *testing.T) {
	for seed := range uint64(10) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r, w := rand.New(rand.NewPCG(seed, 0)), newWorld(t)
			events := w.randomEvents(r)
			r.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
			for batch := range slices.Chunk(events, 6) {
				w.Add(batch...)
				id, _ := wire.ParseID(pick(r, events...).ID)
				fate := pick(r, nil, errors.New("abandoned"))
				err := w.Update(func(tx *store.Tx) error {
					_, err := tx.Remove(id)
					return cmp.Or(err, fate)
				})
				if !errors.Is(err, fate) {
					t.Fatal(err)
				}
				m := w.model()
				for range 30 {
					game, from, trusted := pick(r, games...), pick(r, friend, stranger), pick(r, authority, stranger, "")
					if got, want := w.ask(game, from, trusted), m.outcome(game, from, trusted); got.Outcome != want {
						t.Fatalf("%s from %s by %q: got %s (%s), want %s", game, from, trusted, got.Outcome, got.Reason, want)
					}
				}
			}
		})
	}
}
