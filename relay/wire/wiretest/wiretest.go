// Package wiretest draws random events and filters from a small vocabulary, so
// that they often match, tie and collide: tag values share prefixes, and there
// are few authors and seconds.
package wiretest

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/nbd-wtf/go-nostr"
)

// FirstSecond is the earliest creation time drawn.
const FirstSecond = 1000

// Random is a seeded source of events and filters.
type Random struct {
	*rand.Rand
	// Events holds everything drawn so far.
	Events []*nostr.Event
}

// New returns the source for a seed.
func New(seed uint64) *Random { return &Random{Rand: rand.New(rand.NewPCG(seed, 0))} }

var (
	kinds  = []int{0, 1, 1059, 2600, 2600, 2601, 2601, 3440, 10002, 30000, 32601, 40000}
	names  = []string{"e", "e", "p", "d", "t", "T", "g", "game", "state"}
	values = []string{"", "game", "game1", "game10", `a"b`, `a\`, "é\n\x01", `","`, strings.Repeat("long", 100)}
)

// Pick returns one of the items.
func Pick[T any](r *Random, items []T) T { return items[r.IntN(len(items))] }

// Key returns one of four public keys. They also serve as ids of games.
func (r *Random) Key() string { return strings.Repeat(fmt.Sprint(1+r.IntN(4)), 64) }

// Second returns one of ten creation times.
func (r *Random) Second() nostr.Timestamp { return nostr.Timestamp(FirstSecond + r.IntN(10)) }

func (r *Random) value(name string) string {
	if name == "e" || name == "p" {
		return r.Key()
	}
	return Pick(r, values)
}

// Event draws an event with the right id and no real signature, after any edits.
func (r *Random) Event(edits ...func(*nostr.Event)) *nostr.Event {
	event := &nostr.Event{
		PubKey: r.Key(), Kind: Pick(r, kinds), CreatedAt: r.Second(), Tags: nostr.Tags{},
		Content: fmt.Sprint(len(r.Events), Pick(r, values)), Sig: strings.Repeat("0", 128),
	}
	for range r.IntN(5) {
		name := Pick(r, names)
		event.Tags = append(event.Tags, nostr.Tag{name, r.value(name), r.value(name)}[:Pick(r, []int{1, 2, 2, 2, 3})])
	}
	for _, edit := range edits {
		edit(event)
	}
	event.ID = event.GetID()
	r.Events = append(r.Events, event)
	return event
}

func some[T any](r *Random, oneIn, most int, draw func() T) []T {
	if r.IntN(oneIn) != 0 {
		return nil
	}
	list := []T{}
	for count := r.IntN(most*10+1) + 9; count >= 10; count -= 10 { // rarely empty
		list = append(list, draw())
	}
	return list
}

// Filter draws a filter. Draw an event first.
func (r *Random) Filter() nostr.Filter {
	filter := nostr.Filter{
		IDs:     some(r, 8, 20, func() string { return Pick(r, r.Events).ID }),
		Authors: some(r, 3, 3, r.Key),
		Kinds:   some(r, 2, Pick(r, []int{1, 2, 9}), func() int { return Pick(r, kinds) }),
		Tags:    nostr.TagMap{},
	}
	for range r.IntN(3) {
		name := Pick(r, names)
		filter.Tags[name] = some(r, 1, 3, func() string { return r.value(name) })
	}
	if since := r.Second(); r.IntN(4) == 0 {
		filter.Since = &since
	}
	if until := r.Second(); r.IntN(4) == 0 {
		filter.Until = &until
	}
	if r.IntN(2) == 0 {
		filter.Limit = r.IntN(Pick(r, []int{3, 40}))
		filter.LimitZero = filter.Limit == 0
	}
	return filter
}
