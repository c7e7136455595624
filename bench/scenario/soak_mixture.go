package scenario

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/target"
	"gamerelay/bench/traffic"
	"gamerelay/relay/client"
)

const (
	cycleLength = 250 * time.Millisecond
	// An expiring event is looked for again well after its time.
	lifetimeSeconds = 10
	expiryCycles    = 100
)

// mixture is the soak's traffic: cycles that each do a little of everything, on connections of their own.
type mixture struct {
	soak     *trial
	regulars []traffic.Key
	expiring []string // ids, oldest first
	cycles   int
	events   int
}

// playUntil plays at least one cycle.
func (m *mixture) playUntil(end time.Time) error {
	for more := true; more; more = time.Now().Before(end) {
		next := time.Now().Add(cycleLength)
		if err := m.cycle(); err != nil {
			return fmt.Errorf("cycle %d: %w", m.cycles, err)
		}
		m.cycles++
		if !m.soak.pause(time.Until(next)) {
			return context.Cause(m.soak.ctx)
		}
	}
	return nil
}

func (m *mixture) cycle() error {
	t := m.soak.newTrial(m.soak.ctx, "soak cycle", m.cycles)
	defer t.close()
	games := slices.Concat(
		t.traffic.Games(1, traffic.GameOptions{Rounds: 4, HeadEvery: 2, Seats: 3, Plaintext: true, Padding: 1000}),
		t.traffic.Games(1, traffic.GameOptions{GM: m.regular(), Rounds: 4, Casual: true, Plaintext: true, NoLobbying: true}))
	l, err := t.connectOne()
	if err != nil {
		return err
	}
	for _, game := range games {
		if err := m.play(l, game); err != nil {
			return err
		}
	}
	if err := m.deleteAndExpire(l); err != nil {
		return err
	}
	return m.browse(t, games[0])
}

func (m *mixture) regular() traffic.Key { return m.regulars[m.cycles%len(m.regulars)] }

// play publishes a game to a spectator who leaves without closing the subscription, and reads it back.
func (m *mixture) play(l *link, game traffic.Game) error {
	spectator, err := l.connectOne()
	if err != nil {
		return err
	}
	if err := spectator.subscribe("moves", moveFilter(game.ID)); err != nil {
		return err
	}
	spectator.expect(moves(game))
	events := game.Events[1:] // a regular GM's announcement may be held already
	if err := l.publish(newBatch(events), pipelineDepth); err != nil {
		return err
	}
	m.events += len(events)
	if err := l.settle(spectator); err != nil {
		return err
	}
	return l.checkStored(events)
}

func (m *mixture) deleteAndExpire(l *link) error {
	author, now := m.regular(), l.traffic.Now()
	regretted := author.Sign(nostr.Event{Kind: nostr.KindReaction, CreatedAt: now, Content: l.traffic.ID()})
	deletion := author.Sign(nostr.Event{Kind: nostr.KindDeletion, CreatedAt: now, Tags: nostr.Tags{{"e", regretted.ID}}})
	fleeting := author.Sign(nostr.Event{
		Kind: nostr.KindReaction, CreatedAt: now, Content: l.traffic.ID(),
		Tags: nostr.Tags{{"expiration", strconv.Itoa(int(now) + lifetimeSeconds)}},
	})
	events := []*nostr.Event{regretted, fleeting, deletion}
	if err := l.publish(newBatch(events), 1); err != nil {
		return err
	}
	m.events += len(events)
	gone := []string{regretted.ID}
	if m.expiring = append(m.expiring, fleeting.ID); len(m.expiring) > expiryCycles {
		gone, m.expiring = append(gone, m.expiring[0]), m.expiring[1:]
	}
	return l.subscribe("gone", fmt.Sprintf(`{"ids":%s}`, jsonList(gone)))
}

// browse is a visitor from a new address, who asks over the socket and over HTTP.
func (m *mixture) browse(t *trial, game traffic.Game) error {
	from := visitor(m.cycles)
	conn, err := t.dial(from, target.DialLoopback)
	if err != nil {
		return err
	}
	err = ask(t, conn, stateFilter(game.ID), `{"kinds":[32601],"limit":20}`,
		fmt.Sprintf(`{"authors":[%q],"limit":20}`, m.regular().Public),
		fmt.Sprintf(`{"kinds":[2601],"until":%d,"limit":50}`, m.soak.traffic.Now()+nostr.Timestamp(m.cycles/8))) // about halfway back
	if err := errors.Join(err, conn.Close()); err != nil {
		return err
	}
	paths := []string{
		"/api/v1/games?limit=20", "/api/v1/lobbies?limit=20", "/api/v1/games/" + game.ID + "/log",
		"/api/v1/games/" + game.ID + "/audit", "/games/" + game.ID, "/games", "/",
	}
	_, err = t.fetch(t.site()+paths[m.cycles%len(paths)], from)
	return err
}

// ask opens and closes a subscription for each filter.
func ask(t *trial, conn *client.Conn, filters ...string) error {
	ctx, cancel := context.WithTimeout(t.ctx, t.Settings.Timeout)
	defer cancel()
	for _, filter := range filters {
		result, err := conn.Query(ctx, filter)
		if err != nil {
			return err
		}
		if result.Closed {
			return fmt.Errorf("%w: %s got %q", ErrRefused, filter, result.Reason)
		}
	}
	return nil
}
