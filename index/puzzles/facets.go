package puzzles

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"gamerelay/index/paging"
	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// Facet is a label in use, at any of the three levels.
type Facet struct {
	Namespace string `json:"namespace"`
	Label     string `json:"label"`
	Count     int    `json:"count" doc:"How many distinct puzzles with this label the validators vouch for."`
}

// Facets returns a page of the labels of the puzzles that any of the validators
// vouches for, by namespace and then by label. An empty namespace means all.
func Facets(view *store.View, validators []wire.Key, namespace string, request paging.Request) (page paging.Page[Facet], err error) {
	s, err := newSelection(view, Filter{Validators: validators, Namespace: namespace})
	if err != nil {
		return page, err
	}
	scope := s.scope("facets")
	from, err := scope.Open(request.Cursor)
	if err != nil {
		return page, err
	}
	var within []byte
	if namespace != "" {
		within = sortable(namespace)
	}
	blocks, err := s.listBlocks(within, from, request.Size()+1)
	if err != nil {
		return page, err
	}
	s.budget = request.Budget()
	for len(blocks) > 0 {
		facet, size := blocks[0].facet(), 1
		if len(page.Items) == request.Size() || s.budget.Spent() {
			page.Next = scope.Seal(facet)
			break
		}
		for size < len(blocks) && bytes.Equal(blocks[size].facet(), facet) {
			size++
		}
		item, err := s.countFacet(blocks[:size])
		if err != nil {
			return page, err
		}
		page.Items, blocks = append(page.Items, item), blocks[size:]
	}
	return page, nil
}

// blockName is a key of blockTable, in two parts.
type blockName struct {
	validator wire.Key
	rest      []byte
}

func (b blockName) facet() []byte { return b.rest[:len(b.rest)-blockNumberSize] }

// listBlocks names, in order, the blocks of each validator's first facets from one on.
func (s *selection) listBlocks(within, from []byte, facets int) (blocks []blockName, err error) {
	if bytes.Compare(from, within) < 0 {
		from = within
	}
	for _, validator := range s.validators {
		start, seen := len(key(blockListTable, validator[:])), 0
		keys := kv.Range{Prefix: key(blockListTable, validator[:], within), From: key(blockListTable, validator[:], from)}
		err := s.view.Scan(keys, func(key, _ []byte) bool {
			block := blockName{validator, slices.Clone(key[start:])}
			if seen == 0 || !bytes.Equal(block.facet(), blocks[len(blocks)-1].facet()) {
				seen++
			}
			blocks = append(blocks, block)
			return seen < facets
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortFunc(blocks, func(a, b blockName) int { return bytes.Compare(a.rest, b.rest) })
	return blocks, nil
}

func (s *selection) countFacet(blocks []blockName) (Facet, error) {
	value, err := s.getHot(key(facetTable, blocks[0].facet()))
	if err != nil {
		return Facet{}, err
	}
	record := decodeFacet(value)
	facet := Facet{Namespace: string(record.namespace), Label: string(record.label)}
	var union [blockBits / 64]uint64
	for i, name := range blocks {
		if i > 0 && !bytes.Equal(name.rest, blocks[i-1].rest) {
			clear(union[:])
		}
		block, err := s.getHot(key(blockTable, name.validator[:], name.rest))
		if err != nil {
			return Facet{}, err
		}
		var padded [blockBits / 8]byte
		copy(padded[:], block)
		for at := range (len(block) + 7) / 8 {
			marks := binary.LittleEndian.Uint64(padded[8*at:])
			facet.Count += bits.OnesCount64(marks &^ union[at])
			union[at] |= marks
		}
	}
	return facet, nil
}
