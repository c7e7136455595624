package scenario

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/target"
	"gamerelay/relay/client"
)

// The ways in which a relay fails a check.
var (
	ErrLost       = errors.New("lost")
	ErrDoubled    = errors.New("doubled")
	ErrReordered  = errors.New("out of order")
	ErrAltered    = errors.New("altered")
	ErrUnexpected = errors.New("unexpected")
	ErrRefused    = errors.New("refused")
)

// link is a connection that knows what the relay owes it, and fails on anything else.
type link struct {
	*trial
	conn    *client.Conn
	renewed time.Time // when the deadline was last pushed back
	notice  string    // the last NOTICE, which often explains a failure

	unanswered map[string]sent // by event id
	okDelays   []time.Duration
	due        []*nostr.Event // the live events to come, in order
	received   int            // how many of them have
}

func (t *trial) newLink(conn *client.Conn) *link {
	l := &link{trial: t, conn: conn, unanswered: map[string]sent{}}
	conn.BeforeEachWait(l.renewDeadline)
	return l
}

// Read buffers: a busy link takes many frames a read, and idle ones come in thousands.
const (
	busyBufferBytes = 32 << 10
	idleBufferBytes = 1 << 10
)

// connect opens n links, which close with the trial.
func (t *trial) connect(n, bufferBytes int) ([]*link, error) {
	dialer := client.Dialer{NetDial: target.DialLoopback, ReadBufferBytes: bufferBytes}
	links := make([]*link, n)
	for i := range links {
		ctx, cancel := context.WithTimeout(t.ctx, t.Settings.Timeout)
		conn, err := dialer.Dial(ctx, t.Relay.URL)
		cancel()
		if err != nil {
			return nil, fmt.Errorf("connection %d of %d: %w", i+1, n, err)
		}
		t.closing.Add(1)
		context.AfterFunc(t.ctx, func() {
			defer t.closing.Done()
			conn.Close()
		})
		links[i] = t.newLink(conn)
	}
	return links, nil
}

func (t *trial) connectOne() (*link, error) {
	links, err := t.connect(1, busyBufferBytes)
	if err != nil {
		return nil, err
	}
	return links[0], nil
}

// renewDeadline gives the relay the timeout from now. It does so seldom, as moving a deadline is dear.
func (l *link) renewDeadline() error {
	slack := l.Settings.Timeout / 8
	if time.Since(l.renewed) < slack {
		return nil
	}
	l.renewed = time.Now()
	return l.conn.SetDeadline(l.renewed.Add(l.Settings.Timeout + slack))
}

func (l *link) write(frames []byte) error {
	if err := l.renewDeadline(); err != nil {
		return err
	}
	return l.conn.SendFrames(frames)
}

// next returns the next message. One that refuses a subscription, and silence, are failures.
func (l *link) next() (client.Message, error) {
	message, err := l.conn.Next()
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = fmt.Errorf("%w: silence for %s, with %d OKs and %d live events to come",
			ErrLost, l.Settings.Timeout, len(l.unanswered), len(l.due)-l.received)
	}
	switch {
	case err != nil && l.notice != "":
		err = fmt.Errorf("%w, after the notice %q", err, l.notice)
	case message.Type == "NOTICE":
		l.notice = message.Reason
	case message.Type == "CLOSED":
		err = fmt.Errorf("%w: subscription closed with %q", ErrRefused, message.Reason)
	}
	return message, err
}

// step reads one message and accounts for it.
func (l *link) step() error {
	message, err := l.next()
	if err != nil {
		return err
	}
	return l.account(message)
}

func (l *link) account(message client.Message) error {
	switch message.Type {
	case "OK":
		return l.accountOK(message)
	case "EVENT":
		return l.accountLive(client.EventID(message.Event))
	}
	return nil
}

// expect announces the live events that the link's subscriptions must get, in order.
func (l *link) expect(events []*nostr.Event) { l.due = append(l.due, events...) }

// awaitLive reads until n of the expected events have come.
func (l *link) awaitLive(n int) error {
	for l.received < n {
		if err := l.step(); err != nil {
			return err
		}
	}
	return nil
}

func (l *link) accountLive(id []byte) error {
	if l.received < len(l.due) && l.due[l.received].ID == string(id) {
		l.received++
		return nil
	}
	i := slices.IndexFunc(l.due, func(event *nostr.Event) bool { return event.ID == string(id) })
	switch {
	case i < 0:
		return fmt.Errorf("%w: live event %q", ErrUnexpected, id)
	case i < l.received:
		return fmt.Errorf("%w: live event %s", ErrDoubled, id)
	case l.Relay.Strict || l.due[i].CreatedAt != l.due[l.received].CreatedAt:
		return fmt.Errorf("%w or %w: live event %s came while %s was due", ErrLost, ErrReordered, id, l.due[l.received].ID)
	}
	// Some relays sort what they write by date and id, so events of one second may change places.
	l.due[i], l.due[l.received] = l.due[l.received], l.due[i]
	l.received++
	return nil
}

// settle waits for all that the links are owed, then makes a round trip to flush out anything doubled.
func (t *trial) settle(links ...*link) error {
	nothing := fmt.Sprintf(`{"ids":[%q],"limit":1}`, strings.Repeat("0", 64))
	for _, l := range links {
		if err := l.awaitOKs(0); err != nil {
			return err
		}
		if err := l.awaitLive(len(l.due)); err != nil {
			return err
		}
		if err := l.subscribe("settle", nothing); err != nil {
			return err
		}
	}
	return nil
}
