package scenario

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/client"
)

// pipelineDepth is how many events a pipelining connection keeps in flight.
const pipelineDepth = 64

// batch is events encoded and framed ahead of the clock, so that sending any run of them is one write.
type batch struct {
	events  []*nostr.Event
	frames  []byte
	offsets []int // event i is frames[offsets[i]:offsets[i+1]]
}

func newBatch(events []*nostr.Event) batch {
	b := batch{events: events, offsets: []int{0}}
	for _, event := range events {
		b.frames = client.AppendFrame(b.frames, client.EventMessage(event))
		b.offsets = append(b.offsets, len(b.frames))
	}
	return b
}

// sent is an event that awaits its OK.
type sent struct {
	event *nostr.Event
	at    time.Time
}

// send writes the batch's events from index from up to but not including to.
func (l *link) send(b batch, from, to int) error {
	now := time.Now()
	for _, event := range b.events[from:to] {
		l.unanswered[event.ID] = sent{event, now}
	}
	return l.write(b.frames[b.offsets[from]:b.offsets[to]])
}

// publish sends a whole batch with at most depth events in flight, and waits for every OK.
func (l *link) publish(b batch, depth int) error {
	for from := 0; from < len(b.events); {
		to := min(len(b.events), from+depth-len(l.unanswered))
		if err := l.send(b, from, to); err != nil {
			return err
		}
		if err := l.awaitOKs(depth / 2); err != nil {
			return err
		}
		from = to
	}
	return l.awaitOKs(0)
}

// awaitOKs reads until at most left events are unanswered. OKs may come in any order.
func (l *link) awaitOKs(left int) error {
	for len(l.unanswered) > left {
		if err := l.step(); err != nil {
			return err
		}
	}
	return nil
}

func (l *link) accountOK(ok client.Message) error {
	request, waiting := l.unanswered[ok.EventID]
	switch {
	case !waiting:
		return fmt.Errorf("%w: an OK for %q, which awaits none (%q)", ErrDoubled, ok.EventID, ok.Reason)
	case !ok.Accepted:
		return fmt.Errorf("%w: kind %d event %s: %q", ErrRefused, request.event.Kind, ok.EventID, ok.Reason)
	case strings.HasPrefix(ok.Reason, "duplicate:"):
		return fmt.Errorf("%w: new kind %d event %s: %q", ErrRefused, request.event.Kind, ok.EventID, ok.Reason)
	}
	delete(l.unanswered, ok.EventID)
	l.okDelays = append(l.okDelays, time.Since(request.at))
	return nil
}

// publishers are connections that each have a lane of events to send.
type publishers struct {
	*trial
	lanes   [][]*nostr.Event
	links   []*link
	batches []batch
}

func (t *trial) newPublishers(lanes [][]*nostr.Event) (*publishers, error) {
	links, err := t.connect(len(lanes), busyBufferBytes)
	if err != nil {
		return nil, err
	}
	p := &publishers{trial: t, lanes: lanes, links: links}
	for _, lane := range lanes {
		p.batches = append(p.batches, newBatch(lane))
	}
	return p, nil
}

func (p *publishers) run(depth int) error {
	return p.together(len(p.links), func(i int) error { return p.links[i].publish(p.batches[i], depth) })
}

// check reads everything back, and returns how long each event waited for its OK.
func (p *publishers) check() (delays []time.Duration, err error) {
	if err := p.settle(p.links...); err != nil {
		return nil, err
	}
	for _, l := range p.links {
		delays = append(delays, l.okDelays...)
	}
	return delays, p.checkStored(slices.Concat(p.lanes...))
}

// publishAll times the sending of each lane on a connection of its own, and returns what check does.
func (t *trial) publishAll(lanes [][]*nostr.Event, depth int) ([]time.Duration, error) {
	p, err := t.newPublishers(lanes)
	if err != nil {
		return nil, err
	}
	if err := t.timed(func() error { return p.run(depth) }); err != nil {
		return nil, err
	}
	return p.check()
}

// measureIngest is publishAll with its figures reported.
func (t *trial) measureIngest(lanes [][]*nostr.Event, depth int) error {
	delays, err := t.publishAll(lanes, depth)
	if err != nil {
		return err
	}
	t.reportCost("event", len(delays))
	t.reportLatency("OK", delays)
	return nil
}

// deal spreads sequences over at most n lanes. Those that share a lane take turns, each keeping its order.
func deal(sequences [][]*nostr.Event, n int) [][]*nostr.Event {
	lanes := make([][]*nostr.Event, min(n, len(sequences)))
	for position, more := 0, true; more; position++ {
		more = false
		for i, sequence := range sequences {
			if position < len(sequence) {
				lanes[i%n] = append(lanes[i%n], sequence[position])
				more = true
			}
		}
	}
	return lanes
}
