package e2e

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/cmd/gamerelay/node"
	"gamerelay/cmd/gamerelay/node/nodetest"
	"gamerelay/cmd/gamerelay/settings"
	"gamerelay/relay/cluster/natstest"
)

func expectError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want an error with %q", err, text)
	}
}

func (p pair) refusesToStart(text string, args ...string) {
	p.t.Helper()
	_, err := nodetest.TryStart(p.t, p.a.Time, args...)
	expectError(p.t, err, text)
}

func dataOf(n *nodetest.Relay) string { return "--data=" + n.Settings().Data }

func TestASingleNodeFoundsAClusterWithAllItHas(t *testing.T) {
	t.Parallel()
	single, servers := nodetest.Start(t, "--admin", alice.Public), natstest.Start(t, 1)
	game, gone := single.Traffic.Game(traffic.GameOptions{}), signed(bob, 7, 0)
	acceptAll(t, single.Connect(), append(game.Events, gone, signed(bob, 5, 0, nostr.Tag{"e", gone.ID}))...)
	manage(t, single, "banpubkey", mallory.Public)
	path := "/api/v1/games/" + game.ID + "/log"
	log := single.Get(path).Body

	first := single.Restart("--nats", servers.URL(0))
	second := nodetest.Start(t, "--nats", servers.URL(0))
	if got := second.Get(path).Body; got != log {
		t.Errorf("got %s", got)
	}
	c, later := second.Connect(), signed(bob, 7, 0)
	c.Answers(gone, "blocked:")
	c.Answers(signed(mallory, 7, 0), "blocked:")
	c.Accepts(later)
	expect(t, first.Connect().Stored(`{"kinds":[7]}`), later)
}

func TestAFolderWithOtherDataIsNeitherMergedNorOverwritten(t *testing.T) {
	p := startPair(t)
	single, event := nodetest.Start(t), signed(alice, 7, 0)
	single.Connect().Accepts(event)
	single.Stop()
	p.refusesToStart("holds data that it lacks", p.flags(dataOf(single))...)
	expect(t, single.Restart().Connect().Stored(`{}`), event)

	p.b.Stop()
	p.refusesToStart("start it with --nats", dataOf(p.b))
}

// streamHolds reports whether any message of the stream contains the text.
func streamHolds(t *testing.T, stream jetstream.Stream, text string) bool {
	for seq := stream.CachedInfo().State.FirstSeq; seq <= stream.CachedInfo().State.LastSeq; seq++ {
		message, err := stream.GetMsg(t.Context(), seq)
		if must(t, err); bytes.Contains(message.Data, []byte(text)) {
			return true
		}
	}
	return false
}

func TestTheStreamIsTrimmedBehindSnapshotsFromWhichNodesCatchUp(t *testing.T) {
	p := startPair(t)
	const secret = "to be forgotten"
	c, early, kept := p.a.Connect(), signed(bob, 7, -1), signed(alice, 7, 0)
	removed := alice.Sign(nostr.Event{Kind: 7, CreatedAt: now, Content: secret})
	c.Accepts(early)
	p.Settle()
	p.b.Stop()
	c.Accepts(kept, removed, signed(alice, 5, 0, nostr.Tag{"e", removed.ID}))

	js := p.servers.Client(t)
	snapshots := func() (names []string) {
		if bucket, err := js.ObjectStore(t.Context(), p.Name+"-snapshots"); err == nil {
			objects, _ := bucket.List(t.Context()) // fails while there are none
			for _, object := range objects {
				names = append(names, object.Description)
			}
		}
		return names
	}
	isOneSnapshot := func() bool { return fmt.Sprint(snapshots()) == "[verified]" }
	p.a.Time.Advance(6 * time.Hour)
	natstest.Eventually(t, "there is a snapshot", isOneSnapshot)
	if !streamHolds(t, p.stream(), secret) {
		t.Fatal("the stream was trimmed with no interval of grace")
	}
	p.a.Time.Advance(6 * time.Hour)
	stream := p.stream()
	natstest.Eventually(t, "the stream is trimmed", func() bool {
		info, err := stream.Info(t.Context())
		return err == nil && info.State.FirstSeq > 1 && isOneSnapshot()
	})
	if streamHolds(t, stream, secret) {
		t.Error("the removed event is still in the stream")
	}

	late := signed(alice, 7, 1)
	p.a.Connect().Accepts(late)
	p.Nodes[1] = p.b.Restart()
	for _, n := range []*nodetest.Relay{p.Nodes[1], p.join()} {
		expect(t, n.Connect().Stored(`{"kinds":[7]}`), late, kept, early)
	}
	p.RequireIdentical()
}

func TestANodeIsNotReadyAcrossAGap(t *testing.T) {
	p := startPair(t)
	p.a.Connect().Accepts(signed(alice, 7, 0), signed(alice, 7, 0))
	p.Settle()
	must(t, p.stream().Purge(t.Context(), jetstream.WithPurgeKeep(1)))

	s, err := settings.FromArgs(p.flags("--data", t.TempDir(), "--listen=127.0.0.1:0", "--metrics-listen=")...)
	must(t, err)
	listeners, err := node.Listen(s)
	must(t, err)
	defer listeners.Public.Close()
	ctx, cancel := context.WithCancel(t.Context())
	opened := make(chan error)
	go func() {
		_, err := node.OpenToServe(ctx, s, node.Environment{Clock: p.a.Time, Log: slog.New(slog.DiscardHandler)}, listeners)
		opened <- err
	}()
	js := p.servers.Client(t)
	natstest.Eventually(t, "the node has looked for a snapshot", func() bool {
		_, err := js.ObjectStore(t.Context(), p.Name+"-snapshots")
		return err == nil
	})
	for path, want := range map[string]int{"/healthz": 200, "/readyz": 503, "/api/v1/games": 503} {
		if got := nodetest.Do(t, http.MethodGet, "http://"+listeners.Public.Addr().String()+path, nil, "Connection", "close"); got.Status != want {
			t.Errorf("%s: got %+v", path, got)
		}
	}
	cancel()
	expectError(t, <-opened, "cannot join")
}

func TestANodeRefusesARecreatedStream(t *testing.T) {
	p := startPair(t)
	p.b.Stop()
	must(t, p.servers.Client(t).DeleteStream(t.Context(), p.Name))
	p.refusesToStart("NATS has none named", p.flags(dataOf(p.b))...)
	p.join()
	expectError(t, p.a.Wait(), "is not the one")
	p.refusesToStart("is not the one", p.flags(dataOf(p.b))...)
}

func TestANodeRefusesAStreamThatHasLostItsEnd(t *testing.T) {
	p := startPair(t)
	dir, older := p.servers.Dir(0), t.TempDir()
	whileDown := func(change func()) {
		p.servers.Stop(0)
		change()
		p.servers.Restart(t, 0)
	}
	p.b.Stop()
	whileDown(func() { must(t, os.CopyFS(older, os.DirFS(dir))) })
	p.a.Connect().Accepts(signed(alice, 7, 0))
	whileDown(func() {
		must(t, os.RemoveAll(dir))
		must(t, os.CopyFS(dir, os.DirFS(older)))
	})
	expectError(t, p.a.Wait(), "has lost entries")
	p.a.Stop()

	// Once others have written over the lost entries, only their content tells.
	p.b.Restart().Connect().Accepts(signed(bob, 7, 0), signed(bob, 7, 0))
	again, err := nodetest.TryStart(t, p.a.Time, p.flags(dataOf(p.a))...)
	must(t, err)
	expectError(t, again.Wait(), "has lost entries")
}
