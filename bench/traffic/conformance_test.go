package traffic_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"
	"github.com/nbd-wtf/go-nostr/nip13"

	"gamerelay/bench/traffic"
	"gamerelay/policies"
	"gamerelay/protocol/sashite"
)

func TestEverythingPassesTheDefaultPolicies(t *testing.T) {
	g := traffic.New(1, now)
	rules := g.RuleSystem(traffic.RuleSystemOptions{})
	events := []*nostr.Event{
		rules,
		g.Composition(traffic.CompositionOptions{}),
		g.Composition(traffic.CompositionOptions{Objective: "draw", Moves: 12, Validators: g.Keys(2), Rules: rules.ID}),
		g.ChallengePolicy(traffic.ChallengePolicyOptions{}),
		g.ChallengePolicy(traffic.ChallengePolicyOptions{Game: "*", Mode: "rating"}),
	}
	for _, options := range []traffic.GameOptions{{Revisions: 2}, {Casual: true, Private: true}, {Plaintext: true, Seats: 6}} {
		events = append(events, g.Game(options).Events...)
	}
	held := map[string]*nostr.Event{}
	find := func(_ context.Context, id string) (*nostr.Event, error) { return held[id], nil }
	for _, event := range events {
		checkSigned(t, event)
		for _, policy := range []policies.RejectEvent{
			policies.Conforming,
			policies.ClockWindow(func() time.Time { return now }, policies.DefaultWindow),
			policies.ProofOfWork(policies.DefaultMinPoW, nil),
			policies.OnlyTheGM(find),
			policies.RulesMatchGame(find),
		} {
			if reject, reason := policy(t.Context(), event); reject {
				t.Errorf("%s: %s", reason, event)
			}
		}
		held[event.ID] = event
	}
}

func TestVerdictsConform(t *testing.T) {
	g := traffic.New(1, now)
	composition := g.Composition(traffic.CompositionOptions{Work: traffic.NoWork})
	for _, options := range []traffic.VerdictOptions{{}, {Verdict: "depth_mismatch"}, {Themes: []string{"quiet-key", "drop-mate"}}} {
		verdict := g.Verdict(composition, options)
		checkSigned(t, verdict)
		if _, err := sashite.ParseValidation(verdict); err != nil || !slices.Equal(values(verdict, "l"), options.Themes) {
			t.Errorf("%v: %s", err, verdict)
		}
	}
}

func TestMiningAgainReplacesTheNonceInACopy(t *testing.T) {
	key := traffic.NamedKey("composer")
	first := traffic.New(1, now).Composition(traffic.CompositionOptions{Composer: key, Work: traffic.NoWork})
	second := key.Mine(*first, 8)
	checkSigned(t, first)
	checkSigned(t, second)
	if len(values(second, "nonce")) != 1 || nip13.CommittedDifficulty(second) != 8 {
		t.Errorf("want one nonce that meets 8 bits: %s", second)
	}
}
