package games

import (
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

// lists returns the lists that the game is in, with those of the seated players only if asked.
func (e *entry) lists(general []keyspace.Term, withSeated bool) map[gameList]bool {
	if e == nil {
		return nil
	}
	lists := map[gameList]bool{}
	for _, t := range general {
		lists[gameList{term: t}], lists[gameList{t, e.status}] = true, true
	}
	players := e.joined
	if withSeated {
		players = slices.Concat(e.seated, e.joined)
	}
	for _, player := range players {
		t := keyspace.TermOf(byPlayer, player[:])
		lists[gameList{term: t}], lists[gameList{t, statusForPlayers(e.status)}] = true, true
	}
	return lists
}

// relist moves a game between lists. One of before and after may be nil.
func relist(tx *store.Tx, gm wire.Key, before, after *entry) {
	e := cmp.Or(after, before)
	general := []keyspace.Term{everything, keyspace.TermOf(byGM, gm[:]), keyspace.TermOf(byGame, e.game)}
	value := append(rowValue(general[1:]...), e.place[:]...)
	position := append(number(wire.MaxTime-e.start.created), e.start.id[:]...)
	seatedMove := before == nil || after == nil || statusForPlayers(before.status) != statusForPlayers(after.status)
	left, entered := before.lists(general, seatedMove), after.lists(general, seatedMove)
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
}
