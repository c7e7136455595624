package node

import (
	"context"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/cmd/gamerelay/settings"
	"gamerelay/policies"
	"gamerelay/relay"
	"gamerelay/relay/limit"
	"gamerelay/relay/wire"
)

// isExempt reports whether no limit applies to the event.
func isExempt(s *settings.Settings, event *nostr.Event) bool {
	return s.NoRateLimits || isAmong(s.GM, event.PubKey)
}

func (n *Node) limitOrphans() wire.RejectEvent {
	s, reject := n.Settings(), policies.LimitOrphans(n.find, n.count, policies.DefaultOrphanLimits)
	return func(ctx context.Context, event *nostr.Event) (bool, string) {
		if isExempt(s, event) {
			return false, ""
		}
		return reject(ctx, event)
	}
}

// standing says which budget an event is charged to.
func (n *Node) standing() func(context.Context, *nostr.Event) relay.Standing {
	s, inPlay := n.Settings(), policies.InPlay(n.find)
	return func(ctx context.Context, event *nostr.Event) relay.Standing {
		switch {
		case isExempt(s, event):
			return relay.Exempt
		case !inPlay(ctx, event):
			return relay.Ordinary
		case !wire.IsEphemeral(event.Kind) && n.freeDisk() < int64(s.DiskReserve):
			return relay.Rationed
		}
		return relay.InPlay
	}
}

func limits(s *settings.Settings) relay.Limits {
	l := relay.Limits{
		Limits:                wire.Limits{Tags: s.MaxTags, Filters: s.MaxFilters, FilterValues: s.MaxFilterValues},
		MessageBytes:          int(s.MaxMessageSize),
		Subscriptions:         s.MaxSubscriptions,
		DefaultLimit:          s.DefaultLimit,
		MaxLimit:              s.MaxLimit,
		SyncEvents:            s.MaxSyncEvents,
		Connections:           s.MaxConnections,
		BacklogBytes:          int(s.MaxBacklog),
		ConnectionMemoryBytes: int(s.MaxConnectionMemory),
	}
	if !s.NoRateLimits {
		l.ConnectionsPerAddress, l.FilterBytesPerAddress = s.ConnectionsPerAddress, int(s.MaxBacklog)
	}
	return l
}

// entriesPerQuery is how many index entries a query may read on average.
const entriesPerQuery = 1000

func rates(s *settings.Settings) limit.Rates {
	if s.NoRateLimits {
		return limit.Rates{}
	}
	return limit.Rates{
		limit.Events:     s.EventRate,
		limit.GameEvents: s.EventRate,
		limit.Waste:      s.EventRate,
		limit.Bytes:      int(s.ByteRate),
		limit.Queries:    s.QueryRate,
		limit.Work:       s.QueryRate * entriesPerQuery,
		limit.Requests:   s.RequestRate,
	}
}
