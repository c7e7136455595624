package policies

import (
	"context"
	"fmt"

	"github.com/nbd-wtf/go-nostr"
)

// defaultKinds is what the word "default" stands for.
const defaultKinds = "2600-2601,21600-21602,32600-32602," + // NIP-GM
	"3410-3441,30420,30422," + // Sashité
	"30,64," + // chess
	"1059,21059,24133," + // gift wraps and remote signing
	"0,3,5,7,1111,1984,1985,10000,10002,10063" // profiles, lists, deletions, chat and the like

// DefaultKinds lists the kinds that the word "default" stands for, in ascending order.
func DefaultKinds() []int {
	kinds, _ := ParseKinds(defaultKinds) // a constant, which the tests parse
	return kinds.List()
}

// OnlyKinds refuses events whose kind is not in admitted.
func OnlyKinds(admitted KindSet) RejectEvent {
	list := admitted.String()
	return func(_ context.Context, event *nostr.Event) (bool, string) {
		if admitted.Contains(event.Kind) {
			return false, ""
		}
		return true, fmt.Sprintf("blocked: kind %d is not accepted here; this relay takes kinds %s", event.Kind, list)
	}
}
