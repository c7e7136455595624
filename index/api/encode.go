package api

import (
	"bytes"
	"encoding/hex"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"sync"

	"gamerelay/index/paging"
	"gamerelay/relay/wire"
)

// encoder writes values as JSON by their struct tags. A wire.Packed becomes the
// signed event, a wire.ID or wire.Key hex, and a nil event or an empty cursor null.
//
// Events and hex are most of an answer and need no escaping. So the library writes
// only an outline, with one byte in the place of each, and they are spliced in after.
type encoder struct {
	text    []byte // all that has been appended
	outline bytes.Buffer
	holes   []hole
	options json.Options
}

// hole is the place of an event, or else of bytes to be written in hex.
type hole struct {
	at    int64
	event wire.Packed
	bytes [32]byte
}

func (h hole) appendJSON(dst []byte) []byte {
	if h.event != nil {
		return h.event.AppendJSON(dst)
	}
	return append(hex.AppendEncode(append(dst, '"'), h.bytes[:]), '"')
}

// maxPooledBytes keeps a rare large answer from staying in memory.
const maxPooledBytes = 2 << 20

var encoders = sync.Pool{New: func() any {
	e := new(encoder)
	e.options = json.JoinOptions(jsontext.AllowInvalidUTF8(true), json.Deterministic(true), json.WithMarshalers(json.JoinMarshalers(
		// They take pointers, since the library would copy a value to the heap.
		json.MarshalToFunc(e.leaveEvent),
		json.MarshalToFunc(func(out *jsontext.Encoder, id *wire.ID) error { return e.leave(out, hole{bytes: *id}) }),
		json.MarshalToFunc(func(out *jsontext.Encoder, key *wire.Key) error { return e.leave(out, hole{bytes: *key}) }),
		json.MarshalToFunc(writeCursor),
	)))
	return e
}}

func newEncoder() *encoder { return encoders.Get().(*encoder) }

func (e *encoder) release() {
	if e.text = e.text[:0]; cap(e.text) <= maxPooledBytes {
		encoders.Put(e)
	}
}

// appendJSON adds the value to e.text as one line, with its line feed.
func appendJSON[T any](e *encoder, value T) error {
	defer func() {
		clear(e.holes)
		e.holes = e.holes[:0]
		e.outline.Reset()
	}()
	if err := json.MarshalWrite(&e.outline, &value, e.options); err != nil {
		return fmt.Errorf("encode answer: %w", err)
	}
	outline, done := e.outline.Bytes(), int64(0)
	for _, h := range e.holes {
		e.text = h.appendJSON(append(e.text, outline[done:h.at]...))
		done = h.at + 1
	}
	e.text = append(append(e.text, outline[done:]...), '\n')
	return nil
}

func (e *encoder) leaveEvent(out *jsontext.Encoder, event *wire.Packed) error {
	if *event == nil {
		return out.WriteToken(jsontext.Null)
	}
	return e.leave(out, hole{event: *event})
}

func (e *encoder) leave(out *jsontext.Encoder, h hole) error {
	err := out.WriteToken(jsontext.Int(0))
	h.at = out.OutputOffset() - 1
	e.holes = append(e.holes, h)
	return err
}

func writeCursor(out *jsontext.Encoder, cursor paging.Cursor) error {
	if cursor == "" {
		return out.WriteToken(jsontext.Null)
	}
	return out.WriteToken(jsontext.String(string(cursor)))
}
