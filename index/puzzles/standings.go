package puzzles

import (
	"fmt"
	"slices"

	"gamerelay/index/keyspace"
	"gamerelay/protocol/sashite"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// rejudge replaces what a validator's judgement contributes to the join. The caller saves the entry.
func (e *entry) rejudge(tx *store.Tx, validator wire.Key, before, after judgement) error {
	t, err := loadTally(tx.Get, validator)
	if err != nil {
		return err
	}
	wasListed := t.judged > 0
	t.judged += flag(after.verdicts > 0) - flag(before.verdicts > 0)
	t.validated += flag(after.valid) - flag(before.valid)
	e.standings += flag(after.valid) - flag(before.valid)
	if before.valid {
		if t.lastChange, err = e.endStanding(tx, validator); err != nil {
			return err
		}
	}
	if after.valid {
		if t.lastChange, err = e.beginStanding(tx, validator, after.counting.id()); err != nil {
			return err
		}
	}
	if before.valid != after.valid {
		if err := e.markFacets(tx, validator, after.valid); err != nil {
			return err
		}
	}
	hotOf(&tx.View).Set(tx, key(tallyTable, validator[:]), t.encode())
	if t.judged == 0 {
		tx.Delete(key(validatorTable, validator[:]))
	} else if !wasListed {
		tx.Set(key(validatorTable, validator[:]), nil)
	}
	return nil
}

// maxThemes bounds the lists that a verdict's themes put it in. Its author can have
// all those keys written again, as often as they like, with two small events.
const maxThemes = 64

func (e *entry) beginStanding(tx *store.Tx, validator wire.Key, verdictID wire.ID) (change uint64, err error) {
	if len(e.places) == 0 {
		if err := e.describe(tx); err != nil {
			return 0, err
		}
	}
	event, err := indexedEvent(&tx.View, verdictID)
	if err != nil {
		return 0, err
	}
	verdict, err := sashite.ParseValidation(&event.Unpack().Event)
	if err != nil {
		return 0, err
	}
	if change, err = nextChange(tx); err != nil {
		return 0, err
	}
	id := e.subject.id()
	s := standing{profile: profile{newPosition(event.CreatedAt(), id), change, e.moves, slices.Clone(e.terms)}, verdict: event}
	if e.size <= maxCopiedSize {
		if s.composition, err = indexedEvent(&tx.View, id); err != nil {
			return 0, err
		}
	}
	themes := verdict.Themes()
	for _, theme := range themes[:min(len(themes), maxThemes)] {
		t := keyspace.TermOf(byTheme, theme)
		s.terms = append(s.terms, t[:]...)
	}
	s.eachListKey(validator, func(key []byte) { tx.Set(key, nil) })
	hotOf(&tx.View).Set(tx, key(standingTable, validator[:], id[:]), s.encode())
	tx.Set(key(changeTable, validator[:], number(change)), s.profile.encode())
	return change, nil
}

func (e *entry) endStanding(tx *store.Tx, validator wire.Key) (change uint64, err error) {
	id := e.subject.id()
	standingKey := key(standingTable, validator[:], id[:])
	value, err := tx.Get(standingKey)
	if err != nil {
		return 0, err
	}
	if change, err = nextChange(tx); err != nil {
		return 0, err
	}
	s := decodeStanding(value)
	s.eachListKey(validator, tx.Delete)
	hotOf(&tx.View).Delete(tx, standingKey)
	tx.Delete(key(changeTable, validator[:], number(s.began)))
	tx.Set(key(changeTable, validator[:], number(change)), s.profile.encode())
	if e.eligible && e.standings > 0 {
		tx.Set(key(retiredTable, validator[:], number(change)), s.profile.encode())
	}
	return change, nil
}

func (p profile) eachListKey(validator wire.Key, yield func(key []byte)) {
	for t := range slices.Chunk(p.terms, keyspace.TermSize) {
		yield(key(listTable, validator[:], t, p.position[:]))
	}
}

// describe reads the composition once, so that no further verdict has to.
func (e *entry) describe(tx *store.Tx) error {
	packed, err := indexedEvent(&tx.View, e.subject.id())
	if err != nil {
		return err
	}
	event := packed.Unpack()
	c, err := sashite.ParseComposition(&event.Event)
	if err != nil {
		return err
	}
	terms := []keyspace.Term{
		keyspace.TermOf(byNothing, ""), keyspace.TermOf(byNamespace, c.Namespace), keyspace.TermOf(byObjective, c.Objective),
		movesTerm(c.Moves), keyspace.TermOf(byComposer, event.PubKey),
	}
	for _, label := range c.Labels {
		terms = append(terms, keyspace.TermOf(byLabel, label))
	}
	if c.RulesID != "" {
		terms = append(terms, keyspace.TermOf(byRules, c.RulesID))
	}
	if envelope, err := sashite.ParseEnvelope(event.Content); err == nil {
		terms = append(terms, exerciseTerm(c, envelope))
	}
	e.size, e.moves = uint64(len(packed)), c.Moves
	for _, t := range terms {
		e.terms = append(e.terms, t[:]...)
	}
	return e.joinFacets(tx, c)
}

// indexedEvent returns an event that the view says is held.
func indexedEvent(view *store.View, id wire.ID) (wire.Packed, error) {
	record, held, err := view.Event(id)
	if err == nil && !held {
		err = fmt.Errorf("the puzzle index names event %s, which is missing", id)
	}
	return record.Packed, err
}
