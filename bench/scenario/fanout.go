package scenario

import (
	"context"
	"sync/atomic"
	"time"

	"gamerelay/bench/traffic"
)

const spectators = 1000

func fanOutPipelined(t *trial) error {
	b, err := t.broadcast(t.crowd(spectators), pipelineDepth, traffic.GameOptions{Rounds: t.size(1024)})
	if err != nil {
		return err
	}
	t.reportCost("delivery", b.deliveries())
	return nil
}

func fanOutOneByOne(t *trial) error {
	b, err := t.broadcast(t.crowd(spectators), 1, traffic.GameOptions{Rounds: t.size(50)})
	if err != nil {
		return err
	}
	t.reportLatency("last spectator", b.delays)
	t.reportCost("delivery", b.deliveries())
	return nil
}

// broadcast is a GM sending deltas to an audience. A delta is in flight until the last of them has it.
type broadcast struct {
	gm       *link
	audience []*link
	deltas   batch

	reached  []atomic.Int64 // by delta, how many have it
	complete chan time.Time // when each delta reached everyone
	delays   []time.Duration
}

// broadcast times one game's deltas to n listeners, with at most depth in flight.
func (t *trial) broadcast(n, depth int, options traffic.GameOptions) (*broadcast, error) {
	options.Seconds = options.Rounds // a second each, so that any relay must keep their order
	game := t.cast(1, options)[0]
	if err := t.open(game); err != nil {
		return nil, err
	}
	audience, err := t.gather(n, busyBufferBytes, func() string { return stateFilter(game.ID) })
	if err != nil {
		return nil, err
	}
	b, err := t.newBroadcast(game, audience)
	if err != nil {
		return nil, err
	}
	if err := t.timed(func() error { return b.run(depth) }); err != nil {
		return nil, err
	}
	return b, b.check()
}

// gather opens n links with one subscription each.
func (t *trial) gather(n, bufferBytes int, filter func() string) ([]*link, error) {
	links, err := t.connect(n, bufferBytes)
	if err != nil {
		return nil, err
	}
	for _, l := range links {
		if err := l.subscribe("s", filter()); err != nil {
			return nil, err
		}
	}
	return links, nil
}

func (t *trial) newBroadcast(game traffic.Game, audience []*link) (*broadcast, error) {
	gm, err := t.connectOne()
	if err != nil {
		return nil, err
	}
	events := deltas(game)
	for _, l := range audience {
		l.expect(events)
	}
	return &broadcast{
		gm:       gm,
		audience: audience,
		deltas:   newBatch(events),
		reached:  make([]atomic.Int64, len(events)),
		complete: make(chan time.Time, len(events)),
	}, nil
}

func (b *broadcast) deliveries() int { return len(b.deltas.events) * len(b.audience) }

func (b *broadcast) run(depth int) error {
	return b.gm.together(len(b.audience)+1, func(i int) error {
		if i < len(b.audience) {
			return b.watch(b.audience[i])
		}
		return b.publish(depth)
	})
}

func (b *broadcast) watch(l *link) error {
	for i := range b.reached {
		if err := l.awaitLive(i + 1); err != nil {
			return err
		}
		if b.reached[i].Add(1) == int64(len(b.audience)) {
			b.complete <- time.Now()
		}
	}
	return nil
}

func (b *broadcast) publish(depth int) error {
	total := len(b.deltas.events)
	var sentAt []time.Time
	for len(b.delays) < total {
		// Deltas complete in bursts. Topping up only between them sends the next ones in one write.
		if from, to := len(sentAt), min(total, len(b.delays)+depth); from < to && len(b.complete) == 0 {
			for len(sentAt) < to {
				sentAt = append(sentAt, time.Now())
			}
			if err := b.gm.send(b.deltas, from, to); err != nil {
				return err
			}
			if err := b.gm.awaitOKs(0); err != nil {
				return err
			}
		}
		select {
		case at := <-b.complete:
			b.delays = append(b.delays, at.Sub(sentAt[len(b.delays)]))
		case <-b.gm.ctx.Done():
			return context.Cause(b.gm.ctx)
		}
	}
	return nil
}

func (b *broadcast) check() error {
	if err := b.gm.settle(append(b.audience, b.gm)...); err != nil {
		return err
	}
	return b.gm.checkStored(b.deltas.events)
}
