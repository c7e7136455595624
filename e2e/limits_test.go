package e2e

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/cmd/gamerelay/node/nodetest"
	"gamerelay/cmd/gamerelay/settings"
	"gamerelay/relay/client"
)

// reload gives the relay the default settings but for these flags.
func reload(t *testing.T, relay *nodetest.Relay, args ...string) {
	t.Helper()
	next, err := settings.FromArgs(args...)
	must(t, err)
	relay.Reload(next)
}

func TestAFloodIsSlowedThenRefusedAndAGameBesideItIsNot(t *testing.T) {
	relay := nodetest.Start(t, "--event-rate=10", "--gm", bob.Public)
	game := relay.Traffic.Game(traffic.GameOptions{})
	gm, flooder := relay.Connect(), relay.Connect()
	gm.Accepts(game.Start)
	for range 49 {
		flooder.Accepts(signed(mallory, 7, 0))
	}
	for slowed := 0; ; slowed++ {
		flooder.Say(publishing(signed(mallory, 7, 0))...)
		relay.Time.AwaitSleeper(100 * time.Millisecond)
		relay.Time.Advance(100 * time.Millisecond)
		if ok := flooder.Hear(); ok.Accepted != (slowed <= 50) {
			t.Fatalf("after %d pauses: %s", slowed, ok.Raw)
		} else if strings.HasPrefix(ok.Reason, "rate-limited:") {
			break
		}
	}
	// The clock now stands still, so any of these would hang if it were slowed.
	gm.Accepts(game.Log()...)
	gm.Accepts(signed(bob, 7, 0))
	gm.Answers(game.Start, "duplicate:")
	relay.ConnectFrom("192.0.2.1").Accepts(signed(alice, 7, 0))
}

// waitOutPause requires that the relay stops for the clock, and lets it go on. It moves
// the clock by a whole ping interval, so that the next ping never passes for a pause.
func waitOutPause(relay *nodetest.Relay) {
	relay.Time.AwaitSleeper(20 * time.Second)
	relay.Time.Advance(30 * time.Second)
}

func TestTagsAndScansAreChargedByTheirCost(t *testing.T) {
	relay := nodetest.Start(t, "--event-rate=10", "--query-rate=1")
	c := relay.Connect()
	c.Say(publishing(signed(mallory, 7, 0, slices.Repeat(nostr.Tags{{"t", "x"}}, 800)...))...)
	waitOutPause(relay)
	if ok := c.Hear(); !ok.Accepted {
		t.Fatalf("got %s", ok.Raw)
	}
	var absent []string
	for range 600 {
		absent = append(absent, relay.Traffic.ID())
	}
	c.Say(`["REQ","a",{"ids":["` + strings.Join(absent, `","`) + `"]}]`)
	relay.Time.AwaitSleeper(20 * time.Second)
	expect(t, relay.ConnectFrom("192.0.2.1").Stored(`{"kinds":[0]}`))
}

func TestAnAddressHasOneAllowanceOfFilters(t *testing.T) {
	relay := nodetest.Start(t, "--max-backlog=1MiB")
	large := `{"kinds":[7],"#state":["` + strings.Repeat("x", 600_000) + `"]}`
	first := relay.Connect()
	first.Watch("a", large)
	if result := relay.Connect().Ask(large); !strings.HasPrefix(result.Reason, "rate-limited:") {
		t.Errorf("got %+v", result)
	}
	relay.ConnectFrom("192.0.2.1").Watch("a", large)
	first.Watch("a", `{}`)
	relay.Connect().Watch("a", large)
}

func TestANeighboursChurnGetsNoQueryRefused(t *testing.T) {
	relay := nodetest.Start(t, "--query-rate=100")
	player, churner := relay.Connect(), relay.Connect()
	ask := func(c *nodetest.Client, paused bool) string {
		if c.Say(`["REQ","a",{"ids":[]}]`); paused {
			relay.Time.AwaitSleeper(time.Second)
			relay.Time.Advance(10 * time.Millisecond)
		}
		return c.Hear().Type
	}
	for asked := 1; ask(churner, asked > 500) != "CLOSED"; asked++ {
		if asked > 1100 {
			t.Fatal("the churn was never refused")
		}
	}
	if got := ask(player, true); got != "EOSE" {
		t.Errorf("its neighbour got %s", got)
	}
}

