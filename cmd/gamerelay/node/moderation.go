package node

import (
	"context"
	"net/http"
	"net/netip"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/policies"
	"gamerelay/relay"
	"gamerelay/relay/wire"
)

type moderation struct{}

func (n *Node) openModeration() error { return nil }

// admission says which kinds and keys the operator admits.
func (n *Node) admission() wire.RejectEvent { return policies.OnlyKinds(n.Settings().Kinds) }

func (n *Node) rejectBannedInWriter(context.Context, *nostr.Event) (bool, string) { return false, "" }

func (n *Node) isBlocked(netip.Addr) bool { return false }

func (n *Node) moderatedInfo(info relay.Info) relay.Info { return info }

func (n *Node) withManagement(next http.Handler) http.Handler { return next }

func (n *Node) routeLocalManagement(*http.ServeMux) {}
