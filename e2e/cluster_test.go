package e2e

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/cmd/gamerelay/node/nodetest"
	"gamerelay/internal/clock"
	"gamerelay/relay/admin"
	"gamerelay/relay/cluster/natstest"
	"gamerelay/relay/store"
)

// pair is two nodes on one NATS server, which needs no election.
type pair struct {
	*nodetest.Cluster
	a, b    *nodetest.Relay
	servers *natstest.Servers
	t       *testing.T
}

func startPair(t *testing.T, args ...string) pair {
	t.Parallel()
	servers := natstest.Start(t, 1)
	c := nodetest.StartCluster(t, clock.NewManual(nodetest.Epoch), urlsOf(servers)[:2], args...)
	return pair{c, c.Nodes[0], c.Nodes[1], servers, t}
}

// flags is what a further node needs.
func (p pair) flags(args ...string) []string {
	return append([]string{"--nats", p.servers.URL(0), "--nats-name", p.Name}, args...)
}

func (p pair) join(args ...string) *nodetest.Relay {
	p.t.Helper()
	n := nodetest.StartAt(p.t, p.a.Time, p.flags(args...)...)
	p.Nodes = append(p.Nodes, n)
	return n
}

func (p pair) stream() jetstream.Stream {
	p.t.Helper()
	stream, err := p.servers.Client(p.t).Stream(p.t.Context(), p.Name)
	must(p.t, err)
	return stream
}

// manage makes a NIP-86 call as alice.
func manage(t *testing.T, n *nodetest.Relay, method string, args ...string) {
	t.Helper()
	body, err := admin.EncodeCall(method, args...)
	must(t, err)
	_, err = admin.Client{HTTP: http.DefaultClient, URL: n.HTTPURL, Secret: alice.Secret(), Now: n.Time.Now}.Call(t.Context(), body)
	must(t, err)
}

func TestEphemeralEventsStayOutOfTheStream(t *testing.T) {
	p := startPair(t)
	writer, reader := p.a.Connect(), p.b.Connect()
	reader.Watch("a", `{}`)
	before := p.stream().CachedInfo().State.LastSeq
	event := signed(alice, 21602, 0, nostr.Tag{"game", "go"})
	writer.Accepts(event)
	if m := reader.Hear(); !strings.Contains(string(m.Event), event.ID) {
		t.Errorf("got %s", m.Raw)
	}
	if info := p.stream().CachedInfo(); info.State.LastSeq != before || info.Config.Replicas != 1 {
		t.Errorf("the stream was at %d, and is %+v", before, info)
	}
}

func TestALaggingNodeWaitsBeforeItReadsOrJudges(t *testing.T) {
	p := startPair(t, "--admin", alice.Public)
	reader, counter, impostor, newcomer := p.b.Connect(), p.b.Connect(), p.b.Connect(), p.b.Connect()
	stalled, resume := make(chan struct{}), make(chan struct{})
	p.b.Store.Submit(&store.Write{Done: func(*store.Write) {
		close(stalled)
		<-resume
	}})
	<-stalled
	game := p.a.Traffic.Game(traffic.GameOptions{})
	p.a.Connect().Accepts(game.Start)
	manage(t, p.a, "allowkind", "1")
	reader.Say(`["REQ","a",` + byID(game.Start) + `]`)
	counter.Say(`["COUNT","a",` + byID(game.Start) + `]`)
	impostor.Say(publishing(signed(mallory, 21601, 0, nostr.Tag{"state", "status"}, game.Root()))...)
	newcomer.Say(publishing(signed(bob, 1, 0))...)
	// Any wait passes. One that is long enough for a wrong answer to be given makes the test able to fail.
	time.AfterFunc(200*time.Millisecond, func() { close(resume) })
	if got := p.b.Get("/api/v1/games/" + game.ID); got.Status != 200 {
		t.Errorf("got %+v", got)
	}
	for c, want := range map[*nodetest.Client]string{reader: game.Start.Sig, counter: `"count":1`, impostor: "restricted:", newcomer: "true"} {
		if m := c.Hear(); !strings.Contains(string(m.Raw), want) {
			t.Errorf("got %s, want %s", m.Raw, want)
		}
	}
}

