package e2e

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/cmd/gamerelay/control"
	"gamerelay/cmd/gamerelay/node"
	"gamerelay/cmd/gamerelay/node/nodetest"
	"gamerelay/internal/clock"
	"gamerelay/relay/client"
	"gamerelay/relay/cluster/natstest"
)

var faults = flag.Bool("faults", false, "also run the cluster as six processes, and kill them with SIGKILL")

// rig is three nodes and three NATS servers, each of which can be taken down.
type rig interface {
	address(node int) string
	folder(node int) string
	stopNode(node int)
	startNode(node int)
	stopServer(server int)
	startServer(server int)
	leader() (server int)
}

// embedded is a rig inside the test's process, whose parts can only be shut down in order.
type embedded struct {
	*nodetest.Cluster
	servers *natstest.Servers
	t       *testing.T
}

func (e embedded) address(i int) string { return strings.TrimPrefix(e.Nodes[i].URL, "ws://") }
func (e embedded) folder(i int) string  { return e.Nodes[i].Settings().Data }
func (e embedded) stopNode(i int)       { e.Nodes[i].Stop() }
func (e embedded) startNode(i int)      { e.Nodes[i] = e.Nodes[i].Restart() }
func (e embedded) stopServer(i int)     { e.servers.Stop(i) }
func (e embedded) startServer(i int)    { e.servers.Restart(e.t, i) }
func (e embedded) leader() int          { return e.servers.Leader(e.t, e.Name) }

func TestNothingAcknowledgedIsLostWhenPartsStop(t *testing.T) {
	t.Parallel()
	servers := natstest.Start(t, 3)
	c := nodetest.StartCluster(t, clock.NewManual(nodetest.Epoch), urlsOf(servers), "--no-rate-limits", "--nats-timeout=4s")
	surviveFaults(t, embedded{c, servers, t})
	c.RequireIdentical()
}

func TestNothingAcknowledgedIsLostWhenPartsAreKilled(t *testing.T) {
	if !*faults {
		t.Skip("needs -faults")
	}
	surviveFaults(t, startProcesses(t, 3))
}

// surviveFaults takes down a node, the stream's leader, and then its quorum, all under load.
func surviveFaults(t *testing.T, r rig) {
	l := newLoad(t)
	for i := range 3 {
		l.publishTo(r.address(i))
	}
	watcher := nodetest.Dial(t, client.Dialer{}, "ws://"+r.address(0))
	watcher.Hear()
	watcher.Watch("a", fmt.Sprintf(`{"authors":[%q]}`, bob.Public))
	step := func(name string, act func()) {
		began := time.Now()
		act()
		l.awaitProgress()
		t.Logf("%s: writes go on after %v", name, time.Since(began).Round(time.Millisecond))
	}
	step("start", func() {})
	step("a node goes", func() { r.stopNode(2) })
	r.startNode(2)
	l.publishTo(r.address(2))
	first := r.leader()
	step("the leader goes", func() { r.stopServer(first) })

	second := r.leader()
	r.stopServer(second)
	natstest.Eventually(t, "the node is not ready", func() bool { return readiness(t, r, 0) == 503 })
	retried := signed(bob, 7, -now) // timely on any clock
	watcher.Answers(retried, "error: the relay's cluster")
	watcher.Answers(bob.Sign(nostr.Event{Kind: 21059, CreatedAt: 1, Tags: nostr.Tags{{"p", alice.Public}}}), "error: the relay's cluster")
	if result := watcher.Ask(`{}`); !result.Closed || !strings.HasPrefix(result.Reason, "error:") {
		t.Errorf("a read without quorum got %+v", result)
	}
	step("quorum returns", func() { r.startServer(first); r.startServer(second) })
	l.stop()
	awaitReady(t, r, 3)
	natstest.Eventually(t, "the same socket takes the same event", func() bool { return watcher.Try(retried).Accepted })
	expect(t, watcher.Live(), retried)
	requireExports(t, r, append(l.acknowledged, retried.ID))
}

func readiness(t testing.TB, r rig, i int) int {
	return nodetest.Do(t, http.MethodGet, "http://"+r.address(i)+"/readyz", nil, "Connection", "close").Status
}

func awaitReady(t testing.TB, r rig, nodes int) {
	for i := range nodes {
		natstest.Eventually(t, "the node is ready", func() bool { return readiness(t, r, i) == 200 })
	}
}

func requireExports(t *testing.T, r rig, acknowledged []string) {
	var exports [3][]byte
	for i := range exports {
		commands := control.Client(r.folder(i))
		natstest.Eventually(t, "the node exports", func() bool {
			response, err := commands.Post(control.URL+node.ExportPath, "", nil)
			must(t, err)
			defer response.Body.Close()
			exports[i], err = io.ReadAll(node.ReadStream(response))
			return err == nil
		})
		commands.CloseIdleConnections()
		if !bytes.Equal(exports[i], exports[0]) {
			t.Errorf("node %d exports %d bytes, which are not node 0's %d", i, len(exports[i]), len(exports[0]))
		}
	}
	held := map[string]bool{}
	for line := range bytes.Lines(exports[0]) {
		held[string(client.EventID(line))] = true
	}
	for _, id := range acknowledged {
		if !held[id] {
			t.Fatalf("the acknowledged event %s is missing", id)
		}
	}
	t.Logf("%d events acknowledged, %d held", len(acknowledged), len(held))
}

// load is connections that publish new events, each until it is closed or stop is called.
type load struct {
	t          *testing.T
	stopping   atomic.Bool
	publishers sync.WaitGroup

	mu           sync.Mutex
	acknowledged []string
}

func newLoad(t *testing.T) *load {
	l := &load{t: t}
	t.Cleanup(l.stop)
	return l
}

func (l *load) stop() {
	l.stopping.Store(true)
	l.publishers.Wait()
}

func (l *load) publishTo(address string) {
	const connections, most = 2, 100_000
	for range connections {
		c := nodetest.Dial(l.t, client.Dialer{}, "ws://"+address)
		l.publishers.Go(func() {
			for sent := 0; sent < most && !l.stopping.Load(); sent++ {
				event := alice.Sign(nostr.Event{Kind: 7, CreatedAt: 1, Content: fmt.Sprint(serial.Add(1))})
				ok, err := c.Publish(context.Background(), event)
				switch {
				case err != nil:
					_ = c.Close() // its node has gone
					return
				case ok.Accepted:
					l.mu.Lock()
					l.acknowledged = append(l.acknowledged, event.ID)
					l.mu.Unlock()
				case strings.HasPrefix(ok.Reason, "error:"):
					time.Sleep(50 * time.Millisecond)
				default:
					l.t.Errorf("got %+v", ok)
					return
				}
			}
		})
	}
}

func (l *load) awaitProgress() {
	count := func() int {
		l.mu.Lock()
		defer l.mu.Unlock()
		return len(l.acknowledged)
	}
	enough := count() + 100
	natstest.Eventually(l.t, "more events are acknowledged", func() bool { return count() >= enough })
}
