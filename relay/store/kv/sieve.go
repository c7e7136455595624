package kv

import (
	"bytes"
	"hash/maphash"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dgraph-io/ristretto/v2/z"
)

// A full filter lets 3% of absent keys through. One past mostKeys, which is 64 MiB, lets more.
const (
	bitsPerKey, hashesPerKey = 8, 3
	leastKeys, mostKeys      = 1 << 12, 1 << 26
)

// sieve knows of most absent keys that they are, which spares Badger a search of
// every level. It is a Bloom filter in memory over the keys of some spaces, filled
// in the background after the first commit, and again whenever it is outgrown.
type sieve struct {
	spaces  []byte
	seed    maphash.Seed // secret, so that nobody can aim at its false answers
	filling sync.WaitGroup
	closing atomic.Bool

	mu            sync.Mutex
	current, next *filter // either may be nil; next is being filled
}

// filter has every key held at its version or set since.
type filter struct {
	bits                     *z.Bloom
	version                  uint64
	capacity, added, deleted int
}

// ExpectMisses names, by their first byte, the keys that are mostly looked up in
// vain. It may be called once, while nothing else uses the store.
func (db *DB) ExpectMisses(spaces ...byte) { db.sieve.spaces = spaces }

func (s *sieve) covers(space byte) bool { return bytes.IndexByte(s.spaces, space) >= 0 }

// rulesOut reports whether the key is certainly absent at the version.
func (s *sieve) rulesOut(key []byte, version uint64) bool {
	if len(key) == 0 || !s.covers(key[0]) {
		return false
	}
	hash := maphash.Bytes(s.seed, key)
	s.mu.Lock()
	defer s.mu.Unlock()
	// An older snapshot may hold keys that were gone when the filter was filled.
	return s.current != nil && version >= s.current.version && !s.current.bits.Has(hash)
}

// note takes in a commit's changes. It must come before readers see them.
func (s *sieve) note(changes []change) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range [...]*filter{s.current, s.next} {
		for i := 0; f != nil && i < len(changes); i++ {
			switch c := &changes[i]; {
			case !s.covers(c.key[0]):
			case c.value == nil:
				f.deleted++
			default:
				f.add(maphash.String(s.seed, c.key))
			}
		}
	}
}

func (f *filter) add(hash uint64) {
	f.bits.Add(hash)
	f.added++
}

func (f *filter) held() int { return f.added - f.deleted }

// isOutgrown is false for the largest filter unless a new one would have real room.
func (f *filter) isOutgrown() bool {
	return f.added > f.capacity && (f.capacity < mostKeys || f.held() <= mostKeys/2)
}

// renew starts to fill a filter if one is needed. It must run between commits, so
// that each key is either in the snapshot or noted later.
func (s *sieve) renew(db *DB) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.spaces) == 0 || s.next != nil || s.current != nil && !s.current.isOutgrown() {
		return
	}
	capacity := leastKeys
	for expected := s.expectedKeys(db); capacity < min(2*expected, mostKeys); {
		capacity *= 2
	}
	snapshot := db.Snapshot()
	next := &filter{bits: z.NewBloomFilter(float64(bitsPerKey*capacity), hashesPerKey), version: snapshot.version, capacity: capacity}
	s.next = next
	s.filling.Go(func() {
		defer snapshot.Release()
		s.fill(next, snapshot)
	})
}

// expectedKeys errs on the high side at first, where a low guess would mean scanning all keys twice.
func (s *sieve) expectedKeys(db *DB) (keys int) {
	if s.current != nil {
		return s.current.held()
	}
	for _, table := range db.badger.Tables() {
		if slices.ContainsFunc(s.spaces, func(space byte) bool { return table.Left[0] <= space && space <= table.Right[0] }) {
			keys += int(table.KeyCount)
		}
	}
	return keys
}

// fill makes f the current filter, unless the store is closing or damaged.
func (s *sieve) fill(f *filter, snapshot *Snapshot) {
	for _, space := range s.spaces {
		err := snapshot.Scan(Range{Prefix: []byte{space}}, func(key, _ []byte) bool {
			hash := maphash.Bytes(s.seed, key)
			s.mu.Lock()
			defer s.mu.Unlock()
			f.add(hash)
			return !s.closing.Load()
		})
		if err != nil || s.closing.Load() {
			return
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.current, s.next = f, nil
}

func (s *sieve) close() {
	s.closing.Store(true)
	s.filling.Wait()
}
