package e2e

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/cmd/gamerelay/node/nodetest"
	"gamerelay/relay/client"
)

// BenchmarkCost compares one node with a cluster of three, all as processes on this machine.
func BenchmarkCost(b *testing.B) {
	for _, nodes := range []int{1, 3} {
		b.Run(fmt.Sprint("nodes=", nodes), func(b *testing.B) {
			p := startProcesses(b, nodes)
			dial := func(b *testing.B, i int) *nodetest.Client {
				c := nodetest.Dial(b, client.Dialer{}, "ws://"+p.address(i%nodes))
				c.Hear()
				return c
			}
			b.Run("turn", func(b *testing.B) { measureTurns(b, dial(b, 0), dial(b, 1), false) })
			b.Run("turn-casual", func(b *testing.B) { measureTurns(b, dial(b, 0), dial(b, 1), true) })
			b.Run("ingest", func(b *testing.B) {
				var clients []*nodetest.Client
				for i := range 48 {
					clients = append(clients, dial(b, i))
				}
				measureIngest(b, clients)
			})
		})
	}
}

func freshGame(options traffic.GameOptions) traffic.Game {
	options.Plaintext, options.NoStatus, options.NoLobbying, options.Seconds = true, true, true, 10
	return traffic.New(uint64(serial.Add(1)), time.Now()).Game(options)
}

// measureTurns times a move on its way to the GM together with the delta on its way back.
func measureTurns(b *testing.B, gm, players *nodetest.Client, casual bool) {
	game := freshGame(traffic.GameOptions{Rounds: b.N, Casual: casual})
	gm.Accepts(game.Start)
	gm.Watch("a", fmt.Sprintf(`{"kinds":[2600,21600],"#e":[%q]}`, game.ID))
	players.Watch("a", fmt.Sprintf(`{"kinds":[2601,21601],"#e":[%q]}`, game.ID))
	pass := func(event *nostr.Event, from, to *nodetest.Client) {
		must(b, from.Send(client.EventMessage(event)))
		for m := to.Hear(); m.Type != "EVENT"; m = to.Hear() {
			if !m.Accepted {
				b.Fatalf("got %s", m.Raw)
			}
		}
	}
	var turns []time.Duration
	b.ResetTimer()
	for _, round := range game.Rounds {
		began := time.Now()
		pass(round.Moves[0], players, gm)
		pass(round.Delta, gm, players)
		turns = append(turns, time.Since(began))
	}
	slices.Sort(turns)
	b.ReportMetric(turns[len(turns)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(turns[len(turns)*99/100].Seconds()*1000, "p99-ms")
}

// measureIngest has each client send a game of its own without waiting. Together they have b.N turns.
func measureIngest(b *testing.B, clients []*nodetest.Client) {
	var games [][]string
	var events int
	for range clients {
		games = append(games, publishing(freshGame(traffic.GameOptions{Rounds: 1 + b.N/len(clients)}).Events...))
		events += len(games[len(games)-1])
	}
	b.ResetTimer()
	var sending sync.WaitGroup
	for i, c := range clients {
		sending.Go(func() { c.Say(games[i]...) })
	}
	for i, c := range clients {
		for range games[i] {
			if m := c.Hear(); !m.Accepted {
				b.Fatalf("got %s", m.Raw)
			}
		}
	}
	sending.Wait()
	b.ReportMetric(float64(events)/b.Elapsed().Seconds(), "events/s")
}
