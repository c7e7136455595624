package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/cmd/gamerelay/node/nodetest"
	"gamerelay/relay/client"
)

func syncArgs(local *nodetest.Relay, url string, flags ...string) []string {
	return append([]string{"sync", "--data=" + local.Settings().Data, url}, flags...)
}

func syncedEvents(r *nodetest.Relay) []string { return r.Connect().Stored(`{"limit":100000}`) }

func syncedLog(r *nodetest.Relay, game traffic.Game) []string {
	return r.Connect().Stored(fmt.Sprintf(`{"kinds":[2600,2601],"#e":[%q]}`, game.ID))
}

func requireSynced(t *testing.T, what string, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %d events %.8q, want %d events %.8q", what, len(got), got, len(want), want)
	}
}

func TestSyncMakesTwoRelaysEqualInPlayOrder(t *testing.T) {
	for name, flags := range map[string][2][]string{
		"by NIP-77":              {},
		"too large for the peer": {nil, {"--max-sync-events=5"}},
		"too large here":         {{"--max-sync-events=50"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			local, remote := nodetest.Start(t, flags[0]...), nodetest.Start(t, flags[1]...)
			games := local.Traffic.Games(2, traffic.GameOptions{Rounds: 12, Seconds: 4})
			for i, game := range games {
				[]*nodetest.Relay{local, remote}[i%2].Connect().Accepts(game.Stored()...)
			}
			requireOutcome(t, 0, "0 refused\n", syncArgs(local, remote.URL)...)
			requireSynced(t, "all", syncedEvents(local), syncedEvents(remote))
			for _, game := range games {
				requireSynced(t, "log here", syncedLog(local, game), nodetest.IDs(game.Log()...))
				requireSynced(t, "log there", syncedLog(remote, game), nodetest.IDs(game.Log()...))
			}
			requireOutcome(t, 0, "down: 0 stored, 0 duplicate, 0 left out, 0 refused\nup: 0 stored, 0 dup", syncArgs(local, remote.URL)...)
		})
	}
}

func TestSyncKeepsToDirectionFilterAndVisibility(t *testing.T) {
	local, remote := nodetest.Start(t), nodetest.Start(t)
	g := local.Traffic
	game, puzzle := g.Game(traffic.GameOptions{Private: true}), g.Composition(traffic.CompositionOptions{})
	wrap := g.Key().Sign(nostr.Event{Kind: 1059, CreatedAt: g.Now(), Tags: nostr.Tags{{"p", game.GM.Public}}})
	ply := g.Key().Mine(nostr.Event{Kind: 3423, CreatedAt: g.Now()}, 10)
	local.Connect().Accepts(game.Start, game.Lobby, wrap, ply)
	remote.Connect().Accepts(puzzle, g.RuleSystem(traffic.RuleSystemOptions{}))

	requireOutcome(t, 0, "up: 1 stored, 0 duplicate, 1 left out", syncArgs(local, remote.URL, "--direction=up")...)
	requireSynced(t, "sent", remote.Connect().Stored(fmt.Sprintf(`{"ids":[%q,%q,%q]}`, game.ID, game.Lobby.ID, ply.ID)), []string{game.ID})
	requireOutcome(t, 0, "up: 1 stored", syncArgs(local, remote.URL, "--direction=up", "--clocked")...)

	local.Stop()
	requireOutcome(t, 0, "down: 0 stored", syncArgs(local, remote.URL, "--direction=down", `--filter={"kinds":[3441]}`)...)
	remote.Connect().Accepts(g.Composition(traffic.CompositionOptions{CreatedAt: 1_700_000_000}))
	requireOutcome(t, 0, "down: 1 stored", syncArgs(local, remote.URL, "--direction=down", `--filter={"kinds":[3440],"until":1700000000}`)...)
}

func TestSyncNamesWhatIsWrong(t *testing.T) {
	local, remote := nodetest.Start(t), nodetest.Start(t)
	remote.Stop()
	requireOutcome(t, 2, "not a relay's URL", syncArgs(local, strings.TrimPrefix(remote.URL, "ws://"))...)
	requireOutcome(t, 2, `"kinds" must be`, syncArgs(local, remote.URL, `--filter={"kinds":1}`)...)
	requireOutcome(t, 2, `"limit"`, syncArgs(local, remote.URL, `--filter={"limit":1}`)...)
	requireOutcome(t, 2, "--filter", syncArgs(local, remote.URL, "--filter=")...)
	requireOutcome(t, 1, "did not finish: connect to", syncArgs(local, remote.URL)...)
}

// startSync runs the command. It returns a wait for a line of its output, and an interrupt that gives its status.
func startSync(t *testing.T, args []string) (await func(part string), interrupt func() int) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // turns a hang into a failure
	reader, writer := io.Pipe()
	status, lines := make(chan int, 1), bufio.NewScanner(reader)
	go func() {
		defer writer.Close()
		status <- run(ctx, &console{args: args, stdout: writer, stderr: writer})
	}()
	await = func(part string) {
		t.Helper()
		var passed []string
		for lines.Scan() {
			if passed = append(passed, lines.Text()); strings.Contains(lines.Text(), part) {
				return
			}
		}
		t.Fatalf("no line has %q: %q", part, passed)
	}
	return await, func() int {
		cancel()
		for lines.Scan() {
			t.Log(lines.Text())
		}
		return <-status
	}
}

// passesOn publishes the events on one relay, and requires a subscriber of the other to get them in order.
func passesOn(t *testing.T, from, to *nodetest.Relay, events []*nostr.Event) {
	t.Helper()
	watcher := to.Connect()
	watcher.Watch("all", `{"limit":0}`)
	from.Connect().Accepts(events...)
	var got []string
	for range events {
		got = append(got, string(client.EventID(watcher.Hear().Event)))
	}
	requireSynced(t, "live", got, nodetest.IDs(events...))
}

func TestSyncFollowsBothWaysAndReconnects(t *testing.T) {
	local, remote := nodetest.Start(t), nodetest.Start(t)
	games := local.Traffic.Games(3, traffic.GameOptions{})
	await, interrupt := startSync(t, syncArgs(local, remote.URL, "--follow"))
	await("following")
	passesOn(t, local, remote, games[0].Log())
	passesOn(t, remote, local, games[1].Log())

	remote.Stop()
	await("trying again in 1s")
	local.Time.AwaitSleeper(time.Second)
	local.Time.Advance(time.Second)
	await("trying again in 2s")
	remote = remote.Restart("--listen", strings.TrimPrefix(remote.URL, "ws://"))
	local.Connect().Accepts(games[2].Start)
	remote.Connect().Accepts(games[2].Log()...)
	local.Time.AwaitSleeper(2 * time.Second)
	local.Time.Advance(2 * time.Second)
	await("following")
	requireSynced(t, "after the break", syncedEvents(local), syncedEvents(remote))
	if status := interrupt(); status != 0 {
		t.Errorf("got status %d", status)
	}
}

func TestSyncMovesALongHistoryInParts(t *testing.T) {
	local, remote := nodetest.Start(t, "--max-sync-events=25"), nodetest.Start(t)
	game := local.Traffic.Game(traffic.GameOptions{Rounds: 30, Seconds: 15, Plaintext: true})
	remote.Connect().Accepts(append(game.Log(), game.Start)...)
	watcher := local.Connect()
	watcher.Watch("all", `{}`)
	requireOutcome(t, 0, "more than 25 events are missing", syncArgs(local, remote.URL)...)
	requireSynced(t, "applied", watcher.Live(), append([]string{game.ID}, nodetest.IDs(game.Log()...)...))
}
