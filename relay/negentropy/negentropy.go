// Package negentropy is both sides of NIP-77's set reconciliation, version 1.
//
// The initiator sends Open's message, the other side replies with Answer, and the
// initiator passes each reply to Reconcile until nothing is left to send. Neither
// keeps any state but its Set. Messages may come from anyone: the work and memory
// that one causes follow its length, not the numbers in it.
package negentropy

import (
	"errors"
	"slices"

	"gamerelay/relay/wire"
)

const (
	// MinFrameBytes is the lowest limit on the length of a message. Lower ones are raised to it.
	MinFrameBytes = 4096
	// branches is how many parts a range that differs is split into.
	branches = 16
	// reserve is room for a skip, the longest split and the closing fingerprint.
	reserve = 1280
)

// Check returns the reason why Answer would fail on the message, if there is one.
func Check(message []byte) error {
	r := newReader(message)
	for more := true; more; {
		_, more = r.next()
	}
	if errors.Is(r.err, ErrVersion) {
		return nil
	}
	return r.err
}

// Open returns the initiator's first message.
func (s *Set) Open() []byte {
	w := newWriter()
	s.split(w, 0, len(s.items), endless())
	return w.message
}

// Answer returns the reply to an initiator's message, in at most frameBytes. The
// reply to another version of the protocol is the version spoken here.
func (s *Set) Answer(message []byte, frameBytes int) ([]byte, error) {
	reply, err := s.respond(message, frameBytes, nil)
	if errors.Is(err, ErrVersion) {
		return []byte{version}, nil
	}
	return reply, err
}

// Difference is what an initiator has learned. An id may come up again in a later round.
type Difference struct {
	Have []wire.ID // only the initiator has these
	Need []wire.ID // only the other side has these
}

// Reconcile reads the other side's reply. It returns what that shows, and the next
// message in at most frameBytes, or nil once the whole difference has been shown.
func (s *Set) Reconcile(reply []byte, frameBytes int) (next []byte, found Difference, err error) {
	if next, err = s.respond(reply, frameBytes, &found); len(next) == 1 {
		next = nil
	}
	return next, found, err
}

// respond plays the initiator if found is not nil.
func (s *Set) respond(message []byte, frameBytes int, found *Difference) ([]byte, error) {
	r, w := newReader(message), newWriter()
	room := func() int { return max(frameBytes, MinFrameBytes) - reserve - len(w.message) }
	from, full := 0, false
	for theirs, ok := r.next(); ok; theirs, ok = r.next() {
		if full {
			continue // the rest is only checked
		}
		to := s.below(theirs.upper)
		switch {
		case theirs.mode == modeSkip:
		case theirs.mode == modeFingerprint && fingerprint(theirs.payload) == s.fingerprint(from, to):
		case theirs.mode == modeIDs && found != nil:
			found.compare(s.items[from:to], theirs.payload)
		case room() < idBytes:
			w.skipTo(theirs.lower)
			w.fingerprint(endless(), s.fingerprint(from, len(s.items)))
			full = true
		case theirs.mode == modeFingerprint:
			w.skipTo(theirs.lower)
			s.split(w, from, to, theirs.upper)
		default:
			end := min(to, from+room()/idBytes)
			w.skipTo(theirs.lower)
			if full = end < to; full {
				w.ids(between(s.items[end-1], s.items[end]), s.items[from:end])
				w.fingerprint(endless(), s.fingerprint(end, len(s.items)))
			} else {
				w.ids(theirs.upper, s.items[from:to])
			}
		}
		from = to
	}
	if r.err != nil {
		return nil, r.err
	}
	return w.message, nil
}

// split describes items[from:to] by their ids if they are few, else by the fingerprints of equal parts.
func (s *Set) split(w *writer, from, to int, upper bound) {
	if to-from < 2*branches {
		w.ids(upper, s.items[from:to])
		return
	}
	for left := branches; left > 1; left-- {
		end := from + (to-from)/left
		w.fingerprint(between(s.items[end-1], s.items[end]), s.fingerprint(from, end))
		from = end
	}
	w.fingerprint(upper, s.fingerprint(from, to))
}

func (d *Difference) compare(ours []Item, theirs []byte) {
	shared := make(map[wire.ID]bool, len(theirs)/idBytes)
	for id := range slices.Chunk(theirs, idBytes) {
		shared[wire.ID(id)] = false
	}
	for _, item := range ours {
		if _, listed := shared[item.ID]; listed {
			shared[item.ID] = true
		} else {
			d.Have = append(d.Have, item.ID)
		}
	}
	for id := range slices.Chunk(theirs, idBytes) {
		if !shared[wire.ID(id)] {
			d.Need = append(d.Need, wire.ID(id))
		}
	}
}
