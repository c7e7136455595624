// Package jsonl reads files of events as people have them.
//
// The plain form is one event a line. Also understood, in any mixture, are
// ["EVENT",subscription,event] and ["EVENT",event] frames, {"event":event,...}
// lines of a game's log, arrays of all these, and pretty-printing. A file may be
// gzipped and may start with a byte order mark.
package jsonl

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"gamerelay/relay/wire"
)

// Limits bounds one event, and thereby the memory that reading takes.
type Limits struct {
	Bytes int // of its JSON, not counting white space between tokens
	Tags  int
}

// Place says where in a file an entry starts.
type Place struct {
	Line int // from 1
	Item int // from 1 within an array, else 0
}

// String gives "line 7", or "line 1, item 7" within an array.
func (p Place) String() string {
	if p.Item == 0 {
		return fmt.Sprintf("line %d", p.Line)
	}
	return fmt.Sprintf("line %d, item %d", p.Line, p.Item)
}

// Entry is an event, or else the reason why what stands in its place is none.
type Entry struct {
	Place
	// Event has a checked id. Its signature is not checked.
	Event *wire.Event
	// Received and Arrival are what a line of a game's log says of when its relay took the event. Otherwise they are zero.
	Received time.Time
	Arrival  uint64
	// Bad never quotes the file, so it is safe to print.
	Bad error
}

// Read yields the entries of a file in order, and goes on after a bad one.
// Blank lines and protocol messages other than EVENT yield nothing. An error
// means that the rest of the file cannot be read, and ends the sequence.
func Read(file io.Reader, limits Limits) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		text, err := uncompressed(file)
		if err != nil {
			yield(Entry{}, err)
			return
		}
		values := newSplitter(transform.NewReader(text, unicode.BOMOverride(transform.Nop)), limits.Bytes)
		for value, ok := values.next(); ok; value, ok = values.next() {
			entry := Entry{Place: value.place, Bad: value.bad}
			if entry.Bad == nil {
				entry.Event, entry.Bad = entry.decode(value.text, limits.Tags)
			}
			if (entry.Event != nil || entry.Bad != nil) && !yield(entry, nil) {
				return
			}
		}
		if err := values.failure(); err != nil {
			yield(Entry{}, fmt.Errorf("cannot read past line %d: %w", values.line, err))
		}
	}
}

func uncompressed(file io.Reader) (io.Reader, error) {
	const gzipMagic = "\x1f\x8b"
	buffered := bufio.NewReader(file)
	start, err := buffered.Peek(len(gzipMagic))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if string(start) != gzipMagic {
		return buffered, nil
	}
	return gzip.NewReader(buffered)
}

var errFrame = errors.New(`an array must be a list of events, or a frame such as ["EVENT",subscription,event]`)

// decode returns neither event nor error for a message that carries no event. It keeps a log line's receipt.
func (e *Entry) decode(text []byte, maxTags int) (*wire.Event, error) {
	if text[0] == '[' {
		return decodeFrame(text, maxTags)
	}
	event, err := wire.DecodeEvent(text, maxTags)
	if err == nil || !bytes.Contains(text, []byte(`"event"`)) {
		return event, err
	}
	var logged struct {
		Event      json.RawMessage `json:"event"`
		ReceivedAt json.RawMessage `json:"received_at"`
		Arrival    json.RawMessage `json:"arrival"`
	}
	if json.Unmarshal(text, &logged) != nil || logged.Event == nil {
		return nil, err
	}
	// Other programs write these members in other ways, which must not cost the event.
	if seconds, err := strconv.ParseInt(string(logged.ReceivedAt), 10, 64); err == nil && seconds > 0 {
		e.Received = time.Unix(seconds, 0)
		e.Arrival, _ = strconv.ParseUint(string(logged.Arrival), 10, 64) // zero if absent
	}
	return wire.DecodeEvent(logged.Event, maxTags)
}

func decodeFrame(text []byte, maxTags int) (*wire.Event, error) {
	var frame [4]json.RawMessage // further elements are skipped, not kept
	if json.Unmarshal(text, &frame) != nil {
		return nil, errFrame
	}
	switch string(frame[0]) {
	case `"EOSE"`, `"OK"`, `"NOTICE"`, `"CLOSED"`, `"AUTH"`, `"COUNT"`, `"REQ"`, `"CLOSE"`:
		return nil, nil
	case `"EVENT"`:
		if frame[2] == nil {
			return wire.DecodeEvent(frame[1], maxTags)
		}
		if frame[3] == nil {
			return wire.DecodeEvent(frame[2], maxTags)
		}
	}
	return nil, errFrame
}
