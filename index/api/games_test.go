package api_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
)

type gameItem struct {
	ID, GM, Game, Status, Lobby string
	Listed                      bool
	Players, Awaiting           []string
	Seq                         int
	Result                      json.RawMessage
	Start, Head, End            *nostr.Event
}

func (s *site) wantGames(path string, want ...traffic.Game) {
	s.t.Helper()
	items := get[list[gameItem]](s, path).Items
	if items == nil || !slices.EqualFunc(items, want, func(item gameItem, game traffic.Game) bool { return item.ID == game.ID }) {
		s.t.Errorf("%s: got %d games, want %d in order: %+v", path, len(items), len(want), items)
	}
}

func TestGames(t *testing.T) {
	s := newSite(t)
	players := s.Keys(2)
	ended := s.Game(traffic.GameOptions{Players: players, Seconds: 30})
	active := s.Game(traffic.GameOptions{Players: players, Seconds: 20, Unfinished: true, Module: "org.example.go"})
	private := s.Game(traffic.GameOptions{Players: players, Seconds: 15, Unfinished: true, Private: true})
	casual := s.Game(traffic.GameOptions{Seconds: 10, Unfinished: true, Casual: true, Rounds: 5, HeadEvery: 2})
	s.store.Add(slices.Concat(ended.Stored(), active.Stored(), private.Stored(), casual.Stored())...)

	s.wantGames("/games", casual, active, ended)
	s.wantGames("/games?status=active", casual, active)
	s.wantGames("/games?status=aborted")
	s.wantGames("/games?game=org.example.go", active)
	s.wantGames("/games?gm=" + private.GM.Public)
	s.wantGames("/games?status=ended&player="+players[1].Public, ended)
	s.wantGames("/players/"+players[0].Public+"/turns", private, active)
	s.wantGames("/players/" + casual.Players[0].Public + "/turns")

	got := get[gameItem](s, "/games/"+ended.ID)
	if got.Status != "ended" || got.Seq != 6 || got.GM != ended.GM.Public || !got.Listed || got.Awaiting == nil || len(got.Awaiting) > 0 ||
		!slices.Equal(got.Players, []string{players[0].Public, players[1].Public}) ||
		!strings.HasPrefix(ended.End.Content, fmt.Sprintf(`{"result":%s,`, got.Result)) {
		t.Errorf("ended game: %+v", got)
	}
	wantSigned(t, got.Start, ended.Start)
	wantSigned(t, got.Head, ended.Head)
	wantSigned(t, got.End, ended.End)
	if got := get[gameItem](s, "/games/"+private.ID); got.Listed || len(got.Awaiting) != 2 || got.End != nil || string(got.Result) != "null" {
		t.Errorf("private game: %+v", got)
	}
	if got := get[gameItem](s, "/games/"+casual.ID); got.Seq != 4 || len(got.Awaiting) != 0 {
		t.Errorf("casual game: %+v", got)
	}

	cursor := *get[list[gameItem]](s, "/games?limit=2").Next
	s.wantGames("/games?cursor="+cursor, ended)
	s.wantProblem("/games?status=ended&cursor="+cursor, http.StatusBadRequest, `"cursor"`)
	s.wantProblem("/games?status=over", http.StatusBadRequest, "active, ended, aborted")
	s.wantProblem("/games/"+ended.End.ID, http.StatusNotFound, "no game")
	s.wantProblem("/games/12", http.StatusBadRequest, `"id"`)
	s.wantProblem("/players/bob/turns", http.StatusBadRequest, `"key"`)
}

func TestAnUnusableResultSpoilsNoPage(t *testing.T) {
	s := newSite(t)
	contents := []string{
		`not JSON`, `{"result":{"a":1,"a":2}}`, `{"result":"\ud800"}`, `{"result":"` + strings.Repeat("x", 20_000) + `"}`,
		`{"result":` + strings.Repeat("[", 2000) + strings.Repeat("]", 2000) + `}`,
	}
	for _, content := range contents {
		game := s.Game(traffic.GameOptions{Rounds: 1})
		s.store.Add(game.Lobby, game.Start, game.GM.Sign(nostr.Event{Kind: traffic.KindState, Tags: game.End.Tags, Content: content}))
	}
	items := get[list[gameItem]](s, "/games?status=ended").Items
	for _, item := range items {
		if string(item.Result) != "null" || !slices.Contains(contents, item.End.Content) {
			t.Errorf("result %.80s of %.80s", item.Result, item.End.Content)
		}
	}
	if len(items) != len(contents) {
		t.Errorf("got %d games", len(items))
	}
}

func TestLobbies(t *testing.T) {
	s := newSite(t)
	type item struct {
		Lobby    *nostr.Event
		Joinable bool
		Seats    []struct{ Ready bool }
	}
	want := func(query string, lobbies ...*nostr.Event) []item {
		t.Helper()
		items := get[list[item]](s, "/lobbies"+query).Items
		if !slices.EqualFunc(items, lobbies, func(i item, lobby *nostr.Event) bool { return i.Lobby.ID == lobby.ID }) {
			t.Fatalf("%s: got %+v, want %v", query, items, lobbies)
		}
		return items
	}
	game := s.Game(traffic.GameOptions{})
	versions := slices.DeleteFunc(game.Stored(), func(e *nostr.Event) bool { return e.Kind != traffic.KindLobby })
	s.store.Add(s.Game(traffic.GameOptions{Private: true, Unfinished: true}).Stored()...)
	s.store.Add(versions[2])
	if open := want("?joinable=true&status=open&version=1.0.0&gm="+game.GM.Public, versions[2])[0]; !open.Joinable ||
		len(open.Seats) != 2 || !open.Seats[0].Ready || open.Seats[1].Ready {
		t.Errorf("open lobby: %+v", open)
	}
	want("?version=2.0.0")
	s.clock.Advance(25 * time.Hour)
	want("")

	s.store.Add(game.Start, game.Lobby)
	want("?joinable=false", game.Lobby)
	want("?joinable=true")
	s.store.Add(game.End)
	want("")
	s.wantProblem("/lobbies?joinable=yes", http.StatusBadRequest, "true or false")
}

func TestGMsAreLastSeenWhenTheyLastActed(t *testing.T) {
	s := newSite(t)
	game := s.Game(traffic.GameOptions{})
	wantSeen := func(want time.Time) {
		t.Helper()
		items := get[list[struct {
			Announcement *nostr.Event
			LastSeen     int64 `json:"last_seen"`
		}]](s, "/gms?game="+traffic.DefaultModule).Items
		if len(items) != 1 || items[0].LastSeen != want.Unix() {
			t.Fatalf("got %+v, want %d", items, want.Unix())
		}
		wantSigned(t, items[0].Announcement, game.Events[0])
	}
	s.store.Add(game.Events[0])
	wantSeen(game.Events[0].CreatedAt.Time())

	for i := range 10 {
		tags := nostr.Tags{{"d", fmt.Sprint(i)}, {"game", "g"}, {"version", "1"}}
		s.store.Add(game.GM.Sign(nostr.Event{Kind: traffic.KindLobby, CreatedAt: s.Now() + 80_000, Tags: tags}))
	}
	s.clock.Advance(time.Hour)
	wantSeen(start)
	s.store.Add(game.Stored()...) // a replay
	wantSeen(start)
	s.store.Add(game.GM.Sign(nostr.Event{Kind: traffic.KindState, CreatedAt: s.Now() + 3599, Tags: game.End.Tags}))
	wantSeen(start.Add(3599 * time.Second))
}
