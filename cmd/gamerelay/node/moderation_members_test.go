package node_test

import (
	"strings"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
)

var listedGM = traffic.NamedKey("listed GM")

func TestMembersOnlyLetsNewcomersPlayWithAListedGM(t *testing.T) {
	m := startModerated(t, "--members-only", "--gm", listedGM.Public, "--kinds", "all")
	if !m.Node.Relay.Info().Limitation.RestrictedWrites {
		t.Error("NIP-11 does not say that writes are restricted")
	}
	c := m.Connect()
	c.Accepts(m.Traffic.Game(traffic.GameOptions{GM: listedGM, Rounds: 2, Casual: true, Private: true, Module: "casual"}).Events...)
	game := m.Traffic.Game(traffic.GameOptions{GM: listedGM, Rounds: 2, Unfinished: true})
	c.Accepts(game.Events...)
	c.Accepts(m.event(game.Players[0], 1111, nostr.Tag{"E", game.ID}))

	latecomer := m.Traffic.Key()
	move := m.event(latecomer, traffic.KindMessage, nostr.Tag{"action", "move"}, game.Root())
	c.Answers(move, "blocked:")
	c.Accepts(m.event(listedGM, traffic.KindState, nostr.Tag{"state", "delta"}, game.Root(), nostr.Tag{"seq", "3"}, nostr.Tag{"p", latecomer.Public}))
	c.Accepts(move)
}

func TestMembersOnlyRefusesTheRest(t *testing.T) {
	m := startModerated(t, "--members-only", "--gm", listedGM.Public)
	member, stranger, c := m.Traffic.Key(), m.Traffic.Key(), m.Connect()
	m.call("allowpubkey", member.Public)
	game, unlisted := m.Traffic.Game(traffic.GameOptions{GM: listedGM, Rounds: 1}), m.Traffic.Game(traffic.GameOptions{GM: member, Rounds: 1})
	c.Accepts(game.Start, unlisted.Start, m.event(moderator, 7))

	toGM, join, move := nostr.Tag{"p", listedGM.Public}, nostr.Tag{"action", "join"}, nostr.Tag{"action", "move"}
	lobby := nostr.Tag{"a", "32601:" + listedGM.Public + ":1"}
	// The GM's rejection of a stranger's move tags the stranger, and is no seat.
	c.Accepts(m.event(listedGM, traffic.KindMessage, nostr.Tag{"action", "response"}, game.Root(), nostr.Tag{"p", stranger.Public}))
	for _, event := range []*nostr.Event{
		m.event(stranger, 1111, toGM, nostr.Tag{"E", game.ID}),
		m.event(stranger, traffic.KindMessage, toGM, join),
		m.event(stranger, traffic.KindMessage, toGM, nostr.Tag{"action", "advertise"}, lobby),
		m.event(stranger, traffic.KindMessage, toGM, join, lobby, game.Root()),
		m.event(stranger, traffic.KindMessage, toGM, join, lobby, nostr.Tag{"p", member.Public}),
		m.event(stranger, traffic.KindMessage, toGM, join, lobby, nostr.Tag{"padding", strings.Repeat("x", 9000)}),
		m.event(stranger, traffic.KindMessage, toGM, join, nostr.Tag{"a", "32601:" + member.Public + ":1"}),
		m.event(stranger, traffic.KindMessage, toGM, move, game.Root()),
		m.event(stranger, traffic.KindDiscovery, toGM, nostr.Tag{"e", game.ID}),
		m.event(game.Players[0], 7, toGM),
		m.event(game.Players[0], traffic.KindMessage, toGM, move, unlisted.Root()),
		m.event(unlisted.Players[0], traffic.KindMessage, toGM, move, unlisted.Root()),
	} {
		c.Answers(event, "blocked: this relay is for its members")
	}
	m.call("unallowpubkey", member.Public)
	c.Answers(m.event(member, 7), "blocked:")
}
