// Package wire owns what crosses a Nostr socket: strict decoding of client
// messages, the one encoding of events and replies, and filter matching.
package wire

import (
	"encoding/hex"
	"errors"
	"strconv"

	"github.com/nbd-wtf/go-nostr"
)

// MaxTime is the latest creation time an event can have: 40 bits of seconds.
const MaxTime = 1<<40 - 1

// ID is an event id.
type ID [32]byte

// Key is an x-only public key.
type Key [32]byte

// String returns the id in lowercase hex.
func (id ID) String() string { return hex.EncodeToString(id[:]) }

// String returns the key in lowercase hex.
func (k Key) String() string { return hex.EncodeToString(k[:]) }

// ParseID reads exactly 64 lowercase hex digits.
func ParseID(text string) (id ID, ok bool) {
	ok = decodeHex(id[:], text)
	return id, ok
}

// ParseKey reads exactly 64 lowercase hex digits.
func ParseKey(text string) (key Key, ok bool) {
	ok = decodeHex(key[:], text)
	return key, ok
}

// Event is a well-formed event in both of its forms: go-nostr's, which policies
// and indexes read, and the packed one, which is stored, matched and sent.
// It is shared between goroutines and must not be changed.
type Event struct {
	nostr.Event
	Packed Packed
}

// TagValue returns the first value of the first tag of that name, or "".
func (e *Event) TagValue(name string) string {
	for _, tag := range e.Tags {
		if tag[0] == name && len(tag) > 1 {
			return tag[1]
		} else if tag[0] == name {
			break
		}
	}
	return ""
}

// Kinds that the general NIPs have a relay treat specially.
const (
	KindDeletion          = 5
	KindGiftWrap          = 1059
	KindEphemeralGiftWrap = 21059
)

// IsEphemeral reports whether events of the kind are forwarded and never stored.
func IsEphemeral(kind int) bool { return kind >= 20000 && kind < 30000 }

// IsReplaceable reports whether only an author's newest event of the kind is kept.
func IsReplaceable(kind int) bool {
	return kind == 0 || kind == 3 || kind >= 10000 && kind < 20000
}

// IsAddressable reports whether only an author's newest event per d tag is kept.
func IsAddressable(kind int) bool { return kind >= 30000 && kind < 40000 }

// ErrBadExpiration is returned for an expiration tag that holds no Unix time.
var ErrBadExpiration = errors.New("the expiration tag must hold whole Unix seconds")

// Never is the expiration of an event that has none.
const Never = MaxTime

// Expiration returns the earliest NIP-40 expiration of the event, or Never.
func (e *Event) Expiration() (int64, error) {
	earliest := int64(Never)
	for _, tag := range e.Tags {
		if tag[0] != "expiration" {
			continue
		}
		if len(tag) < 2 {
			return 0, ErrBadExpiration
		}
		at, err := strconv.ParseUint(tag[1], 10, 64)
		if err != nil {
			return 0, ErrBadExpiration
		}
		earliest = min(earliest, int64(min(at, Never)))
	}
	return earliest, nil
}