func TestUnfinishedRequestsMakeRoomForNewOnes(t *testing.T) {
	relay := nodetest.Start(t)
	var waiting []net.Conn
	for range 1025 {
		conn, err := net.Dial("tcp", strings.TrimPrefix(relay.URL, "ws://"))
		must(t, err)
		defer conn.Close()
		waiting = append(waiting, conn)
	}
	// Well within the ten seconds after which the relay would close it anyway.
	must(t, waiting[0].SetReadDeadline(time.Now().Add(8*time.Second)))
	if _, err := waiting[0].Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("the oldest connection: %v", err)
	}
	relay.Connect().Accepts(signed(alice, 7, 0))
}

func TestTheDefaultsCarryABusyGM(t *testing.T) {
	relay := nodetest.Start(t)
	c := relay.Connect()
	for second := range nostr.Timestamp(12) {
		templates, keys := make([]nostr.Event, 500), make([]traffic.Key, 500)
		for i := range templates {
			keys[i], templates[i] = alice, nostr.Event{Kind: 21600, CreatedAt: now + second, Tags: nostr.Tags{{"action", "response"}}, Content: fmt.Sprint(i)}
		}
		acceptAll(t, c, traffic.SignEach(keys, templates)...)
		relay.Time.Advance(time.Second)
	}
}

func TestConnectionsAndRequestsAreLimitedByAddress(t *testing.T) {
	relay := nodetest.Start(t, "--connections-per-address=1", "--request-rate=1")
	relay.ConnectFrom("2001:db8::1")
	relay.ConnectFrom("2001:db8:0:1::1")
	neighbour := client.Dialer{Header: http.Header{"X-Forwarded-For": {"2001:db8::2"}}}
	if _, err := neighbour.Dial(t.Context(), relay.URL); err == nil || !strings.Contains(err.Error(), "429") {
		t.Errorf("a second connection from a /64 gave %v", err)
	}
	for i := range 6 {
		if response := relay.Get("/api/v1/validators"); (response.Status == 429) != (i == 5) {
			t.Errorf("request %d: %+v", i, response)
		}
	}
	if response := relay.Get("/healthz"); response.Status != 200 {
		t.Errorf("got %+v", response)
	}
	reload(t, relay, "--no-rate-limits", "--connections-per-address=1")
	relay.ConnectFrom("2001:db8::2")
}

func TestRunningGamesGetTheDiskReserve(t *testing.T) {
	var disk syscall.Statfs_t
	must(t, syscall.Statfs(t.TempDir(), &disk))
	free := disk.Bavail * uint64(disk.Bsize)
	relay := nodetest.Start(t)
	c, games := relay.Connect(), relay.Traffic.Games(2, traffic.GameOptions{})
	running, comment := games[0], signed(alice, kindComment, 0)
	c.Accepts(running.Start)

	reload(t, relay, fmt.Sprint("--disk-reserve=", free/2*3))
	c.Answers(games[1].Start, "error:")
	c.Answers(comment, "error:")
	c.Accepts(running.Rounds[0].Moves[0], running.Rounds[0].Delta, running.Head)
	hog := relay.ConnectFrom("192.0.2.1")
	hog.Say(publishing(running.Players[0].Sign(nostr.Event{
		Kind: 2600, CreatedAt: now, Tags: nostr.Tags{{"action", "move"}, running.Root()}, Content: strings.Repeat("x", 200_000),
	}))...)
	waitOutPause(relay)

	reload(t, relay, fmt.Sprint("--disk-reserve=", free*4))
	c.Answers(running.End, "error:")
	c.Accepts(signed(alice, 21602, 0, nostr.Tag{"game", "go"}))
	expect(t, c.Stored(byID(running.Start)), running.Start)

	reload(t, relay)
	c.Accepts(running.End, comment)
}
