package relay

import (
	"hash/maphash"
	"sync"

	"gamerelay/internal/recent"
	"gamerelay/relay/socket"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// delivery is a new event on its way to the live subscriptions.
type delivery struct {
	event wire.Packed
	// version is the commit that stored the event, and zero for an ephemeral one.
	version  uint64
	settings *Settings
	flusher  *socket.Flusher
	encoded  *socket.Shared
}

// message returns the end of the EVENT message, encoded when the first subscriber needs it.
func (d *delivery) message() *socket.Shared {
	if d.encoded == nil {
		d.encoded = socket.NewShared(appendEventEnd(make([]byte, 0, d.event.JSONSize()+1), d.event))
	}
	return d.encoded
}

func appendEventEnd(dst []byte, event wire.Packed) []byte { return append(event.AppendJSON(dst), ']') }

// forward sends the write's event to its subscribers if it is new. A repeated
// ephemeral event becomes a duplicate here.
func (r *Relay) forward(w *store.Write, flusher *socket.Flusher) {
	if w.Event == nil || w.Outcome != store.Stored && w.Outcome != store.Passed {
		return
	}
	d := &delivery{event: w.Event.Packed, settings: r.settings.Load(), flusher: flusher}
	if w.Outcome == store.Stored {
		d.version = w.Version
	} else if !r.replays.add(d.event.ID()) {
		w.Outcome = store.Duplicate
		return
	}
	r.Metrics.FanOut.Observe(float64(r.hub.Publish(d.event, d)))
}

// commitListener is the Relay as the store's writer sees it.
type commitListener Relay

func (l *commitListener) Applied(w *store.Write) { (*Relay)(l).forward(w, &l.committed) }

func (l *commitListener) Settled() { l.committed.Flush() }

// replaySet remembers the latest ephemeral events, which anyone could send again.
type replaySet struct {
	seed maphash.Seed // secret, so that nobody can make an id that hides another
	mu   sync.Mutex
	seen *recent.Map[uint64, struct{}]
}

// replayCapacity covers the twenty minutes for which a game's ephemeral event can
// be timely at 400 events a second, in under 40 MB.
const replayCapacity = 480_000

func newReplaySet() *replaySet {
	return &replaySet{seed: maphash.MakeSeed(), seen: recent.New[uint64, struct{}](replayCapacity)}
}

func (s *replaySet) has(id wire.ID) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, seen := s.seen.Get(maphash.Bytes(s.seed, id[:]))
	return seen
}

// add reports whether the id is new.
func (s *replaySet) add(id wire.ID) bool {
	hash := maphash.Bytes(s.seed, id[:])
	s.mu.Lock()
	defer s.mu.Unlock()
	_, seen := s.seen.Get(hash)
	s.seen.Put(hash, struct{}{})
	return !seen
}
