package node

import (
	"context"
	"errors"
	"fmt"

	"gamerelay/cmd/gamerelay/settings"
	"gamerelay/migrations"
	"gamerelay/relay/admin"
	"gamerelay/relay/blobs"
	"gamerelay/relay/cluster"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// OpenToServe is Open for a node that will take clients on the listeners. With
// --nats it joins the cluster, and meanwhile tells whoever asks that it is not ready.
func OpenToServe(ctx context.Context, s *settings.Settings, env Environment, listeners Listeners) (*Node, error) {
	if s.NATS == "" {
		n, err := Open(ctx, s, env)
		if err == nil && n.member {
			return nil, errors.Join(fmt.Errorf("the data folder %s is a cluster node's; start it with --nats. "+
				"For a single relay with its data, back it up and restore that into a new folder", s.Data), n.Close())
		}
		return n, err
	}
	defer answerWhileJoining(ctx, env, listeners.Public)()
	link, err := cluster.Connect(ctx, cluster.Config{
		URLs: s.NATS, Name: s.NATSName, CredentialsFile: s.NATSCredentials, CAFile: s.NATSCA, CertFile: s.NATSCert, KeyFile: s.NATSKey,
		Timeout: s.NATSTimeout, EventBytes: int(s.MaxMessageSize), Now: env.Clock.Now, Log: env.Log,
	})
	if err != nil {
		return nil, err
	}
	db, err := link.Join(ctx, s.Data, migrations.Released())
	if err != nil {
		link.Close()
		return nil, fmt.Errorf("the data folder %s cannot join the cluster: %w", s.Data, err)
	}
	n, err := openOn(db, link, s, env)
	if err != nil {
		link.Close()
	}
	return n, err
}

// openCluster decides how the store may change: freely, through the log, or not at all.
func (n *Node) openCluster(link *cluster.Link) (err error) {
	if link == nil {
		if n.member, err = cluster.IsMember(n.DB); n.member {
			cluster.Freeze(n.Store)
		}
		return err
	}
	n.member = true
	n.cluster, err = cluster.New(link, cluster.Options{
		DB: n.DB, DataFormat: migrations.Released().Version(), Store: n.Store, Modules: n.modules,
		Commands:         map[string]func([]byte) (*store.Write, error){admin.Command: n.followDecision},
		Deliver:          func(event *wire.Event) { n.Relay.Deliver(event) },
		SnapshotInterval: n.Settings().NATSSnapshotInterval,
	})
	n.addClusterMetrics()
	return err
}

// followDecision is moderate for a change that was made on another node.
func (n *Node) followDecision(data []byte) (*store.Write, error) {
	write, err := n.moderation.Decode(data)
	if err != nil {
		return nil, err
	}
	record := write.Done
	write.Done = func(w *store.Write) {
		record(w)
		n.reconfigure()
	}
	return write, nil
}

func (n *Node) shareModule(ctx context.Context, digest blobs.Digest) error {
	if n.cluster == nil {
		return nil
	}
	return n.cluster.ShareModule(ctx, digest)
}

func (n *Node) addClusterMetrics() {
	n.Metrics.Gauge("cluster_ready", "1 while the node is in step with its cluster.", func() float64 {
		if n.cluster.Ready() != nil {
			return 0
		}
		return 1
	})
	n.Metrics.Gauge("cluster_position", "The last message of the stream that the node has applied.",
		func() float64 { return float64(n.cluster.Stats().Position) })
	n.Metrics.Gauge("cluster_behind", "Messages of the stream that it knows of and has not applied.",
		func() float64 { return float64(n.cluster.Stats().Behind) })
	n.Metrics.Counter("cluster_ephemeral_lost_total", "Ephemeral events of other nodes that never came, or came too late.",
		func() float64 { return float64(n.cluster.Stats().EphemeralLost) })
	n.Metrics.Counter("cluster_snapshot_failures_total", "Snapshots that this node began and could not finish.",
		func() float64 { return float64(n.cluster.Stats().SnapshotFailures) })
}
