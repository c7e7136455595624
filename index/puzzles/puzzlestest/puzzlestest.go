// Package puzzlestest makes puzzles in bulk for tests and benchmarks. They carry
// no valid id or signature, which a store does not check and which are slow to make.
package puzzlestest

import (
	"math/rand/v2"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
)

// Copy returns the event under a new id.
func Copy(g *traffic.Generator, event *nostr.Event) *nostr.Event {
	copied := *event
	copied.ID = g.ID()
	return &copied
}

// Verdict returns a valid verdict with one theme, dated this many seconds after the generator's time.
func Verdict(g *traffic.Generator, composition *nostr.Event, validator string, second int, theme string) *nostr.Event {
	return &nostr.Event{
		ID: g.ID(), PubKey: validator, Sig: g.ID() + g.ID(), Kind: traffic.KindVerdict,
		CreatedAt: g.Now() + nostr.Timestamp(second), Content: "valid",
		Tags: nostr.Tags{
			{"e", composition.ID, "", "composition"}, {"p", composition.PubKey, "", "composer"},
			{"L", traffic.ThemeNamespace}, {"l", theme, traffic.ThemeNamespace},
		},
	}
}

// Corpus returns n compositions of 18 stipulations, each followed by its verdicts.
// The first validator vouches for every tenth, and each other for half of those
// and as many more. One in a hundred of the first's verdicts has the theme "rare".
func Corpus(g *traffic.Generator, n int, validators []traffic.Key) (events []*nostr.Event) {
	var templates []*nostr.Event
	for _, objective := range []string{"mate", "draw", "advantage"} {
		for moves := 1; moves <= 6; moves++ {
			templates = append(templates, g.Composition(traffic.CompositionOptions{Objective: objective, Moves: moves, Work: traffic.NoWork}))
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	for i := range n {
		composition := Copy(g, templates[random.IntN(len(templates))])
		events = append(events, composition)
		for v, validator := range validators {
			theme := "common"
			if i%1000 == 0 {
				theme = "rare"
			}
			if v == 0 && i%10 == 0 || v > 0 && (i%20 == 0 || i%20 == v) {
				events = append(events, Verdict(g, composition, validator.Public, i-n, theme))
			}
		}
	}
	return events
}