func TestAnOperatorsDecisionHoldsOnEveryNode(t *testing.T) {
	p := startPair(t, "--admin", alice.Public, "--members-only")
	c, note := p.b.Connect(), signed(bob, kindComment, 0)
	c.Answers(note, "blocked:")
	manage(t, p.a, "allowpubkey", bob.Public)
	c.Accepts(note)
	manage(t, p.a, "allowkind", "1")
	plain := signed(bob, 1, 0)
	c.Accepts(plain)
	manage(t, p.a, "banevent", note.ID)
	expect(t, c.Stored(`{}`), plain)
	c.Answers(note, "blocked:")
	manage(t, p.b, "changerelayname", "club")
	if body := p.join().Get("/", "Accept", "application/nostr+json").Body; !strings.Contains(body, `"name":"club"`) {
		t.Errorf("a new node says %s", body)
	}
	p.RequireIdentical()
}

func TestAModuleIsServedByEveryNode(t *testing.T) {
	p := startPair(t, "--publisher", alice.Public)
	module := "\x00asm" + strings.Repeat("rules", 600_000)
	digest := fmt.Sprintf("%x", sha256.Sum256([]byte(module)))
	p.b.Connect().Accepts(alice.Mine(nostr.Event{Kind: 3417, CreatedAt: now, Tags: nostr.Tags{
		{"game", "sanki"}, {"x", digest}, {"abi", "example/1"},
	}}, 10))
	token := signed(alice, 24242, 0, nostr.Tag{"t", "upload"}, nostr.Tag{"x", digest}, nostr.Tag{"expiration", fmt.Sprint(now + 60)})
	authorization := "Nostr " + base64.RawURLEncoding.EncodeToString([]byte(token.String()))
	if got := nodetest.Do(t, http.MethodPut, p.a.HTTPURL+"/upload", strings.NewReader(module), "Authorization", authorization); got.Status != 201 {
		t.Fatalf("got %+v", got)
	}
	for _, n := range []*nodetest.Relay{p.b, p.join()} {
		if got := n.Get("/" + digest); got.Body != module {
			t.Errorf("got %d %.100s", got.Status, got.Body)
		}
	}
}

func TestCursorsAndExpiryAgreeAcrossNodes(t *testing.T) {
	p := startPair(t, "--validator", alice.Public)
	changes := func(n *nodetest.Relay, query string) (page struct {
		Items []struct{ Change, ID string }
		Next  string `json:"next_cursor"`
	}) {
		response := n.Get("/api/v1/puzzles/changes" + query)
		if err := json.Unmarshal([]byte(response.Body), &page); err != nil || response.Status != 200 {
			t.Fatalf("got %+v, %v", response, err)
		}
		return page
	}
	g := p.a.Traffic
	puzzle := g.Composition(traffic.CompositionOptions{})
	lasting := g.Verdict(puzzle, traffic.VerdictOptions{Validator: alice})
	verdict := alice.Mine(nostr.Event{Kind: lasting.Kind, CreatedAt: now, Content: lasting.Content,
		Tags: append(lasting.Tags.FilterOut([]string{"nonce"}), nostr.Tag{"expiration", fmt.Sprint(now + 10)})}, 10)
	p.a.Connect().Accepts(puzzle, verdict)
	first := changes(p.b, "")
	p.a.Time.Advance(10 * time.Second)
	for _, n := range []*nodetest.Relay{p.a, p.b, p.join("--validator", alice.Public)} {
		if got := fmt.Sprint(first.Items, changes(n, "?cursor="+first.Next).Items); got != fmt.Sprintf("[{added %s}] [{removed %[1]s}]", puzzle.ID) {
			t.Errorf("got %s", got)
		}
	}
	p.RequireIdentical()
}

