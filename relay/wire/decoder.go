package wire

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"
	"math"
	"strconv"
	"sync"
)

// decoder reads one JSON text token by token. It never recurses, and never
// keeps a value it has no use for.
type decoder struct {
	json    jsontext.Decoder
	input   bytes.Buffer
	broken  bool // the text is not JSON
	tags    []byte
	content []byte
	scratch []byte
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// Names that matter are checked for repeats where they are read, at less cost.
var (
	strictJSON  = jsontext.AllowDuplicateNames(true)
	lenientUTF8 = jsontext.AllowInvalidUTF8(true)
)

func newDecoder(text []byte, options ...jsontext.Options) *decoder {
	d := decoders.Get().(*decoder)
	d.input, d.broken = *bytes.NewBuffer(text), false
	d.json.Reset(&d.input, options...)
	return d
}

func (d *decoder) release() {
	d.input = bytes.Buffer{}
	d.json.Reset(&d.input)
	decoders.Put(d)
}

// peek returns the kind of the next token, or 0 once the text is broken.
func (d *decoder) peek() jsontext.Kind {
	if d.broken {
		return 0
	}
	kind := d.json.PeekKind()
	d.broken = kind == 0
	return kind
}

// take consumes the next token if it is the given bracket.
func (d *decoder) take(bracket jsontext.Kind) bool {
	if d.peek() != bracket {
		return false
	}
	_, err := d.json.ReadToken()
	d.broken = err != nil
	return err == nil
}

// scalar consumes the next value if it is a string ('"') or number ('0') as
// asked, and returns it as written, or nil. It is valid until the next read.
func (d *decoder) scalar(kind jsontext.Kind) []byte {
	if d.peek() != kind {
		return nil
	}
	raw, err := d.json.ReadValue()
	if d.broken = err != nil; d.broken {
		return nil
	}
	return raw
}

func (d *decoder) skip() {
	d.broken = d.broken || d.json.SkipValue() != nil
}

// text reads a string and undoes its escapes. It is valid until the next read.
func (d *decoder) text() ([]byte, bool) {
	raw := d.scalar('"')
	if raw == nil {
		return nil, false
	}
	return d.unquote(raw), !d.broken
}

func (d *decoder) unquote(raw []byte) []byte {
	if bytes.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1]
	}
	var err error
	d.scratch, err = jsontext.AppendUnquote(d.scratch[:0], raw)
	d.broken = err != nil
	return d.scratch
}

// appendCanonical reads a string and appends it as JSON.stringify would write
// it, which is the form that event ids are hashed over.
func (d *decoder) appendCanonical(dst []byte) ([]byte, bool) {
	raw := d.scalar('"')
	if !hasOptionalEscape(raw) {
		return append(dst, raw...), raw != nil
	}
	dst, err := jsontext.AppendQuote(dst, d.unquote(raw))
	return dst, err == nil && !d.broken
}

// hasOptionalEscape finds the only two escapes that have another spelling.
func hasOptionalEscape(raw []byte) bool {
	return bytes.IndexByte(raw, '\\') >= 0 && (hasEscape(raw, 'u') || hasEscape(raw, '/'))
}

func hasEscape(raw []byte, char byte) bool {
	for {
		at := 1 + bytes.Index(raw, []byte{'\\', char})
		if at == 0 || isEscaped(raw, at) {
			return at > 0
		}
		raw = raw[at:]
	}
}

func (d *decoder) hex(dst []byte) bool {
	text, ok := d.text()
	return ok && decodeHex(dst, text)
}

// integer reads a number written without fraction or exponent. One beyond 64
// bits becomes the nearest that fits.
func (d *decoder) integer() (int64, bool) {
	raw := d.scalar('0')
	if raw == nil || bytes.ContainsAny(raw, ".eE") {
		return 0, false
	}
	n, err := strconv.ParseInt(string(raw), 10, 64)
	return n, err == nil || n == math.MaxInt64 || n == math.MinInt64
}

// atEnd reports whether nothing but white space is left.
func (d *decoder) atEnd() bool {
	_, err := d.json.ReadToken()
	d.broken = d.broken || !errors.Is(err, io.EOF)
	return !d.broken
}
