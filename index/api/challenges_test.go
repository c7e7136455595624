package api_test

import (
	"net/http"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
)

func eloRating(g *traffic.Generator, authority traffic.Key, player, elo string) *nostr.Event {
	return authority.Sign(nostr.Event{Kind: 3426, CreatedAt: g.Now(), Tags: nostr.Tags{
		{"e", g.ID(), "", "duel"}, {"p", player}, {"game", "sanki"}, {"score", "1"}, {"elo_pre", "1500"}, {"elo_post", elo}, {"k_factor", "32"},
	}})
}

func TestChallengePolicies(t *testing.T) {
	s := newSite(t)
	player, challenger, authority := s.Key(), s.Key(), s.Key()
	path := "/challenge-policies/" + player.Public + "?game=sanki"
	if got := string(s.do(http.MethodGet, path).body); got != `{"mode":"everyone","max_delta":null,"source":"default","event":null}`+"\n" {
		t.Errorf("with no policy: %s", got)
	}

	policy := s.ChallengePolicy(traffic.ChallengePolicyOptions{Player: player, Mode: "rating"})
	theirs := eloRating(s.Generator, authority, challenger.Public, "1700")
	s.store.Add(policy, theirs, eloRating(s.Generator, authority, player.Public, "1516.5"))
	type advice struct {
		Mode, Source, Outcome, Reason string
		MaxDelta                      int `json:"max_delta"`
		Event                         *nostr.Event
		ChallengerRating              struct{ Event *nostr.Event } `json:"challenger_rating"`
	}
	path += "&from=" + challenger.Public
	if got := get[advice](s, path); got.Outcome != "unknown" || got.Reason != "rating_authority_needed" {
		t.Errorf("with no authority: %+v", got)
	}
	got := get[advice](s, path+"&rating_authority="+authority.Public)
	if got.Mode != "rating" || got.MaxDelta != 200 || got.Source != "game" || got.Outcome != "accepted" {
		t.Errorf("got %+v", got)
	}
	wantSigned(t, got.Event, policy)
	wantSigned(t, got.ChallengerRating.Event, theirs)

	s.wantProblem("/challenge-policies/alice", http.StatusBadRequest, `"key"`)
	s.wantProblem(path+"&rating_authority=elo", http.StatusBadRequest, `"rating_authority"`)
	s.wantProblem(path+"&variant=ogi", http.StatusBadRequest, `"variant"`)
}