func TestRivalWritesGetOneVerdict(t *testing.T) {
	p := startPair(t)
	var events []*nostr.Event
	for range 100 {
		events = append(events, signed(alice, 7, 0))
	}
	clients := []*nodetest.Client{p.a.Connect(), p.b.Connect()}
	for _, c := range clients {
		c.Say(publishing(events...)...)
	}
	for _, event := range events {
		if one, other := clients[0].Hear(), clients[1].Hear(); !one.Accepted || !other.Accepted || (one.Reason == "") == (other.Reason == "") {
			t.Fatalf("%s got %s and %s", event.ID, one.Raw, other.Raw)
		}
	}
	p.RequireIdentical()
}

// Under TestAcrossACluster the tests of these rules publish and read on one connection, and so on one node.
func TestWhatOneNodeDecidesAnotherServes(t *testing.T) {
	p := startPair(t, "--default-limit=5")
	writer, watcher, reader := p.a.Connect(), p.b.Connect(), p.b.Connect()
	watcher.Watch("a", `{}`)
	game := p.a.Traffic.Game(traffic.GameOptions{Rounds: 10, Plaintext: true, NoStatus: true})
	impostor := func() *nostr.Event { return signed(mallory, 2601, 0, nostr.Tag{"state", "end"}, game.Root()) }
	early, deleted, expiring := impostor(), signed(alice, 7, 0), signed(alice, 7, 0, nostr.Tag{"expiration", fmt.Sprint(now + 10)})
	older, newer := signed(alice, 0, -1), signed(alice, 0, 0)
	accepted := slices.Concat([]*nostr.Event{early}, game.Events, []*nostr.Event{
		deleted, expiring, older, newer, signed(alice, 5, 0, nostr.Tag{"e", deleted.ID}),
		signed(game.GM, 5, 0, nostr.Tag{"e", game.Start.ID}, nostr.Tag{"e", game.Lobby.ID}),
	})
	acceptAll(t, writer, accepted...)
	writer.Answers(impostor(), "restricted:")
	writer.Answers(signed(mallory, 21601, 0, nostr.Tag{"state", "status"}, game.Root()), "restricted:")
	writer.Answers(signed(alice, 1, 0), "blocked:")
	writer.Answers(deleted, "blocked:")
	writer.Answers(older, "duplicate:")

	expect(t, reader.Stored(logOf(game)), game.Log()...)
	expect(t, reader.Stored(byID(early), byID(deleted), byID(older), byID(game.Lobby)))
	expect(t, reader.Stored(`{"kinds":[0]}`), newer)
	expect(t, reader.Stored(`{"kinds":[7]}`), expiring)
	expectCount(t, reader, 3, `{"kinds":[5,7]}`)
	if result := reader.Ask(`{}`); len(result.Events) != 5 {
		t.Errorf("a broad filter got %d events", len(result.Events))
	}
	p.Settle()
	expect(t, watcher.Live(), accepted...)
	p.a.Time.Advance(10 * time.Second)
	expect(t, reader.Stored(`{"kinds":[7]}`))
	p.RequireIdentical()
}

// largeAndMixed runs under TestAcrossACluster's servers, so that both cross a route.
func largeAndMixed(t *testing.T, servers *natstest.Servers) {
	c := nodetest.StartCluster(t, clock.NewManual(nodetest.Epoch), urlsOf(servers)[:2], "--no-rate-limits", "--kinds=all")
	reader := c.Nodes[1].Connect()
	reader.Watch("a", `{}`)
	var events []*nostr.Event
	for i := range 90 {
		events = append(events, signed(alice, []int{7, 20001, 20001, 7, 7, 20001}[i%6], 0))
	}
	for _, kind := range []int{7, 20001, 7} {
		events = append(events, alice.Sign(nostr.Event{Kind: kind, CreatedAt: now, Content: fmt.Sprint(len(events), strings.Repeat("x", 1<<20-400))}))
	}
	acceptAll(t, c.Nodes[0].Connect(), events...)
	expect(t, reader.Live(), events...)
	c.Nodes = append(c.Nodes, nodetest.StartAt(t, c.Nodes[0].Time, "--nats", servers.URL(2), "--nats-name", c.Name))
	c.RequireIdentical()
	stream, err := servers.Client(t).Stream(t.Context(), c.Name)
	if must(t, err); stream.CachedInfo().Config.Replicas != 3 {
		t.Errorf("got %+v", stream.CachedInfo().Config)
	}
}
