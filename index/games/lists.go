package games

import (
	"bytes"
	"cmp"
	"slices"

	"gamerelay/index/keyspace"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// gameList is the games with one term and one status, or with any if that is empty.
// Whether one is shown is decided on reading, so that a lobby's rewrite never visits its games.
type gameList struct {
	term   keyspace.Term
	status Status
}

func (l gameList) prefix() []byte {
	return keyspace.Games.Key(gameTable, l.term[:], []byte{byte(1 + slices.Index(Statuses(), l.status))})
}

// statusForPlayers gives the list of a player's that holds a status. Finished games have none
// of their own, or a GM could move thousands of keys by turning an end into an abort and back.
func statusForPlayers(status Status) Status {
	if status == Active {
		return Active
	}
	return ""
}

// lists returns the lists that the game is in, sorted, with those of the seated players only if asked.
func (e *entry) lists(general []keyspace.Term, withSeated bool) (lists []gameList) {
	if e == nil {
		return nil
	}
	for _, t := range general {
		lists = append(lists, gameList{term: t}, gameList{t, e.status})
	}
	players := e.joined
	if withSeated {
		players = slices.Concat(e.seated, e.joined)
	}
	for _, player := range players {
		t := keyspace.TermOf(byPlayer, player[:])
		lists = append(lists, gameList{term: t}, gameList{t, statusForPlayers(e.status)})
	}
	slices.SortFunc(lists, compareLists)
	return slices.Compact(lists)
}

// relist moves a game between lists. One of before and after may be nil.
func relist(tx *store.Tx, gm wire.Key, before, after *entry) {
	e := cmp.Or(after, before)
	general := []keyspace.Term{everything, keyspace.TermOf(byGM, gm[:]), keyspace.TermOf(byGame, e.game)}
	value := rowValue(general[1:]...)
	position := append(number(wire.MaxTime-e.start.created), e.start.id[:]...)
	seatedMove := before == nil || after == nil || statusForPlayers(before.status) != statusForPlayers(after.status)
	left, entered := before.lists(general, seatedMove), after.lists(general, seatedMove)
	for _, l := range without(left, entered) {
		tx.Delete(append(l.prefix(), position...))
	}
	for _, l := range without(entered, left) {
		tx.Set(append(l.prefix(), position...), value)
	}
}

func compareLists(a, b gameList) int {
	return cmp.Or(bytes.Compare(a.term[:], b.term[:]), cmp.Compare(a.status, b.status))
}

// without returns those of the lists that are not among the sorted others.
func without(lists, others []gameList) []gameList {
	return slices.DeleteFunc(slices.Clone(lists), func(l gameList) bool {
		_, found := slices.BinarySearchFunc(others, l, compareLists)
		return found
	})
}
