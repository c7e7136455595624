package relay

import (
	"context"
	"strings"

	"gamerelay/relay/socket"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// Peers is the other nodes of a cluster. Stored events reach them through the store.
type Peers interface {
	// CatchUp returns once the store holds all that any node had acknowledged when it was called.
	CatchUp(context.Context) error
	// Broadcast has the others Deliver an ephemeral event: after every write that this
	// node has answered, and before any that it submits from now on.
	Broadcast(*wire.Event) error
}

// Deliver forwards an ephemeral event that a peer has admitted.
func (r *Relay) Deliver(event *wire.Event) {
	var flusher socket.Flusher
	r.forward(&store.Write{Event: event, Outcome: store.Passed}, &flusher)
	flusher.Flush()
}

// catchUp reports whether the store holds all that was acknowledged before the
// client sent the message at hand. Once is enough for the messages of one read.
func (c *connection) catchUp() bool {
	if c.relay.Peers == nil {
		return true
	}
	if !c.caughtUp {
		c.flush()
		c.caughtUp = c.relay.Peers.CatchUp(context.Background()) == nil
	}
	return c.caughtUp
}

// confirmRefusal judges the event again if what admits it, such as its game's
// start or an operator's decision, may still be on its way from a peer.
func (c *connection) confirmRefusal(event *wire.Event, refusal string) string {
	if !strings.HasPrefix(refusal, "restricted:") && !strings.HasPrefix(refusal, "blocked:") {
		return refusal
	}
	if !c.catchUp() {
		return store.Unavailable
	}
	c.settings = c.relay.settings.Load()
	return wire.FirstRefusal(context.Background(), c.settings.RejectEvent, event)
}

// passAmongPeers is route for an ephemeral event in a cluster. The event stays out
// of the log, so to keep its place it waits here for the connection's earlier ones.
func (c *connection) passAmongPeers(a *arrival, write *store.Write) {
	c.submit()
	c.awaitWrites(0)
	judged := c.relay.Store.TryJudge(write)
	if !judged && c.catchUp() {
		c.relay.Store.Judge(write)
		judged = true
	}
	if !judged || write.Outcome == store.Passed && c.relay.Peers.Broadcast(write.Event) != nil {
		write.Outcome, write.Err = store.Failed, store.ErrUnavailable
	}
	c.relay.forward(write, &c.flusher)
	a.accepted, a.reason = write.Verdict()
	c.answer(a.verdict, write.Received, nil)
}
