package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/nbd-wtf/go-nostr"
)

// OK is a relay's answer to an event.
type OK struct {
	Accepted bool
	Reason   string
}

// Result is a relay's answer to a REQ, up to its EOSE or CLOSED.
type Result struct {
	Events [][]byte // each event's JSON, in the order sent
	Hints  []string // NIP-67's "finish" or "more"; nil after a plain EOSE
	Closed bool     // the answer ended with CLOSED
	Reason string   // why it was closed
}

// IDs returns the events' ids, in the order sent.
func (r Result) IDs() []string {
	ids := make([]string, len(r.Events))
	for i, event := range r.Events {
		ids[i] = string(EventID(event))
	}
	return ids
}

// Decode returns the events, in the order sent. It does not check them.
func (r Result) Decode() ([]*nostr.Event, error) {
	events := make([]*nostr.Event, len(r.Events))
	for i, raw := range r.Events {
		events[i] = new(nostr.Event)
		if err := json.Unmarshal(raw, events[i]); err != nil {
			return nil, fmt.Errorf("decode event %d: %w", i, err)
		}
	}
	return events, nil
}

// Publish sends an event and waits for its OK. A refusal is not an error.
// As in every wait, other messages are set aside for later reads.
func (c *Conn) Publish(ctx context.Context, event *nostr.Event) (OK, error) {
	return c.PublishJSON(ctx, []byte(event.String()))
}

// PublishJSON is Publish for an event's JSON, which goes out as given.
func (c *Conn) PublishJSON(ctx context.Context, event []byte) (OK, error) {
	var answer OK
	id := string(EventID(event))
	err := c.exchange(ctx, fmt.Appendf(nil, `["EVENT",%s]`, event), func(m Message) (bool, error) {
		if m.Type != "OK" || m.EventID != id {
			return false, c.hold(m.Raw)
		}
		answer = OK{Accepted: m.Accepted, Reason: m.Reason}
		return true, nil
	})
	return answer, err
}

// Query returns the stored events that match the filters, which are JSON, and closes its subscription.
// A CLOSED is not an error. A live event that the relay sends before it sees the CLOSE goes to a later read.
func (c *Conn) Query(ctx context.Context, filters ...string) (Result, error) {
	c.queries++
	subscription := "query-" + strconv.Itoa(c.queries)
	result, err := c.Subscribe(ctx, subscription, filters...)
	if err != nil || result.Closed {
		return result, err
	}
	return result, c.Send(CloseMessage(subscription))
}

// Subscribe is Query under a chosen id, and leaves the subscription open. Live events come from Next.
func (c *Conn) Subscribe(ctx context.Context, subscription string, filters ...string) (Result, error) {
	var events [][]byte
	size := 0
	result, err := c.Stream(ctx, subscription, filters, func(event []byte) error {
		if size += len(event); size > c.maxHeldBytes {
			return fmt.Errorf("%w of %d bytes a result", ErrTooLarge, c.maxHeldBytes)
		}
		events = append(events, bytes.Clone(event))
		return nil
	})
	result.Events = events
	return result, err
}

// Stream is Subscribe for answers of any size: each stored event goes to visit and is not kept.
// The bytes are valid during the call, and an error from visit ends the wait.
func (c *Conn) Stream(ctx context.Context, subscription string, filters []string, visit func(event []byte) error) (Result, error) {
	var result Result
	err := c.exchange(ctx, ReqMessage(subscription, filters...), func(m Message) (bool, error) {
		switch ours := m.Subscription == subscription; {
		case ours && m.Type == "EVENT":
			return false, visit(m.Event)
		case ours && (m.Type == "EOSE" || m.Type == "CLOSED"):
			result = Result{Hints: m.Hints, Closed: m.Type == "CLOSED", Reason: m.Reason}
			return true, nil
		default:
			return false, c.hold(m.Raw)
		}
	})
	return result, err
}

// exchange sends a request and passes handle each new message until it is done or ctx ends.
// A context that ends lifts the connection's deadlines, since they are how the wait is interrupted.
func (c *Conn) exchange(ctx context.Context, request []byte, handle func(Message) (done bool, err error)) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	interrupted := make(chan error, 1)
	stop := context.AfterFunc(ctx, func() { interrupted <- c.SetDeadline(time.Unix(1, 0)) })

	err := c.Send(request)
	for done := false; err == nil && !done; {
		done, err = c.handleNext(handle)
	}
	if stop() {
		return err
	}
	resetErr := errors.Join(<-interrupted, c.SetDeadline(time.Time{}))
	if err != nil {
		return fmt.Errorf("wait for the relay's answer: %w", context.Cause(ctx))
	}
	return resetErr
}

func (c *Conn) handleNext(handle func(Message) (bool, error)) (bool, error) {
	raw, err := c.in.message()
	if err != nil {
		return false, err
	}
	message, err := Parse(raw)
	if err != nil {
		return false, err
	}
	return handle(message)
}

func (c *Conn) hold(message []byte) error {
	if c.heldBytes+len(message) > c.maxHeldBytes {
		return fmt.Errorf("%w of %d bytes of unread messages", ErrTooLarge, c.maxHeldBytes)
	}
	c.heldBytes += len(message)
	c.held = append(c.held, bytes.Clone(message))
	return nil
}
