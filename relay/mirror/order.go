package mirror

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"gamerelay/relay/client"
	"gamerelay/relay/wire"
)

// Place is where an event says that it stands in its game.
type Place struct {
	// Game is the id of the game's start, and zero for an event outside any game.
	Game wire.ID
	// Seq, and then Stage, order a game's events within a second.
	Seq   int64
	Stage uint8
}

// entry is an event that is to be moved.
type entry struct {
	id      wire.ID
	created int64
	kind    int
	Place
	// arrival is the event's rank in the order in which the source relay got it.
	arrival uint64
	offset  int64 // in the spool
	size    int
}

const unknownArrival = math.MaxUint64

func (r *run) entryFor(event *wire.Event, arrival uint64) entry {
	return entry{
		id: event.Packed.ID(), created: event.Packed.CreatedAt(), kind: event.Kind,
		Place: r.Place(event), arrival: arrival, size: len(event.Packed),
	}
}

func (e *entry) isStart() bool { return e.Game == e.id }

// sortForPlay puts starts first, and the rest by time. Each game's events of one second stay together.
func sortForPlay(entries []entry) {
	slices.SortFunc(entries, func(a, b entry) int {
		switch {
		case a.isStart() && !b.isStart():
			return -1
		case b.isStart() && !a.isStart():
			return 1
		case a.created != b.created:
			return cmp.Compare(a.created, b.created)
		}
		return cmp.Or(bytes.Compare(a.Game[:], b.Game[:]), cmp.Compare(a.arrival, b.arrival),
			cmp.Compare(a.Seq, b.Seq), cmp.Compare(a.Stage, b.Stage), bytes.Compare(a.id[:], b.id[:]))
	})
}

// batchLength says how many of the entries to hold in memory at once.
func batchLength(entries []entry) (length int) {
	const mostEvents, mostBytes = 2048, 2 << 20
	for size := 0; length < min(len(entries), mostEvents) && size < mostBytes; length++ {
		size += entries[length].size
	}
	return length
}

// ties returns the log entries that share their second with another of their game, by game.
// The entries must be sorted.
func (r *run) ties(entries []entry) map[wire.ID][]*entry {
	tied := map[wire.ID][]*entry{}
	for i := range entries {
		e := &entries[i]
		ties := func(j int) bool {
			return j >= 0 && j < len(entries) && entries[j].Game == e.Game && entries[j].created == e.created
		}
		if e.Game != (wire.ID{}) && !e.isStart() && r.IsGameLog(e.kind) && (ties(i-1) || ties(i+1)) {
			tied[e.Game] = append(tied[e.Game], e)
		}
	}
	return tied
}

// learnArrivals reads the logs of the games that have ties, and ranks the tied entries as they come there.
func (s *session) learnArrivals(ctx context.Context, sorted []entry) error {
	tied := s.ties(sorted)
	// Games of about the same time share a query, which keeps its span short.
	games := slices.SortedFunc(maps.Keys(tied), func(a, b wire.ID) int { return cmp.Compare(tied[a][0].created, tied[b][0].created) })
	for games := range slices.Chunk(games, listValues) {
		filter, roots := during(wire.Everything(), wire.MaxTime, 0), wire.TagFilter{Name: "e"}
		wanted := map[wire.ID]*entry{}
		for _, game := range games {
			roots.Values = append(roots.Values, game.String())
			for _, e := range tied[game] {
				wanted[e.id] = e
				filter.Since, filter.Until = min(filter.Since, e.created), max(filter.Until, e.created)
				if !slices.Contains(filter.Kinds, e.kind) {
					filter.Kinds = append(filter.Kinds, e.kind)
				}
			}
		}
		filter.Tags = []wire.TagFilter{roots}
		if err := s.slowDown(ctx, func() (bool, error) { return false, s.rank(filter, wanted) }); err != nil {
			return err
		}
	}
	return nil
}

// rank leaves the entries to their own seq where the other relay will not give the whole log.
func (s *session) rank(log wire.Filter, wanted map[wire.ID]*entry) error {
	var rank uint64
	_, err := s.peer.query(log, 10*s.MaxEvents, func(event []byte) error {
		id, _ := wire.ParseID(string(client.EventID(event)))
		if rank++; wanted[id] != nil {
			wanted[id].arrival = rank
		}
		return nil
	})
	if refused, ok := errors.AsType[refusal](err); ok && refused.isFinal() || errors.Is(err, errOverlong) {
		s.note("ordering some games by seq, since %v", err)
		return nil
	}
	return err
}

// inWaves deals events into groups with at most one event of a game in each. A relay
// can then refuse or reorder the events of a group without putting a game out of order.
func (r *run) inWaves(events []*wire.Event) (waves [][]*wire.Event) {
	dealt := map[wire.ID]int{}
	for _, event := range events {
		game := r.Place(event).Game
		wave := dealt[game]
		if game != (wire.ID{}) {
			dealt[game]++
		}
		if wave == len(waves) {
			waves = append(waves, nil)
		}
		waves[wave] = append(waves[wave], event)
	}
	return waves
}
