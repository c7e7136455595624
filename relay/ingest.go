package relay

import (
	"context"
	"sync"
	"time"

	"gamerelay/relay/limit"
	"gamerelay/relay/socket"
	"gamerelay/relay/store"
	"gamerelay/relay/verify"
	"gamerelay/relay/wire"
)

// intakeSize is how many events have their signatures checked together. A
// connection has at most twice as many with the store, so none can crowd out the rest.
const intakeSize = 64

// signatureRecord is how a connection's signatures have turned out.
type signatureRecord struct{ valid, forged bool }

func (r signatureRecord) clean() bool { return r.valid && !r.forged }

// intakeSize starts small, so that a forger is known before it has cost much.
func (r signatureRecord) intakeSize() int {
	if r.clean() {
		return intakeSize
	}
	return 4
}

// verdict is the content of an OK.
type verdict struct {
	id       string
	kind     int
	accepted bool
	reason   string
}

// arrival is an EVENT on its way in. It is decided once it has a reason.
type arrival struct {
	verdict
	event *wire.Event
	size  int
}

// intake is the events of one read, which go through each stage together.
type intake struct {
	received time.Time
	arrivals []arrival
	checks   []verify.Check
	load     int            // on the store, if the signatures hold
	writes   []*store.Write // not submitted yet
}

var intakes = sync.Pool{New: func() any { return new(intake) }}

func (c *connection) takeIn(message wire.Message, size int) {
	if c.intake == nil {
		c.intake = intakes.Get().(*intake)
		c.intake.received = c.relay.Clock.Now()
	}
	a := arrival{event: message.Event, size: size}
	if a.event != nil {
		a.id, a.kind = a.event.ID, a.event.Kind
	} else {
		a.id, a.kind = message.Claimed.ID, message.Claimed.Kind
		a.reason = c.settings.Reword(a.kind, message.Refusal)
	}
	if c.intake.arrivals = append(c.intake.arrivals, a); len(c.intake.arrivals) >= c.signatures.intakeSize() {
		c.admitIntake()
	}
}

// admitIntake screens the events, checks the signatures of those left, and sends each on its way.
func (c *connection) admitIntake() {
	in := c.intake
	if in == nil {
		return
	}
	c.screen(in)
	c.verify(in)
	checks := in.checks
	for i := range in.arrivals {
		a := &in.arrivals[i]
		if a.reason == "" {
			a.reason, checks = c.judgeSigned(a, checks[0].Valid), checks[1:]
		} else {
			c.wasted++
		}
		c.route(a)
	}
	c.submit()
	clear(in.arrivals)
	in.arrivals, in.checks, in.load, c.intake = in.arrivals[:0], in.checks[:0], 0, nil
	intakes.Put(in)
}

func (c *connection) verify(in *intake) {
	checks := in.checks
	if c.signatures.forged && len(checks) > 0 {
		c.flush()
		defer c.relay.heavyWork.take()()
	} else if c.lots.isBulk(in.load, in.received) {
		c.flush()
		defer c.relay.bulkWork.take()()
		c.relay.Store.AwaitShortQueue()
	}
	if c.signatures.clean() {
		c.relay.Verifier.VerifyInCompany(checks)
	} else {
		c.relay.Verifier.Verify(checks)
	}
	for i := range checks {
		c.signatures.valid = c.signatures.valid || checks[i].Valid
		c.signatures.forged = c.signatures.forged || !checks[i].Valid
	}
}

// screen decides what it can without a signature, and lists the checks for the rest.
func (c *connection) screen(in *intake) {
	snapshot := c.relay.Store.Snapshot()
	defer snapshot.Release()
	for i := range in.arrivals {
		a := &in.arrivals[i]
		if a.reason != "" {
			continue
		}
		// A duplicate comes first: a client that sends again must learn that it was heard, not that it is late.
		if repeated, err := c.isRepeat(a.event, snapshot, in.received); err != nil {
			c.relay.Log.Error("duplicate look-up failed", "error", err)
			a.accepted, a.reason = store.Failed.Verdict()
		} else if repeated {
			a.accepted, a.reason = store.Duplicate.Verdict()
		} else if a.reason = c.judgeUnsigned(a.event); a.reason == "" {
			in.checks = append(in.checks, signatureCheck(a.event.Packed))
			in.load += storeCost(a.event)
		}
	}
}

