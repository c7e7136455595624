// Package hub is the index of live subscriptions. Every field of a filter must
// match, so a filter is filed under the terms of just one; an event looks up its
// own terms, and costs nothing for subscriptions it shares none with.
package hub

import (
	"sync"

	"gamerelay/relay/wire"
)

// Subscriber receives the events of one subscription, carried by a D.
type Subscriber[D any] interface {
	// Offer hands over an event that matches the filter. Declining, because this
	// filter may not show it, lets the subscription's other filters try. Offer runs
	// under the hub's lock, so it must not block or call the hub.
	Offer(delivery D, filter *wire.Filter) (taken bool)
}

// Hub matches events to subscriptions. The zero Hub is ready, and safe for concurrent use.
type Hub[D any] struct {
	mu    sync.Mutex
	heads map[wire.Term]*link[D]
	probe wire.Probe
	round uint64 // numbers events, so that a stamp does the work of a set
}

// Entry is a subscription's place in the hub.
type Entry[D any] struct {
	subscriber Subscriber[D]
	links      []link[D]
	served     uint64
}

type filed[D any] struct {
	entry  *Entry[D]
	filter *wire.Filter
	tested uint64
}

// link puts a filter on the list of one term.
type link[D any] struct {
	*filed[D]
	term           wire.Term
	previous, next *link[D]
	walked         uint64
}

// anyEvent is the term of filters that have no indexed field.
const anyEvent wire.Term = 0

// Add files the filters, which must not change until Remove.
func (h *Hub[D]) Add(subscriber Subscriber[D], filters []wire.Filter) *Entry[D] {
	entry := &Entry[D]{subscriber: subscriber}
	for i := range filters {
		f := &filed[D]{entry: entry, filter: &filters[i]}
		terms := []wire.Term{anyEvent}
		if conditions := f.filter.Conditions(); len(conditions) > 0 {
			terms = conditions[0].Terms
		}
		for _, term := range terms {
			entry.links = append(entry.links, link[D]{filed: f, term: term})
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.heads == nil {
		h.heads = map[wire.Term]*link[D]{}
	}
	for i := range entry.links {
		l := &entry.links[i]
		if l.next = h.heads[l.term]; l.next != nil {
			l.next.previous = l
		}
		h.heads[l.term] = l
	}
	return entry
}

// Remove ends the entry's offers. Calling it again does nothing.
func (h *Hub[D]) Remove(entry *Entry[D]) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for i := range entry.links {
		l := &entry.links[i]
		if l.next != nil {
			l.next.previous = l.previous
		}
		switch {
		case l.previous != nil:
			l.previous.next = l.next
		case l.next != nil:
			h.heads[l.term] = l.next
		default:
			delete(h.heads, l.term)
		}
	}
	entry.links = nil
}

// Publish offers the delivery to each subscription that the event matches, until
// it is taken once, and returns how many took it. All see events in the same order.
func (h *Hub[D]) Publish(event wire.Packed, delivery D) (taken int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.heads) == 0 {
		return 0
	}
	h.round++
	h.probe.Reset(event)
	defer h.probe.Reset(nil)
	for _, term := range [...]wire.Term{wire.IDTerm(event.ID()), wire.AuthorTerm(event.Author()), wire.KindTerm(event.Kind()), anyEvent} {
		taken += h.walk(term, delivery)
	}
	for _, term := range event.TagTerms() {
		taken += h.walk(term, delivery)
	}
	return taken
}

func (h *Hub[D]) walk(term wire.Term, delivery D) (taken int) {
	head := h.heads[term]
	if head == nil || head.walked == h.round {
		return 0
	}
	head.walked = h.round
	for l := head; l != nil; l = l.next {
		if l.tested == h.round || l.entry.served == h.round {
			continue
		}
		l.tested = h.round
		if h.probe.Meets(l.filter) && l.entry.subscriber.Offer(delivery, l.filter) {
			l.entry.served = h.round
			taken++
		}
	}
	return taken
}
