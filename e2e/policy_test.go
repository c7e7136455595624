package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/policies"
)

func mined(author traffic.Key, kind int, seconds nostr.Timestamp, tags ...nostr.Tag) *nostr.Event {
	return author.Mine(nostr.Event{Kind: kind, CreatedAt: now + seconds, Tags: tags, Content: fmt.Sprint(serial.Add(1))}, 10)
}

func TestTheRuleBookIsWiredIn(t *testing.T) {
	relay := start(t)
	c, rules := relay.Connect(), relay.Traffic.RuleSystem(traffic.RuleSystemOptions{Game: "chess"})
	c.Accepts(rules)
	c.Answers(signed(alice, 1, 0), "blocked:")
	c.Answers(signed(alice, 2600, 0), "invalid:")
	c.Answers(signed(alice, 2600, 0, nostr.Tag{"action", "join"}, nostr.Tag{"expiration", "9999999999"}), "blocked:")
	c.Answers(signed(alice, 7, 3601), "invalid: timestamp")
	c.Answers(relay.Traffic.Composition(traffic.CompositionOptions{Work: 4}), "pow:")
	c.Answers(relay.Traffic.Composition(traffic.CompositionOptions{Rules: rules.ID}), "invalid:")

	open := start(t, "--kinds=all", "--min-pow=4").Connect()
	open.Accepts(signed(alice, 1, 0), relay.Traffic.Composition(traffic.CompositionOptions{Work: 4}))
	open.Answers(signed(alice, 22242, 0), "blocked:")
	open.Answers(signed(alice, 62, 0, nostr.Tag{"relay", "ALL_RELAYS"}), "blocked:")
	open.Answers(alice.Sign(nostr.Event{Kind: 6, CreatedAt: now, Content: signed(bob, 1, 0, nostr.Tag{"-"}).String()}), "blocked:")
}

func TestClockedKindsHearInvalidOnlyForTheClock(t *testing.T) {
	relay := start(t)
	c, ply := relay.Connect(), mined(alice, 3423, 1)
	forged, altered := *ply, *ply
	forged.Sig, altered.Content = signed(alice, 7, 0).Sig, "other"
	c.Answers(&forged, "blocked:")
	c.Answers(&altered, "blocked:")
	c.Answers(mined(alice, 3423, -2), "invalid: created_at")
	c.Answers(mined(alice, 3423, 6), "invalid: timestamp")
	c.Accepts(ply)
	relay.Time.Advance(time.Minute)
	c.Answers(ply, "duplicate:")
}

func TestAChallengePolicyOnlyAdvises(t *testing.T) {
	c := start(t).Connect()
	policy := func(seconds nostr.Timestamp, mode string) *nostr.Event {
		return bob.Sign(nostr.Event{Kind: 30420, CreatedAt: now + seconds, Tags: nostr.Tags{{"d", "*"}, {"mode", mode}}})
	}
	c.Accepts(policy(0, "nobody"), mined(alice, 3420, 0, nostr.Tag{"p", bob.Public, "", "opponent"}))
	c.Answers(policy(1, "friends"), "invalid:")
	expect(t, c.Stored(`{"kinds":[30420]}`), policy(0, "nobody"))
}

func TestOnlyTheGMSpeaksWhicheverComesFirst(t *testing.T) {
	relay := start(t)
	c, game := relay.Connect(), relay.Traffic.Game(traffic.GameOptions{})
	impostors := func() []*nostr.Event {
		return []*nostr.Event{
			signed(mallory, 2601, 0, nostr.Tag{"state", "end"}, game.Root()),
			signed(mallory, 2600, 0, nostr.Tag{"action", "response"}, game.Root()),
			signed(mallory, 32602, 0, nostr.Tag{"d", game.ID}),
			signed(mallory, 21601, 0, nostr.Tag{"state", "status"}, game.Root()),
		}
	}
	hotJoin := signed(mallory, 2600, 0, nostr.Tag{"action", "move"}, game.Root())
	c.Accepts(append(impostors(), hotJoin, game.End)...)
	// The last impostor waits behind the start, so the writer judges it.
	if oks := pipeline(t, c, game.Start, impostors()[3]); !oks[0].Accepted || oks[1].Accepted {
		t.Fatalf("got %+v", oks)
	}
	expect(t, c.Stored(fmt.Sprintf(`{"authors":[%q]}`, mallory.Public)), hotJoin)
	expect(t, c.Stored(byID(game.End)), game.End)
	for _, event := range impostors() {
		c.Answers(event, "restricted:")
	}
}

