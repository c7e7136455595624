package scenario

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/target"
	"gamerelay/bench/traffic"
)

// eventsPerAddress stays within the budget that an address has saved up, so none is refused.
const eventsPerAddress = 2500

// reactions returns n templates that differ, of a kind that anyone may store.
func (s *siege) reactions(n int, content string) []nostr.Event {
	templates := make([]nostr.Event, n)
	for i := range templates {
		templates[i] = nostr.Event{
			Kind: nostr.KindReaction, CreatedAt: s.traffic.Now(), Tags: nostr.Tags{{"e", s.traffic.ID()}}, Content: content,
		}
	}
	return templates
}

// publishFrom requires every event to be accepted.
func (s *siege) publishFrom(from origin, events batch) error {
	conn, err := s.dial(from, target.DialLoopback)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(s.ctx, func() { conn.Close() })()
	l := s.newLink(conn)
	return l.publish(events, 4*pipelineDepth)
}

// preload publishes before the game begins.
func (s *siege) preload(events []*nostr.Event) error {
	for share := range slices.Chunk(events, eventsPerAddress) {
		if err := s.publishFrom(s.newAddress(), newBatch(share)); err != nil {
			return err
		}
	}
	return nil
}

// addPublishers shares the events out among at most n addresses.
func (s *siege) addPublishers(n int, events []*nostr.Event) {
	for share := range slices.Chunk(events, (len(events)+n-1)/n) {
		s.addPublisher(s.newAddress(), share)
	}
}

func (s *siege) addPublisher(from origin, events []*nostr.Event) {
	b := newBatch(events)
	s.script(func() error {
		s.offeredBytes.Add(int64(len(b.frames)))
		return s.publishFrom(from, b)
	})
}

// forger sends events whose ids are right and whose signatures are another event's, so each takes a full check.
func (s *siege) forger(from origin) pest {
	const n = 128
	events := traffic.SignEach(s.traffic.Keys(n+1), s.reactions(n+1, "+"))
	for i := range n {
		events[i].Sig = events[i+1].Sig
	}
	return pest{from: from, frames: always(newBatch(events[:n]).frames), hear: s.awaitType("OK")}
}

func forgeriesFromOne(s *siege) error {
	s.add(s.crowd(64), s.forger(s.newAddress()))
	return nil
}

func forgeriesFromMany(s *siege) error {
	s.addApart(s.crowd(64), s.forger(ownAddress))
	return nil
}

func rudeNeighbour(s *siege) error {
	s.add(s.crowd(32), s.forger(ownAddress))
	s.add(s.crowd(32), s.churner(ownAddress))
	s.addPublisher(ownAddress, traffic.SignEach(s.traffic.Keys(1), s.reactions(s.size(5000), "+")))
	return nil
}

// freshKeys has each key sign one event more than earns it a table, and never return.
func freshKeys(s *siege) error {
	const eventsPerKey = 5
	var signers []traffic.Key
	for _, key := range s.traffic.Keys(s.size(4000)) {
		signers = append(signers, slices.Repeat([]traffic.Key{key}, eventsPerKey)...)
	}
	s.addPublishers(8, traffic.SignEach(signers, s.reactions(len(signers), "+")))
	return nil
}

func manyVerdicts(s *siege) error {
	puzzle := s.traffic.Composition(traffic.CompositionOptions{})
	verdicts := make([]*nostr.Event, 1+s.size(5000))
	for i := range verdicts {
		verdicts[i] = s.traffic.Verdict(puzzle, traffic.VerdictOptions{Themes: []string{"fork"}})
	}
	if err := s.preload([]*nostr.Event{puzzle, verdicts[0]}); err != nil {
		return err
	}
	s.addPublishers(4, verdicts[1:])
	from, page := s.newAddress(), s.site()+"/api/v1/puzzles/"+puzzle.ID+"?validator="+verdicts[0].PubKey
	read := s.owe()
	s.clients = append(s.clients, func() error {
		for more := true; more; more = s.pause(thinkingTime) {
			if _, err := s.fetch(page, from); err != nil {
				return err
			}
			read()
		}
		return nil
	})
	return nil
}

// strangersAhead fills games that the relay does not know yet with deltas, which their starts must remove.
func strangersAhead(s *siege) error {
	for _, game := range s.cast(4, traffic.GameOptions{Rounds: 1, NoLobbying: true}) {
		templates := make([]nostr.Event, s.size(5000))
		for i := range templates {
			templates[i] = nostr.Event{
				Kind: traffic.KindState, CreatedAt: s.traffic.Now(), Content: "{}",
				Tags: nostr.Tags{{"state", "delta"}, game.Root(), {"seq", strconv.Itoa(i + 1)}},
			}
		}
		if err := s.preload(traffic.SignEach(s.traffic.Keys(16), templates)); err != nil {
			return err
		}
		from := s.newAddress()
		s.script(func() error { return s.startAndCheck(from, game) })
	}
	return nil
}

func (s *siege) startAndCheck(from origin, game traffic.Game) error {
	s.pause(100 * time.Millisecond) // so that the other game is under way
	if err := s.publishFrom(from, newBatch([]*nostr.Event{game.Start})); err != nil {
		return err
	}
	l, err := s.connectOne()
	if err != nil {
		return err
	}
	if err := l.subscribe("strangers", stateFilter(game.ID)); err != nil {
		return fmt.Errorf("after the start: %w", err)
	}
	return nil
}
