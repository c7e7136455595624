package puzzles_test

import (
	"fmt"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/index/puzzles"
	"gamerelay/index/puzzles/puzzlestest"
	"gamerelay/relay/store"
	"gamerelay/relay/store/storetest"
	"gamerelay/relay/wire"
)

func BenchmarkUnrelatedEvent(b *testing.B) {
	s, g := storetest.Open(b, b.TempDir(), store.Options{}), traffic.New(2, start)
	events := make([]*wire.Event, 1024)
	for i := range events {
		var err error
		if events[i], err = wire.FromNostr(g.Key().Sign(nostr.Event{Kind: 2600, Content: fmt.Sprint(i)})); err != nil {
			b.Fatal(err)
		}
	}
	projection := puzzles.NewProjection()
	err := s.Update(func(tx *store.Tx) (err error) {
		for i := 0; b.Loop() && err == nil; i++ {
			err = projection.Added(tx, events[i%len(events)])
		}
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
}

// BenchmarkWrite stores a composition and its valid verdict, with and without the view.
func BenchmarkWrite(b *testing.B) {
	for name, projections := range map[string][]store.Projection{"bare": nil, "joined": {puzzles.NewProjection()}} {
		b.Run(name, func(b *testing.B) {
			s := storetest.Open(b, b.TempDir(), store.Options{Projections: projections})
			g := traffic.New(1, start)
			template, validator := g.Composition(traffic.CompositionOptions{Work: traffic.NoWork}), g.ID()
			var batch []*nostr.Event
			for i := 0; b.Loop(); i++ {
				c := puzzlestest.Copy(g, template)
				if batch = append(batch, c, puzzlestest.Verdict(g, c, validator, i, "pin")); len(batch) == 200 {
					s.Add(batch...)
					batch = batch[:0]
				}
			}
		})
	}
}
