package node

import (
	"context"
	"net/http"
	"net/netip"
	"slices"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/cmd/gamerelay/settings"
	"gamerelay/policies"
	"gamerelay/relay/admin"
	"gamerelay/relay/wire"
)

// ManagementPath takes NIP-86 calls on the socket in the data folder.
const ManagementPath = "/admin"

// moderate commits one change and puts it into force.
func (n *Node) moderate(change admin.Change) error {
	if err := n.moderation.Apply(change, n.Clock.Now()); err != nil {
		return err
	}
	n.reconfigure()
	return nil
}

func (n *Node) admittedKinds() policies.KindSet {
	return n.Settings().Kinds.Amend(n.moderation.Kinds())
}

// admission says which kinds, keys and events the operator admits.
func (n *Node) admission() wire.RejectEvent {
	rules := []wire.RejectEvent{n.rejectBannedKey, n.rejectBannedEvent, policies.OnlyKinds(n.admittedKinds())}
	if s := n.Settings(); s.MembersOnly {
		rules = append(rules, policies.MembersOnly(n.membership(s)))
	}
	return func(ctx context.Context, event *nostr.Event) (bool, string) {
		for _, rule := range rules {
			if reject, reason := rule(ctx, event); reject {
				return true, reason
			}
		}
		return false, ""
	}
}

func (n *Node) rejectBannedKey(_ context.Context, event *nostr.Event) (bool, string) {
	if n.moderation.IsBanned(admin.Keys, event.PubKey) {
		return true, "blocked: the operator has banned this key"
	}
	return false, ""
}

// rejectBannedEvent goes by the id alone: the writer also asks it about held events, and removes those refused.
func (n *Node) rejectBannedEvent(_ context.Context, event *nostr.Event) (bool, string) {
	if n.moderation.IsBanned(admin.Events, event.ID) {
		return true, "blocked: the operator has banned this event"
	}
	return false, ""
}

func isAmong(keys settings.Keys, pubKey string) bool {
	key, ok := wire.ParseKey(pubKey)
	return ok && slices.Contains(keys, key)
}

func (n *Node) membership(s *settings.Settings) policies.Membership {
	return policies.Membership{
		IsMember: func(pubKey string) bool {
			return n.moderation.IsAllowed(admin.Keys, pubKey) || isAmong(s.Admin, pubKey)
		},
		IsGM:  func(pubKey string) bool { return isAmong(s.GM, pubKey) },
		Find:  n.find,
		Count: n.count,
	}
}

func (n *Node) isBlocked(address netip.Addr) bool {
	_, blocked := n.moderation.Blocking(address)
	return blocked
}

func (n *Node) management() *admin.Server {
	return &admin.Server{
		Ledger:        n.moderation,
		Apply:         n.moderate,
		AdmittedKinds: func() []int { return n.admittedKinds().List() },
		IsPermanent:   policies.IsPermanent,
		IsAdmin:       func(key wire.Key) bool { return slices.Contains(n.Settings().Admin, key) },
		IsOwnURL:      n.isOwnURL,
		LimitRequests: n.Relay.LimitRequests,
		Verifier:      n.Verifier,
		Now:           n.Clock.Now,
		Log:           n.Log,
	}
}

func (n *Node) withManagement(next http.Handler) http.Handler {
	management := n.management()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if admin.Handles(r) {
			management.ServeHTTP(w, r)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

func (n *Node) routeLocalManagement(mux *http.ServeMux) {
	mux.HandleFunc("POST "+ManagementPath, n.management().ServeTrusted)
}
