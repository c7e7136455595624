package hub_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/hub"
	"gamerelay/relay/wire"
	"gamerelay/relay/wire/wiretest"
)

type subscriber struct {
	filters nostr.Filters
	entry   *hub.Entry[string]
	got     []string
}

func (s *subscriber) Offer(id string, _ *wire.Filter) bool {
	s.got = append(s.got, id)
	return true
}

func (s *subscriber) join(h *hub.Hub[string]) {
	var filters []wire.Filter
	for _, filter := range s.filters {
		filters = append(filters, wire.FilterFromNostr(filter))
	}
	s.entry = h.Add(s, filters)
}

func pack(t testing.TB, event *nostr.Event) wire.Packed {
	packed, err := wire.FromNostr(event)
	if err != nil {
		t.Fatal(err)
	}
	return packed.Packed
}

func TestAgreesWithMatchingEveryFilter(t *testing.T) {
	random := wiretest.New(1)
	for range 100 {
		random.Event()
	}
	var h hub.Hub[string]
	var all []*subscriber
	deliveries := 0
	for range 1500 {
		if random.IntN(4) == 0 {
			s := &subscriber{filters: nostr.Filters{random.Filter(), random.Filter(), random.Filter()}[:1+random.IntN(3)]}
			s.join(&h)
			all = append(all, s)
		} else if len(all) > 0 && random.IntN(3) == 0 {
			s := wiretest.Pick(random, all)
			h.Remove(s.entry)
			s.filters = nil
		}
		event := wiretest.Pick(random, random.Events)
		deliveries += h.Publish(pack(t, event), event.ID)
		for _, s := range all {
			var want []string
			if s.filters.Match(event) {
				want = []string{event.ID}
			}
			if !slices.Equal(s.got, want) {
				t.Fatalf("%v got %v for %s", s.filters, s.got, event)
			}
			s.got = nil
		}
	}
	if deliveries < 5000 {
		t.Errorf("only %d deliveries, which proves little", deliveries)
	}
}

func BenchmarkPublishBesideUnrelated(b *testing.B) {
	for _, unrelated := range []int{10, 10_000} {
		b.Run(fmt.Sprint(unrelated), func(b *testing.B) {
			var h hub.Hub[string]
			for i := range unrelated {
				(&subscriber{filters: nostr.Filters{{Kinds: []int{2601}, Tags: nostr.TagMap{"e": {fmt.Sprintf("%064x", i)}}}}}).join(&h)
			}
			event := pack(b, wiretest.New(1).Event(func(e *nostr.Event) { e.Kind, e.Tags = 2601, nostr.Tags{{"e", e.PubKey}, {"p", e.PubKey}} }))
			for b.Loop() {
				h.Publish(event, "")
			}
		})
	}
}
