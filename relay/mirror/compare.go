package mirror

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"gamerelay/relay/client"
	"gamerelay/relay/negentropy"
	"gamerelay/relay/wire"
)

const (
	// frameBytes, doubled by hex, leaves room for a filter in strfry's default message of 128 KiB.
	frameBytes = 50_000
	// mostRounds is many times what two sets of a million need.
	mostRounds = 20_000
)

// errNoNegentropy means that paging may succeed where NIP-77 has not.
var errNoNegentropy = errors.New("NIP-77 is not available")

type idSet map[wire.ID]struct{}

func (s idSet) add(ids ...wire.ID) {
	for _, id := range ids {
		s[id] = struct{}{}
	}
}

func (s idSet) has(id wire.ID) bool {
	_, found := s[id]
	return found
}

// compare spools what only the other relay has, if that is wanted, and returns what only this one has.
func (s *session) compare(ctx context.Context, filter wire.Filter, ours *negentropy.Set, arrivals *spool) ([]wire.ID, error) {
	if !s.pagesOnly {
		var have idSet
		var need []wire.ID
		err := s.slowDown(ctx, func() (_ bool, err error) {
			have, need, err = s.negotiate(filter, ours)
			return false, err
		})
		if err == nil && s.Down {
			err = s.fetch(ctx, filter, need, arrivals)
		}
		if !errors.Is(err, errNoNegentropy) {
			return slices.Collect(maps.Keys(have)), err
		}
		s.note("reading the other relay page by page, since %v", err)
	}
	theirs, err := s.walk(ctx, filter, arrivals)
	if err != nil {
		return nil, err
	}
	var have []wire.ID
	for _, item := range ours.Items() {
		if !theirs.has(item.ID) {
			have = append(have, item.ID)
		}
	}
	return have, nil
}

// negotiate finds the difference by NIP-77. What is needed stays in the order it was
// listed, which is by time, so that fetching it spares the other relay random reads.
func (s *session) negotiate(filter wire.Filter, ours *negentropy.Set) (have idSet, need []wire.ID, err error) {
	id, have, listed := s.peer.newID(), idSet{}, idSet{}
	message := client.NegOpenMessage(id, encodeFilter(filter), ours.Open())
	s.peer.discardUnread() // or an old NOTICE would pass for a refusal
	for round := range mostRounds {
		reply, err := s.negotiateOnce(id, message, round == 0)
		if err != nil {
			return nil, nil, err
		}
		next, found, err := ours.Reconcile(reply, frameBytes)
		have.add(found.Have...)
		for _, missing := range found.Need {
			if s.Down && !listed.has(missing) {
				listed.add(missing)
				need = append(need, missing)
			}
		}
		switch {
		case err != nil:
			return nil, nil, s.giveUp(id, err)
		case len(need) > s.MaxEvents:
			return nil, nil, s.giveUp(id, fmt.Errorf("more than %d events are missing here", s.MaxEvents))
		case next == nil:
			return have, need, s.peer.send(client.NegCloseMessage(id))
		}
		message = wire.NegMsg(id, next)
	}
	return nil, nil, s.giveUp(id, errors.New("the comparison does not come to an end"))
}

func (s *session) giveUp(id string, cause error) error {
	if err := s.peer.send(client.NegCloseMessage(id)); err != nil {
		return err
	}
	return fmt.Errorf("%w: %w", errNoNegentropy, cause)
}

// negotiateOnce returns the reply to one message. A relay that does not know NIP-77
// answers the first with a NOTICE, or not at all.
func (s *session) negotiateOnce(id string, message []byte, first bool) (reply []byte, err error) {
	err = s.peer.exchange(func(m client.Message) (reaction, error) {
		switch ours := m.Subscription == id; {
		case ours && m.Type == "NEG-MSG":
			reply = m.Negentropy
			return complete, nil
		case ours && (m.Type == "NEG-ERR" || m.Type == "CLOSED"):
			return complete, refusal(m.Reason)
		case m.Type == "NOTICE" || m.Type == "NEG-ERROR": // the second is go-nostr's spelling
			s.pagesOnly = first
			return complete, refusal(m.Reason)
		}
		return unrelated, nil
	}, message)
	refused, isRefusal := errors.AsType[refusal](err)
	switch {
	case isRefusal && refused.isRateLimit():
		s.pagesOnly = false
	case errors.Is(err, errSilent):
		s.pagesOnly = first
		fallthrough
	case isRefusal:
		// The text alone is kept: a refusal of NIP-77 is not one of the job.
		err = fmt.Errorf("%w: %s", errNoNegentropy, err.Error())
	}
	return reply, err
}
