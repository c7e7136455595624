package sashite

import (
	"errors"
	"math/bits"
	"strings"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/wire/tag"
)

const idBits = 256

// The ways in which an event can fail NIP-13.
var (
	ErrNoNonce = errors.New(`a nonce tag is required: mine the event and add ["nonce",<nonce>,<target bits>]`)
	// ErrBadNonce covers a repeated nonce tag and a target that is not a number of bits.
	ErrBadNonce     = errors.New(`exactly one nonce tag is allowed, and it must read ["nonce",<nonce>,<target bits>]`)
	ErrTargetMissed = errors.New("the id has fewer leading zero bits than its nonce tag commits to: mine the event again")
)

// Work is an event's NIP-13 proof of work, in bits.
type Work struct {
	Committed int // the target in the nonce tag
	Achieved  int // the leading zero bits of the id
}

// ParseWork reads the nonce tag of an event of any kind, and checks the id against it. The error is
// ErrNoNonce, ErrBadNonce or ErrTargetMissed; with the last, Work is filled in all the same.
func ParseWork(event *nostr.Event) (Work, error) {
	nonce, count := tag.Find(event.Tags, "nonce")
	if count == 0 {
		return Work{}, ErrNoNonce
	}
	target, ok := tag.Decimal(tag.At(nonce, 2))
	if count > 1 || !ok || target > idBits {
		return Work{}, ErrBadNonce
	}
	work := Work{Committed: int(target), Achieved: leadingZeroBits(event.ID)}
	if work.Achieved < work.Committed {
		return work, ErrTargetMissed
	}
	return work, nil
}

// leadingZeroBits stands in for nip13.Difficulty, which panics on a short id.
func leadingZeroBits(id string) int {
	rest := strings.TrimLeft(id, "0")
	zeros := 4 * (len(id) - len(rest))
	if rest != "" && '1' <= rest[0] && rest[0] <= '7' {
		zeros += 4 - bits.Len8(rest[0]-'0')
	}
	return zeros
}
