package nodetest

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/relay/client"
)

// patience only turns a hang into a failure. No test waits for it to pass.
const patience = 2 * time.Minute

// Client is a connection whose methods fail the test instead of returning errors.
type Client struct {
	*client.Conn
	// Challenge is what Connect was greeted with.
	Challenge   string
	t           testing.TB
	keys        []traffic.Key // that ConnectAs has authenticated
	node, front *Relay        // where Connect led, and what it was called on
}

// Connect opens a connection, which is closed when the test ends.
func (r *Relay) Connect() *Client {
	r.t.Helper()
	return r.ConnectWith(client.Dialer{})
}

// ConnectFrom is Connect through a proxy, for a client with this address.
func (r *Relay) ConnectFrom(address string) *Client {
	r.t.Helper()
	return r.ConnectWith(client.Dialer{Header: http.Header{"X-Forwarded-For": {address}}})
}

// ConnectWith is Connect with a dialer's settings.
func (r *Relay) ConnectWith(dialer client.Dialer) *Client {
	r.t.Helper()
	node := r.next()
	c := Dial(r.t, dialer, node.URL)
	c.node, c.front = node, r
	c.Challenge = c.Hear().Challenge
	return c
}

// AuthEvent returns the key's answer to the connection's NIP-42 challenge.
func (r *Relay) AuthEvent(c *Client, key traffic.Key) *nostr.Event {
	return key.Sign(nostr.Event{
		Kind: nostr.KindClientAuthentication, CreatedAt: nostr.Timestamp(r.Time.Now().Unix()),
		Tags: nostr.Tags{{"relay", cmp.Or(c.node, r).Node.URL()}, {"challenge", c.Challenge}},
	})
}

// ConnectAs is Connect, authenticated as the keys.
func (r *Relay) ConnectAs(keys ...traffic.Key) *Client {
	r.t.Helper()
	c := r.Connect()
	c.keys = keys
	for _, key := range keys {
		c.Say(`["AUTH",` + r.AuthEvent(c, key).String() + `]`)
		if ok := c.Hear(); !ok.Accepted {
			r.t.Fatalf("AUTH got %s", ok.Raw)
		}
	}
	return c
}

// Dial opens a connection to any relay that the test has started, and reads nothing.
func Dial(t testing.TB, dialer client.Dialer, url string) *Client {
	t.Helper()
	conn, err := dialer.Dial(t.Context(), url)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() }) // many tests have closed it already
	must(t, conn.SetDeadline(time.Now().Add(patience)))
	return &Client{Conn: conn, t: t}
}

// Try publishes an event and returns the relay's OK.
func (c *Client) Try(event *nostr.Event) client.OK {
	c.t.Helper()
	ok, err := c.Publish(c.t.Context(), event)
	must(c.t, err)
	return ok
}

// Accepts publishes the events one by one, and requires each to be accepted as new.
func (c *Client) Accepts(events ...*nostr.Event) {
	c.t.Helper()
	for _, event := range events {
		if ok := c.Try(event); !ok.Accepted || ok.Reason != "" {
			c.t.Fatalf("got %+v for %.600s", ok, event)
		}
	}
}

// Answers requires the event's OK to have a reason that starts with prefix, and
// to be true just when that is "duplicate:".
func (c *Client) Answers(event *nostr.Event, prefix string) {
	c.t.Helper()
	if ok := c.Try(event); !strings.HasPrefix(ok.Reason, prefix) || ok.Accepted != strings.HasPrefix(prefix, "duplicate:") {
		c.t.Fatalf("got %+v, want %q, for %.600s", ok, prefix, event)
	}
}

// Ask returns the answer to a REQ, and closes its subscription.
func (c *Client) Ask(filters ...string) client.Result {
	c.t.Helper()
	result, err := c.Query(c.t.Context(), filters...)
	must(c.t, err)
	return result
}

// Stored returns the ids that a REQ gets, in order, and requires it to end in EOSE.
// In a Balanced cluster it asks another node first, and requires the same answer of both.
func (c *Client) Stored(filters ...string) []string {
	c.t.Helper()
	if c.front == nil || c.front.cluster == nil {
		return c.storedHere(filters)
	}
	nodes := c.front.cluster.Nodes
	other := nodes[(slices.Index(nodes, c.node)+1)%len(nodes)].ConnectAs(c.keys...)
	there, here := other.storedHere(filters), c.storedHere(filters)
	if !slices.Equal(there, here) {
		c.t.Fatalf("%v: another node has %.6s, and this one %.6s", filters, there, here)
	}
	must(c.t, other.Close())
	return here
}

func (c *Client) storedHere(filters []string) []string {
	c.t.Helper()
	result := c.Ask(filters...)
	if result.Closed {
		c.t.Fatalf("%v got CLOSED: %s", filters, result.Reason)
	}
	return result.IDs()
}

// Watch opens a subscription and returns the ids of its stored events.
func (c *Client) Watch(subscription string, filters ...string) []string {
	c.t.Helper()
	result, err := c.Subscribe(c.t.Context(), subscription, filters...)
	must(c.t, err)
	if result.Closed {
		c.t.Fatalf("%v got CLOSED: %s", filters, result.Reason)
	}
	return result.IDs()
}

// Say sends messages as they are, in one write.
func (c *Client) Say(messages ...string) {
	c.t.Helper()
	var frames []byte
	for _, message := range messages {
		frames = client.AppendFrame(frames, []byte(message))
	}
	must(c.t, c.SendFrames(frames))
}

// Hear returns the next message.
func (c *Client) Hear() client.Message {
	c.t.Helper()
	message, err := c.Next()
	must(c.t, err)
	return message
}

// Live returns the ids of the events that open subscriptions have been sent so far.
// A query marks the end, so it needs no waiting: whatever had an OK before has been sent.
func (c *Client) Live() []string {
	c.t.Helper()
	if c.front != nil {
		c.front.Settle()
	}
	c.Say(`["REQ","end of live",{"kinds":[99999]}]`)
	ids := []string{}
	for message := c.Hear(); message.Subscription != "end of live"; message = c.Hear() {
		if message.Type == "EVENT" {
			ids = append(ids, string(client.EventID(message.Event)))
		}
	}
	c.Say(`["CLOSE","end of live"]`)
	return ids
}

// IDs returns the events' ids.
func IDs(events ...*nostr.Event) []string {
	ids := make([]string, len(events))
	for i, event := range events {
		ids[i] = event.ID
	}
	return ids
}
