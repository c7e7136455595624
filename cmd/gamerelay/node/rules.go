package node

import (
	"context"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/index"
	"gamerelay/policies"
	"gamerelay/relay"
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
			n.rejectBannedEvent,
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

func (n *Node) count(_ context.Context, filter nostr.Filter) (matches int, _ error) {
	snapshot := n.Store.Snapshot()
	defer snapshot.Release()
	err := snapshot.Each(wire.FilterFromNostr(filter), func(store.Record) bool {
		matches++
		return true
	})
	if err != nil {
		n.Log.Error("event count failed", "error", err)
	}
	return matches, err
}

// timelessRules is the part of the rule book that needs only the event, and
// holds for one of any age.
func (n *Node) timelessRules() []wire.RejectEvent {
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
		Info:           n.info(),
		IsBlocked:      n.isBlocked,
		RejectEvent:    append(n.timelessRules(), policies.ClockWindow(n.Clock.Now, window), n.limitOrphans()),
		Standing:       n.standing(),
		IsOwnURL:       n.isOwnURL,
		NeedsAuth:      policies.NeedsAuth,
		Reword:         policies.Reword,
		MayRead:        policies.MayRead,
		Imminent:       n.imminent,
	}
}
