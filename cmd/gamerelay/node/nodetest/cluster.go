package nodetest

import (
	"crypto/rand"
	"crypto/sha256"
	"net/http"
	"slices"
	"testing"
	"time"

	"gamerelay/internal/clock"
	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
)

// Cluster is the nodes of one relay, on one clock.
type Cluster struct {
	// Nodes may be replaced by a test that restarts one.
	Nodes []*Relay
	// Name is the stream's.
	Name string

	t    testing.TB
	turn int
}

// StartCluster runs a node for each NATS URL, under a name of their own, and waits until they are ready.
func StartCluster(t testing.TB, now *clock.Manual, natsURLs []string, args ...string) *Cluster {
	t.Helper()
	c := &Cluster{t: t, Name: rand.Text()}
	for _, url := range natsURLs {
		c.Nodes = append(c.Nodes, StartAt(t, now, append([]string{"--nats", url, "--nats-name", c.Name, "--nats-timeout=1m"}, args...)...))
	}
	return c
}

// Balanced returns the cluster as if behind a load balancer: each connection and
// each Get goes to the next node, and Restart restarts them all.
func (c *Cluster) Balanced() *Relay {
	n := c.Nodes[0]
	return &Relay{Node: n.Node, Time: n.Time, Traffic: n.Traffic, t: c.t, cluster: c}
}

// next returns the node that takes the next connection or request.
func (r *Relay) next() *Relay {
	if r.cluster == nil {
		return r
	}
	r.cluster.turn++
	return r.cluster.Nodes[r.cluster.turn%len(r.cluster.Nodes)]
}

// Settle waits until every node has forwarded the ephemeral events that any has
// acknowledged. No OK waits for that. It does nothing unless r is Balanced.
func (r *Relay) Settle() {
	r.t.Helper()
	if r.cluster != nil {
		r.cluster.Settle()
	}
}

// Settle waits until every node has applied and forwarded all that any has acknowledged.
func (c *Cluster) Settle() {
	c.t.Helper()
	for _, n := range c.Nodes {
		// An entry in the log cannot overtake its node's ephemeral events.
		must(c.t, n.Store.Await(c.t.Context(), new(store.Write)))
	}
	for _, n := range c.Nodes {
		if response := n.Get("/"); response.Status != http.StatusOK {
			c.t.Fatalf("a node cannot catch up: %+v", response)
		}
	}
}

// RequireIdentical fails the test unless the nodes come to hold the same keys and values, views included.
func (c *Cluster) RequireIdentical() {
	c.t.Helper()
	// A sweep or a snapshot may come between two looks.
	for range 20 {
		c.Settle()
		first := c.Nodes[0].digest()
		if !slices.ContainsFunc(c.Nodes[1:], func(n *Relay) bool { return n.digest() != first }) {
			return
		}
	}
	c.t.Fatal("the nodes hold different data")
}

func (r *Relay) digest() [sha256.Size]byte {
	snapshot, hash := r.DB.Snapshot(), sha256.New()
	defer snapshot.Release()
	must(r.t, snapshot.Scan(kv.Range{}, func(key, value []byte) bool {
		hash.Write(slices.Concat(key, []byte{0}, value))
		return true
	}))
	return [sha256.Size]byte(hash.Sum(nil))
}

// AwaitReady waits for /readyz. That depends on the timers of NATS, which a test cannot move.
func (r *Relay) AwaitReady() {
	r.t.Helper()
	for deadline := time.Now().Add(patience); r.Get("/readyz").Status != http.StatusOK; time.Sleep(5 * time.Millisecond) {
		select {
		case <-r.ended:
			r.t.Fatalf("the node has stopped: %v", r.Wait())
		default:
		}
		if time.Now().After(deadline) {
			r.t.Fatal("the node does not become ready")
		}
	}
}