func (c *connection) isRepeat(event *wire.Event, snapshot *store.Snapshot, now time.Time) (bool, error) {
	if wire.IsEphemeral(event.Kind) {
		return c.relay.replays.has(event.Packed.ID()), nil
	}
	// The store refuses an expired event whether or not it has swept its own copy yet.
	if expiration, invalid := event.Expiration(); invalid == nil && expiration <= now.Unix() {
		return false, nil
	}
	return snapshot.Has(event.Packed.ID())
}

func (c *connection) judgeUnsigned(event *wire.Event) (refusal string) {
	if refusal = wire.FirstRefusal(context.Background(), c.settings.RejectEvent, event); refusal != "" && c.relay.Peers != nil {
		refusal = c.confirmRefusal(event, refusal)
	}
	if refusal != "" {
		return refusal
	}
	return c.refuseProtected(event)
}

func (c *connection) judgeSigned(a *arrival, validSignature bool) (refusal string) {
	if !validSignature {
		c.spend(limit.Waste, forgeryWeight)
		return c.settings.Reword(a.kind, wire.BadSignature)
	}
	switch c.settings.Standing(context.Background(), &a.event.Event) {
	case Exempt:
		c.exemptBytes += a.size
	case InPlay:
		c.spend(limit.GameEvents, weight(a.event))
	case Rationed:
		c.spend(limit.GameEvents, weight(a.event))
		c.spend(limit.Bytes, a.size*rationing)
	case Ordinary:
		if c.spend(limit.Events, weight(a.event)) {
			return "rate-limited: too many events from your address; pause for a second, then send more slowly"
		}
	}
	return ""
}

// route sends an event to the store, or answers it at once if it needs no disk and
// nothing of this connection is ahead of it. So order holds for all kinds alike.
func (c *connection) route(a *arrival) {
	in := c.intake
	write := &store.Write{Event: a.event, Received: in.received, Done: c.answerWrite}
	needsDisk := a.reason == "" && !wire.IsEphemeral(a.kind)
	if !needsDisk && a.reason == "" && c.relay.Peers != nil {
		c.passAmongPeers(a, write)
		return
	}
	if !needsDisk && len(in.writes) == 0 && c.owed() == 0 {
		if a.reason == "" {
			c.relay.Store.Judge(write)
			c.relay.forward(write, &c.flusher)
			a.accepted, a.reason = write.Verdict()
		}
		c.answer(a.verdict, in.received, nil)
		return
	}
	if decided := a.verdict; decided.reason != "" {
		write.Event, write.Done = nil, func(w *store.Write) {
			c.answer(decided, w.Received, &c.relay.committed)
			c.written()
		}
	}
	in.writes = append(in.writes, write)
}

// submit hands the waiting writes to the store.
func (c *connection) submit() {
	in := c.intake
	if in == nil || len(in.writes) == 0 {
		return
	}
	c.flush()
	c.awaitWrites(intakeSize)
	c.mu.Lock()
	c.unwritten += len(in.writes)
	c.mu.Unlock()
	c.relay.Store.Submit(in.writes...)
	clear(in.writes)
	in.writes = in.writes[:0]
}

func (c *connection) answer(v verdict, received time.Time, flusher *socket.Flusher) {
	c.relay.Metrics.CountEvent(v.kind, v.reason)
	c.relay.Metrics.OKLatency.Observe(c.relay.Clock.Now().Sub(received).Seconds())
	c.socket.Send(wire.OK(v.id, v.accepted, v.reason), flusher)
}
