package node_test

import (
	"fmt"
	"testing"
	"time"

	"gamerelay/bench/traffic"
	"gamerelay/cmd/gamerelay/node/nodetest"
	"gamerelay/relay/client"
)

func headFilter(game traffic.Game) string {
	return fmt.Sprintf(`{"kinds":[32602],"authors":[%q],"#d":[%q]}`, game.GM.Public, game.ID)
}

// askEarly opens a subscription to the head of a game that has just started, and checks that its EOSE is held.
func askEarly(t *testing.T, r *nodetest.Relay, game traffic.Game) *nodetest.Client {
	t.Helper()
	player := r.Connect()
	player.Accepts(game.Start)
	player.Say(`["REQ","head",`+headFilter(game)+`]`, `["REQ","later",{"kinds":[99999]}]`)
	if first := player.Hear(); first.Subscription != "later" {
		t.Fatalf("the EOSE was not held: %+v", first)
	}
	return player
}

func TestEOSEWaitsForTheFirstHead(t *testing.T) {
	r := nodetest.Start(t)
	game := r.Traffic.Game(traffic.GameOptions{Seconds: 200}) // so the start is dated long before it arrives
	player := askEarly(t, r, game)
	r.Time.Advance(499 * time.Millisecond)
	r.Connect().Accepts(game.Head)
	if first, second := player.Hear(), player.Hear(); first.Type != "EVENT" ||
		string(client.EventID(first.Event)) != game.Head.ID || second.Type != "EOSE" {
		t.Errorf("got %s, then %s", first.Type, second.Type)
	}
}

func TestEOSEWaitsHalfASecondAtMost(t *testing.T) {
	r := nodetest.Start(t)
	player := askEarly(t, r, r.Traffic.Game(traffic.GameOptions{}))
	r.Time.Advance(500 * time.Millisecond)
	if message := player.Hear(); message.Type != "EOSE" || message.Subscription != "head" {
		t.Errorf("got %+v", message)
	}
}

func TestEOSEWaitsForNothingElse(t *testing.T) {
	r := nodetest.Start(t)
	all := r.Traffic.Games(5, traffic.GameOptions{Rounds: 1})
	old, fresh, headed, ended, unknown := all[0], all[1], all[2], all[3], all[4]
	c := r.Connect()
	c.Accepts(old.Start)
	r.Time.Advance(5 * time.Second)
	c.Accepts(fresh.Start, headed.Start, headed.Head, ended.Start, ended.End)
	for _, filter := range []string{
		headFilter(old), headFilter(headed), headFilter(ended), headFilter(unknown), `{"kinds":[32602]}`,
		fmt.Sprintf(`{"kinds":[32602],"authors":[%q],"#d":[%q]}`, old.GM.Public, fresh.ID),
		fmt.Sprintf(`{"kinds":[2601,21601],"#e":[%q]}`, fresh.ID),
	} {
		c.Say(`["REQ","asked",`+filter+`]`, `["REQ","later",{"kinds":[99999]}]`)
		var order []string
		for len(order) < 2 {
			if message := c.Hear(); message.Type == "EOSE" {
				if order = append(order, message.Subscription); order[0] != "asked" {
					t.Fatalf("the EOSE of %s was held", filter)
				}
			}
		}
	}
}
