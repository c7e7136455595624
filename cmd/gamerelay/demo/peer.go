package demo

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"

	"github.com/nbd-wtf/go-nostr"
	"github.com/nbd-wtf/go-nostr/nip44"

	"gamerelay/bench/traffic"
	"gamerelay/internal/clock"
	"gamerelay/relay/client"
)

// venue is the relay, and the clock that it goes by.
type venue struct {
	url   string
	clock clock.Clock
}

func (v venue) now() nostr.Timestamp { return nostr.Timestamp(v.clock.Now().Unix()) }

// peer is one key on one connection, for one goroutine.
type peer struct {
	venue
	key  traffic.Key
	name string
	conn *client.Conn
}

type profile struct {
	Name  string `json:"name"`
	About string `json:"about"`
	Bot   bool   `json:"bot"`
}

// connect publishes the key's profile and subscribes to the filters. The connection closes when ctx ends.
func (v venue) connect(ctx context.Context, key traffic.Key, name, about string, filters ...string) (*peer, error) {
	conn, err := client.Dial(ctx, v.url)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() }) // the reader reports the end
	p := &peer{venue: v, key: key, name: name, conn: conn}
	if len(filters) > 0 {
		result, err := conn.Subscribe(ctx, "inbox", filters...)
		if err != nil {
			return nil, err
		}
		if result.Closed {
			return nil, fmt.Errorf("the relay refused the subscription of %s: %s", name, result.Reason)
		}
	}
	_, err = p.say(ctx, nostr.KindProfileMetadata, nil, toJSON(profile{name, about, true}))
	return p, err
}

// say publishes an event dated now.
func (p *peer) say(ctx context.Context, kind int, tags nostr.Tags, content string) (*nostr.Event, error) {
	event := p.key.Sign(nostr.Event{Kind: kind, CreatedAt: p.now(), Tags: tags, Content: content})
	return event, p.publish(ctx, event)
}

// rewrite publishes the next version of an addressable event. It is dated after the last one, as
// a version of the same second could lose to it.
func (p *peer) rewrite(ctx context.Context, last *nostr.Timestamp, kind int, tags nostr.Tags, content string) error {
	*last = max(p.now(), *last+1)
	return p.publish(ctx, p.key.Sign(nostr.Event{Kind: kind, CreatedAt: *last, Tags: tags, Content: content}))
}

func (p *peer) publish(ctx context.Context, event *nostr.Event) error {
	ok, err := p.conn.Publish(ctx, event)
	if err == nil && !ok.Accepted {
		return fmt.Errorf("the relay refused a kind %d of %s: %s", event.Kind, p.name, ok.Reason)
	}
	return err
}

// hear returns the subscription's next event. The relay has checked its signature.
func (p *peer) hear() (*nostr.Event, error) {
	for {
		message, err := p.conn.Next()
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", p.name, err)
		case message.Type == "CLOSED":
			return nil, fmt.Errorf("the relay closed the subscription of %s: %s", p.name, message.Reason)
		case message.Type == "EVENT":
			event := new(nostr.Event)
			return event, json.Unmarshal(message.Event, event)
		}
	}
}

// react passes each event to handle, until either fails.
func (p *peer) react(ctx context.Context, handle func(context.Context, *nostr.Event) error) error {
	for {
		event, err := p.hear()
		if err == nil {
			err = handle(ctx, event)
		}
		if err != nil {
			return err
		}
	}
}

// seal encrypts by NIP-44.
func seal(plaintext string, from traffic.Key, to string) (string, error) {
	shared, err := nip44.GenerateConversationKey(to, from.Secret())
	if err != nil {
		return "", err
	}
	return nip44.Encrypt(plaintext, shared, nip44.WithCustomNonce(randomBytes()))
}

// unseal decrypts a JSON value, and returns with it the conversation key that lets others do so.
func unseal[T any](ciphertext, from string, to traffic.Key) (value T, shared [32]byte, err error) {
	if shared, err = nip44.GenerateConversationKey(from, to.Secret()); err != nil {
		return value, shared, err
	}
	plaintext, err := nip44.Decrypt(ciphertext, shared)
	if err == nil {
		err = json.Unmarshal([]byte(plaintext), &value)
	}
	return value, shared, err
}

func randomBytes() []byte {
	bytes := make([]byte, 32)
	rand.Read(bytes)
	return bytes
}

func toJSON[T any](value T) string {
	text, _ := json.Marshal(value) // this package's types hold only strings, numbers and booleans
	return string(text)
}
