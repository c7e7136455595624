// Package policies decides what the relay admits, keeps and shows.
//
// A policy is a function with one of khatru's hook signatures, or a constructor that returns one. It
// is safe for concurrent use and leaves the event unchanged. Run policies in order and stop at the
// first refusal.
//
// Sashité clients act on the words of a refusal. They take pow and difficulty for a call to mine
// harder, and created_at, timestamp, future and ahead for a call to move their clock. So only
// ProofOfWork and ClockWindow use those words, and no refusal quotes the event's text.
package policies

import (
	"context"
	"strings"

	"github.com/nbd-wtf/go-nostr"
)

// RejectEvent is the signature of khatru's hook of that name. A refusal's msg starts with a NIP-01
// prefix such as "blocked: ".
type RejectEvent = func(ctx context.Context, event *nostr.Event) (reject bool, msg string)

// refuseShape words the breach of a shape rule.
func refuseShape(event *nostr.Event, err error) (reject bool, msg string) {
	return true, Reword(event.Kind, "invalid: "+err.Error())
}

// Reword turns "invalid:" into "blocked:" on a clocked kind, for a refusal that is not about the
// clock. There the Sashité app answers every "invalid:" by skewing its clock, and keeps the skew.
func Reword(kind int, msg string) string {
	if rest, invalid := strings.CutPrefix(msg, "invalid:"); invalid && isClocked(kind) {
		return "blocked:" + rest
	}
	return msg
}
