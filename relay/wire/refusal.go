package wire

import (
	"context"
	"strings"

	"github.com/nbd-wtf/go-nostr"
)

// RejectEvent is the signature of khatru's hook of that name.
type RejectEvent = func(ctx context.Context, event *nostr.Event) (reject bool, reason string)

// FirstRefusal runs the hooks in order, and returns the first one's reason to
// refuse the event, or "". The reason always has a machine-readable prefix.
func FirstRefusal(ctx context.Context, hooks []RejectEvent, event *Event) string {
	for _, hook := range hooks {
		reject, reason := hook(ctx, &event.Event)
		if !reject {
			continue
		}
		if prefix, _, found := strings.Cut(reason, ": "); found && !strings.Contains(prefix, " ") {
			return reason
		}
		return "blocked: " + reason
	}
	return ""
}

// BadSignature is the refusal of a forged event.
const BadSignature = "invalid: the signature does not match the event"
