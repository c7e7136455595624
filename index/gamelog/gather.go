package gamelog

import (
	"maps"
	"slices"

	"gamerelay/protocol/nipgm"
	"gamerelay/relay/wire"
)

// source is where events come from. The entries that it passes to visit are only lent.
type source interface {
	event(id wire.ID) (Entry, bool, error)
	head(gm wire.Key, game wire.ID) (Entry, error)
	// each may repeat an event. It reports false if it gave up, or visit stopped it.
	each(filter wire.Filter, visit func(Entry) bool) (whole bool, err error)
}

// limits bounds a log's bytes.
type limits struct {
	total            int
	uncitedPerAuthor int
}

// entryOverhead is what an entry costs beside its event, in the log and in the maps that build it.
const entryOverhead = 256

// gatherer takes the GM's states first and the moves they cite second, so that nobody else can crowd those out.
type gatherer struct {
	source   source
	limits   limits
	log      *Log
	size     int
	placed   []placed
	held     map[wire.ID]bool
	isPlayer map[wire.Key]bool
	cited    []citation
}

// citation is the GM's mention of a message, by a delta or else by an end's key_reveals.
type citation struct {
	id      wire.ID
	byDelta bool
	seq     int64
}

func gather(from source, id wire.ID, bounds limits) (*Log, error) {
	start, found, err := from.event(id)
	if err != nil {
		return nil, err
	}
	if !found {
		return nil, ErrNoGame
	}
	state, err := nipgm.ParseState(&start.Event.Unpack().Event)
	if err != nil || state.Phase != nipgm.PhaseStart {
		return nil, ErrNoGame
	}
	g := &gatherer{
		source: from, limits: bounds, log: &Log{ID: id, GM: start.Event.Author()},
		held: map[wire.ID]bool{}, isPlayer: map[wire.Key]bool{},
	}
	g.seatAll(state.Players())
	for _, step := range []func() error{g.takeStates, g.takeCited, g.takeUncited} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	g.log.Entries = inPlayOrder(start, g.placed)
	if g.log.Head, err = from.head(g.log.GM, id); err != nil {
		return nil, err
	}
	return g.log, nil
}

func (g *gatherer) filter(kind int, authors ...wire.Key) wire.Filter {
	filter := wire.Everything()
	slices.SortFunc(authors, func(a, b wire.Key) int { return slices.Compare(a[:], b[:]) })
	filter.Kinds, filter.Authors = []int{kind}, slices.Compact(authors)
	filter.Tags = []wire.TagFilter{{Name: "e", Values: []string{g.log.ID.String()}}}
	return filter
}

func (g *gatherer) seat(player wire.Key) {
	if !g.isPlayer[player] {
		g.isPlayer[player] = true
		g.log.Players = append(g.log.Players, player)
	}
}

func (g *gatherer) seatAll(players []string) {
	for _, text := range players {
		if player, ok := wire.ParseKey(text); ok {
			g.seat(player)
		}
	}
}

// keep adds an entry, unless the log is full.
func (g *gatherer) keep(entry Entry, at place) bool {
	size := g.size + len(entry.Event) + entryOverhead
	if size > g.limits.total {
		return false
	}
	entry.Event = slices.Clone(entry.Event)
	g.size, g.held[entry.Event.ID()], g.placed = size, true, append(g.placed, placed{entry, at})
	return true
}

func (g *gatherer) omit(what Omission) {
	if g.log.Omitted != OmittedRecord {
		g.log.Omitted = what
	}
}

func (g *gatherer) takeStates() error {
	gameID := g.log.ID.String()
	whole, err := g.source.each(g.filter(nipgm.KindState, g.log.GM), func(entry Entry) bool {
		event := &entry.Event.Unpack().Event
		state, err := nipgm.ParseState(event)
		if err != nil || state.GameID != gameID || g.held[entry.Event.ID()] {
			return true
		}
		if !g.keep(entry, placeOf(state)) {
			return false
		}
		g.noteMentions(state, event.Content)
		return true
	})
	if !whole {
		g.omit(OmittedRecord)
	}
	return err
}

// noteMentions passes over unreadable content, which mentions nothing. Reporting it is the audit's work.
func (g *gatherer) noteMentions(state nipgm.State, content string) {
	note := func(text string, byDelta bool) {
		if id, ok := wire.ParseID(text); ok {
			g.cited = append(g.cited, citation{id, byDelta, state.Seq})
		}
	}
	switch state.Phase {
	case nipgm.PhaseDelta:
		g.seatAll(state.Players())
		delta, _ := nipgm.ParseDelta(content)
		for _, cited := range slices.Concat(delta.Applied, delta.Superseded) {
			note(cited.ID, true)
		}
	case nipgm.PhaseEnd, nipgm.PhaseAbort:
		closing, _ := nipgm.ParseClosing(content)
		for _, id := range slices.Sorted(maps.Keys(closing.KeyReveals)) {
			note(id, false)
		}
	}
}

func (g *gatherer) takeCited() error {
	slices.SortStableFunc(g.cited, func(a, b citation) int { return a.rank().compare(b.rank()) })
	gameID := g.log.ID.String()
	tried := make(map[wire.ID]bool, len(g.cited))
	for _, cited := range g.cited {
		if tried[cited.id] {
			continue
		}
		tried[cited.id] = true
		entry, found, err := g.source.event(cited.id)
		if err != nil {
			return err
		}
		if !found {
			continue
		}
		// Any other kind may be one that the relay shows to its recipient alone. It
		// counts all the same, or a GM could have the whole store read by citing it.
		if entry.Event.Kind() != nipgm.KindMessage {
			if g.size += len(entry.Event); g.size > g.limits.total {
				g.omit(OmittedRecord)
				return nil
			}
			continue
		}
		at := place{stage: byDate}
		if cited.byDelta {
			at = cited.rank()
		}
		if !g.keep(entry, at) {
			g.omit(OmittedRecord)
			return nil
		}
		if cited.byDelta && Mentions(entry.Event, gameID) {
			g.seat(entry.Event.Author())
		}
	}
	return nil
}

// rank puts a move in the first round that cites it.
func (c citation) rank() place {
	if c.byDelta {
		return place{c.seq, moves}
	}
	return place{lastRound, afterwards}
}

// Mentions reports whether any e tag of the event names the game, whatever its marker.
func Mentions(event wire.Packed, gameID string) bool {
	for name, value := range event.TagValues() {
		if string(name) == "e" && string(value) == gameID {
			return true
		}
	}
	return false
}

func (g *gatherer) takeUncited() error {
	gameID, spent := g.log.ID.String(), map[wire.Key]int{}
	filter := g.filter(nipgm.KindMessage, append(slices.Clone(g.log.Players), g.log.GM)...)
	whole, err := g.source.each(filter, func(entry Entry) bool {
		author, size := entry.Event.Author(), len(entry.Event)+entryOverhead
		if g.held[entry.Event.ID()] {
			return true
		}
		if spent[author]+size > g.limits.uncitedPerAuthor {
			g.omit(OmittedUncited)
			return true
		}
		event := &entry.Event.Unpack().Event
		if root, _ := nipgm.Root(event); root != gameID || nipgm.SpeaksForGM(event) && author != g.log.GM {
			return true
		}
		spent[author] += size
		return g.keep(entry, place{stage: byDate})
	})
	if !whole {
		g.omit(OmittedUncited)
	}
	return err
}
