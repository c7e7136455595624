package mirror

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"gamerelay/internal/clock"
	"gamerelay/relay/client"
	"gamerelay/relay/wire"
)

// patience is how long the other relay may take over the next part of an answer.
const patience = 30 * time.Second

var errSilent = fmt.Errorf("the other relay gave no answer in %v", patience)

// refusal is the other relay's reason for a CLOSED, a NEG-ERR or a failed OK.
type refusal string

func (r refusal) Error() string { return fmt.Sprintf("the other relay said: %.300s", string(r)) }

func (r refusal) isRateLimit() bool { return strings.HasPrefix(string(r), "rate-limited:") }

// isFinal reports whether asking again is pointless.
func (r refusal) isFinal() bool {
	switch prefix, _, _ := strings.Cut(string(r), ":"); prefix {
	case "auth-required", "restricted", "blocked", "invalid", "unsupported":
		return true
	}
	return false
}

// peer is a connection to the other relay. One goroutine runs read, and one other does the rest.
type peer struct {
	conn  *client.Conn
	clock clock.Clock
	// answers carries all but live events. It is closed, with failure set, when reading ends.
	answers  chan client.Message
	failure  error
	requests int
}

const liveSubscription = "live"

// read passes on the relay's messages until the connection or ctx ends.
func (p *peer) read(ctx context.Context, live func(event []byte)) {
	defer close(p.answers)
	for caughtUp := false; p.failure == nil; {
		m, err := p.conn.Next()
		switch isLive := m.Subscription == liveSubscription; {
		case err != nil:
			p.failure = err
		case isLive && m.Type == "EVENT":
			if caughtUp { // some relays take limit 0 for no limit
				live(m.Event)
			}
		case isLive && m.Type == "CLOSED":
			p.failure = fmt.Errorf("follow: %w", refusal(m.Reason))
		default:
			caughtUp = caughtUp || isLive && m.Type == "EOSE"
			m.Raw, m.Event = nil, append([]byte(nil), m.Event...)
			select {
			case p.answers <- m:
			case <-ctx.Done():
				p.failure = context.Cause(ctx)
			}
		}
	}
}

func (p *peer) send(messages ...[]byte) error {
	if err := p.conn.SetWriteDeadline(time.Now().Add(2 * patience)); err != nil {
		return err
	}
	return p.conn.Send(messages...)
}

// discardUnread drops messages that answer nothing, such as a greeting.
func (p *peer) discardUnread() {
	for range len(p.answers) {
		<-p.answers
	}
}

func (p *peer) newID() string {
	p.requests++
	return "sync-" + strconv.Itoa(p.requests)
}

// reaction is what a message means to the one who waits.
type reaction uint8

const (
	unrelated reaction = iota
	partial
	complete
)

// exchange sends the messages, and passes handle the relay's until it fails or has its whole answer.
func (p *peer) exchange(handle func(client.Message) (reaction, error), messages ...[]byte) error {
	heard, timeout := p.clock.Now(), p.clock.After(patience)
	if err := p.send(messages...); err != nil {
		return err
	}
	for notice := ""; ; {
		select {
		case m, open := <-p.answers:
			if !open {
				return withNotice(p.failure, notice)
			}
			if m.Type == "NOTICE" {
				notice = m.Reason
			}
			if got, err := handle(m); got == complete || err != nil {
				return err
			} else if got == partial {
				heard = p.clock.Now()
			}
		case <-timeout:
			left := patience - p.clock.Now().Sub(heard)
			if left <= 0 {
				return withNotice(errSilent, notice)
			}
			timeout = p.clock.After(left)
		}
	}
}

func withNotice(err error, notice string) error {
	if notice == "" {
		return err
	}
	return fmt.Errorf("%w, after the notice: %.300s", err, notice)
}

// subscribe passes visit each stored match, and returns the NIP-67 hints of the EOSE.
func (p *peer) subscribe(id string, filter wire.Filter, visit func(event []byte) error) (hints []string, err error) {
	err = p.exchange(func(m client.Message) (reaction, error) {
		switch ours := m.Subscription == id; {
		case ours && m.Type == "EVENT":
			return partial, visit(m.Event)
		case ours && m.Type == "EOSE":
			hints = m.Hints
			return complete, nil
		case ours && m.Type == "CLOSED":
			return complete, refusal(m.Reason)
		}
		return unrelated, nil
	}, client.ReqMessage(id, encodeFilter(filter)))
	return hints, err
}

// query is subscribe for stored events alone. An answer of more than most events fails with errOverlong.
func (p *peer) query(filter wire.Filter, most int, visit func(event []byte) error) (hints []string, err error) {
	id := p.newID()
	hints, err = p.subscribe(id, filter, func(event []byte) error {
		if most--; most < 0 {
			return errOverlong
		}
		return visit(event)
	})
	if closing := p.send(client.CloseMessage(id)); err == nil {
		err = closing
	}
	return hints, err
}

var errOverlong = errors.New("the other relay sent far more events than were asked for")
