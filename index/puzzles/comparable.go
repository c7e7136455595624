package puzzles

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"

	"gamerelay/index/keyspace"
	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

const (
	validatorEnd = keyspace.TableEnd + len(wire.Key{})
	positionSize = len(position{})
)

// Comparable returns a key of this view, and its value, without the numbers that are given out on
// arrival: those of changes, and the serial numbers of facets. The key is nil if nothing is left.
// It is meant for stores that may be damaged, so unlike the decoders it trusts no value.
func Comparable(keys kv.Reader, k, value []byte) (_, _ []byte, err error) {
	switch table := k[keyspace.TableEnd-1]; {
	case table == changeTable, table == retiredTable, table == headTable, table == facetTable:
		return nil, nil, nil // looked at through the standings and blocks that need them
	case table == entryTable:
		value = settleEntry(value)
	case table == tallyTable:
		if value = value[:len(value)-len(skipNumbers(value, 2))]; bytes.Equal(value, []byte{0, 0}) {
			return nil, nil, nil
		}
	case table == standingTable && len(k) > validatorEnd && len(value) > positionSize:
		value, err = settleStanding(keys, k[keyspace.TableEnd:validatorEnd], value)
	case (table == blockTable || table == blockListTable) && len(k) > validatorEnd+blockNumberSize:
		k = k[:len(k)-blockNumberSize]
		value, err = settleBlocks(keys, k)
	}
	return k, value, err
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
	logged, err := keys.Get(key(changeTable, validator, number(change)))
	if err != nil {
		return nil, err
	}
	head, err := keys.Get(key(headTable))
	last, _ := binary.Uvarint(head)
	inLog := len(logged) > 0 && bytes.HasPrefix(value, logged) && change <= last
	return fmt.Appendf(nil, "%t %s%s", inLog, value[:positionSize], skipNumbers(value[positionSize:], 1)), err
}

// settleBlocks sums up one validator's blocks of a facet, from either table that names them.
func settleBlocks(keys kv.Reader, prefix []byte) ([]byte, error) {
	marks := 0
	err := kv.Each(keys, prefix, func(k, _ []byte) error {
		block, err := keys.Get(key(blockTable, k[keyspace.TableEnd:]))
		for _, b := range block {
			marks += bits.OnesCount8(b)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	facet, err := keys.Get(key(facetTable, prefix[validatorEnd:]))
	return fmt.Appendf(nil, "%d %s", marks, skipNumbers(facet, 2)), err
}
