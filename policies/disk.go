package policies

import (
	"context"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/wire"
)

// KeepDiskReserve refuses events for storage while fewer than reserve bytes are free. Games in play
// may use the first half of the reserve, so that they can finish; the second half is left to the
// database, which needs room even to shrink. Ephemeral events always pass.
func KeepDiskReserve(free func() int64, reserve int64, inPlay func(context.Context, *nostr.Event) bool) RejectEvent {
	return func(ctx context.Context, event *nostr.Event) (bool, string) {
		if wire.IsEphemeral(event.Kind) {
			return false, ""
		}
		prefix := "error: "
		if isClocked(event.Kind) {
			prefix = "blocked: "
		}
		switch left := free(); {
		case left < reserve/2:
			return true, prefix + "the relay's disk is full; nothing can be stored until its operator frees space"
		case left < reserve && !inPlay(ctx, event):
			return true, prefix + "the relay's disk is nearly full; it stores only the events of running games for now"
		}
		return false, ""
	}
}
