package games

import (
	"bytes"
	"cmp"
	"slices"

	"gamerelay/protocol/nipgm"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
	"gamerelay/relay/wire/tag"
)

// state is a kind 2601 that bears on how its game stands.
type state struct {
	nipgm.State
	event *wire.Event
}

func readState(event *wire.Event) (state, bool) {
	switch nipgm.Phase(tag.First(event.Tags, "state")) {
	case nipgm.PhaseStart, nipgm.PhaseDelta, nipgm.PhaseEnd, nipgm.PhaseAbort:
		parsed, err := nipgm.ParseState(&event.Event)
		return state{parsed, event}, err == nil
	}
	return state{}, false
}

// tagged returns the keys of the p tags, in order, each once.
func (s state) tagged() []wire.Key {
	var keys []wire.Key
	seen := map[wire.Key]bool{}
	for _, text := range s.Players() {
		if key, _ := wire.ParseKey(text); !seen[key] {
			keys, seen[key] = append(keys, key), true
		}
	}
	return keys
}

func (s state) turn() turn {
	delta := eventRef{id: s.event.Packed.ID(), created: s.event.Packed.CreatedAt()}
	return turn{delta: delta, seq: s.Seq, allAct: s.AllAct, awaiting: s.tagged()}
}

// mayTagNewcomer is false for most deltas, which then need not read their game's entry.
func (s state) mayTagNewcomer(start *wire.Event) bool {
	const fewTags = 32 // more would make comparing each with each too slow
	if len(s.event.Tags) > fewTags {
		return true
	}
	for p := range tag.Named(s.event.Tags, "p") {
		if !tag.HasValue(start.Tags, "p", tag.Value(p)) {
			return true
		}
	}
	return false
}

func (p *Projection) updateState(tx *store.Tx, event *wire.Event, held bool) error {
	s, ok := readState(event)
	if !ok {
		return nil
	}
	if s.Phase == nipgm.PhaseStart {
		if held {
			return p.recompute(tx, event)
		}
		return p.forget(tx, event)
	}
	start, err := startFor(tx, s.GameID, event)
	switch {
	case start == nil:
		return err
	case s.Phase == nipgm.PhaseDelta:
		return p.updateDelta(tx, start, s, held)
	case held:
		return p.amend(tx, start, s)
	}
	return p.recompute(tx, start)
}

func (p *Projection) updateDelta(tx *store.Tx, start *wire.Event, delta state, held bool) error {
	id := start.Packed.ID()
	if !held {
		highest, _, _, err := p.progress(tx, id)
		if err == nil && (highest.delta.id == delta.event.Packed.ID() || delta.mayTagNewcomer(start)) {
			return p.recompute(tx, start)
		}
		return err
	}
	if err := p.advance(tx, id, delta.turn()); err != nil || !delta.mayTagNewcomer(start) {
		return err
	}
	return p.amend(tx, start, delta)
}

// maxJoined bounds the players that deltas can add to a game. The lowest keys
// are kept, since those are the same in any order of arrival.
const maxJoined = 256

// absorb takes in a delta, an end or an abort, and reports whether that changed anything.
func (e *entry) absorb(s state) bool {
	if s.Phase == nipgm.PhaseDelta {
		return e.join(s.tagged())
	}
	end := refTo(s.event.Packed)
	if e.end.isSet() && !end.precedes(e.end) {
		return false
	}
	e.end, e.status, e.result = end, Aborted, nil
	if s.Phase == nipgm.PhaseEnd {
		e.status, e.result = Ended, nipgm.ResultOf(s.event.Content)
	}
	return true
}

func (e *entry) join(tagged []wire.Key) bool {
	if e.isSeated == nil {
		e.isSeated = make(map[wire.Key]bool, len(e.seated))
		for _, key := range e.seated {
			e.isSeated[key] = true
		}
	}
	joined := append(slices.DeleteFunc(tagged, func(key wire.Key) bool { return e.isSeated[key] }), e.joined...)
	slices.SortFunc(joined, func(a, b wire.Key) int { return bytes.Compare(a[:], b[:]) })
	joined = slices.Compact(joined)
	before := e.joined
	e.joined = joined[:min(len(joined), maxJoined)]
	return !slices.Equal(before, e.joined)
}

// loadWholeEntry is loadEntry with the opening.
func loadWholeEntry(tx *store.Tx, start *wire.Event) (*entry, error) {
	e, err := loadEntry(tx, start.Packed.ID())
	e.complete(func() *wire.Event { return start })
	return e, err
}

func (p *Projection) amend(tx *store.Tx, start *wire.Event, s state) error {
	before, err := loadWholeEntry(tx, start)
	if before == nil {
		return err
	}
	after := *before
	if !after.absorb(s) {
		return nil
	}
	if before.status == Active && after.status != Active {
		if err := after.loadProgress(tx); err != nil {
			return err
		}
		p.dropProgress(tx, after.start.id)
	}
	return p.replaceEntry(tx, start, before, &after)
}

// recompute works a game out from its events, which may have come before its start.
func (p *Projection) recompute(tx *store.Tx, start *wire.Event) error {
	id, gm := start.Packed.ID(), start.Packed.Author()
	e := &entry{status: Active, start: refTo(start.Packed), opening: openingOf(start)}
	e.place = placeOf(gm, e.lobby)
	log := wire.Everything()
	log.Kinds, log.Tags = []int{nipgm.KindState}, []wire.TagFilter{{Name: "e", Values: []string{start.ID}}}
	err := tx.Each(log, func(record store.Record) bool {
		if record.Author() != gm {
			return true
		}
		if s, ok := readState(slices.Clone(record.Packed).Unpack()); ok {
			if e.absorb(s); s.Phase == nipgm.PhaseDelta && s.turn().outranks(e.turn) {
				e.turn = s.turn()
			}
		}
		return true
	})
	if err != nil {
		return err
	}
	before, err := loadWholeEntry(tx, start)
	if err != nil {
		return err
	}
	snapshot, held, err := tx.Current(headAddress(gm, id))
	if err != nil {
		return err
	}
	if held {
		e.head, _ = headOf(snapshot.Unpack())
	}
	if before != nil {
		p.dropProgress(tx, id)
	}
	if p.running.Delete(id); e.status == Active {
		p.noteRunning(tx, id, e.turn)
		if e.turn.delta.isSet() {
			p.hot.Set(tx, gameKey(turnPart, id), e.turn.encode())
		}
		if e.head.event.isSet() {
			p.saveHead(tx, id, e.head)
		}
	}
	return p.replaceEntry(tx, start, before, e)
}

func (p *Projection) forget(tx *store.Tx, start *wire.Event) error {
	before, err := loadWholeEntry(tx, start)
	if before == nil {
		return err
	}
	p.hot.Delete(tx, gameKey(entryPart, before.start.id))
	p.dropProgress(tx, before.start.id)
	return p.replaceEntry(tx, start, before, nil)
}

// replaceEntry stores an entry, and keeps the lists, the counts and the lobby in
// step with it. One of before and after may be nil.
func (p *Projection) replaceEntry(tx *store.Tx, start *wire.Event, before, after *entry) error {
	named, err := p.reshelve(tx, cmp.Or(after, before).place, start.Packed.ID(), after)
	if err != nil {
		return err
	}
	if after != nil {
		after.named = named
		p.saveEntry(tx, after)
	}
	relist(tx, start.Packed.Author(), before, after)
	return recount(tx, before, after)
}
