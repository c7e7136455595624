package mirror

import (
	"slices"
	"sync"

	"gamerelay/internal/recent"
	"gamerelay/relay/wire"
)

// arrival is a live event, or the reason why it could not be decoded.
type arrival struct {
	event *wire.Event
	fault error
}

// backlogBytes bounds the live events that wait for their turn in one direction, as packed.
const backlogBytes = 8 << 20

// backlog holds live events without ever making their source wait. When it overflows it
// drops them all, and any more until it is next taken from, so that none overtakes a lost one.
type backlog struct {
	crossed *recentIDs
	filled  chan struct{}

	mu       sync.Mutex
	arrivals []arrival
	bytes    int
}

func newBacklog(crossed *recentIDs) *backlog {
	return &backlog{crossed: crossed, filled: make(chan struct{}, 1)}
}

func (b *backlog) isEcho(a arrival) bool { return a.fault == nil && b.crossed.has(a.event.Packed.ID()) }

func (b *backlog) push(a arrival) {
	if b.isEcho(a) {
		return
	}
	const overhead = 200
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.bytes += overhead; a.fault == nil {
		b.bytes += len(a.event.Packed)
	}
	if b.arrivals = append(b.arrivals, a); b.bytes > backlogBytes {
		b.arrivals = nil
	}
	select {
	case b.filled <- struct{}{}:
	default:
	}
}

// take empties the backlog, and reports whether it has kept every event.
func (b *backlog) take() (arrivals []arrival, whole bool) {
	b.mu.Lock()
	arrivals, whole = b.arrivals, b.bytes <= backlogBytes
	b.arrivals, b.bytes = nil, 0
	b.mu.Unlock()
	return slices.DeleteFunc(arrivals, b.isEcho), whole
}

// recentIDs is safe for concurrent use. An id that it has forgotten costs one duplicate.
type recentIDs struct {
	mu  sync.Mutex
	ids *recent.Map[wire.ID, struct{}]
}

func newRecentIDs() *recentIDs { return &recentIDs{ids: recent.New[wire.ID, struct{}](1 << 15)} }

func (r *recentIDs) add(events []*wire.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, event := range events {
		r.ids.Put(event.Packed.ID(), struct{}{})
	}
}

func (r *recentIDs) forget(id wire.ID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ids.Delete(id)
}

func (r *recentIDs) has(id wire.ID) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	_, found := r.ids.Get(id)
	return found
}