func TestOnlySoManyEventsWaitForOneThatIsMissing(t *testing.T) {
	relay := start(t, "--min-pow", "0", "--event-rate", "100000", "--gm", alice.Public)
	c, rules := relay.Connect(), relay.Traffic.RuleSystem(traffic.RuleSystemOptions{})
	compose := func(composer traffic.Key) *nostr.Event {
		return relay.Traffic.Composition(traffic.CompositionOptions{Composer: composer, Rules: rules.ID, Work: 1})
	}
	waiting := make([]*nostr.Event, policies.DefaultOrphanLimits.Rules)
	for i := range waiting {
		waiting[i] = compose(mallory)
	}
	acceptAll(t, c, waiting...)
	oneMore := compose(mallory)
	c.Answers(oneMore, "blocked: 1000 events already name this rule system")
	c.Accepts(compose(alice), rules, oneMore)
}

func TestGameRecordsOutliveDeletionRequests(t *testing.T) {
	relay := start(t)
	c, game := relay.Connect(), relay.Traffic.Game(traffic.GameOptions{})
	c.Accepts(game.Start, game.Lobby)
	c.Answers(signed(game.GM, 5, 0, nostr.Tag{"e", game.Start.ID}), "blocked:")
	c.Accepts(signed(game.GM, 5, 0, nostr.Tag{"e", game.Start.ID}, nostr.Tag{"e", game.End.ID}, nostr.Tag{"e", game.Lobby.ID}), game.End)
	c.Answers(game.Lobby, "blocked:")
	expect(t, c.Stored(`{"kinds":[2601,32601]}`), game.End, game.Start)
}

func TestExpiredEventsAreNeitherServedNorTaken(t *testing.T) {
	relay := start(t)
	c, event := relay.Connect(), signed(alice, 7, 0, nostr.Tag{"expiration", fmt.Sprint(now + 10)})
	c.Accepts(event)
	relay.Time.Advance(9 * time.Second)
	expect(t, c.Stored(`{}`), event)
	relay.Time.Advance(time.Second)
	expect(t, c.Stored(`{}`))
	c.Answers(event, "invalid:")
}

func TestEphemeralEventsAreForwardedOnceAndNeverStored(t *testing.T) {
	relay := start(t)
	c, reader := relay.Connect(), relay.Connect()
	request := func(seconds nostr.Timestamp) *nostr.Event {
		return signed(alice, 21602, seconds, nostr.Tag{"game", "go"})
	}
	c.Accepts(request(0))
	relay.Settle()
	expect(t, reader.Watch("a", `{}`))
	event := request(-600)
	if oks := pipeline(t, c, event, event); oks[0].Reason != "" || !strings.HasPrefix(oks[1].Reason, "duplicate:") {
		t.Errorf("got %+v", oks)
	}
	relay.Settle()
	relay.Connect().Answers(event, "duplicate:")
	c.Answers(request(-601), "invalid:")
	expect(t, reader.Live(), event)
	snapshot := relay.Store.Snapshot()
	defer snapshot.Release()
	// A cluster's node writes its position; TestEphemeralEventsStayOutOfTheStream takes over.
	if snapshot.Version() != 0 && relay.Settings().NATS == "" {
		t.Error("something was written")
	}
}

func TestValidatedPuzzlesAreServed(t *testing.T) {
	relay := start(t)
	g := relay.Traffic
	validated, unjudged, deeper := g.Composition(traffic.CompositionOptions{}), g.Composition(traffic.CompositionOptions{}), g.Composition(traffic.CompositionOptions{Moves: 3})
	byAlice := traffic.VerdictOptions{Validator: alice}
	relay.Connect().Accepts(g.Verdict(validated, byAlice), validated, unjudged, deeper, g.Verdict(deeper, byAlice), g.Verdict(unjudged, traffic.VerdictOptions{Validator: mallory}))
	const path = "/api/v1/puzzles?label=sanki:mate:2"
	if response := relay.Get(path); response.Status != 400 {
		t.Errorf("with no validator: %+v", response)
	}
	for _, body := range []string{relay.Get(path + "&validator=" + alice.Public).Body, relay.Restart("--validator", alice.Public).Get(path).Body} {
		if !strings.Contains(body, validated.Sig) || strings.Contains(body, unjudged.ID) || strings.Contains(body, deeper.ID) {
			t.Errorf("got %s", body)
		}
	}
}
