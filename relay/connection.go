package relay

import (
	"net/netip"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"gamerelay/relay/limit"
	"gamerelay/relay/socket"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// connection is one client. Its goroutine handles messages strictly in order;
// only long answers are sent from another, which lives while there are any to send.
//
// It ends in this order: stop reading, wait for the answers to its events, close
// its subscriptions, wait for the sender of stored events, close the socket.
type connection struct {
	relay   *Relay
	socket  *socket.Conn
	address netip.Addr

	// These belong to the connection's goroutine.
	settings      *Settings
	intake        *intake // nil between reads
	flusher       socket.Flusher
	wasted        int  // messages since the last read
	exemptBytes   int  // likewise
	caughtUp      bool // with the peers; likewise
	subscriptions map[string]*subscription
	syncs         syncs
	challenge     string
	lastRead      time.Time
	pause         time.Duration // owed, and still too short to take
	counted       int           // events and queries
	countedSince  time.Time
	signatures    signatureRecord
	lots          lots
	filterBytes   int
	answerWrite   func(*store.Write) // made once, not for each event

	senders   sync.WaitGroup
	scanPause atomic.Int64 // nanoseconds owed before the next step of any query

	mu        sync.Mutex
	answered  sync.Cond
	unwritten int        // writes that the store has not answered
	reader    []wire.Key // who has authenticated; replaced, never changed
	histories []*history // waiting to be sent, in the order asked
	sending   bool
}

func newConnection(r *Relay, conn *socket.Conn, address netip.Addr) *connection {
	c := &connection{relay: r, socket: conn, address: address}
	c.answered.L = &c.mu
	c.answerWrite = func(w *store.Write) {
		accepted, reason := w.Verdict()
		c.answer(verdict{w.Event.ID, w.Event.Kind, accepted, reason}, w.Received, &r.committed)
		c.written()
	}
	return c
}

// quietTime between two reads marks a connection that mostly waits.
const quietTime = time.Second

// serve handles the connection until it ends. Handling a message grows a goroutine's
// stack for good, so a quiet connection moves to a new goroutine to wait.
func (c *connection) serve() {
	c.socket.AwaitInput()
	if c.readWhileBusy() {
		go c.serve()
		return
	}
	c.windUp()
	c.relay.finish(c)
}

func (c *connection) windUp() {
	c.flush() // after a panic, others may still be owed a write
	c.awaitWrites(0)
	for _, s := range c.subscriptions {
		c.unsubscribe(s)
	}
	c.closeSyncs()
	c.senders.Wait()
}

// readWhileBusy reports whether the connection is still open.
func (c *connection) readWhileBusy() (open bool) {
	defer c.survive()
	for handle := c.handle; ; {
		arrived, err := c.socket.Read(c.relay.settings.Load().Limits.MessageBytes, handle)
		c.settings = c.relay.settings.Load()
		c.admitIntake()
		c.caughtUp = false
		c.flush()
		if err != nil {
			return false
		}
		c.spend(limit.Waste, c.wasted)
		c.spend(limit.Bytes, arrived-c.exemptBytes)
		c.wasted, c.exemptBytes = 0, max(c.exemptBytes-arrived, 0)
		previous := c.lastRead
		if c.lastRead = c.relay.Clock.Now(); c.lastRead.Sub(previous) >= quietTime {
			return true
		}
	}
}

// survive turns a panic into the end of this connection alone. It must be deferred.
func (c *connection) survive() {
	if cause := recover(); cause != nil {
		c.relay.Log.Error("panic on a connection", "cause", cause, "stack", string(debug.Stack()))
		c.socket.End(socket.Crashed)
	}
}

func (c *connection) handle(text []byte) {
	c.settings = c.relay.settings.Load()
	message := wire.DecodeMessage(text, c.settings.Limits.Limits)
	if message.Label == wire.LabelEvent && message.NamesEvent() {
		c.takeIn(message, len(text))
		return
	}
	// Whatever follows an event must find it applied.
	c.admitIntake()
	c.awaitWrites(0)
	switch {
	case strings.HasPrefix(string(message.Label), "NEG-"):
		c.reconcile(message)
	case message.Label == wire.LabelAuth && message.NamesEvent():
		c.authenticate(message)
	case message.Refusal != "":
		c.refuse(message, message.Refusal)
	case message.Label == wire.LabelClose:
		c.closeSubscription(message.Subscription)
	case c.refuseAnonymous(message):
	case message.Label == wire.LabelReq:
		c.subscribe(message)
	case message.Label == wire.LabelCount:
		c.count(message)
	}
}

// refuse answers a message other than an event, under its subscription id if it has one.
func (c *connection) refuse(message wire.Message, reason string) {
	c.wasted++
	c.relay.Metrics.CountRefusal("message", reason)
	if message.Label != wire.LabelClose && message.HasSubscription {
		c.closeSubscription(message.Subscription)
		c.socket.Send(wire.Closed(message.Subscription, reason), nil)
		return
	}
	c.socket.Send(wire.Notice(reason), nil)
}

// flush writes what this goroutine has queued, for others and for its own client.
func (c *connection) flush() {
	c.flusher.Flush()
	c.socket.Flush()
}

// awaitWrites waits until the store owes this connection at most so many answers.
func (c *connection) awaitWrites(most int) {
	if c.owed() <= most {
		return
	}
	c.flush()
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.unwritten > most {
		c.answered.Wait()
	}
}

func (c *connection) owed() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.unwritten
}

func (c *connection) written() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.unwritten--
	c.answered.Signal()
}
