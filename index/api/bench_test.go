package api_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/index"
	"gamerelay/index/api"
	"gamerelay/index/puzzles/puzzlestest"
	"gamerelay/relay/blobs"
	"gamerelay/relay/store"
	"gamerelay/relay/store/storetest"
)

func benchmarkGet(b *testing.B, handler http.Handler, path string) {
	request := httptest.NewRequest(http.MethodGet, path, nil)
	for b.Loop() {
		response := httptest.NewRecorder()
		response.Body = nil
		if handler.ServeHTTP(response, request); response.Code != http.StatusOK {
			b.Fatal(response.Code)
		}
	}
}

func BenchmarkPuzzles(b *testing.B) {
	for _, size := range []int{20_000, 200_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			g := traffic.New(1, start)
			validators := g.Keys(3)
			s := storetest.Open(b, b.TempDir(), store.Options{Projections: index.Projections()})
			for batch := range slices.Chunk(puzzlestest.Corpus(g, size, validators), 500) {
				s.Add(batch...)
			}
			handler := api.New(api.Options{Store: s.Store})
			one := "validator=" + validators[0].Public
			three := one + "&validator=" + validators[1].Public + "&validator=" + validators[2].Public
			for _, c := range [][2]string{
				{"page", "?" + one},
				{"page-label", "?label=sanki:mate:2&" + one},
				{"page-rare-theme", "?game=sanki&theme=rare&" + one},
				{"page-3-validators", "?" + three},
				{"facets", "/facets?" + one},
				{"facets-3-validators", "/facets?" + three},
			} {
				b.Run(c[0], func(b *testing.B) { benchmarkGet(b, handler, "/api/v1/puzzles"+c[1]) })
			}
		})
	}
}

// BenchmarkSuite stores as many rule systems, sessions and ratings as its name says.
func BenchmarkSuite(b *testing.B) {
	for _, size := range []int{2_000, 20_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			g := traffic.New(1, start)
			player, authority := g.Key(), g.Key()
			rules, rating := g.RuleSystem(traffic.RuleSystemOptions{Work: traffic.NoWork}), eloRating(g, authority, player.Public, "1500")
			events := []*nostr.Event{g.ChallengePolicy(traffic.ChallengePolicyOptions{Player: player, Mode: "rating"})}
			for range size {
				copied, session := puzzlestest.Copy(g, rules), puzzlestest.Copy(g, rules)
				session.Kind, session.Tags = 3422, nostr.Tags{{"game", "sanki"}, {"e", copied.ID, "", "rules"}}
				events = append(events, copied, session, puzzlestest.Copy(g, rating))
			}
			s := storetest.Open(b, b.TempDir(), store.Options{Projections: index.Projections()})
			for batch := range slices.Chunk(events, 500) {
				s.Add(batch...)
			}
			folder, err := blobs.OpenFolder(b.TempDir())
			if err != nil {
				b.Fatal(err)
			}
			handler := api.New(api.Options{Store: s.Store, ModuleHeld: func(digest [32]byte) bool { return folder.Has(digest) }})
			for _, c := range [][2]string{
				{"rule-systems", "/rule-systems?game=sanki"},
				{"rating-outcome", fmt.Sprintf("/challenge-policies/%s?game=sanki&from=%[1]s&rating_authority=%s", player.Public, authority.Public)},
			} {
				b.Run(c[0], func(b *testing.B) { benchmarkGet(b, handler, "/api/v1"+c[1]) })
			}
		})
	}
}
