package keyspace

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"

	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
)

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

// Comparable lists the keys of all views in a form that is the same for any two
// stores that hold the same events, stored in the same order. It leaves out what
// remembers events that have been removed. Any table not named here is listed as it is.
func Comparable(keys kv.Reader) kv.Listing {
	return func(visit func(key, value []byte) error) error {
		var last []byte
		return kv.Each(keys, []byte{store.ViewSpace}, func(key, value []byte) (err error) {
			if len(key) >= tableEnd {
				key, value, err = settle(keys, key, value)
			}
			if key == nil || err != nil || bytes.Equal(key, last) {
				return err
			}
			last = append(last[:0], key...)
			return visit(key, value)
		})
	}
}

// tableEnd is where a key's own parts begin.
const tableEnd = 3

// settle returns a key's comparable form, or a nil key if it has none.
func settle(keys kv.Reader, key, value []byte) (_, _ []byte, err error) {
	switch space, table := Space(key[1]), key[2]; {
	case space == shared && table == epochTable:
		return nil, nil, nil
	case space == Puzzles:
		return settlePuzzle(keys, key, value)
	}
	return key, value, nil
}

// The tables of index/puzzles that hold numbers given out on arrival: those of
// changes, and the serial numbers of facets. That package draws their layouts.
const (
	puzzleEntries   = 'c'
	puzzleStandings = 's'
	puzzleChanges   = 'n'
	puzzleRetired   = 'x'
	puzzleLogHead   = 'h'
	puzzleFacets    = 'f'
	puzzleBlocks    = 'b'
	puzzleBlockList = 'B'
	puzzleTallies   = 't'

	validatorEnd    = tableEnd + 32
	positionSize    = 37
	blockNumberSize = 4
)

func settlePuzzle(keys kv.Reader, key, value []byte) (_, _ []byte, err error) {
	switch table := key[2]; {
	case table == puzzleChanges, table == puzzleRetired, table == puzzleLogHead, table == puzzleFacets:
		return nil, nil, nil // looked at through the standings and blocks that need them
	case table == puzzleEntries:
		value = settleEntry(value)
	case table == puzzleTallies:
		if value = value[:len(value)-len(skipNumbers(value, 2))]; bytes.Equal(value, []byte{0, 0}) {
			return nil, nil, nil
		}
	case table == puzzleStandings && len(key) > validatorEnd && len(value) > positionSize:
		value, err = settleStanding(keys, key[tableEnd:validatorEnd], value)
	case (table == puzzleBlocks || table == puzzleBlockList) && len(key) > validatorEnd+blockNumberSize:
		key = key[:len(key)-blockNumberSize]
		value, err = settleBlocks(keys, key)
	}
	return key, value, err
}

// skipNumbers returns what follows n varints: nothing, if they are malformed.
func skipNumbers(value []byte, n int) []byte {
	for range n {
		_, size := binary.Uvarint(value)
		if size <= 0 {
			return nil
		}
		value = value[size:]
	}
	return value
}

// cutField splits off a field that starts with its length, or all if that is malformed.
func cutField(value []byte) (field, rest []byte) {
	length, size := binary.Uvarint(value)
	if size <= 0 || length > uint64(len(value)-size) {
		return value, nil
	}
	return value[:size+int(length)], value[size+int(length):]
}

// settleEntry drops the serial numbers, and all that an entry keeps after its last standing has ended.
func settleEntry(value []byte) []byte {
	if standings, _ := binary.Uvarint(skipNumbers(value, 2)); standings == 0 {
		return value[:len(value)-len(skipNumbers(value, 3))]
	}
	_, places := cutField(skipNumbers(value, 5))
	settled := slices.Clone(value[:len(value)-len(places)])
	for len(places) > 0 {
		facet, rest := cutField(places)
		settled, places = append(settled, facet...), skipNumbers(rest, 1)
	}
	return settled
}

// settleStanding replaces the number of the standing's change by whether the log has that change.
func settleStanding(keys kv.Reader, validator, value []byte) ([]byte, error) {
	change, _ := binary.Uvarint(value[positionSize:])
	logged, err := keys.Get(Puzzles.Key(puzzleChanges, validator, binary.BigEndian.AppendUint64(nil, change)))
	if err != nil {
		return nil, err
	}
	head, err := keys.Get(Puzzles.Key(puzzleLogHead))
	last, _ := binary.Uvarint(head)
	inLog := len(logged) > 0 && bytes.HasPrefix(value, logged) && change <= last
	return fmt.Appendf(nil, "%t %s%s", inLog, value[:positionSize], skipNumbers(value[positionSize:], 1)), err
}

// settleBlocks sums up one validator's blocks of a facet, from either table that names them.
func settleBlocks(keys kv.Reader, prefix []byte) ([]byte, error) {
	marks := 0
	err := kv.Each(keys, prefix, func(key, _ []byte) error {
		block, err := keys.Get(Puzzles.Key(puzzleBlocks, key[tableEnd:]))
		for _, b := range block {
			marks += bits.OnesCount8(b)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	facet, err := keys.Get(Puzzles.Key(puzzleFacets, prefix[validatorEnd:]))
	return fmt.Appendf(nil, "%d %s", marks, skipNumbers(facet, 2)), err
}
