package main

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"
	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/cmd/gamerelay/node/nodetest"
	"gamerelay/relay/wire"
)

// plainRelay knows NIP-01 alone, and cuts its answers without saying so.
type plainRelay struct {
	events []*nostr.Event
	most   int
	// unasked is added to every first page.
	unasked *nostr.Event
	// silent makes it ignore unknown messages, and report each there.
	silent chan struct{}
	// refuse gives the reason to refuse the nth event sent to it, if any.
	refuse func(n int) string

	// hungUp, if not nil, is closed when its one WebSocket ends.
	hungUp chan struct{}

	mu       sync.Mutex
	offered  int
	accepted []string
}

func (p *plainRelay) start(t *testing.T) (url string) {
	slices.SortFunc(p.events, func(a, b *nostr.Event) int { return cmp.Or(int(b.CreatedAt-a.CreatedAt), cmp.Compare(a.ID, b.ID)) })
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, _, _, err := ws.UpgradeHTTP(r, w)
		if conn != nil {
			defer conn.Close()
		}
		if err == nil && p.hungUp != nil {
			defer close(p.hungUp)
		}
		for err == nil {
			var text []byte
			text, err = wsutil.ReadClientText(conn)
			for _, reply := range p.answer(wire.DecodeMessage(text, wire.Limits{Tags: 100, Filters: 1, FilterValues: 1000})) {
				err = wsutil.WriteServerText(conn, reply)
			}
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func (p *plainRelay) answer(m wire.Message) (replies [][]byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch m.Label {
	case wire.LabelNegOpen:
		if p.silent == nil {
			return [][]byte{wire.Notice("unknown message")}
		}
		close(p.silent)
	case wire.LabelEvent:
		reason := ""
		if p.offered++; p.refuse != nil {
			reason = p.refuse(p.offered)
		}
		if reason == "" {
			p.accepted = append(p.accepted, m.Event.ID)
		}
		return [][]byte{wire.OK(m.Event.ID, reason == "", reason)}
	case wire.LabelReq:
		for _, event := range p.events {
			packed, _ := wire.FromNostr(event)
			if len(replies) < min(p.most, m.Filters[0].Limit) && m.Filters[0].Matches(packed.Packed) {
				replies = append(replies, fmt.Appendf(nil, `["EVENT",%q,%s]`, m.Subscription, event))
			}
		}
		if p.unasked != nil && m.Filters[0].Until == wire.MaxTime {
			replies = append(replies, fmt.Appendf(nil, `["EVENT",%q,%s]`, m.Subscription, p.unasked))
		}
		return append(replies, fmt.Appendf(nil, `["EOSE",%q]`, m.Subscription))
	}
	return nil
}

// comments returns count events of a kind, dated so many seconds before the epoch.
func comments(g *traffic.Generator, kind, age, count int) (events []*nostr.Event) {
	key := g.Key()
	for i := range count {
		events = append(events, key.Sign(nostr.Event{Kind: kind, CreatedAt: g.Now() - nostr.Timestamp(age), Content: strconv.Itoa(i)}))
	}
	return events
}

func TestSyncPagesThroughACappedRelay(t *testing.T) {
	local := nodetest.Start(t)
	g := local.Traffic
	// The first page ends inside a second, and the third second is longer than any page.
	events := slices.Concat(comments(g, 1111, 0, 6), comments(g, 1111, 1, 8), comments(g, 1111, 2, 9), comments(g, 7, 2, 9), comments(g, 7, 9, 3))
	remote := &plainRelay{events: events, most: 10}
	requireOutcome(t, 0, "down: 35 stored, 0 duplicate", syncArgs(local, remote.start(t))...)

	remote = &plainRelay{events: slices.Concat(comments(g, 7, 5, 11), comments(g, 7, 6, 1)), most: 10}
	output := requireOutcome(t, 1, "cuts its answers at 10 events", syncArgs(local, remote.start(t), "--direction=down")...)
	if !strings.Contains(output, "down: 11 stored") {
		t.Errorf("what could be had was not stored: %s", output)
	}
	remote = &plainRelay{events: comments(g, 7, 7, 4), most: 10}
	requireOutcome(t, 0, "down: 4 stored", syncArgs(local, remote.start(t), "--direction=down")...)
}

func TestSyncOrdersBySeqAfterSilence(t *testing.T) {
	local := nodetest.Start(t)
	game := local.Traffic.Game(traffic.GameOptions{Rounds: 12, Seconds: 1, Plaintext: true})
	remote := &plainRelay{events: append(game.Log(), game.Start), most: 500, silent: make(chan struct{})}
	watcher := local.Connect()
	watcher.Watch("all", `{}`)
	await, interrupt := startSync(t, syncArgs(local, remote.start(t), "--direction=down"))
	<-remote.silent
	local.Time.Advance(30 * time.Second)
	await("gave no answer")
	await("0 refused")
	requireSynced(t, "applied", watcher.Live(), append([]string{game.ID}, nodetest.IDs(game.Log()...)...))
	if status := interrupt(); status != 0 {
		t.Errorf("got status %d", status)
	}
}

func TestSyncDistrustsTheOtherRelay(t *testing.T) {
	local := nodetest.Start(t)
	g, key := local.Traffic, local.Traffic.Key()
	good, forged := comments(g, 7, 1, 1)[0], comments(g, 7, 2, 1)[0]
	forged.Sig = good.Sig
	remote := &plainRelay{most: 500, unasked: comments(g, 1111, 3, 1)[0], events: []*nostr.Event{
		good, forged, comments(g, 7, -7200, 1)[0], comments(g, 7, -7201, 1)[0],
		key.Sign(nostr.Event{Kind: 7, CreatedAt: g.Now(), Tags: nostr.Tags{{"-"}}}),
	}}
	remote.refuse = func(int) string { return "blocked: \x1b[2J\nno" }
	ours := comments(g, 7, 4, 1)[0]
	local.Connect().Accepts(ours)
	output := requireOutcome(t, 0, "down: 1 stored, 0 duplicate, 0 left out, 5 refused\n       2  invalid: timestamp … is too far",
		syncArgs(local, remote.start(t), `--filter={"kinds":[7]}`)...)
	for _, part := range []string{"signature", "NIP-70", "does not match the filter", `1  blocked: \x1b[2J\nno`} {
		if !strings.Contains(output, part) {
			t.Errorf("%q lacks %q", output, part)
		}
	}
	requireSynced(t, "stored", syncedEvents(local), nodetest.IDs(good, ours))
}

func TestSyncPausesForARateLimitAndKeepsOrder(t *testing.T) {
	local := nodetest.Start(t)
	game := local.Traffic.Game(traffic.GameOptions{})
	events := append([]*nostr.Event{game.Start}, game.Log()...)
	local.Connect().Accepts(events...)
	remote := &plainRelay{refuse: func(n int) string { return map[int]string{3: "rate-limited: slow", 4: "rate-limited: slow"}[n] }}
	await, interrupt := startSync(t, syncArgs(local, remote.start(t), "--direction=up"))
	await("page by page")
	for _, pause := range []time.Duration{time.Second, 2 * time.Second} {
		local.Time.AwaitSleeper(pause)
		local.Time.Advance(pause)
	}
	await("rate limit: 2")
	if status := interrupt(); status != 0 {
		t.Errorf("got status %d", status)
	}
	remote.mu.Lock()
	defer remote.mu.Unlock()
	requireSynced(t, "sent", remote.accepted, nodetest.IDs(events...))
}

func TestSyncDoesNotEchoAndEndsWithTheCommand(t *testing.T) {
	local := nodetest.Start(t)
	remote := &plainRelay{events: comments(local.Traffic, 7, 1, 3), most: 500, hungUp: make(chan struct{})}
	first := make(chan struct{})
	remote.refuse = func(n int) string {
		if n == 1 {
			close(first)
		}
		return ""
	}
	await, interrupt := startSync(t, syncArgs(local, remote.start(t), "--follow"))
	await("following")
	ours := comments(local.Traffic, 7, 0, 1)
	local.Connect().Accepts(ours...)
	<-first
	interrupt()
	<-remote.hungUp
	remote.mu.Lock()
	defer remote.mu.Unlock()
	requireSynced(t, "sent", remote.accepted, nodetest.IDs(ours...))
}
