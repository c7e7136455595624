package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/cmd/gamerelay/node/nodetest"
)

func expectCount(t *testing.T, c *nodetest.Client, want int, filters ...string) {
	t.Helper()
	c.Say(`["COUNT","n",` + strings.Join(filters, ",") + `]`)
	if got := c.Hear(); string(got.Raw) != fmt.Sprintf(`["COUNT","n",{"count":%d}]`, want) {
		t.Errorf("%v: got %s, want %d", filters, got.Raw, want)
	}
}

func TestAPrivateLobbyIsUnlisted(t *testing.T) {
	relay := start(t)
	game := relay.Traffic.Game(traffic.GameOptions{Private: true})
	const list = `{"kinds":[32601],"#game":["` + traffic.DefaultModule + `"]}`
	named := fmt.Sprintf(`{"kinds":[32601],"#d":[%q]}`, game.LobbyID)
	stranger, joiner, member := relay.ConnectAs(mallory), relay.Connect(), relay.ConnectAs(game.Players[0])
	stranger.Watch("a", list, `{}`)
	joiner.Watch("a", list, named)
	member.Watch("a", list)
	relay.Connect().Accepts(game.Lobby)
	expect(t, stranger.Live())
	expect(t, joiner.Live(), game.Lobby)
	expect(t, member.Live(), game.Lobby)

	expect(t, stranger.Stored(list, `{}`, fmt.Sprintf(`{"#p":[%q]}`, game.Players[0].Public), fmt.Sprintf(`{"authors":[%q]}`, game.GM.Public)))
	for _, filter := range []string{named, byID(game.Lobby), fmt.Sprintf(`{"#e":[%q]}`, game.ID)} {
		expect(t, stranger.Stored(list, filter), game.Lobby)
		expectCount(t, member, 0, filter)
	}
	expect(t, relay.ConnectAs(game.GM).Stored(list), game.Lobby)
}

func TestAGiftWrapReachesOnlyItsRecipient(t *testing.T) {
	relay := start(t)
	anonymous, other, recipient := relay.Connect(), relay.ConnectAs(alice), relay.ConnectAs(mallory, bob)
	wrap, fleeting := signed(alice, 1059, -100_000, nostr.Tag{"p", bob.Public}), signed(alice, 21059, -100_000, nostr.Tag{"p", bob.Public})
	for _, c := range []*nodetest.Client{anonymous, other, recipient} {
		c.Watch("a", `{}`)
	}
	relay.Connect().Accepts(wrap, fleeting)
	expect(t, recipient.Live(), wrap, fleeting)
	expect(t, recipient.Stored(`{"kinds":[1059,21059]}`), wrap)
	expectCount(t, recipient, 1, `{}`)
	for _, c := range []*nodetest.Client{anonymous, other} {
		expect(t, c.Live())
		expect(t, c.Stored(byID(wrap), `{"kinds":[1059,2600]}`))
		expectCount(t, c, 0, `{}`)
		if hints := c.Ask(`{"limit":0}`).Hints; hints[0] != "finish" {
			t.Errorf("the hint %v gives the wrap away", hints)
		}
	}
	anonymous.Say(`["REQ","b",{"kinds":[1059]}]`)
	if challenge := anonymous.Hear().Challenge; challenge != anonymous.Challenge {
		t.Errorf("got the challenge %q", challenge)
	}
	if m := anonymous.Hear(); m.Type != "CLOSED" || !strings.HasPrefix(m.Reason, "auth-required:") {
		t.Errorf("got %s", m.Raw)
	}
	recipient.Accepts(signed(bob, 5, 0, nostr.Tag{"e", wrap.ID}))
	expect(t, recipient.Stored(byID(wrap)))
}

func TestAuthIsBoundToTheConnectionAndTheRelay(t *testing.T) {
	relay := start(t, "--public-url=https://Relay.example/")
	c, protected := relay.Connect(), signed(alice, kindComment, 0, nostr.Tag{"-"})
	good := nostr.Tags{{"relay", "wss://relay.example:443"}, {"challenge", c.Challenge}}
	forged := signed(alice, 22242, 0, good...)
	forged.Sig = protected.Sig
	for name, event := range map[string]*nostr.Event{
		"another connection's": relay.AuthEvent(relay.Connect(), alice),
		"another relay's":      signed(alice, 22242, 0, nostr.Tag{"relay", relay.URL}, good[1]),
		"no relay":             signed(alice, 22242, 0, good[1]),
		"no challenge":         signed(alice, 22242, 0, good[0], nostr.Tag{"challenge"}),
		"stale":                signed(alice, 22242, -601, good...),
		"another kind":         signed(alice, 1, 0, good...),
		"forged":               forged,
	} {
		if c.Say(`["AUTH",` + event.String() + `]`); c.Hear().Accepted {
			t.Errorf("%s AUTH was accepted", name)
		}
	}
	c.Answers(protected, "auth-required:")
	if m := c.Hear(); m.Challenge != c.Challenge {
		t.Errorf("got %s", m.Raw)
	}
	relay.ConnectAs(bob).Answers(protected, "restricted:")
	if c.Say(`["AUTH",` + signed(alice, 22242, 0, good...).String() + `]`); !c.Hear().Accepted {
		t.Error("a good AUTH was refused")
	}
	c.Accepts(protected)
}

func TestCountIsOfTheUnionAndOpensNothing(t *testing.T) {
	c := start(t, "--default-limit=1").Connect()
	c.Accepts(signed(alice, 7, 0), signed(alice, kindComment, 0), signed(bob, 7, 0), signed(bob, kindComment, 0))
	expectCount(t, c, 3, `{"kinds":[7]}`, fmt.Sprintf(`{"authors":[%q],"limit":1}`, alice.Public))
	c.Accepts(signed(alice, 7, 0))
	expect(t, c.Live())
	if c.Say(`["COUNT","n",{"count":1}]`); c.Hear().Type != "CLOSED" {
		t.Error("a mistyped COUNT got no CLOSED")
	}
}
