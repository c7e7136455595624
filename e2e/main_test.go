// Package e2e tests the whole relay as its clients meet it, through real sockets and a real Badger.
package e2e

import (
	"fmt"
	"log"
	"os"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/nbd-wtf/go-nostr"
	"go.uber.org/goleak"

	"gamerelay/bench/traffic"
	"gamerelay/cmd/gamerelay/node/nodetest"
	"gamerelay/relay/client"
)

func TestMain(m *testing.M) {
	if config := os.Getenv(asNATS); config != "" {
		log.Fatal("NATS has stopped: ", serveNATS(config))
	}
	goleak.VerifyTestMain(m)
}

var (
	alice, bob, mallory = traffic.NamedKey("alice"), traffic.NamedKey("bob"), traffic.NamedKey("mallory")

	now    = nostr.Timestamp(nodetest.Epoch.Unix())
	ids    = nodetest.IDs
	serial atomic.Int64
)

const kindComment = 1111

// signed returns a new event, dated the given number of seconds from the start of the test.
func signed(author traffic.Key, kind int, seconds nostr.Timestamp, tags ...nostr.Tag) *nostr.Event {
	return author.Sign(nostr.Event{Kind: kind, CreatedAt: now + seconds, Tags: tags, Content: fmt.Sprint(serial.Add(1))})
}

func publishing(events ...*nostr.Event) (messages []string) {
	for _, event := range events {
		messages = append(messages, string(client.EventMessage(event)))
	}
	return messages
}

// pipeline sends the events without waiting, and returns their OKs, which must come in order.
func pipeline(t *testing.T, c *nodetest.Client, events ...*nostr.Event) (oks []client.OK) {
	t.Helper()
	c.Say(publishing(events...)...)
	for _, event := range events {
		m := c.Hear()
		if m.EventID != event.ID {
			t.Fatalf("got %s, want the OK of %s", m.Raw, event.ID)
		}
		oks = append(oks, client.OK{Accepted: m.Accepted, Reason: m.Reason})
	}
	return oks
}

func acceptAll(t *testing.T, c *nodetest.Client, events ...*nostr.Event) {
	t.Helper()
	for i, ok := range pipeline(t, c, events...) {
		if ok != (client.OK{Accepted: true}) {
			t.Fatalf("got %+v for %.300s", ok, events[i])
		}
	}
}

func expect(t *testing.T, got []string, want ...*nostr.Event) {
	t.Helper()
	if !slices.Equal(got, ids(want...)) {
		t.Fatalf("got  %d: %.6s\nwant %d: %.6s", len(got), got, len(want), ids(want...))
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func byID(event *nostr.Event) string { return fmt.Sprintf(`{"ids":[%q]}`, event.ID) }

func logOf(game traffic.Game) string {
	return fmt.Sprintf(`{"kinds":[2600,2601,21600,21601],"#e":[%q]}`, game.ID)
}
