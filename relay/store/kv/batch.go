package kv

import (
	"encoding/binary"
	"fmt"
	"iter"
	"slices"
	"strings"
)

const usualKeySize, maxKeySize = 32, 65000

// change sets a key, or deletes it if value is nil.
type change struct {
	key   string
	value []byte
}

// Batch is a set of changes that will be committed whole or not at all. Its
// reads see its own changes.
type Batch struct {
	base     *Snapshot
	changes  []change        // one for each key
	latest   map[string]int  // by key, into changes
	keys     strings.Builder // of changes, so that they share allocations
	err      error
	bytes    int
	expected int // changes; growing the map costs as much as filling it

	// byStart groups the first grouped changes by how their keys start, so that a scan need not step over them all.
	byStart map[string][]int
	grouped int
}

// Set gives the key a value. The batch keeps value, which must not change afterwards.
func (b *Batch) Set(key, value []byte) {
	if value == nil {
		value = []byte{}
	}
	b.record(key, value)
}

// Delete removes the key, if it exists.
func (b *Batch) Delete(key []byte) { b.record(key, nil) }

func (b *Batch) record(key, value []byte) {
	if len(key) == 0 || len(key) > maxKeySize || len(value) > MaxValueSize {
		b.err = fmt.Errorf("cannot store a key of %d bytes with a value of %d", len(key), len(value))
	}
	b.bytes += len(key) + len(value)
	if at, found := b.latest[string(key)]; found {
		b.changes[at].value = value
		return
	}
	if b.latest == nil {
		b.latest, b.changes = make(map[string]int, b.expected), make([]change, 0, b.expected)
		b.keys.Grow(usualKeySize * b.expected)
	}
	b.keys.Write(key)
	kept := b.keys.String()[b.keys.Len()-len(key):]
	b.latest[kept] = len(b.changes)
	b.changes = append(b.changes, change{kept, value})
}

// Err reports a change that Badger would refuse. Commit fails with it before the
// journal has the change, where it would fail every recovery too.
func (b *Batch) Err() error { return b.err }

// Len is the number of keys changed.
func (b *Batch) Len() int { return len(b.changes) }

// Version is that of the commit which the batch builds on.
func (b *Batch) Version() uint64 { return b.base.version }

// Release abandons the batch. It does nothing after Commit.
func (b *Batch) Release() { b.base.Release() }

// Get implements Reader.
func (b *Batch) Get(key []byte) ([]byte, error) {
	if at, found := b.latest[string(key)]; found {
		return b.changes[at].value, nil
	}
	return b.base.Get(key)
}

// startSize is enough of a key to tell its table.
const startSize = 3

// mayHave yields the changes that may have the prefix.
func (b *Batch) mayHave(prefix string) iter.Seq[change] {
	if len(prefix) < startSize {
		return slices.Values(b.changes)
	}
	if b.byStart == nil {
		b.byStart = map[string][]int{}
	}
	for ; b.grouped < len(b.changes); b.grouped++ {
		key := b.changes[b.grouped].key
		start := key[:min(len(key), startSize)]
		b.byStart[start] = append(b.byStart[start], b.grouped)
	}
	return func(yield func(change) bool) {
		for _, at := range b.byStart[prefix[:startSize]] {
			if !yield(b.changes[at]) {
				return
			}
		}
	}
}

// Scan implements Reader. It does not see changes made while it runs.
func (b *Batch) Scan(keys Range, visit func(key, value []byte) bool) error {
	direction := 1
	if keys.Reverse {
		direction = -1
	}
	order := func(a, b string) int { return direction * strings.Compare(a, b) }
	var pending []change
	prefix, from := string(keys.Prefix), string(keys.From)
	for c := range b.mayHave(prefix) {
		if strings.HasPrefix(c.key, prefix) && (from == "" || order(c.key, from) >= 0) {
			pending = append(pending, c)
		}
	}
	slices.SortFunc(pending, func(a, b change) int { return order(a.key, b.key) })

	more := true
	visitPending := func() {
		if next := pending[0]; next.value != nil {
			more = visit([]byte(next.key), next.value)
		}
		pending = pending[1:]
	}
	err := b.base.Scan(keys, func(key, value []byte) bool {
		for more && len(pending) > 0 && order(pending[0].key, string(key)) < 0 {
			visitPending()
		}
		if more && len(pending) > 0 && pending[0].key == string(key) {
			visitPending()
		} else if more {
			more = visit(key, value)
		}
		return more
	})
	for err == nil && more && len(pending) > 0 {
		visitPending()
	}
	return err
}

// encode appends each change as the key's length, the value's length plus one
// (zero for a deletion), both as varints, then the key and the value.
func (b *Batch) encode(dst []byte) []byte {
	for _, place := range b.roughOrder() {
		c := &b.changes[uint32(place)]
		size := 0
		if c.value != nil {
			size = len(c.value) + 1
		}
		dst = binary.AppendUvarint(binary.AppendUvarint(dst, uint64(len(c.key))), uint64(size))
		dst = append(append(dst, c.key...), c.value...)
	}
	return dst
}

// roughOrder returns the index of each change, in the low half of a number that
// has the start of its key in the high half. That brings neighbours together for
// Badger, at a third of the cost of sorting whole keys.
func (b *Batch) roughOrder() []uint64 {
	order := make([]uint64, len(b.changes))
	for i := range b.changes {
		var start [4]byte
		copy(start[:], b.changes[i].key)
		order[i] = uint64(binary.BigEndian.Uint32(start[:]))<<32 | uint64(i)
	}
	slices.Sort(order)
	return order
}

// eachChange visits what encode wrote, with a nil value for a deletion.
func eachChange(data []byte, visit func(key, value []byte) error) error {
	for len(data) > 0 {
		keySize, n := binary.Uvarint(data)
		valueSize, m := binary.Uvarint(data[n:])
		var key, value []byte
		if key, data = data[n+m:][:keySize], data[n+m:][keySize:]; valueSize > 0 {
			value, data = data[:valueSize-1], data[valueSize-1:]
		}
		if err := visit(key, value); err != nil {
			return err
		}
	}
	return nil
}
