// Package paging holds what all lists share: the page, its cursor and the budget
// that bounds the work behind it.
package paging

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
)

// The bounds of Request.Limit.
const (
	DefaultLimit = 100
	MaxLimit     = 1000
)

// The ways in which a cursor can be unusable.
var (
	ErrBadCursor = errors.New("is damaged, or was issued for other parameters")
	ErrVoided    = errors.New("is no longer valid: start again without one")
	ErrAhead     = errors.New("is ahead of this node: try again shortly")
)

// Request asks for one page. The zero value asks for the first, of DefaultLimit items.
type Request struct {
	Limit  int
	Cursor Cursor
	// MaxBytes lowers the budget for what the page holds. It is optional.
	MaxBytes int
}

// Budget returns the request's budget, unspent.
func (r Request) Budget() Budget { return Budget{maxBytes: r.MaxBytes} }

// Size is the most items that the page may hold.
func (r Request) Size() int {
	if r.Limit <= 0 {
		return DefaultLimit
	}
	return min(r.Limit, MaxLimit)
}

// Page is one stretch of a list. It may be short, even empty, and still not be the last.
type Page[T any] struct {
	Items []T    `json:"items"`
	Next  Cursor `json:"next_cursor" nullable:"true" doc:"Pass it as cursor, with the same other parameters, for the next page. Null at the end."`
}

// Cursor is an opaque place in one list, safe in a URL. It is empty at the start and at the end.
type Cursor string

// Scope names a list together with the parameters that select its items. Its
// checksum catches mistakes, not forgery: it has no secret, so that cursors work
// on every node, and whoever opens one must still check the place's length.
type Scope string

const checksumSize = 6

func (s Scope) checksum(place []byte) []byte {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d:%s%s", len(s), s, place))
	return sum[:checksumSize]
}

// Seal returns the cursor for a place.
func (s Scope) Seal(place []byte) Cursor {
	return Cursor(base64.RawURLEncoding.EncodeToString(append(s.checksum(place), place...)))
}

// Open returns the place that was sealed in this scope, or nil for the empty cursor.
func (s Scope) Open(cursor Cursor) ([]byte, error) {
	if cursor == "" {
		return nil, nil
	}
	raw, err := base64.RawURLEncoding.Strict().DecodeString(string(cursor))
	if err != nil || len(raw) <= checksumSize || !bytes.Equal(raw[:checksumSize], s.checksum(raw[checksumSize:])) {
		return nil, ErrBadCursor
	}
	return raw[checksumSize:], nil
}

// What one request may spend: some tens of milliseconds, and the memory of its answer.
const (
	maxReads = 20_000
	maxBytes = 8 << 20
)

// Budget counts the work of one request. The zero value is unspent. A query
// checks it between items, and ends its page with a cursor once it is spent.
type Budget struct{ reads, bytes, maxBytes int }

// Read charges one key, looked up or scanned, whose value has this many bytes.
func (b *Budget) Read(size int) {
	b.reads++
	b.bytes += size
}

// Spent reports whether the request should stop.
func (b *Budget) Spent() bool { return b.reads >= maxReads || b.bytes >= cmp.Or(b.maxBytes, maxBytes) }
