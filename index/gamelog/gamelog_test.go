package gamelog

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/policies"
	"gamerelay/relay/store"
	"gamerelay/relay/store/storetest"
	"gamerelay/relay/wire"
)

var now = time.Unix(1_800_000_000, 0)

func holding(t testing.TB, events ...*nostr.Event) *store.View {
	rules := store.Rules{IsPermanent: policies.IsPermanent, IsGameLog: policies.IsGameLog, GameOf: policies.GameOf}
	s := storetest.Open(t, t.TempDir(), store.Options{Rules: rules})
	s.Add(events...)
	snapshot := s.Snapshot()
	t.Cleanup(snapshot.Release)
	return &snapshot.View
}

func idOf(event *nostr.Event) wire.ID {
	id, _ := wire.ParseID(event.ID)
	return id
}

func read(t *testing.T, from source, game traffic.Game, bounds limits) (*Log, []wire.ID) {
	t.Helper()
	log, err := gather(from, idOf(game.Start), bounds)
	if err != nil {
		t.Fatal(err)
	}
	var ids []wire.ID
	for _, entry := range log.Entries {
		ids = append(ids, entry.Event.ID())
	}
	return log, ids
}

func played(game traffic.Game) []wire.ID {
	ids := []wire.ID{idOf(game.Start)}
	for _, event := range game.Log() {
		ids = append(ids, idOf(event))
	}
	return ids
}

func move(game traffic.Game, author traffic.Key, at nostr.Timestamp, content string) *nostr.Event {
	return author.Sign(nostr.Event{Kind: 2600, CreatedAt: at, Tags: nostr.Tags{{"action", "move"}, game.Root()}, Content: content})
}

func TestPlayOrderSurvivesAnyArrivalOrder(t *testing.T) {
	// The whole game falls within two seconds, so dates cannot order it.
	game := traffic.New(1, now).Game(traffic.GameOptions{Plaintext: true, Rounds: 12, Seconds: 1})
	events := game.Stored()
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
	log, ids := read(t, stored{holding(t, events...), scanSteps}, game, unlimited)
	if !slices.Equal(ids, played(game)) || log.Omitted != OmittedNothing || log.Head.Event.ID() != idOf(game.Head) {
		t.Errorf("got %v, omitted %q; want %v and the last head", ids, log.Omitted, played(game))
	}
}

func TestHotJoinersAreInAndStrangersOut(t *testing.T) {
	g := traffic.New(2, now)
	game := g.Game(traffic.GameOptions{Rounds: 1, Unfinished: true})
	cited, tagged, stranger := g.Key(), g.Key(), g.Key()
	first, second, third := move(game, cited, g.Now(), "1"), move(game, cited, g.Now()+2, "2"), move(game, tagged, g.Now()+3, "3")
	wrap := stranger.Sign(nostr.Event{Kind: 1059})
	joining := game.GM.Sign(nostr.Event{Kind: 2601, CreatedAt: g.Now() + 1, Content: fmt.Sprintf(`{"applied":[%q,%q]}`, first.ID, wrap.ID),
		Tags: nostr.Tags{{"state", "delta"}, game.Root(), {"seq", "2"}, {"p", tagged.Public}}})
	view := holding(t, append(game.Stored(), third, second, joining, first, wrap, move(game, stranger, g.Now(), "4"))...)

	log, ids := read(t, stored{view, scanSteps}, game, unlimited)
	if want := append(played(game), idOf(first), idOf(joining), idOf(second), idOf(third)); !slices.Equal(ids, want) || len(log.Players) != 4 {
		t.Errorf("got %v and %d players, want %v and 4", ids, len(log.Players), want)
	}
	for _, event := range []*nostr.Event{joining, first, {}} {
		if _, err := Read(view, idOf(event)); !errors.Is(err, ErrNoGame) {
			t.Errorf("the log of a kind %d that is no start: %v", event.Kind, err)
		}
	}
}

func TestFloodsCrowdOutNobodyElse(t *testing.T) {
	g := traffic.New(3, now)
	game := g.Game(traffic.GameOptions{})
	late := move(game, game.Players[1], g.Now()+1, "late")
	want := append(played(game), idOf(late))
	flooded := func(author traffic.Key, count, size int) *store.View {
		events := append(game.Stored(), late)
		for range count {
			junk := *late
			junk.ID, junk.PubKey, junk.CreatedAt, junk.Content = g.ID(), author.Public, 1, strings.Repeat("x", size)
			events = append(events, &junk)
		}
		return holding(t, events...)
	}

	bounds := limits{total: 200_000, uncitedPerAuthor: 50_000}
	view := flooded(game.Players[0], 300, 1000)
	log, ids := read(t, stored{view, scanSteps}, game, bounds)
	ids = slices.DeleteFunc(ids, func(id wire.ID) bool { return !slices.Contains(want, id) })
	if !slices.Equal(ids, want) || log.Omitted != OmittedUncited || log.Size() > bounds.total {
		t.Errorf("a player's flood left %d of %d events in %d bytes, omitted %q", len(ids), len(want), log.Size(), log.Omitted)
	}
	if log, _ = read(t, stored{view, scanSteps}, game, limits{total: 5000}); log.Omitted != OmittedRecord {
		t.Errorf("a record over the bound: omitted %q", log.Omitted)
	}
	log, ids = read(t, stored{flooded(g.Key(), 5000, 0), 1}, game, bounds)
	if !slices.Equal(ids, want) || log.Omitted != OmittedNothing {
		t.Errorf("a stranger's flood left %d of %d events, omitted %q", len(ids), len(want), log.Omitted)
	}
}

func TestCitedEventsOfOtherKindsCountAgainstTheBound(t *testing.T) {
	g := traffic.New(5, now)
	game := g.Game(traffic.GameOptions{Rounds: 1, Unfinished: true})
	large := g.Key().Sign(nostr.Event{Kind: 1, Content: strings.Repeat("x", 100_000)})
	citing := game.GM.Sign(nostr.Event{Kind: 2601, CreatedAt: g.Now(), Content: fmt.Sprintf(`{"applied":[%q]}`, large.ID),
		Tags: nostr.Tags{{"state", "delta"}, game.Root(), {"seq", "2"}}})
	from := stored{holding(t, append(game.Stored(), large, citing)...), scanSteps}
	for total, want := range map[int]Omission{50_000: OmittedRecord, 200_000: OmittedNothing} {
		if log, ids := read(t, from, game, limits{total, total}); log.Omitted != want || slices.Contains(ids, idOf(large)) {
			t.Errorf("within %d bytes: got %v, omitted %q", total, ids, log.Omitted)
		}
	}
}

func BenchmarkRead1000Events(b *testing.B) {
	game := traffic.New(4, now).Game(traffic.GameOptions{Rounds: 112, Revisions: 3, NoStatus: true})
	view := holding(b, game.Stored()...)
	for b.Loop() {
		if log, err := Read(view, idOf(game.Start)); err != nil || len(log.Entries) < 1000 {
			b.Fatal(err)
		}
	}
}
