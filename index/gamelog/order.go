package gamelog

import (
	"cmp"
	"math"
	"slices"

	"gamerelay/protocol/nipgm"
)

// stage orders the events of one round.
type stage uint8

const (
	moves stage = iota
	delta
	privateStates
	closing
	afterwards
	byDate // has no round yet
)

const lastRound = math.MaxInt64

// place is where an event belongs. The GM's seq and citations decide, since clocks differ and relays reorder.
type place struct {
	round int64
	stage stage
}

func (p place) compare(q place) int {
	return cmp.Or(cmp.Compare(p.round, q.round), cmp.Compare(p.stage, q.stage))
}

type placed struct {
	Entry
	place
}

func placeOf(state nipgm.State) place {
	switch state.Phase {
	case nipgm.PhaseDelta:
		return place{state.Seq, delta}
	case nipgm.PhasePrivate:
		return place{state.Seq, privateStates}
	case nipgm.PhaseEnd, nipgm.PhaseAbort:
		return place{lastRound, closing}
	}
	return place{stage: byDate}
}

// inPlayOrder puts an event that has no round among the moves of the first delta dated after it.
func inPlayOrder(start Entry, events []placed) []Entry {
	slices.SortStableFunc(events, func(a, b placed) int {
		return cmp.Or(cmp.Compare(a.Event.CreatedAt(), b.Event.CreatedAt()), cmp.Compare(a.Arrival, b.Arrival))
	})
	next := place{lastRound, moves}
	if slices.ContainsFunc(events, func(e placed) bool { return e.stage == closing }) {
		next.stage = afterwards
	}
	for i := len(events) - 1; i >= 0; i-- {
		switch event := &events[i]; event.stage {
		case delta, closing:
			next = place{min(event.round, next.round), moves}
		case byDate:
			event.place = next
		}
	}
	slices.SortStableFunc(events, func(a, b placed) int { return a.compare(b.place) })
	entries := append(make([]Entry, 0, 1+len(events)), start)
	for _, event := range events {
		entries = append(entries, event.Entry)
	}
	return entries
}
