// Package idfilter spares a projection the look-up "does my view care about this
// id" for nearly every event of which the answer is no.
package idfilter

import (
	"encoding/binary"

	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// size gives one false positive in 2,000 with 100,000 ids, in 1 MiB.
const size = 1 << 23

// Filter is a Bloom filter of the ids that follow a prefix in the store's keys.
// It only grows, so an abandoned transaction cannot make it wrong. It belongs to the writer.
type Filter struct {
	prefix []byte
	words  []uint64 // nil until loaded
}

// New returns a filter for the keys that are the prefix followed by an id.
func New(prefix []byte) *Filter { return &Filter{prefix: prefix} }

// Load reads the keys the first time it is called. It must come before the other
// methods, and before any transaction has deleted one of the keys.
func (f *Filter) Load(keys kv.Reader) error {
	if f.words != nil {
		return nil
	}
	f.words = make([]uint64, size/64)
	err := keys.Scan(kv.Range{Prefix: f.prefix}, func(key, _ []byte) bool {
		f.Add(wire.ID(key[len(f.prefix):]))
		return true
	})
	if err != nil {
		f.words = nil
	}
	return err
}

// Add notes an id whose key is being written.
func (f *Filter) Add(id wire.ID) {
	for _, bit := range bits(id) {
		f.words[bit/64] |= 1 << (bit % 64)
	}
}

// MayHold is false only if the id has no key.
func (f *Filter) MayHold(id wire.ID) bool {
	for _, bit := range bits(id) {
		if f.words[bit/64]&(1<<(bit%64)) == 0 {
			return false
		}
	}
	return true
}

// bits uses the end of the id, since proof of work fills the start with zeros.
func bits(id wire.ID) [2]uint32 {
	return [2]uint32{binary.BigEndian.Uint32(id[24:]) % size, binary.BigEndian.Uint32(id[28:]) % size}
}
