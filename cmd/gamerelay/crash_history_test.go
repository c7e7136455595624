package main

import (
	"encoding/base64"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/cmd/gamerelay/node/nodetest"
	"gamerelay/internal/clock"
)

// past is when the events of these tests are dated, since a real process has the real clock.
var past = time.Unix(1_700_000_000, 0)

// lenient is the flags under which a relay takes all of a history at full speed.
var lenient = []string{"--min-pow=0", "--no-rate-limits"}

// history is what one client sends, in order. It has no key in common with another.
type history []*nostr.Event

// newHistory mixes games, whose lobbies and heads replace one another, with puzzles that are
// judged and deleted. Each game is followed by a comment of the given size.
func newHistory(g *traffic.Generator, games, commentBytes int) (h history) {
	noise := rand.NewChaCha8([32]byte([]byte(g.ID())))
	for i, game := range g.Games(games, traffic.GameOptions{Rounds: 4, HeadEvery: 1, Plaintext: true, NoStatus: true}) {
		composer := g.Key()
		puzzle := g.Composition(traffic.CompositionOptions{Composer: composer, Work: traffic.NoWork})
		h = append(append(h, puzzle, g.Verdict(puzzle, traffic.VerdictOptions{})), game.Stored()...)
		if i%3 != 2 {
			h = append(h, composer.Sign(nostr.Event{Kind: 5, CreatedAt: g.Now(), Tags: nostr.Tags{{"e", puzzle.ID}}}))
		}
		h = append(h, composer.Sign(nostr.Event{Kind: 1111, CreatedAt: g.Now(), Content: incompressible(noise, commentBytes)}))
	}
	return h
}

func incompressible(noise *rand.ChaCha8, size int) string {
	raw := make([]byte, size*3/4)
	_, _ = noise.Read(raw) // cannot fail
	return base64.StdEncoding.EncodeToString(raw)
}

// kept returns the ids that a relay holds once it has applied the history.
func (h history) kept() map[string]bool {
	kept, newest := map[string]bool{}, map[string]string{}
	for _, event := range h {
		kept[event.ID] = true
		if event.Kind == 5 {
			delete(kept, event.Tags[0][1])
		} else if event.Kind >= 30000 {
			address := strconv.Itoa(event.Kind) + event.PubKey + event.Tags.GetD()
			delete(kept, newest[address])
			newest[address] = event.ID
		}
	}
	return kept
}

// promise is a history, and how many of its events the relay has acknowledged.
type promise struct {
	history
	acknowledged int
}

func whole(h history) promise { return promise{h, len(h)} }

// requireKept requires a clean check, and that the folder holds exactly what some
// beginning of each history leaves, no shorter than its acknowledged part.
func requireKept(t *testing.T, data string, promises ...promise) {
	t.Helper()
	held := map[string]bool{}
	for line := range strings.Lines(succeed(t, "export", "--data", data)) {
		held[line[len(`{"id":"`):][:64]] = true
	}
	for _, p := range promises {
		applied := len(p.history)
		for applied > p.acknowledged && !held[p.history[applied-1].ID] {
			applied--
		}
		kept := p.history[:applied].kept()
		for i, event := range p.history {
			if held[event.ID] != kept[event.ID] {
				t.Fatalf("event %d, of kind %d: held is %t, with %d applied and %d acknowledged", i, event.Kind, held[event.ID], applied, p.acknowledged)
			}
			delete(held, event.ID)
		}
	}
	if len(held) > 0 {
		t.Fatalf("%d events are held that have expired, or that nobody sent", len(held))
	}
	succeed(t, "check", "--data", data)
}

// agedRelay returns a relay that holds the history, and events that have long expired by the real clock.
func agedRelay(t *testing.T, g *traffic.Generator, h history, expiring int) *nodetest.Relay {
	templates := make([]nostr.Event, expiring)
	for i := range templates {
		templates[i] = nostr.Event{Kind: 7, CreatedAt: g.Now(), Tags: nostr.Tags{{"expiration", strconv.Itoa(int(g.Now()) + 1000 + i)}}}
	}
	r := nodetest.StartAt(t, clock.NewManual(past), lenient...)
	succeed(t, "import", "--data", r.Settings().Data, fileOf(t, linesOf(slices.Concat(h, traffic.SignEach(g.Keys(2), templates))...)))
	return r
}

// copyOf returns a copy of a folder that no relay has open.
func copyOf(t *testing.T, data string) string {
	t.Helper()
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(data)))
	return dir
}
