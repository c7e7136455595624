package puzzles

import (
	"bytes"
	"encoding/binary"
	"slices"

	"gamerelay/index/fields"
	"gamerelay/protocol/sashite"
	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// Counters cannot tell how many distinct puzzles several validators vouch for.
// So each facet gives its puzzles serial numbers, each validator has a bitmap of
// those, and a count is the size of a union. A write rewrites one block of it.
const (
	blockBits       = 8192
	blockNumberSize = 4
)

// facetPlace is a puzzle's serial number under one of its labels.
type facetPlace struct {
	facet  []byte // the namespace and the label, both sortable
	serial uint64
}

type facetRecord struct {
	members, serials uint64
	namespace, label []byte
}

func loadFacet(keys kv.Reader, facet []byte) (facetRecord, error) {
	value, err := keys.Get(key(facetTable, facet))
	return decodeFacet(value), err
}

func decodeFacet(f fields.Reader) facetRecord {
	return facetRecord{members: f.Unsigned(), serials: f.Unsigned(), namespace: f.Bytes(), label: f.Bytes()}
}

func (r facetRecord) save(tx *store.Tx, facet []byte) {
	if r.members == 0 {
		hotOf(&tx.View).Delete(tx, key(facetTable, facet))
		return
	}
	hotOf(&tx.View).Set(tx, key(facetTable, facet), fields.AppendBytes(fields.AppendBytes(fields.AppendNumbers(nil, r.members, r.serials), r.namespace), r.label))
}

func (e *entry) joinFacets(tx *store.Tx, c sashite.Composition) error {
	for _, label := range c.Labels {
		facet := slices.Concat(sortable(c.Namespace), sortable(label))
		r, err := loadFacet(tx, facet)
		if err != nil {
			return err
		}
		e.places = append(e.places, facetPlace{facet, r.serials})
		facetRecord{r.members + 1, r.serials + 1, []byte(c.Namespace), []byte(label)}.save(tx, facet)
	}
	return nil
}

func (e *entry) leaveFacets(tx *store.Tx) error {
	for _, place := range e.places {
		r, err := loadFacet(tx, place.facet)
		if err != nil {
			return err
		}
		r.members--
		r.save(tx, place.facet)
	}
	e.size, e.moves, e.terms, e.places = 0, 0, nil, nil
	return nil
}

// markFacets sets or clears the puzzle's bits in the validator's bitmaps.
func (e *entry) markFacets(tx *store.Tx, validator wire.Key, set bool) error {
	for _, place := range e.places {
		name := binary.BigEndian.AppendUint32(slices.Concat(validator[:], place.facet), uint32(place.serial/blockBits))
		old, err := tx.Get(key(blockTable, name))
		if err != nil {
			return err
		}
		block := withBit(old, int(place.serial%blockBits), set)
		if len(block) == 0 {
			hotOf(&tx.View).Delete(tx, key(blockTable, name))
			tx.Delete(key(blockListTable, name))
			continue
		}
		hotOf(&tx.View).Set(tx, key(blockTable, name), block)
		if old == nil {
			tx.Set(key(blockListTable, name), nil)
		}
	}
	return nil
}

// withBit returns a changed copy of a block. Blocks are stored without the zero bytes at their end.
func withBit(old []byte, bit int, set bool) []byte {
	block := make([]byte, max(len(old), bit/8+1))
	copy(block, old)
	if set {
		block[bit/8] |= 1 << (bit % 8)
	} else {
		block[bit/8] &^= 1 << (bit % 8)
	}
	return bytes.TrimRight(block, "\x00")
}
