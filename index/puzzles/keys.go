// Package puzzles joins compositions with their validators' verdicts.
//
// Of one validator's conforming verdicts that name the right composer, the
// earliest counts. A valid one gives the composition a standing with that
// validator, unless the composition's rules reference is known to be wrong.
// Everything that a list reads is keyed by validator first, so nobody else's
// verdicts, and no unvalidated composition, lie in its way.
package puzzles

import (
	"encoding/binary"
	"strings"

	"gamerelay/index/keyspace"
	"gamerelay/relay/wire"
)

// The tables of the view. Numbers are big-endian and widths are in bytes. A
// subject is a composition's id 32 and the key 32 that is, or is said to be, its
// composer's. Values that are rewritten often are only ever read by key, since a
// scan would step over their old versions.
const (
	// subject → entry
	entryTable = 'c'
	// subject | validator 32 | time 5 | id 32 → 1 if valid; every conforming verdict
	verdictTable = 'w'
	// subject | validator 32 → judgement
	judgementTable = 'j'
	// rules id 32 → how many compositions name it 8
	referencedTable = 'R'
	// rules id 32 | subject → game
	referenceTable = 'r'

	// validator 32 | composition 32 → standing
	standingTable = 's'
	// validator 32 | term 16 | position
	listTable = 'l'
	// validator 32 | change number 8 → profile; the standings that exist, and all that ended
	changeTable = 'n'
	// validator 32 | change number 8 → profile; the standings that ended while their puzzle kept another
	retiredTable = 'x'
	// → logHead
	headTable = 'h'

	// facet → facetRecord
	facetTable = 'f'
	// validator 32 | facet | block number 4 → bitmap of the facet's serial numbers
	blockTable = 'b'
	// the keys of blockTable, without values
	blockListTable = 'B'

	// validator 32 → tally
	tallyTable = 't'
	// validator 32, for those with a verdict that counts
	validatorTable = 'T'
)

func key(table byte, parts ...[]byte) []byte { return keyspace.Puzzles.Key(table, parts...) }

func number(n uint64) []byte { return binary.BigEndian.AppendUint64(nil, n) }

const timeSize = 5

func timeBytes(seconds int64) []byte { return number(uint64(seconds))[8-timeSize:] }

// subject is what a verdict is about. Verdicts that name the wrong composer
// gather under a subject that no composition ever has.
type subject [64]byte

func newSubject(composition wire.ID, composer wire.Key) subject {
	return subject(append(composition[:], composer[:]...))
}

func (s subject) id() wire.ID { return wire.ID(s[:32]) }

// position orders a list: the newest verdict first, then by the composition's id.
//
//	| wire.MaxTime minus the verdict's time 5 | composition 32 |
type position [timeSize + 32]byte

func newPosition(verdictTime int64, composition wire.ID) position {
	return position(append(timeBytes(wire.MaxTime-verdictTime), composition[:]...))
}

func (p position) id() wire.ID { return wire.ID(p[timeSize:]) }

// The fields that a term can be about.
const (
	byNothing   = '*'
	byNamespace = 'n'
	byLabel     = 'l'
	byObjective = 'o'
	byMoves     = 'm'
	byComposer  = 'c'
	byRules     = 'r'
	byTheme     = 't'
	byExercise  = 'e'
)

// longMoves and all longer stipulations share one list.
const longMoves = 12

func movesTerm(moves int64) keyspace.Term {
	return keyspace.TermOf(byMoves, string(number(uint64(min(moves, longMoves)))))
}

// sortable stands for a text of any length in a key, and sorts as its start does.
//
//	| up to 80 bytes, none of them 0 | 0 | term |
func sortable(text string) []byte {
	start, _, _ := strings.Cut(text[:min(len(text), 80)], "\x00")
	whole := keyspace.TermOf(byLabel, text)
	return append(append([]byte(start), 0), whole[:]...)
}
