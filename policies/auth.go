package policies

import (
	"context"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/protocol/tag"
)

// NoProtectedEvents refuses events with the NIP-70 tag ["-"], as a relay must unless the author has
// authenticated. The prefix is not "auth-required:", which would invite a retry that cannot succeed.
func NoProtectedEvents(_ context.Context, event *nostr.Event) (reject bool, msg string) {
	if tag.Has(event.Tags, "-") {
		return true, `blocked: this relay does not take protected events (NIP-70): remove the "-" tag`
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
