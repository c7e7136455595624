package demo

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/cmd/gamerelay/node/nodetest"
	"gamerelay/protocol/nipgm"
)

func TestGMRefusesWhatBreaksTheRules(t *testing.T) {
	relay := nodetest.Start(t)
	ctx, stop := context.WithCancel(context.Background())
	at, keys := venue{relay.URL, relay.Time}, relay.Traffic.Keys(5)
	master := must(connectGM(ctx, at, keys[0], []string{keys[1].Public, keys[2].Public, keys[3].Public}))
	done := make(chan error, 1)
	go func() { done <- master.run(ctx) }()
	t.Cleanup(func() {
		stopped := len(done) > 0
		stop()
		if err := <-done; stopped {
			t.Errorf("the GM gave up: %v", err)
		}
	})

	// The test plays for these, and they hear only the GM's responses and states.
	player := func(key traffic.Key) *bot {
		p := must(at.connect(ctx, key, "Test Bot", "", fmt.Sprintf(`{"kinds":[2600,2601],"#p":[%q]}`, key.Public)))
		return &bot{peer: p, place: place{table: tables[0], gm: keys[0].Public}}
	}
	host, guest, late, stranger := player(keys[1]), player(keys[2]), player(keys[3]), player(keys[4])
	sent := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	answered := func(b *bot, reason string, err error) {
		t.Helper()
		sent(err)
		if got := decode[response](t, must(b.hear()).Content); got.Reason != reason || (got.Status == "accepted") != (reason == "") {
			t.Fatalf("got %+v, want the reason %q", got, reason)
		}
	}
	ask := func(b *bot, action nipgm.Action, reason string) {
		t.Helper()
		relay.Time.Advance(time.Second) // or a repeated request would be a duplicate
		answered(b, reason, b.tell(ctx, action, "", addressTag(nipgm.KindLobby, b.gm, "goofspiel-1")))
	}
	ask(guest, nipgm.ActionJoin, "lobby_not_open")
	answered(host, "", host.createIfHost(ctx))
	ask(stranger, nipgm.ActionJoin, "demo_bots_only")
	ask(guest, nipgm.ActionReady, "not_seated")
	ask(guest, nipgm.ActionJoin, "")
	ask(late, nipgm.ActionJoin, "lobby_full")
	ask(host, nipgm.ActionReady, "")
	ask(guest, nipgm.ActionReady, "")

	game := must(host.hear()).ID
	bidding := func(seq int, prev string, card int) move {
		return move{Seq: seq, Prev: prev, Final: true, play: play{"bid", bid{card}}}
	}
	answered(host, "illegal_move", host.sendMove(ctx, game, bidding(1, game, cards+1)))
	answered(host, "stale_move", host.sendMove(ctx, game, bidding(2, game, 3)))
	answered(host, "unreadable", host.tell(ctx, nipgm.ActionMove, toJSON(bidding(1, game, 3)), rootTag(game), nostr.Tag{"ephemeral", host.key.Public}))
	answered(late, "not_seated", late.sendMove(ctx, game, bidding(1, game, 3)))
	sent(host.sendMove(ctx, game, bidding(1, game, 3)))
	answered(host, "one_final_bid_a_round", host.sendMove(ctx, game, bidding(1, game, 7)))
	sent(guest.sendMove(ctx, game, bidding(1, game, 5)))

	closed := must(host.hear())
	if round := decode[delta](t, closed.Content); round.Applied[0].Move.Data.Card != 3 || round.Patch.Scores[1] == 0 {
		t.Fatalf("the bids were 3 and 5, but the delta is %s", closed.Content)
	}
	answered(host, "illegal_move", host.sendMove(ctx, game, bidding(2, closed.ID, 3)))
}
