package api_test

import (
	"fmt"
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
	"gamerelay/policies"
	"gamerelay/relay/store"
	"gamerelay/relay/store/storetest"
	"gamerelay/relay/wire"
)

// copyGame gives a game's events new ids, a new lobby and another GM, which is far cheaper than signing new ones.
func copyGame(g *traffic.Generator, game traffic.Game, events []*nostr.Event, gm string, ago int) (copies []*nostr.Event) {
	id, lobby := g.ID(), g.ID()[:40]
	renamed := map[string]string{
		game.ID: id, game.LobbyID: lobby, game.GM.Public: gm,
		"32601:" + game.GM.Public + ":" + game.LobbyID: "32601:" + gm + ":" + lobby,
	}
	for _, event := range events {
		c := *event
		c.ID, c.CreatedAt, c.Tags = g.ID(), c.CreatedAt-nostr.Timestamp(ago), nil
		if event == game.Start {
			c.ID = id
		}
		if c.PubKey == game.GM.Public {
			c.PubKey = gm
		}
		for _, t := range event.Tags {
			if name, found := renamed[t[1]]; found {
				t = slices.Concat(t[:1], []string{name}, t[2:])
			}
			c.Tags = append(c.Tags, t)
		}
		copies = append(copies, &c)
	}
	return copies
}

func benchNow() time.Time { return start }

func openGameStore(b *testing.B, projections []store.Projection) *storetest.Store {
	return storetest.Open(b, b.TempDir(), store.Options{Now: benchNow, Rules: store.Rules{
		IsPermanent: policies.IsPermanent, IsGameLog: policies.IsGameLog, GameOf: policies.GameOf, Projections: projections,
	}})
}

// BenchmarkGames spreads its games over 100 GMs and a week. Of each ten, one
// never leaves its open lobby, one is still running and eight have ended.
func BenchmarkGames(b *testing.B) {
	for _, size := range []int{1_000, 10_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			g, s := traffic.New(1, start), openGameStore(b, index.Projections())
			game, gms := g.Game(traffic.GameOptions{Rounds: 3}), g.Keys(100)
			events := slices.DeleteFunc(game.Stored(), func(e *nostr.Event) bool { return e.Kind == traffic.KindMessage })
			var batch []*nostr.Event
			for i := range size {
				played, ago := events, (size-i)*7*86400/size
				switch i % 10 {
				case 0:
					played, ago = events[:slices.Index(events, game.Start)], ago/8
				case 1:
					played = events[:slices.Index(events, game.Rounds[1].Delta)+1]
				}
				if batch = append(batch, copyGame(g, game, played, gms[i/10%len(gms)].Public, ago)...); i%10 == 9 {
					s.Add(batch...)
					batch = nil
				}
			}
			handler := api.New(api.Options{Store: s.Store, Now: benchNow})
			for _, c := range [][2]string{
				{"games", "/games"}, {"active", "/games?status=active"}, {"player", "/games?player=" + game.Players[0].Public},
				{"turns", "/players/" + game.Players[0].Public + "/turns"},
				{"lobbies", "/lobbies"}, {"joinable", "/lobbies?joinable=true"}, {"gms", "/gms"},
			} {
				b.Run(c[0], func(b *testing.B) { benchmarkFullPage(b, handler, c[1]) })
			}
		})
	}
}

func benchmarkFullPage(b *testing.B, handler http.Handler, path string) {
	request, first := httptest.NewRequest(http.MethodGet, "/api/v1"+path, nil), httptest.NewRecorder()
	if handler.ServeHTTP(first, request); strings.Count(first.Body.String(), `"gm":`) != 100 {
		b.Fatalf("not a full page: %.200s", first.Body)
	}
	var took []time.Duration
	for b.Loop() {
		response, began := httptest.NewRecorder(), time.Now()
		response.Body = nil
		handler.ServeHTTP(response, request)
		took = append(took, time.Since(began))
	}
	slices.Sort(took)
	b.ReportMetric(float64(took[len(took)/2].Microseconds()), "p50-µs")
}

// BenchmarkGameWrites shows what the views cost the writer, in commits of one whole game of 30 rounds.
func BenchmarkGameWrites(b *testing.B) {
	for _, projections := range [][]store.Projection{nil, index.Projections()} {
		b.Run(fmt.Sprintf("views=%t", projections != nil), func(b *testing.B) {
			g, s := traffic.New(1, start), openGameStore(b, projections)
			game := g.Game(traffic.GameOptions{Rounds: 30})
			events := game.Stored()
			for b.Loop() {
				b.StopTimer()
				var writes []*store.Write
				for _, event := range copyGame(g, game, events, game.GM.Public, 0) {
					packed, err := wire.FromNostr(event)
					if err != nil {
						b.Fatal(err)
					}
					writes = append(writes, &store.Write{Event: packed})
				}
				b.StartTimer()
				s.Apply(writes...)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(events)), "ns/event")
		})
	}
}
