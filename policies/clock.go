package policies

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/protocol/nipgm"
	"gamerelay/protocol/sashite"
)

// Window says how far an event's created_at may lie from the relay's clock. The bounds are
// inclusive, and count in whole seconds.
type Window struct {
	// Past and Future bound ClockedKinds. NIP-11 advertises them as created_at_lower_limit and
	// created_at_upper_limit; the Sashité bot needs Past to be from 1 to 5 seconds.
	Past, Future time.Duration
	// Ephemeral bounds kinds 21600 to 21602 both ways, and so how long anyone can replay one.
	Ephemeral time.Duration
	// LobbyFuture bounds lobbies and heads, which a GM dates a second later at each rapid rewrite.
	LobbyFuture time.Duration
	// OtherFuture bounds every other kind. Like lobbies and heads, these may be of any age.
	OtherFuture time.Duration
}

// DefaultWindow has the Past and Future of Sashité's own relay.
var DefaultWindow = Window{
	Past:        time.Second,
	Future:      5 * time.Second,
	Ephemeral:   10 * time.Minute,
	LobbyFuture: 24 * time.Hour,
	OtherFuture: time.Hour,
}

var clockedKinds = [...]int{
	sashite.KindOpenChallenge, sashite.KindPairing, sashite.KindDirectChallenge,
	sashite.KindGameSession, sashite.KindPly, sashite.KindConclusion,
}

// ClockedKinds returns the kinds whose created_at is official game time because a relay accepted
// it. NIP-11 advertises them as created_at_window_kinds.
func ClockedKinds() []int { return slices.Clone(clockedKinds[:]) }

func isClocked(kind int) bool { return slices.Contains(clockedKinds[:], kind) }

// ClockWindow refuses events dated outside window, in the words from which Sashité clients read the
// direction of their error and the relay's time. Answer duplicates before running it: a client that
// resends an accepted event must hear that it is held.
func ClockWindow(now func() time.Time, window Window) RejectEvent {
	return func(_ context.Context, event *nostr.Event) (bool, string) {
		past, future := window.tolerance(event.Kind)
		clock, created := now().Unix(), int64(event.CreatedAt)
		switch {
		case created > clock+future:
			return true, fmt.Sprintf("invalid: timestamp %d is too far in the future (relay clock %d, tolerance %ds)",
				created, clock, future)
		case created < clock-past:
			return true, fmt.Sprintf("invalid: created_at %d is in the past (relay clock %d, tolerance %ds)",
				created, clock, past)
		}
		return false, ""
	}
}

// tolerance returns the bounds for kind in seconds.
func (w Window) tolerance(kind int) (past, future int64) {
	const anyAge = math.MaxInt64
	switch kind {
	case nipgm.KindEphemeralMessage, nipgm.KindEphemeralState, nipgm.KindDiscovery:
		return int64(w.Ephemeral / time.Second), int64(w.Ephemeral / time.Second)
	case nipgm.KindLobby, nipgm.KindHead:
		return anyAge, int64(w.LobbyFuture / time.Second)
	}
	if isClocked(kind) {
		return int64(w.Past / time.Second), int64(w.Future / time.Second)
	}
	return anyAge, int64(w.OtherFuture / time.Second)
}
