package games_test

import (
	"encoding/json/v2"
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/index/games"
	"gamerelay/index/paging"
	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

var seeds = flag.Uint64("seeds", 4, "how many random worlds to check")

func TestAgainstTheModel(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w := newWorld(t, seed)
			c := cast{[]string{w.ids.ID(), w.ids.ID()}, []string{w.ids.ID(), w.ids.ID(), w.ids.ID(), w.ids.ID()}}
			events := w.randomEvents(c)
			// Some come twice, so that what the operator has removed returns.
			for batch := range slices.Chunk(shuffled(w, append(shuffled(w, events)[:30], events...)), 8) {
				w.Add(batch...)
				w.removeOne(pick(w, events...), w.random.IntN(3) == 0)
				w.clock.Advance(pick(w, 0, 0, time.Second, 3*time.Hour))
				w.read(func(view *store.View) { w.compare(view, c) })
			}
			w.checkKeysDependOnlyOnEvents()
		})
	}
}

// removeOne acts as the operator, in a transaction that may then be abandoned.
func (w *world) removeOne(event *nostr.Event, abandon bool) {
	abandoned := errors.New("abandoned")
	err := w.Update(func(tx *store.Tx) error {
		if _, err := tx.Remove(idOf(event)); err != nil || !abandon {
			return err
		}
		return abandoned
	})
	if !errors.Is(err, abandoned) {
		w.must(err)
	}
}

func (w *world) held(view *store.View) (m model, seen map[wire.Key]int64) {
	seen = map[wire.Key]int64{}
	w.must(view.Each(wire.Everything(), func(record store.Record) bool {
		if m = append(m, slices.Clone(record.Packed).Unpack()); record.Kind() != wire.KindDeletion {
			seen[record.Author()] = max(seen[record.Author()], min(record.CreatedAt(), record.Received.Unix()))
		}
		return true
	}))
	return m, seen
}

// same compares as JSON, where a nil list and an empty one are alike.
func same[T any](w *world, what string, got, want T) {
	w.t.Helper()
	asBytes := json.WithMarshalers(json.MarshalFunc(func(event wire.Packed) ([]byte, error) { return json.Marshal([]byte(event)) }))
	gotText, err := json.Marshal(got, asBytes)
	w.must(err)
	wantText, err := json.Marshal(want, asBytes)
	if w.must(err); !slices.Equal(gotText, wantText) {
		w.t.Fatalf("%s:\n got %.3000s\nwant %.3000s", what, gotText, wantText)
	}
}

func (w *world) compare(view *store.View, c cast) {
	m, seen := w.held(view)
	all := m.games()
	w.compareCounts(view, all)
	for range 3 {
		w.compareGames(view, c, all)
		w.compareLobbies(view, c, m, all)
		w.compareGMs(view, c, m, seen)
	}
}

func (w *world) maybeKey(keys []string) *wire.Key {
	return pick(w, nil, nil, new(keyOf(pick(w, keys...))))
}

func (w *world) compareGames(view *store.View, c cast, all []games.Game) {
	f := games.Filter{
		Game: pick(w, "", "", "go"), GM: w.maybeKey(c.gms), Player: w.maybeKey(c.players),
		Status: pick(w, append(games.Statuses(), "", "", "")...),
	}
	player := keyOf(pick(w, c.players...))
	var listed, waiting []games.Game
	for _, g := range all {
		if g.Listed && allowsText(f.Game, g.Game) && allows(f.GM, g.GM) && allowsText(f.Status, g.Status) &&
			(f.Player == nil || slices.Contains(g.Players, *f.Player)) {
			listed = append(listed, g)
		}
		if slices.Contains(g.Awaiting, player) {
			waiting = append(waiting, g)
		}
	}
	same(w, fmt.Sprintf("games %+v", f), walkAll(w, pick(w, 1, 3, 100), func(r paging.Request) (paging.Page[games.Game], error) {
		return games.List(view, f, r)
	}), listed)
	same(w, "turns", walkAll(w, pick(w, 1, 100), func(r paging.Request) (paging.Page[games.Game], error) {
		return games.Turns(view, player, r)
	}), waiting)
}

