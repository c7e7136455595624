// Package rulesystems lists the conforming rule systems, and counts the events that name each as their rules.
package rulesystems

import (
	"encoding/binary"

	"gamerelay/index/keyspace"
	"gamerelay/relay/wire"
)

// The tables of the view. Numbers are big-endian and widths are in bytes.
const (
	// term 16 | position → the rule system's five terms, 16 each | summary, if the event is short.
	// The lists bySpec are never paged, and have no values.
	listTable = 'l'
	// rules id 32 | game → Usage. The game is the referring events' own, so the count
	// does not depend on whether the rule system is held, and a wrong reference is never read.
	usageTable = 'u'
)

func usageKey(rules wire.ID, game string) []byte {
	return keyspace.RuleSystems.Key(usageTable, rules[:], []byte(game))
}

// position orders a list: the newest first, then by id.
//
//	| wire.MaxTime minus created_at 8 | id 32 |
type position [8 + 32]byte

func positionOf(event wire.Packed) position {
	id := event.ID()
	return position(append(binary.BigEndian.AppendUint64(nil, uint64(wire.MaxTime-event.CreatedAt())), id[:]...))
}

func (p position) id() wire.ID { return wire.ID(p[8:]) }

const (
	termsSize = 5 * keyspace.TermSize
	// maxInlineEvent is the longest event that a list holds a copy of, which spares a page two look-ups for each item.
	maxInlineEvent = 2 << 10
)

// The fields that a term can be about.
const (
	byNothing   = '*'
	byPublisher = 'p'
	byDigest    = 'x'
	bySpec      = 's'
	byABI       = 'a'
	byGame      = 'g'
)

// listKey returns a term's list, or with a position one of its entries.
func listKey(t keyspace.Term, at []byte) []byte { return keyspace.RuleSystems.Key(listTable, t[:], at) }
