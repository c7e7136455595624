package api

import (
	"bytes"
	"fmt"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gamerelay/index/paging"
	"gamerelay/relay/wire"
)

// encoder writes values as JSON by their struct tags. A wire.Packed becomes the
// signed event, a wire.ID or wire.Key hex, and a nil event or an empty cursor null.
//
// Events are most of an answer and are valid JSON already. So the library writes
// only an outline, with one byte in the place of each, and they are spliced in after.
type encoder struct {
	text    []byte // all that has been appended
	outline bytes.Buffer
	holes   []hole
	options json.Options
}

type hole struct {
	at    int64
	event wire.Packed
}

// maxPooledBytes keeps a rare large answer from staying in memory.
const maxPooledBytes = 2 << 20

var encoders = sync.Pool{New: func() any {
	e := new(encoder)
	e.options = json.JoinOptions(jsontext.AllowInvalidUTF8(true), json.Deterministic(true), json.WithMarshalers(json.JoinMarshalers(
		json.MarshalToFunc(e.leaveHole),
		json.MarshalToFunc(writeHex[wire.ID]),
		json.MarshalToFunc(writeHex[wire.Key]),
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
		e.text = h.event.AppendJSON(append(e.text, outline[done:h.at]...))
		done = h.at + 1
	}
	e.text = append(append(e.text, outline[done:]...), '\n')
	return nil
}

func (e *encoder) leaveHole(out *jsontext.Encoder, event wire.Packed) error {
	if event == nil {
		return out.WriteToken(jsontext.Null)
	}
	err := out.WriteToken(jsontext.Int(0))
	e.holes = append(e.holes, hole{out.OutputOffset() - 1, event})
	return err
}

func writeHex[T fmt.Stringer](out *jsontext.Encoder, value T) error {
	return out.WriteToken(jsontext.String(value.String()))
}

func writeCursor(out *jsontext.Encoder, cursor paging.Cursor) error {
	if cursor == "" {
		return out.WriteToken(jsontext.Null)
	}
	return out.WriteToken(jsontext.String(string(cursor)))
}
