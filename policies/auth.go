package policies

import (
	"context"
	"encoding/json"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/wire/tag"
)

// NoProtectedEvents refuses events with the NIP-70 tag ["-"]. It is for where no author can
// authenticate, such as a sync, so its prefix does not invite a retry.
func NoProtectedEvents(_ context.Context, event *nostr.Event) (reject bool, msg string) {
	if tag.Has(event.Tags, "-") {
		return true, `blocked: an event with the "-" tag (NIP-70) is taken only from its authenticated author`
	}
	return false, ""
}

// NoProtectedReposts refuses a repost that embeds a protected event.
func NoProtectedReposts(_ context.Context, event *nostr.Event) (reject bool, msg string) {
	if event.Kind != nostr.KindRepost && event.Kind != nostr.KindGenericRepost {
		return false, ""
	}
	var embedded struct{ Tags nostr.Tags }
	if json.Unmarshal([]byte(event.Content), &embedded) == nil && tag.Has(embedded.Tags, "-") {
		return true, "blocked: a repost must not embed a protected event (NIP-70)"
	}
	return false, ""
}

// NoAuthEvents refuses kind 22242, which NIP-42 forbids a relay to pass on, whatever kinds are admitted.
func NoAuthEvents(_ context.Context, event *nostr.Event) (reject bool, msg string) {
	if event.Kind == nostr.KindClientAuthentication {
		return true, "blocked: kind 22242 answers an AUTH challenge and cannot be published"
	}
	return false, ""
}
