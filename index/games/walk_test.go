package games_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/index/games"
	"gamerelay/index/paging"
	"gamerelay/relay/store"
)

func TestAWalkMeetsEachLobbyOnceThroughRewrites(t *testing.T) {
	w := newWorld(t, 1)
	gm, open := w.ids.ID(), nostr.Tag{"status", "open"}
	const lobbies = 40
	for i := range lobbies {
		w.Add(w.lobby(gm, fmt.Sprint(i), day-1, open))
	}
	ago, met := day-1, map[string]bool{}
	items := walkAll(w, 3, func(request paging.Request) (page paging.Page[games.Lobby], err error) {
		ago -= 2 * hour // so that lobbies change shelves
		for range 10 {
			w.Add(w.lobby(gm, fmt.Sprint(w.random.IntN(lobbies)), ago, open))
		}
		w.read(func(view *store.View) { page, err = games.Lobbies(view, epoch, games.LobbyFilter{}, request) })
		return page, err
	})
	for _, lobby := range items {
		met[lobby.ID] = true
	}
	if len(items) != lobbies || len(met) != lobbies {
		t.Errorf("%d items, %d of them different", len(items), len(met))
	}
}

func TestLargeGamesGiveAShortPageAndACursor(t *testing.T) {
	w := newWorld(t, 1)
	gm, player := w.ids.ID(), nostr.Tag{"p", w.ids.ID()}
	w.Add(w.lobby(gm, "lobby", 0))
	const count = 20
	for range count {
		start := w.start(gm, "lobby", 0, player)
		start.Content = strings.Repeat("x", 500_000)
		w.Add(start)
	}
	w.read(func(view *store.View) {
		list := func(request paging.Request) (paging.Page[games.Game], error) {
			return games.List(view, games.Filter{}, request)
		}
		if first, err := list(paging.Request{}); err != nil || len(first.Items) == count || first.Next == "" {
			t.Errorf("the first page has %d games and cursor %q (%v)", len(first.Items), first.Next, err)
		}
		if all := walkAll(w, 100, list); len(all) != count {
			t.Errorf("got %d games", len(all))
		}
	})
}

func TestDeltasAddABoundedNumberOfPlayers(t *testing.T) {
	w := newWorld(t, 1)
	start := w.start(w.ids.ID(), "lobby", 0, nostr.Tag{"p", w.ids.ID()})
	w.Add(start)
	for seq := range 3 {
		tags := nostr.Tags{{"seq", fmt.Sprint(seq)}}
		for range 200 {
			tags = append(tags, nostr.Tag{"p", w.ids.ID()})
		}
		w.Add(w.state(start.PubKey, start.ID, "delta", 0, "", tags...))
	}
	w.read(func(view *store.View) {
		game, err := games.Get(view, idOf(start))
		if w.must(err); len(game.Players) != 1+256 || len(game.Awaiting) != 200 {
			t.Errorf("%d players, %d awaited", len(game.Players), len(game.Awaiting))
		}
	})
	w.checkKeysDependOnlyOnEvents()
}
