package games_test

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/index/games"
	"gamerelay/index/paging"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

func TestAnAbandonedRemovalDoesNotMisleadTheNextDelta(t *testing.T) {
	for _, removed := range []string{"delta", "end"} {
		t.Run(removed, func(t *testing.T) {
			w := newWorld(t, 1)
			start := w.start(w.ids.ID(), "lobby", 0, nostr.Tag{"p", w.ids.ID()})
			state := func(phase string, seq int) *nostr.Event {
				return w.state(start.PubKey, start.ID, phase, 0, fmt.Sprintf(`{"seq":%d}`, seq), nostr.Tag{"seq", fmt.Sprint(seq)})
			}
			target := state(removed, 9)
			w.Add(start, state("delta", 1), target)
			late, err := wire.FromNostr(state("delta", 2))
			w.must(err)
			abandoned := errors.New("abandoned")
			err = w.Update(func(tx *store.Tx) error {
				projection, _ := store.ProjectionOf[*games.Projection](&tx.View)
				_, err := tx.Remove(idOf(target))
				w.must(errors.Join(err, projection.Added(tx, late)))
				return abandoned
			})
			if !errors.Is(err, abandoned) {
				t.Fatal(err)
			}
			w.Add(state("delta", 5))
			w.read(func(view *store.View) {
				m, _ := w.held(view)
				w.compareCounts(view, m.games())
			})
			w.checkKeysDependOnlyOnEvents()
		})
	}
}

func TestSmallAndLargeEventsAreSummarizedAlike(t *testing.T) {
	for _, padding := range []int{0, 5000} {
		w := newWorld(t, 1)
		gm, ready, joined, game := w.ids.ID(), w.ids.ID(), w.ids.ID(), w.ids.ID()
		lobby := w.lobby(gm, "d", 0, nostr.Tag{"status", "open"}, nostr.Tag{"e", game}, nostr.Tag{"p", ready, "", "ready"}, nostr.Tag{"p", joined})
		lobby.Content = `{"name":"Friday","mode":"casual","min_players":2,"max_players":3}` + strings.Repeat(" ", padding)
		w.Add(lobby, w.event(gm, 32600, 5, lobby.Content, nostr.Tag{"d", "chess"}, nostr.Tag{"version", "1"}))
		w.read(func(view *store.View) {
			m, _ := w.held(view)
			lobbies, err := games.Lobbies(view, epoch, games.LobbyFilter{}, paging.Request{})
			w.must(err)
			same(w, "lobbies", lobbies.Items, []games.Lobby{{
				Event: m.at(32601, gm, "d").Packed, ID: "d", GM: keyOf(gm), Game: "chess", Version: "1", Name: "Friday", Mode: "casual",
				Status: "open", Joinable: true, MinPlayers: 2, MaxPlayers: 3, GameID: new(wire.ID(keyOf(game))),
				Seats: []games.Seat{{Player: keyOf(ready), Ready: true}, {Player: keyOf(joined)}},
			}})
			gms, err := games.GMs(view, games.GMFilter{}, paging.Request{})
			w.must(err)
			same(w, "GMs", gms.Items, []games.GM{{
				Announcement: m.at(32600, gm, "chess").Packed, GM: keyOf(gm), Game: "chess", Version: "1", Name: "Friday", LastSeen: epoch.Unix(),
			}})
		})
	}
}

func TestALateStartDoesNotGoThroughItsSeatsForEachDelta(t *testing.T) {
	const seats, deltas = 2000, 500
	w := newWorld(t, 1)
	var players nostr.Tags
	for range seats {
		players = append(players, nostr.Tag{"p", w.ids.ID()})
	}
	start := w.start(w.ids.ID(), "lobby", 0, players...)
	var early []*nostr.Event
	for seq := range deltas {
		early = append(early, w.state(start.PubKey, start.ID, "delta", 0, "", nostr.Tag{"seq", fmt.Sprint(seq)}, players[seq]))
	}
	w.Add(early...)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	w.Add(start)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > seats*deltas*uint64(len(wire.Key{})) {
		t.Errorf("the start allocated %d bytes, enough to copy every seat for every delta", allocated)
	}
}
