package e2e

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/cmd/gamerelay/node/nodetest"
)

func TestAnAcceptedEventIsVisibleAndForwardedOnce(t *testing.T) {
	relay := start(t)
	writer, reader := relay.Connect(), relay.Connect()
	reader.Watch("all", `{}`, `{"kinds":[0]}`)
	older, newer := signed(alice, 0, -1), signed(alice, 0, 0)
	writer.Accepts(newer)
	expect(t, relay.Connect().Stored(byID(newer)), newer)
	writer.Answers(newer, "duplicate:")
	writer.Answers(older, "duplicate:")
	expect(t, reader.Live(), newer)
	expect(t, relay.Restart().Connect().Stored(`{}`), newer)
}

func TestOneConnectionsEventsKeepTheirOrder(t *testing.T) {
	relay := start(t)
	writer, reader := relay.Connect(), relay.Connect()
	reader.Watch("all", `{}`)
	game := relay.Traffic.Game(traffic.GameOptions{Rounds: 20, Plaintext: true})
	refused := signed(alice, 1, 0)
	for i, ok := range pipeline(t, writer, slices.Insert(slices.Clone(game.Events), 30, refused)...) {
		if ok.Accepted == (i == 30) {
			t.Fatalf("event %d got %+v", i, ok)
		}
	}
	expect(t, reader.Live(), game.Events...)
}

func TestARequestSeesTheEventsSentBeforeIt(t *testing.T) {
	c, event := start(t).Connect(), signed(alice, kindComment, 0)
	c.Say(publishing(event)[0], `["REQ","a",{}]`)
	for _, want := range []string{"OK", "EVENT", "EOSE"} {
		if m := c.Hear(); m.Type != want {
			t.Fatalf("got %s, want %s", m.Raw, want)
		}
	}
}

func TestEachEventArrivesOnceAcrossTheEOSE(t *testing.T) {
	relay := start(t)
	var events []*nostr.Event
	for range 300 {
		events = append(events, signed(alice, kindComment, 0))
	}
	writer, readers := relay.Connect(), make([]*nodetest.Client, 15)
	got := make([][]string, len(readers))
	var asking sync.WaitGroup
	for i, batch := range slices.Collect(slices.Chunk(events, len(events)/len(readers))) {
		readers[i] = relay.Connect()
		asking.Go(func() { got[i] = readers[i].Watch("a", fmt.Sprintf(`{"authors":[%q]}`, alice.Public)) })
		acceptAll(t, writer, batch...)
	}
	asking.Wait()
	for i, reader := range readers {
		if all := slices.Concat(got[i], reader.Live()); !slices.Equal(slices.Sorted(slices.Values(all)), slices.Sorted(slices.Values(ids(events...)))) {
			t.Errorf("reader %d got %d stored and %d live events of %d", i, len(got[i]), len(all)-len(got[i]), len(events))
		}
	}
}

func TestOnlyBroadFiltersAreCapped(t *testing.T) {
	c := start(t, "--default-limit=5", "--max-limit=8").Connect()
	for i := range 12 {
		c.Accepts(signed(alice, kindComment, nostr.Timestamp(-i), nostr.Tag{"t", "x"}, nostr.Tag{"game", "go"}))
	}
	for filter, want := range map[string]string{
		`{}`:                                   "5 [more]",
		`{"kinds":[1111]}`:                     "5 [more]",
		`{"limit":7}`:                          "7 [more]",
		`{"#t":["x"],"limit":1000}`:            "8 [more]",
		`{"limit":0}`:                          "0 [more]",
		`{"#t":["x"]}`:                         "12 [finish]",
		`{"#game":["go"]}`:                     "12 [finish]",
		`{"authors":["` + alice.Public + `"]}`: "12 [finish]",
		fmt.Sprintf(`{"since":%d}`, now-4):     "5 [finish]",
	} {
		if result := c.Ask(filter); fmt.Sprint(len(result.Events), " ", result.Hints) != want {
			t.Errorf("%s: got %d %v, want %s", filter, len(result.Events), result.Hints, want)
		}
	}
}

func TestAGamesLogComesWholeAndInPlayOrder(t *testing.T) {
	relay := start(t, "--default-limit=5")
	c, game := relay.Connect(), relay.Traffic.Game(traffic.GameOptions{Rounds: 150, Seconds: 3, Plaintext: true, NoStatus: true})
	acceptAll(t, c, game.Events...)
	log := game.Log()
	expect(t, c.Stored(logOf(game)), log...)
	slices.SortFunc(log, func(a, b *nostr.Event) int {
		if a.CreatedAt != b.CreatedAt {
			return int(b.CreatedAt - a.CreatedAt)
		}
		return strings.Compare(a.ID, b.ID)
	})
	expect(t, c.Stored(strings.Replace(logOf(game), "{", `{"limit":200,`, 1)), log[:200]...)
}

func TestFiltersThatCannotMatchGetEOSEAndMistypedOnesCLOSED(t *testing.T) {
	relay := start(t)
	c, game := relay.Connect(), relay.Traffic.Game(traffic.GameOptions{})
	acceptAll(t, c, game.Events...)
	for _, filter := range []string{`{"kinds":[99999],"limit":0}`, `{"ids":[]}`, `{"since":5,"until":4}`, `{"until":-1}`, `{"kinds":[21601]}`} {
		expect(t, c.Stored(filter))
	}
	expect(t, c.Stored(`{"kinds":[2601],"#state":["start"]}`), game.Start)
	c.Watch("a", `{}`)
	for _, filter := range []string{`{"#state":["start"]}`, `{"kind":[1]}`, `{"ids":null}`} {
		if result, err := c.Subscribe(t.Context(), "a", `{}`, filter); err != nil || !result.Closed || !strings.Contains(result.Reason, ": ") {
			t.Errorf("%s: got %+v, %v", filter, result, err)
		}
	}
	c.Accepts(signed(alice, kindComment, 0))
	expect(t, c.Live())
}

func TestASubscriptionLastsUntilClosedOrReplaced(t *testing.T) {
	c := start(t, "--max-subscriptions=3").Connect()
	c.Watch(`a"\`, `{"kinds":[7]}`)
	c.Watch(`a"\`, `{"kinds":[1111],"limit":0}`)
	c.Watch("b", `{"kinds":[7]}`)
	c.Watch("c", `{"kinds":[7]}`)
	if result := c.Ask(`{}`); !result.Closed {
		t.Error("a fourth subscription was opened")
	}
	c.Say(`["CLOSE","b"]`, `["CLOSE","c"]`, `["CLOSE","unknown"]`)
	comment := signed(alice, kindComment, 0)
	c.Accepts(signed(alice, 7, 0), comment)
	expect(t, c.Live(), comment)
}
