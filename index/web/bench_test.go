package web_test

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/index"
	"gamerelay/index/api"
	"gamerelay/index/puzzles/puzzlestest"
	"gamerelay/index/web"
	"gamerelay/policies"
	"gamerelay/relay/store"
	"gamerelay/relay/store/storetest"
	"gamerelay/relay/wire"
)

// addGames stores n copies of a game's lobby and states under new ids, which is far cheaper than signing them.
// Of each ten, one is an open lobby, one is still running and eight have ended.
func addGames(s *storetest.Store, g *traffic.Generator, n int) {
	game := g.Game(traffic.GameOptions{Rounds: 3, Plaintext: true})
	events := slices.DeleteFunc(game.Stored(), func(e *nostr.Event) bool { return e.Kind == traffic.KindMessage })
	lengths := [10]int{slices.Index(events, game.Start), slices.Index(events, game.Rounds[1].Delta) + 1}
	var batch []*nostr.Event
	for i := range n {
		id, played := g.ID(), events
		if lengths[i%10] > 0 {
			played = events[:lengths[i%10]]
		}
		rename := strings.NewReplacer(game.ID, id, game.LobbyID, id[:32], game.Players[0].Public, g.ID(), game.Players[1].Public, g.ID())
		for _, event := range played {
			copied := puzzlestest.Copy(g, event)
			copied.CreatedAt, copied.Tags = event.CreatedAt-nostr.Timestamp(n-i), nil
			if event == game.Start {
				copied.ID = id
			}
			for _, tag := range event.Tags {
				copied.Tags = append(copied.Tags, slices.Concat(tag[:1], []string{rename.Replace(tag[1])}, tag[2:]))
			}
			batch = append(batch, copied)
		}
		if len(batch) > 500 || i == n-1 {
			s.Add(batch...)
			batch = nil
		}
	}
}

func pagesOf(b *testing.B, s *store.Store, now func() time.Time, validator traffic.Key) http.Handler {
	kinds, err := policies.ParseKinds("default")
	if err != nil {
		b.Fatal(err)
	}
	key, _ := wire.ParseKey(validator.Public)
	views := api.New(api.Options{Store: s})
	return web.New(web.Options{
		Store: s, Now: now, Log: slog.Default(), ModuleHeld: func([32]byte) bool { return false },
		Site: func() web.Site { return web.Site{Name: "bench", Kinds: kinds, Validators: []wire.Key{key}} },
		OpenAPI: func(context.Context) ([]byte, error) {
			answer := httptest.NewRecorder()
			views.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/api/v1/openapi.json", nil))
			return answer.Body.Bytes(), nil
		},
	})
}

// BenchmarkPages renders each page from a store of 100,000 compositions and 10,000 lobbies with their games.
func BenchmarkPages(b *testing.B) {
	now := func() time.Time { return time.Unix(1_800_000_000, 0) }
	g := traffic.New(1, now())
	s := storetest.Open(b, b.TempDir(), store.Options{Now: now, Rules: store.Rules{
		IsPermanent: policies.IsPermanent, IsGameLog: policies.IsGameLog, GameOf: policies.GameOf, Projections: index.Projections(),
	}})
	validators := g.Keys(3)
	short, long := g.Game(traffic.GameOptions{Rounds: 15}), g.Game(traffic.GameOptions{Rounds: 2000, Plaintext: true, NoStatus: true})
	corpus := puzzlestest.Corpus(g, 100_000, validators)
	for batch := range slices.Chunk(slices.Concat(corpus, short.Stored(), long.Stored()), 500) {
		s.Add(batch...)
	}
	addGames(s, g, 10_000)
	for range 20 {
		s.Add(g.RuleSystem(traffic.RuleSystemOptions{Work: traffic.NoWork}))
	}
	handler := pagesOf(b, s.Store, now, validators[0])
	for _, c := range [][2]string{
		{"home", "/"}, {"lobbies", "/lobbies"}, {"games", "/games"},
		{"game-15-rounds-audited", "/games/" + short.ID}, {"game-2000-rounds", "/games/" + long.ID},
		{"puzzles", "/puzzles"}, {"puzzle", "/puzzles/" + corpus[0].ID + "?step=1"},
		{"rule-systems", "/rule-systems"}, {"docs", "/docs"},
	} {
		b.Run(c[0], func(b *testing.B) {
			request := httptest.NewRequest(http.MethodGet, c[1], nil)
			for b.Loop() {
				response := httptest.NewRecorder()
				response.Body = nil
				if handler.ServeHTTP(response, request); response.Code != http.StatusOK {
					b.Fatal(response.Code)
				}
			}
		})
	}
}
