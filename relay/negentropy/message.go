package negentropy

import (
	"errors"
	"fmt"
	"math"
	"math/bits"

	"gamerelay/relay/wire"
)

// A message is the version byte and then adjacent ranges, each named by its upper bound:
//
//	| 1 + time since the last bound; 0 is infinity | prefix length | id prefix | mode | payload |
//
// All but the prefix and the payload are varints.
const version = 0x61

// The modes of a range.
const (
	modeSkip        = 0 // no payload
	modeFingerprint = 1 // 16 bytes
	modeIDs         = 2 // a count, and as many ids
)

const idBytes = len(wire.ID{})

// bound is an exclusive upper limit. Its id is zero beyond the prefix.
type bound struct {
	Item
	prefix int
}

const infinity = math.MaxUint64

func endless() bound { return bound{Time: infinity} }

// between returns the shortest bound that is above a and not above b.
func between(a, b Item) bound {
	limit := bound{Time: b.Time}
	for same := a.Time == b.Time; same && limit.prefix < idBytes; limit.prefix++ {
		limit.ID[limit.prefix] = b.ID[limit.prefix]
		same = a.ID[limit.prefix] == b.ID[limit.prefix]
	}
	return limit
}

// span is one range of a message.
type span struct {
	lower, upper bound
	mode         uint64
	payload      []byte
}

var (
	// ErrVersion means that the other side speaks another version of the protocol.
	ErrVersion = errors.New("the other side speaks another version of negentropy")

	errTruncated = errors.New("the negentropy message ends in the middle of a range")
)

// reader takes ranges off a message, and allocates nothing. The first fault stays in err.
type reader struct {
	rest []byte
	last bound
	err  error
}

func newReader(message []byte) reader {
	switch {
	case len(message) == 0 || message[0]>>4 != version>>4:
		return reader{err: errors.New("a negentropy message must start with its version, 61")}
	case message[0] != version:
		return reader{err: ErrVersion}
	}
	return reader{rest: message[1:]}
}

func (r *reader) next() (s span, ok bool) {
	if len(r.rest) == 0 {
		return s, false
	}
	s = span{lower: r.last, upper: r.bound(), mode: r.varint()}
	switch s.mode {
	case modeSkip:
	case modeFingerprint:
		s.payload = r.take(len(fingerprint{}))
	case modeIDs:
		if count := r.varint(); count <= uint64(len(r.rest)/idBytes) {
			s.payload = r.take(int(count) * idBytes)
		} else {
			r.fail(errTruncated)
		}
	default:
		r.fail(fmt.Errorf("negentropy has no mode %d", s.mode))
	}
	r.last = s.upper
	return s, r.err == nil
}

func (r *reader) bound() bound {
	b := endless()
	if step := r.varint(); step > 0 && step-1 < infinity-r.last.Time {
		b.Time = r.last.Time + step - 1
	}
	length := r.varint()
	if length > uint64(idBytes) {
		r.fail(errors.New("a negentropy bound may have at most 32 bytes of an id"))
		return b
	}
	b.prefix = copy(b.ID[:], r.take(int(length)))
	if compare(b.Item, r.last.Item) < 0 {
		r.fail(errors.New("the bounds of a negentropy message must ascend"))
	}
	return b
}

func (r *reader) varint() (n uint64) {
	for {
		digit := r.take(1)
		if n>>57 != 0 {
			r.fail(errors.New("a number in a negentropy message may have at most 64 bits"))
		}
		if r.err != nil {
			return 0
		}
		if n = n<<7 | uint64(digit[0]&0x7f); digit[0] < 0x80 {
			return n
		}
	}
}

func (r *reader) take(n int) (taken []byte) {
	if n > len(r.rest) {
		r.fail(errTruncated)
		return nil
	}
	taken, r.rest = r.rest[:n], r.rest[n:]
	return taken
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.rest, r.err = nil, err
	}
}

// writer builds a message. Ranges that it is not told of become skips.
type writer struct {
	message []byte
	last    bound
}

func newWriter() *writer { return &writer{message: []byte{version}} }

// skipTo makes sure that the next range starts at lower.
func (w *writer) skipTo(lower bound) {
	if lower.Item != w.last.Item {
		w.begin(lower, modeSkip)
	}
}

func (w *writer) begin(upper bound, mode byte) {
	var step uint64
	if upper.Time != infinity {
		step = 1 + upper.Time - w.last.Time
	}
	w.message = append(appendVarint(w.message, step), byte(upper.prefix))
	w.message = append(append(w.message, upper.ID[:upper.prefix]...), mode)
	w.last = upper
}

func (w *writer) fingerprint(upper bound, f fingerprint) {
	w.begin(upper, modeFingerprint)
	w.message = append(w.message, f[:]...)
}

func (w *writer) ids(upper bound, items []Item) {
	w.begin(upper, modeIDs)
	w.message = appendVarint(w.message, uint64(len(items)))
	for i := range items {
		w.message = append(w.message, items[i].ID[:]...)
	}
}

// appendVarint writes base 128 with the high digit first, unlike encoding/binary.
func appendVarint(dst []byte, n uint64) []byte {
	for shift := (bits.Len64(n) - 1) / 7 * 7; shift > 0; shift -= 7 {
		dst = append(dst, byte(n>>shift)|0x80)
	}
	return append(dst, byte(n)&0x7f)
}
