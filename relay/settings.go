package relay

import (
	"context"
	"net/netip"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/limit"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// Settings is everything that can change while the relay runs. Every function must be set.
type Settings struct {
	Limits         Limits
	Rates          limit.Rates
	TrustedProxies []netip.Prefix
	Info           Info
	// IsBlocked names the addresses that may not connect. Configure closes their connections.
	IsBlocked func(netip.Addr) bool

	// RejectEvent is khatru's hook; the first refusal wins. It runs on the
	// connection's goroutine, for an event that is not held and whose id is right
	// but whose signature is not checked yet. So it must be cheap and record nothing.
	RejectEvent []wire.RejectEvent
	// Standing says how a signed event counts against the rate limits.
	Standing func(context.Context, *nostr.Event) Standing
	// Reword may change the relay's own refusal of a malformed or forged event of this kind.
	Reword func(kind int, reason string) string

	// IsOwnURL reports whether the relay tag of an AUTH event names this relay.
	IsOwnURL func(string) bool
	// NeedsAuth names the filters that can show nothing to an anonymous reader.
	NeedsAuth func(*wire.Filter) bool
	// MayRead decides whether an event that matches the filter is shown to a reader
	// who has authenticated as these keys. The filter is nil for a count or a sync.
	// It runs for every event sent, and must not block.
	MayRead func(event wire.Packed, filter *wire.Filter, reader []wire.Key) bool
	// Imminent says how long EOSE should wait for a match of the filter that the
	// view lacks and that is about to arrive. Zero means not at all.
	Imminent func(*store.View, *wire.Filter) (time.Duration, error)
}

// Standing is an event's claim on the relay.
type Standing uint8

// The standings of an event.
const (
	// Ordinary events are slowed when their address is over budget, and refused if it stays so.
	Ordinary Standing = iota
	// InPlay events belong to a running game. They have a budget of their own, and are only ever slowed.
	InPlay
	// Rationed events are InPlay while the disk is low. Their bytes count many times
	// over, so that no game can quickly take the room that the others need to finish.
	Rationed
	// Exempt events count against nothing.
	Exempt
)

// Limits bounds what clients can ask of the relay.
type Limits struct {
	wire.Limits
	MessageBytes  int
	Subscriptions int // of one connection
	DefaultLimit  int // events for a filter that has no limit and names no ids, authors or indexed tag
	MaxLimit      int
	SyncEvents    int // in the set of one NIP-77 sync

	Connections           int // zero for no limit, as in the next
	ConnectionsPerAddress int
	FilterBytesPerAddress int // zero for no limit; each live filter is work for the events it is filed under
	// BacklogBytes may wait for one reader. The filters of one connection may take as much again.
	BacklogBytes int
	// ConnectionMemoryBytes is for all backlogs, filters and unfinished messages
	// together. Beyond it, the connections that hold the most are closed.
	ConnectionMemoryBytes int
}