func (w *world) compareCounts(view *store.View, all []games.Game) {
	tally := map[games.Status]int64{}
	for _, want := range all {
		got, err := games.Get(view, want.ID)
		w.must(err)
		same(w, "game", got, &want)
		running, err := games.Running(view, want.ID)
		w.must(err)
		same(w, "running", running, want.Status == games.Active)
		tally[want.Status]++
	}
	counts, err := games.Count(view)
	w.must(err)
	same(w, "counts", counts, games.Counts{Active: tally[games.Active], Ended: tally[games.Ended], Aborted: tally[games.Aborted]})
}

func (w *world) compareLobbies(view *store.View, c cast, m model, all []games.Game) {
	f := pick(w, games.LobbyFilter{}, games.LobbyFilter{Status: "open"}, games.LobbyFilter{Game: "go", Version: "2"})
	f.GM, f.Joinable = w.maybeKey(c.gms), pick(w, nil, nil, new(true), new(false))
	var got []string
	for _, lobby := range walkAll(w, pick(w, 1, 2, 100), func(r paging.Request) (paging.Page[games.Lobby], error) {
		return games.Lobbies(view, w.clock.Now(), f, r)
	}) {
		got = append(got, lobby.Event.ID().String()+strconv.FormatBool(lobby.Joinable))
	}
	want := m.lobbies(all, w.clock.Now().Unix(), f)
	same(w, fmt.Sprintf("lobbies %+v", f), slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
}

func (w *world) compareGMs(view *store.View, c cast, m model, seen map[wire.Key]int64) {
	f := games.GMFilter{Game: pick(w, "", "go"), Version: pick(w, "", "", "2"), GM: w.maybeKey(c.gms)}
	var got, want []string
	for _, gm := range walkAll(w, pick(w, 1, 100), func(r paging.Request) (paging.Page[games.GM], error) { return games.GMs(view, f, r) }) {
		got = append(got, fmt.Sprint(gm.Announcement.ID(), gm.LastSeen))
	}
	for _, e := range m {
		if e.Kind == 32600 && allowsText(f.Game, value(e, "d")) && allowsText(f.Version, value(e, "version")) && allows(f.GM, keyOf(e.PubKey)) {
			want = append(want, fmt.Sprint(e.Packed.ID(), seen[keyOf(e.PubKey)]))
		}
	}
	same(w, fmt.Sprintf("GMs %+v", f), slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
}

func (w *world) viewKeys() map[string]string {
	keys := map[string]string{}
	w.read(func(view *store.View) {
		w.must(view.Scan(kv.Range{Prefix: []byte{store.ViewSpace}}, func(key, value []byte) bool {
			keys[string(key)] = string(value)
			return true
		}))
	})
	return keys
}

// checkKeysDependOnlyOnEvents rebuilds the view beside the held events, then adds
// those to an empty store, both in a new order, and last removes them all.
func (w *world) checkKeysDependOnlyOnEvents() {
	var m model
	w.read(func(view *store.View) { m, _ = w.held(view) })
	m = m.where(func(e *wire.Event) bool { return e.Kind != wire.KindDeletion })
	want := w.viewKeys()
	w.must(w.Update(func(tx *store.Tx) (err error) {
		for key := range want {
			tx.Delete([]byte(key))
		}
		projection := games.NewProjection()
		for _, e := range shuffled(w, m) {
			err = errors.Join(err, projection.Added(tx, e))
		}
		return err
	}))
	fresh := newWorld(w.t, 0)
	for _, e := range shuffled(w, m) {
		fresh.Add(&e.Event)
	}
	if !maps.Equal(w.viewKeys(), want) || !maps.Equal(fresh.viewKeys(), want) {
		w.t.Fatalf("%d keys, but others after a rebuild (%d) or in another order (%d)", len(want), len(w.viewKeys()), len(fresh.viewKeys()))
	}
	for _, e := range shuffled(w, m) {
		fresh.removeOne(&e.Event, false)
	}
	if left := fresh.viewKeys(); len(left) > 0 {
		w.t.Fatalf("keys outlive the events: %q", slices.Collect(maps.Keys(left)))
	}
}
