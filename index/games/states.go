package games

import (
	"bytes"
	"cmp"
	"slices"

	"gamerelay/protocol/nipgm"
	"gamerelay/protocol/tag"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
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

func updateState(tx *store.Tx, event *wire.Event, held bool) error {
	s, ok := readState(event)
	if !ok {
		return nil
	}
	if err := countActivity(tx, s, held); err != nil {
		return err
	}
	if s.Phase == nipgm.PhaseStart {
		if held {
			return recompute(tx, event)
		}
		return forget(tx, event)
	}
	start, err := startFor(tx, s.GameID, event)
	switch {
	case start == nil:
		return err
	case s.Phase == nipgm.PhaseDelta:
		return updateDelta(tx, start, s, held)
	case held:
		return amend(tx, start, s)
	}
	return recompute(tx, start)
}

// updateDelta is the hot path: one look-up and one key.
func updateDelta(tx *store.Tx, start *wire.Event, delta state, held bool) error {
	id := start.Packed.ID()
	highest, err := loadTurn(tx, id)
	if err != nil {
		return err
	}
	if !held {
		if highest.delta.id == delta.event.Packed.ID() || delta.mayTagNewcomer(start) {
			return recompute(tx, start)
		}
		return nil
	}
	if t := delta.turn(); t.outranks(highest) {
		tx.Set(gameKey(turnPart, id), t.encode())
	}
	if delta.mayTagNewcomer(start) {
		return amend(tx, start, delta)
	}
	return nil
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
		e.status, e.result = Ended, resultOf(s.event.Content)
	}
	return true
}

func (e *entry) join(tagged []wire.Key) bool {
	seated := map[wire.Key]bool{}
	for _, key := range e.seated {
		seated[key] = true
	}
	joined := append(slices.DeleteFunc(tagged, func(key wire.Key) bool { return seated[key] }), e.joined...)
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

func amend(tx *store.Tx, start *wire.Event, s state) error {
	before, err := loadWholeEntry(tx, start)
	if before == nil {
		return err
	}
	if after := *before; after.absorb(s) {
		return replaceEntry(tx, start, before, &after)
	}
	return nil
}

// recompute works a game out from its events, which may have come before its start.
func recompute(tx *store.Tx, start *wire.Event) error {
	id, gm := start.Packed.ID(), start.Packed.Author()
	e := &entry{status: Active, start: refTo(start.Packed), opening: openingOf(start)}
	e.place = placeOf(gm, e.lobby)
	var highest turn
	log := wire.Everything()
	log.Kinds, log.Tags = []int{nipgm.KindState}, []wire.TagFilter{{Name: "e", Values: []string{start.ID}}}
	err := tx.Each(log, func(record store.Record) bool {
		if record.Author() != gm {
			return true
		}
		if s, ok := readState(slices.Clone(record.Packed).Unpack()); ok {
			if e.absorb(s); s.Phase == nipgm.PhaseDelta && s.turn().outranks(highest) {
				highest = s.turn()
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
	if highest.delta.isSet() || before != nil {
		put(tx, gameKey(turnPart, id), highest.encode(), highest.delta.isSet())
	}
	if err := replaceEntry(tx, start, before, e); err != nil {
		return err
	}
	snapshot, held, err := tx.Current(headAddress(gm, id))
	if !held {
		return err
	}
	return updateHead(tx, snapshot.Unpack(), true)
}

func forget(tx *store.Tx, start *wire.Event) error {
	before, err := loadWholeEntry(tx, start)
	if before == nil {
		return err
	}
	for _, part := range []byte{entryPart, turnPart, headPart} {
		tx.Delete(gameKey(part, start.Packed.ID()))
	}
	return replaceEntry(tx, start, before, nil)
}

// replaceEntry stores an entry, and keeps the lists, the counts and the lobby in
// step with it. One of before and after may be nil.
func replaceEntry(tx *store.Tx, start *wire.Event, before, after *entry) error {
	id := start.Packed.ID()
	if after != nil {
		tx.Set(gameKey(entryPart, id), after.encode())
	}
	relist(tx, start.Packed.Author(), before, after)
	if err := recount(tx, before, after); err != nil {
		return err
	}
	return reshelve(tx, cmp.Or(after, before).place, id, after)
}
