// Package gamelog gathers the stored events of one NIP-GM game in play order, from the store or
// from a list of events.
//
// A log holds the start, what the GM and the players published under it, and every message that the
// GM cites. A player is a key that the start seats or that a delta tags or cites. Strangers and
// ephemeral events are left out.
package gamelog

import (
	"errors"
	"strconv"
	"time"

	"gamerelay/relay/wire"
)

// ErrNoGame is returned when no game's start has the id.
var ErrNoGame = errors.New("no game has this id: its start event is not held")

// Entry is one event of a log.
type Entry struct {
	Event wire.Packed
	// Received is when the relay took the event. It is zero if that is not known.
	Received time.Time
	// Arrival orders events that were received at the same time. It is zero if that is not known.
	Arrival uint64
}

// AppendJSON appends {"event":...,"received_at":...,"arrival":...}, with the time in Unix seconds.
func (e Entry) AppendJSON(dst []byte) []byte {
	dst = append(e.Event.AppendJSON(append(dst, `{"event":`...)), `,"received_at":`...)
	dst = append(strconv.AppendInt(dst, e.Received.Unix(), 10), `,"arrival":`...)
	return append(strconv.AppendUint(dst, e.Arrival, 10), '}')
}

// Log is one game's record. It owns its events, so it outlives the view that it was read from.
type Log struct {
	ID wire.ID
	GM wire.Key
	// Players lists the seats in order, and then those who joined later.
	Players []wire.Key
	// Entries begins with the start. Each round follows as its moves, its delta and its private
	// states; then come the end or abort, and whatever is dated after that.
	Entries []Entry
	// Head is the GM's latest snapshot. Its Event is nil if there is none.
	Head Entry
	// Omitted says what a bound of Read left out.
	Omitted Omission
}

// Omission says what a log lacks although the store holds it.
type Omission string

// The omissions. A flood by players or strangers can cause only OmittedUncited.
const (
	OmittedNothing Omission = ""
	// OmittedUncited is some of the messages that no delta cites. The GM's states and the moves they cite are whole.
	OmittedUncited Omission = "uncited"
	// OmittedRecord is some of the GM's states or of the moves they cite.
	OmittedRecord Omission = "record"
)

// Size returns about how many bytes of memory the log holds.
func (l *Log) Size() int {
	size := len(l.Head.Event)
	for _, entry := range l.Entries {
		size += len(entry.Event) + entryOverhead
	}
	return size
}
