package games

import (
	"bytes"
	"slices"

	"gamerelay/index/keyspace"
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
		return forget(tx, event.Packed.ID())
	}
	start, err := startFor(tx, s.GameID, event)
	switch {
	case start == nil:
		return err
	case s.Phase == nipgm.PhaseDelta:
		return updateDelta(tx, start, s, held)
	case held:
		return amend(tx, start.Packed.ID(), s)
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
		tx.Set(gameKey(turnTable, id), t.encode())
	}
	if delta.mayTagNewcomer(start) {
		return amend(tx, id, delta)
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

func amend(tx *store.Tx, id wire.ID, s state) error {
	before, err := loadEntry(tx, id)
	if before == nil {
		return err
	}
	if after := *before; after.absorb(s) {
		return replaceEntry(tx, before, &after)
	}
	return nil
}

// recompute works a game out from its events, which may have come before its start.
func recompute(tx *store.Tx, start *wire.Event) error {
	id := start.Packed.ID()
	opening, _ := readState(start)
	e := &entry{
		status: Active, gm: start.Packed.Author(), game: opening.Game, version: opening.Version,
		lobby: opening.Lobby.D, seated: opening.tagged(), start: refTo(start.Packed),
	}
	var highest turn
	log := wire.Everything()
	log.Kinds, log.Tags = []int{nipgm.KindState}, []wire.TagFilter{{Name: "e", Values: []string{start.ID}}}
	err := tx.Each(log, func(record store.Record) bool {
		if record.Author() != e.gm {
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
	before, err := loadEntry(tx, id)
	if err != nil {
		return err
	}
	if highest.delta.isSet() || before != nil {
		put(tx, gameKey(turnTable, id), highest.encode(), highest.delta.isSet())
	}
	if err := replaceEntry(tx, before, e); err != nil {
		return err
	}
	snapshot, held, err := tx.Current(headAddress(e.gm, id))
	if !held {
		return err
	}
	return updateHead(tx, snapshot.Unpack(), true)
}

func forget(tx *store.Tx, id wire.ID) error {
	before, err := loadEntry(tx, id)
	if before == nil {
		return err
	}
	for _, table := range []byte{entryTable, turnTable, headTable} {
		tx.Delete(gameKey(table, id))
	}
	return replaceEntry(tx, before, nil)
}

// replaceEntry stores an entry, and keeps the lists, the counts and the lobby in
// step with it. One of before and after may be nil.
func replaceEntry(tx *store.Tx, before, after *entry) error {
	e := before
	if after != nil {
		e = after
		tx.Set(gameKey(entryTable, e.start.id), e.encode())
	}
	lobby := placeOf(e.gm, e.lobby)
	value := appendTerms(lobby[:], termOf(byGM, e.gm[:]), termOf(byGame, e.game))
	position := append(number(wire.MaxTime-e.start.created), e.start.id[:]...)
	left, entered := before.lists(), after.lists()
	for l := range left {
		if !entered[l] {
			tx.Delete(append(l.prefix(), position...))
		}
	}
	for l := range entered {
		if !left[l] {
			tx.Set(append(l.prefix(), position...), value)
		}
	}
	if err := recount(tx, before, after); err != nil {
		return err
	}
	return reshelve(tx, lobby, e.start.id, after)
}

// gameList is the games with one term and one status, or with any if that is empty.
type gameList struct {
	term   term
	status Status
}

func (l gameList) prefix() []byte {
	return keyspace.Games.Key(gameTable, l.term[:], []byte{byte(1 + slices.Index(Statuses(), l.status))})
}

// lists returns the lists that the game is in. Whether it is shown there is
// decided on reading, so that a lobby's rewrite never has to visit its games.
func (e *entry) lists() map[gameList]bool {
	if e == nil {
		return nil
	}
	terms := []term{everything, termOf(byGM, e.gm[:]), termOf(byGame, e.game)}
	for _, player := range e.players() {
		terms = append(terms, termOf(byPlayer, player[:]))
	}
	lists := make(map[gameList]bool, 2*len(terms))
	for _, t := range terms {
		lists[gameList{term: t}], lists[gameList{t, e.status}] = true, true
	}
	return lists
}
