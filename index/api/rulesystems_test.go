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

func TestRuleSystems(t *testing.T) {
	s, digest := newSite(t), fmt.Sprintf("%064x", 1)
	older := s.RuleSystem(traffic.RuleSystemOptions{Digest: digest, CreatedAt: s.Now() - 1, Work: traffic.NoWork})
	newer := s.RuleSystem(traffic.RuleSystemOptions{Game: "chess", Work: traffic.NoWork})
	composition := s.Composition(traffic.CompositionOptions{Rules: older.ID, Work: traffic.NoWork})
	s.store.Add(composition, newer, older)
	type item struct {
		Event *nostr.Event `json:"rule_system"`
		Usage struct{ Compositions int }
	}

	first := get[list[item]](s, "/rule-systems?limit=1")
	wantSigned(t, first.Items[0].Event, newer)
	for _, query := range []string{"cursor=" + *first.Next, "game=sanki", "publisher=" + older.PubKey, "digest=" + digest, "abi=example.sanki.kernel-abi/1"} {
		if got := get[list[item]](s, "/rule-systems?"+query); len(got.Items) != 1 || got.Items[0].Event.ID != older.ID || got.Next != nil {
			t.Errorf("%s: %+v", query, got)
		}
	}
	if got := get[item](s, "/rule-systems/"+older.ID); got.Event.ID != older.ID || got.Usage.Compositions != 1 {
		t.Errorf("by id: %+v", got)
	}

	s.wantProblem("/rule-systems/"+composition.ID, http.StatusNotFound, "no rule system")
	s.wantProblem("/rule-systems/1", http.StatusBadRequest, `"id"`)
	s.wantProblem("/rule-systems?digest=abc", http.StatusBadRequest, `"digest"`)
	s.wantProblem("/rule-systems?abi=a+b", http.StatusBadRequest, `"abi"`)
	s.wantProblem("/rule-systems?game=chess&cursor="+*first.Next, http.StatusBadRequest, `"cursor"`)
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
			s := storetest.Open(b, b.TempDir(), store.Options{Rules: store.Rules{Projections: index.Projections()}})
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
				b.Run(c[0], func(b *testing.B) {
					request := httptest.NewRequest(http.MethodGet, "/api/v1"+c[1], nil)
					for b.Loop() {
						response := httptest.NewRecorder()
						response.Body = nil
						if handler.ServeHTTP(response, request); response.Code != http.StatusOK {
							b.Fatal(response.Code)
						}
					}
				})
			}
		})
	}
}
