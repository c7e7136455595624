package negentropy

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"math/bits"
	"slices"

	"gamerelay/relay/wire"
)

// Item is an event as the protocol sees it. Its time is below 2^64-1, which stands for infinity.
type Item struct {
	Time uint64
	ID   wire.ID
}

// ItemBytes is the memory that an Item takes.
const ItemBytes = 40

// ItemOf returns the event's item.
func ItemOf(event wire.Packed) Item { return Item{uint64(event.CreatedAt()), event.ID()} }

func compare(a, b Item) int {
	if a.Time != b.Time {
		return cmp.Compare(a.Time, b.Time)
	}
	return bytes.Compare(a.ID[:], b.ID[:])
}

// stride is the distance between the running sums that a Set keeps.
const stride = 32

// Set is one side's items. It never changes, so it is safe for concurrent use.
// A fingerprint costs the same for a range of any length.
type Set struct {
	items []Item
	sums  []sum // sums[i] is that of items[:i*stride]
}

// NewSet sorts the items, which must be distinct, and keeps the slice.
func NewSet(items []Item) *Set {
	slices.SortFunc(items, compare)
	s := &Set{items: items, sums: make([]sum, 1, 1+len(items)/stride)}
	var total sum
	for i := range items {
		if total.add(&items[i].ID); (i+1)%stride == 0 {
			s.sums = append(s.sums, total)
		}
	}
	return s
}

// Items returns the items in ascending order. They must not be changed.
func (s *Set) Items() []Item { return s.items }

// Footprint is the memory that the set takes, in bytes.
func (s *Set) Footprint() int { return cap(s.items)*ItemBytes + cap(s.sums)*len(wire.ID{}) }

// below counts the items that come before the bound.
func (s *Set) below(b bound) int {
	count, _ := slices.BinarySearchFunc(s.items, b.Item, compare)
	return count
}

type fingerprint [16]byte

// fingerprint is that of items[from:to].
func (s *Set) fingerprint(from, to int) fingerprint {
	upper, lower := s.sumBelow(to), s.sumBelow(from)
	text := make([]byte, 0, 48)
	var word, borrow uint64
	for i := range upper {
		word, borrow = bits.Sub64(upper[i], lower[i], borrow)
		text = binary.LittleEndian.AppendUint64(text, word)
	}
	hash := sha256.Sum256(appendVarint(text, uint64(to-from)))
	return fingerprint(hash[:])
}

func (s *Set) sumBelow(end int) sum {
	total := s.sums[end/stride]
	for i := end - end%stride; i < end; i++ {
		total.add(&s.items[i].ID)
	}
	return total
}

// sum is a number modulo 2^256, least significant word first.
type sum [4]uint64

func (s *sum) add(id *wire.ID) {
	var carry uint64
	for i := range s {
		s[i], carry = bits.Add64(s[i], binary.LittleEndian.Uint64(id[8*i:]), carry)
	}
}
