package node

import (
	"context"
	"slices"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/cmd/gamerelay/settings"
	"gamerelay/index"
	"gamerelay/policies"
	"gamerelay/relay"
	"gamerelay/relay/limit"
	"gamerelay/relay/relayurl"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// storeRules is the part of the rule book that depends on other events. It
// holds for every event, however it arrives.
func (n *Node) storeRules() store.Rules {
	return store.Rules{
		IsPermanent: policies.IsPermanent,
		IsGameLog:   policies.IsGameLog,
		GameOf:      policies.GameOf,
		RejectEvent: []wire.RejectEvent{
			n.rejectBannedInWriter,
			policies.OnlyTheGM(n.find),
			policies.RulesMatchGame(n.find),
		},
		Reconsider:  policies.AwaitingStart,
		Projections: index.Projections(),
	}
}

func (n *Node) find(ctx context.Context, id string) (*nostr.Event, error) {
	event, err := n.Store.Find(ctx, id)
	if err != nil {
		n.Log.Error("event look-up failed", "error", err)
	}
	return event, err
}

// TimelessRules is the part of the rule book that needs only the event, and
// holds for one of any age.
func (n *Node) TimelessRules() []wire.RejectEvent {
	s := n.Settings()
	return []wire.RejectEvent{
		policies.NoAuthEvents,
		policies.NoVanishRequests,
		n.admission(),
		policies.ProofOfWork(s.MinPow, s.MinPowKind),
		policies.Conforming,
		policies.NoExpiringRecords,
		policies.NoProtectedReposts,
		policies.KeepDiskReserve(n.freeDisk, int64(s.DiskReserve), n.inRunningGame),
	}
}

func (n *Node) relaySettings() relay.Settings {
	s := n.Settings()
	window := policies.DefaultWindow
	window.Past, window.Future = s.ClockPast, s.ClockFuture
	return relay.Settings{
		Limits:         limits(s),
		Rates:          rates(s),
		TrustedProxies: s.TrustedProxy,
		Info:           n.moderatedInfo(n.info()),
		IsBlocked:      n.isBlocked,
		RejectEvent:    append(n.TimelessRules(), policies.ClockWindow(n.Clock.Now, window)),
		Standing:       n.standing(),
		IsOwnURL:       n.isOwnURL,
		NeedsAuth:      policies.NeedsAuth,
		Reword:         policies.Reword,
		MayRead:        policies.MayRead,
		Imminent:       n.imminent,
	}
}

func (n *Node) standing() func(context.Context, *nostr.Event) relay.Standing {
	s, inPlay := n.Settings(), policies.InPlay(n.find)
	var exempt []string
	for _, key := range s.GM {
		exempt = append(exempt, key.String())
	}
	return func(ctx context.Context, event *nostr.Event) relay.Standing {
		switch {
		case s.NoRateLimits || slices.Contains(exempt, event.PubKey):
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

func (n *Node) info() relay.Info {
	s := n.Settings()
	admin, software := "", ""
	// NIP-11 wants a URL that describes the software. Sync recognises a gamerelay by its end.
	if url := n.URL(); url != "" {
		software = relayurl.HTTP(url) + "/docs#gamerelay"
	}
	if len(s.Admin) > 0 {
		admin = s.Admin[0].String()
	}
	return relay.Info{
		Name: s.Name, Description: s.Description, Icon: s.Icon, Contact: s.Contact,
		Software: software, Version: n.Version, SupportedNIPs: []int{13, 86}, PubKey: admin,
		Limitation: relay.Limitation{
			MinPowDifficulty:     s.MinPow,
			CreatedAtLowerLimit:  int64(s.ClockPast / time.Second),
			CreatedAtUpperLimit:  int64(s.ClockFuture / time.Second),
			CreatedAtWindowKinds: policies.ClockedKinds(),
			RestrictedWrites:     !s.Kinds.IsAll(),
		},
	}
}
