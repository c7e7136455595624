// Package keyspace divides store.ViewSpace among the views, and keeps the epoch
// that tells one build of them from another.
package keyspace

import (
	"encoding/binary"
	"slices"

	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
)

// Space is the byte after store.ViewSpace, which says whose key it is.
type Space byte

// The space of every view.
const (
	Ratings     Space = 'e'
	Games       Space = 'g'
	Lobbies     Space = 'l'
	GMs         Space = 'm'
	Puzzles     Space = 'p'
	RuleSystems Space = 'r'
	shared      Space = '_'
)

// TableEnd is where a key's own parts begin: | store.ViewSpace | space | table | parts |
const TableEnd = 3

// Key returns a new key, or a prefix of keys, in one of the view's own tables.
// Badger refuses a key over 65,000 bytes, so hash any part that a user chooses.
func (s Space) Key(table byte, parts ...[]byte) []byte {
	size := TableEnd
	for _, part := range parts {
		size += len(part)
	}
	key := append(make([]byte, 0, size), store.ViewSpace, byte(s), table)
	for _, part := range parts {
		key = append(key, part...)
	}
	return slices.Clip(key)
}

// Holds reports whether the key is in one of the view's tables.
func (s Space) Holds(key []byte) bool {
	return len(key) >= TableEnd && key[0] == store.ViewSpace && Space(key[1]) == s
}

// Name says, for an operator, which view a key of store.ViewSpace belongs to.
func Name(key []byte) string {
	names := map[Space]string{
		Ratings: "ratings", Games: "games", Lobbies: "lobbies",
		GMs: "GMs", Puzzles: "puzzles", RuleSystems: "rule systems",
	}
	if len(key) < 2 || names[Space(key[1])] == "" {
		return "unknown view"
	}
	return names[Space(key[1])] + " view"
}

const epochTable = 'e'

// IsEpoch reports whether the key is the one that SetEpoch writes.
func IsEpoch(key []byte) bool { return shared.Holds(key) && key[TableEnd-1] == epochTable }

// Epoch returns what SetEpoch last stored, or zero.
func Epoch(keys kv.Reader) (uint64, error) {
	value, err := keys.Get(shared.Key(epochTable))
	if value == nil {
		return 0, err
	}
	return binary.BigEndian.Uint64(value), nil
}

// SetEpoch voids the cursors that depend on the order of past changes. Call it
// after a rebuild or a restore, with a number that the store has not had before,
// such as the time, and with the same one on every node of a cluster.
func SetEpoch(tx *store.Tx, epoch uint64) {
	tx.Set(shared.Key(epochTable), binary.BigEndian.AppendUint64(nil, epoch))
}
