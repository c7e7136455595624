package policies

import (
	"context"
	"fmt"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/protocol/nipgm"
	"gamerelay/protocol/sashite"
	"gamerelay/relay/wire/tag"
)

// IsPermanent reports whether events of kind are game records, which neither expire nor yield to a
// deletion request: 2600, 2601 and 3410 to 3425.
func IsPermanent(kind int) bool {
	return kind == nipgm.KindMessage || kind == nipgm.KindState ||
		sashite.KindAttestation <= kind && kind <= sashite.KindConclusion
}

// IsGameLog reports whether kind is read as part of a game's log, which is served oldest first: the
// permanent kinds, and the ephemeral mirrors that clients name in the same filter.
func IsGameLog(kind int) bool {
	return IsPermanent(kind) || kind == nipgm.KindEphemeralMessage || kind == nipgm.KindEphemeralState
}

// GameOf returns the id under which a permanent event lies beside the rest of its game: its own for
// a start or a game session, otherwise that of its root or session. ok is false for all other events.
func GameOf(event *nostr.Event) (id string, ok bool) {
	if event.Kind == nipgm.KindMessage || event.Kind == nipgm.KindState {
		return nipgm.Root(event)
	}
	return sashite.Session(event)
}

// NoExpiringRecords refuses an event of a permanent kind that has an expiration tag.
func NoExpiringRecords(_ context.Context, event *nostr.Event) (reject bool, msg string) {
	if IsPermanent(event.Kind) && tag.Has(event.Tags, "expiration") {
		return true, fmt.Sprintf("blocked: kind %d is a permanent game record: remove the expiration tag", event.Kind)
	}
	return false, ""
}

// NoVanishRequests refuses kind 62, whatever kinds are admitted: an OK would say that the author's
// events were erased, and game records never are.
func NoVanishRequests(_ context.Context, event *nostr.Event) (reject bool, msg string) {
	const kindVanish = 62
	if event.Kind == kindVanish {
		return true, "blocked: this relay keeps game records for good, and takes no requests to vanish"
	}
	return false, ""
}

// KeepGameRecords is an OverwriteDeletionOutcome hook that lets authors delete their own events,
// unless the kind is permanent. In khatru this hook replaces the author check and its msg is given
// a "blocked: " prefix, so it makes that check itself and has no prefix.
func KeepGameRecords(_ context.Context, target, deletion *nostr.Event) (acceptDeletion bool, msg string) {
	switch {
	case target.PubKey != deletion.PubKey:
		return false, "only its author can delete an event"
	case IsPermanent(target.Kind):
		return false, fmt.Sprintf("kind %d is a permanent game record and cannot be deleted", target.Kind)
	}
	return true, ""
}
