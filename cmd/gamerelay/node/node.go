// Package node puts one relay together from its settings: the store with its
// rules and views, the Nostr server, and the listeners.
package node

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"path/filepath"
	"sync"
	"sync/atomic"

	"gamerelay/cmd/gamerelay/control"
	"gamerelay/cmd/gamerelay/settings"
	"gamerelay/internal/clock"
	"gamerelay/migrations"
	"gamerelay/policies"
	"gamerelay/relay"
	"gamerelay/relay/admin"
	"gamerelay/relay/blobs"
	"gamerelay/relay/cluster"
	"gamerelay/relay/metrics"
	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
	"gamerelay/relay/verify"
)

// Environment is what a node takes from the process around it.
type Environment struct {
	Clock   clock.Clock
	Log     *slog.Logger
	Version string
}

// Node is one relay on one data folder.
type Node struct {
	Environment
	DB       *kv.DB
	Store    *store.Store
	Relay    *relay.Relay
	Verifier *verify.Verifier
	Metrics  *metrics.Metrics

	settings         atomic.Pointer[settings.Settings]
	configuring      sync.Mutex
	listening        atomic.Pointer[net.TCPAddr] // nil unless serving
	control          net.Listener
	disk             diskGauge
	fileLimitWarning sync.Once
	moderation       *admin.Ledger
	modules          *blobs.Folder // of rule systems, with their specifications
	member           bool          // the folder is a cluster's
	cluster          *cluster.Log  // nil unless the node has joined it
}

// Open opens the data folder and starts nothing. Close must follow. A folder that
// another process has open gives an error that wraps kv.ErrLocked. It never joins a
// cluster, and a member's folder can then only be read.
func Open(ctx context.Context, s *settings.Settings, env Environment) (*Node, error) {
	db, err := migrations.Released().Open(ctx, s.Data, env.Log)
	if err != nil {
		return nil, fmt.Errorf("cannot open the data folder %s: %w", s.Data, err)
	}
	return openOn(db, nil, s, env)
}

// openOn takes db over. The link is nil outside a cluster.
func openOn(db *kv.DB, link *cluster.Link, s *settings.Settings, env Environment) (_ *Node, err error) {
	n := &Node{Environment: env, DB: db, Verifier: verify.New(int(s.SignatureCache)), Metrics: metrics.New(policies.DefaultKinds())}
	n.settings.Store(s)
	if err := n.assemble(link); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot read the data folder %s: %w", s.Data, err), db.Close())
	}
	if n.control, err = control.Listen(s.Data); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot create a socket in the data folder %s: %w", s.Data, err), db.Close())
	}
	return n, nil
}

func (n *Node) assemble(link *cluster.Link) (err error) {
	n.Store, err = store.New(n.DB, store.Options{Rules: n.storeRules(), Now: n.Clock.Now, Log: n.Log, OnCommit: n.Metrics.ObserveCommit})
	if err != nil {
		return err
	}
	if n.moderation, err = admin.Open(n.Store); err != nil {
		return err
	}
	if n.modules, err = blobs.OpenFolder(filepath.Join(n.Settings().Data, "modules")); err != nil {
		return err
	}
	if err := n.openCluster(link); err != nil {
		return err
	}
	parts := relay.Options{Store: n.Store, Verifier: n.Verifier, Metrics: n.Metrics, Clock: n.Clock, Log: n.Log}
	if n.cluster != nil {
		parts.Peers = n.cluster
	}
	n.Relay = relay.New(parts, n.relaySettings())
	n.addMetrics()
	return nil
}

// Settings returns the settings in force, which must not be changed.
func (n *Node) Settings() *settings.Settings { return n.settings.Load() }

// Reload puts new settings into force, for open connections too. It returns the
// names of those that differ but need a restart.
func (n *Node) Reload(next *settings.Settings) (ignored []string) {
	ignored = settings.KeepFixed(n.Settings(), next)
	n.settings.Store(next)
	n.reconfigure()
	return ignored
}

// reconfigure puts the current settings and the operator's decisions into force.
func (n *Node) reconfigure() {
	n.configuring.Lock()
	defer n.configuring.Unlock()
	n.Relay.Configure(n.relaySettings())
}

// Close closes the data folder. Serve must have returned.
func (n *Node) Close() error {
	if n.cluster != nil {
		n.cluster.Close()
	}
	_ = n.control.Close() // closed already if Serve has run
	return errors.Join(control.Remove(n.Settings().Data), n.DB.Close())
}
