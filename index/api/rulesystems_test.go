package api_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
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
