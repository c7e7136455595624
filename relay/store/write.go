package store

import (
	"errors"
	"time"

	"gamerelay/relay/wire"
)

// Outcome is what became of a Write.
type Outcome uint8

// The outcomes of a write.
const (
	// Failed means nothing changed because of Write.Err. Trying again is safe.
	Failed Outcome = iota
	// Stored means the event is new, and durable.
	Stored
	// Duplicate means the event was held already.
	Duplicate
	// Superseded means its address has had a newer version.
	Superseded
	// Deleted means its author has asked for its deletion.
	Deleted
	// Refused means a rule forbids it; Write.Reason says which.
	Refused
	// Passed means the write had no event to store: an ephemeral one, or none.
	Passed
)

// Write is one entry of the ordered log that Apply consumes. With neither Event
// nor Update it only marks a place in that order.
type Write struct {
	// Event must have a checked signature. An ephemeral one passes through the
	// rules and to the listeners in its turn, and touches no disk.
	Event *wire.Event
	// Update changes the store by other means than an event. It may run more than once.
	Update func(*Tx) error
	// Command must come with an Update for a store that follows a Log.
	Command *Command
	// Received is the time by which the write is judged; zero means now.
	Received time.Time
	// Done is optional. It runs in the writer once the fields below are set, and must not block.
	Done func(*Write)

	Outcome Outcome
	Reason  string // with its NIP-01 prefix
	Err     error
	Version uint64 // of the commit
}

// Unavailable is ErrUnavailable as a client is told of it.
const Unavailable = "error: the relay's cluster is not answering; it is safe to try again"

// Verdict returns the last two elements of the OK message for the write.
func (w *Write) Verdict() (accepted bool, reason string) {
	if w.Outcome == Refused {
		return false, w.Reason
	}
	if w.Outcome == Failed && errors.Is(w.Err, ErrUnavailable) {
		return false, Unavailable
	}
	return w.Outcome.Verdict()
}

// Verdict is Write.Verdict for the outcomes that need no Reason.
func (o Outcome) Verdict() (accepted bool, reason string) {
	switch o {
	case Stored, Passed:
		return true, ""
	case Duplicate:
		return true, "duplicate: this relay already has the event"
	case Superseded:
		return true, "duplicate: this relay has had a newer version of the event"
	case Deleted:
		return false, "blocked: the event was deleted at its author's request"
	}
	return false, "error: the event could not be stored; try again"
}

// Cost is about how many bytes of a batch a write of the event takes. A tag can cost an index entry.
func Cost(event *wire.Event) int {
	const overhead, perTag = 200, 100
	if event == nil {
		return overhead
	}
	return overhead + len(event.Packed) + perTag*len(event.Tags)
}
