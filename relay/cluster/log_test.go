package cluster

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/migrations"
	"gamerelay/relay/cluster/natstest"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// member is a Log and its store, beside a peer whose messages the test writes, in any order it likes.
type member struct {
	*Log
	t         *testing.T
	peer      *Link
	forwarded chan string // the content of each event
	ended     chan error
}

const peerOrigin = 7

func startMember(t *testing.T) *member {
	servers := natstest.Start(t, 1)
	link := connect(t, configFor(t, servers.URL(0)))
	m := &member{t: t, peer: connect(t, configFor(t, servers.URL(0))), forwarded: make(chan string, 16), ended: make(chan error, 1)}
	db, err := link.Join(t.Context(), t.TempDir(), migrations.Released())
	must(t, err)
	events, err := store.New(db, store.Options{Projections: []store.Projection{poisoned{}}})
	must(t, err)
	events.Listen(m)
	m.Log, err = New(link, Options{
		DB: db, Store: events, SnapshotInterval: time.Hour,
		Deliver: func(event *wire.Event) { m.forwarded <- event.Content },
	})
	must(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { events.Run(ctx) })
	running.Go(func() { m.ended <- m.Run(ctx) })
	t.Cleanup(func() {
		cancel()
		running.Wait()
		must(t, db.Close())
	})
	natstest.Eventually(t, "the node is ready", func() bool { return m.Ready() == nil })
	return m
}

func (m *member) Settled() {}

func (m *member) Applied(w *store.Write) {
	if w.Outcome == store.Stored {
		m.forwarded <- w.Event.Content
	}
}

// poisoned is a view with a bug.
type poisoned struct{}

func (poisoned) Removed(*store.Tx, *wire.Event) error { return nil }

func (poisoned) Added(_ *store.Tx, event *wire.Event) error {
	if event.Content == "poison" {
		panic("a bug")
	}
	return nil
}

func (m *member) packed(kind int, content string) wire.Packed {
	event, err := wire.FromNostr(traffic.NamedKey("peer").Sign(nostr.Event{Kind: kind, CreatedAt: 1, Content: content}))
	must(m.t, err)
	return event.Packed
}

func (m *member) peerAppends(afterEphemeral uint64, contents ...string) {
	data := header{origin: peerOrigin, after: afterEphemeral}.encode()
	for _, content := range contents {
		data = entry{received: time.Now(), data: m.packed(1, content)}.appendTo(data)
	}
	m.peerPublishes(data)
}

func (m *member) peerPublishes(data []byte) {
	_, err := m.peer.js.Publish(m.t.Context(), m.subject(logSubject), data)
	must(m.t, err)
}

func (m *member) peerBroadcasts(number, afterPosition uint64, content string) {
	data := append(header{peerOrigin, number, afterPosition}.encode(), m.packed(20001, content)...)
	must(m.t, m.peer.nats.Publish(m.subject(ephemeralSubject), data))
}

func (m *member) expect(contents ...string) {
	m.t.Helper()
	for _, want := range contents {
		natstest.Eventually(m.t, want+" is forwarded", func() bool { return len(m.forwarded) > 0 })
		if got := <-m.forwarded; got != want {
			m.t.Fatalf("got %q, want %q", got, want)
		}
	}
}

func TestAnOriginsOrderHoldsWhicheverChannelIsFaster(t *testing.T) {
	m := startMember(t)
	position := m.Stats().Position
	m.peerBroadcasts(1, position+1, "early ephemeral")
	m.peerAppends(0, "first")
	m.peerAppends(2, "early stored")
	natstest.Eventually(t, "the batch has come", func() bool { return m.known.load() == position+2 })
	m.peerBroadcasts(2, position+1, "late ephemeral")
	m.expect("first", "early ephemeral", "late ephemeral", "early stored")
}

func TestALostEphemeralEventDoesNotHoldUpTheLog(t *testing.T) {
	m := startMember(t)
	m.peerBroadcasts(1, 0, "first")
	m.peerAppends(2, "stored")
	m.expect("first", "stored")
	m.peerBroadcasts(2, 0, "too late")
	m.peerBroadcasts(3, 0, "next")
	if m.expect("next"); m.Stats().EphemeralLost != 1 {
		t.Errorf("got %+v", m.Stats())
	}
}

func TestAWriteThatFailsEverywhereIsLeftOut(t *testing.T) {
	m := startMember(t)
	before := m.Stats().Position
	m.peerAppends(0, "one", "poison", "two")
	must(t, m.CatchUp(t.Context()))
	m.expect("one", "two")
	if at, err := readPosition(m.options.DB); at.seq != before+1 {
		t.Errorf("got %+v, %v", at, err)
	}
}

func TestAnEntryThatCannotBeAppliedStopsTheNode(t *testing.T) {
	head := header{origin: peerOrigin}.encode()
	for want, message := range map[string][]byte{
		"newer gamerelay": entry{name: "unheard of"}.appendTo(head),
		"damaged":         append(header{}.encode(), 1, 2, 3),
	} {
		m := startMember(t)
		before := m.Stats().Position
		m.peerPublishes(message)
		if err := <-m.ended; err == nil || !strings.Contains(err.Error(), want) || m.Stats().Position != before || m.Ready() == nil {
			t.Errorf("got %v at %+v, want %s", err, m.Stats(), want)
		}
	}
}

func TestARunningNodeStopsAtAGap(t *testing.T) {
	m := startMember(t)
	config := m.stream.CachedInfo().Config
	config.RePublish = nil
	_, err := m.peer.js.UpdateStream(t.Context(), config)
	must(t, err)
	// The node's writer is kept busy while the stream moves on and is trimmed.
	busy, release := make(chan struct{}), make(chan struct{})
	m.options.Store.Submit(&store.Write{Done: func(*store.Write) {
		close(busy)
		<-release
	}})
	<-busy
	m.peerAppends(0, "trimmed")
	m.peerAppends(0, "kept")
	must(t, m.stream.Purge(t.Context(), jetstream.WithPurgeKeep(1)))
	close(release)
	if err := <-m.ended; err == nil || !strings.Contains(err.Error(), "the stream starts at") || len(m.forwarded) > 0 {
		t.Errorf("got %v, and %d events", err, len(m.forwarded))
	}
}

func TestAChangeThatCannotTravelIsRefused(t *testing.T) {
	if err := startMember(t).options.Store.Update(func(*store.Tx) error { return nil }); !errors.Is(err, errLocalChange) {
		t.Errorf("got %v", err)
	}
}
