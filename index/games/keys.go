// Package games is the view of NIP-GM: which GMs there are, which lobbies can be
// joined, and how each game stands. Its keys depend only on the events held, never
// on their order or on the time; what does depend on the time is decided by the queries.
package games

import (
	"crypto/sha256"
	"encoding/binary"

	"gamerelay/index/fields"
	"gamerelay/index/keyspace"
	"gamerelay/relay/wire"
)

// The tables. Widths are in bytes, and ~time sorts the newest first. What changes
// often is only ever read by its key, since a scan steps over every old version.
// A summary is what an item shows of an event, and is stored only beside a copy of it.
const (
	// In keyspace.Games, for the games whose start is held.
	recordTable = 'r' // game 32 | part 1 → entry, turn or head
	gameTable   = 'g' // term 16 | status 1 | ~time 8 | game 32 → terms
	countsTable = 'c' // → Counts

	// In keyspace.Lobbies, for public lobbies alone.
	lobbyTable = 'l' // place 32 → lobbyRecord
	shelfTable = 's' // shelf 8 | place 32 → terms | created 8 | game 32 | eventRef | summary

	// In keyspace.GMs.
	announcementTable = 'a' // term 16 | place 32 → terms | eventRef | summary
)

const (
	idSize     = len(wire.ID{})
	numberSize = 8
)

// The parts of a game's record, which change at different rates. See progress.go.
const (
	entryPart = 'e'
	headPart  = 'h'
	turnPart  = 't'
)

func gameKey(part byte, id wire.ID) []byte {
	return keyspace.Games.Key(recordTable, id[:], []byte{part})
}

func number(n int64) []byte { return binary.BigEndian.AppendUint64(nil, uint64(n)) }

func readNumber(value []byte) int64 { return int64(binary.BigEndian.Uint64(value)) }

// place stands for a GM's lobby or announcement through all its versions. Those
// of one GM sort together: | start of the GM's key 8 | hash of key and d 24 |
type place [32]byte

func placeOf(gm wire.Key, d string) place {
	hash := sha256.Sum256(append(gm[:], d...))
	copy(hash[:8], gm[:])
	return hash
}

// The kinds of fact.
const (
	byGame     = 'g'
	byVersion  = 'v'
	byGM       = 'm'
	byPlayer   = 'p'
	byStatus   = 's'
	byJoinable = 'j'
)

// everything is the term that every item has.
var everything keyspace.Term

func appendTerms(dst []byte, terms ...keyspace.Term) []byte {
	for _, t := range terms {
		dst = append(dst, t[:]...)
	}
	return dst
}

// rowValue starts the value of a list's row. What follows is the list's own.
func rowValue(terms ...keyspace.Term) []byte {
	return fields.AppendBytes(nil, appendTerms(nil, terms...))
}

// conditions is the terms that a filter asks for.
type conditions []keyspace.Term

func (c conditions) withText(fact byte, value string) conditions {
	if value == "" {
		return c
	}
	return append(c, keyspace.TermOf(fact, value))
}

func (c conditions) withKey(fact byte, key *wire.Key) conditions {
	if key == nil {
		return c
	}
	return append(c, keyspace.TermOf(fact, key[:]))
}

// split takes off the first term, whose list is the one to read.
func (c conditions) split() (list keyspace.Term, rest conditions) {
	if len(c) == 0 {
		return everything, nil
	}
	return c[0], c[1:]
}

func (c conditions) metBy(terms []byte) bool {
	return keyspace.HasTerms(terms, c)
}
