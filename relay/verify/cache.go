package verify

import (
	"container/list"
	"sync"
)

const (
	// signerBytes covers a signer, its list element, its map slot and its table's header.
	signerBytes = 320

	// tableAfter is the valid signatures that earn a table. A key that signs twice is
	// nearly always playing, and three more signatures repay the building.
	tableAfter = 2

	// idleFactor keeps a full cache from thrashing: a key gives up its place only if it has
	// been silent this many times longer than the newcomer took, and than a turn of all keys.
	idleFactor = 16

	// groupMisses ends a group early, so that a key can earn a table and use it
	// within one long batch. An inversion is small beside this many cold checks.
	groupMisses = 16
)

// Building is paid from a credit, counted in rough microseconds. A check with a
// table puts in half of what it saved, and one without a thirtieth of what it
// cost. So keys that earn a table and never use it slow checks by 3% at most, once
// they have spent a reserve of a tenth of a second. That is for the players who
// all come at once, as after a restart.
const (
	hitCredit  = 30
	missCredit = 3
	tableCost  = 200
	maxCredit  = 512 * tableCost
)

// Stats describes a Verifier's cache of per-key tables.
type Stats struct {
	Keys   int    // keys that have a table now
	Bytes  int    // memory taken by tables and by keys on their way to one
	Hits   uint64 // checks whose key had a table
	Misses uint64 // checks whose key had none
	Builds uint64 // tables built
}

// signer is a key that has signed validly. Its times are readings of cache.clock.
type signer struct {
	key      [32]byte
	table    *table // nil until it is earned and built
	tier     *tier
	place    *list.Element
	streak   int // valid signatures towards a table
	since    uint64
	lastSeen uint64
}

// tier is a bounded set of signers.
type tier struct {
	capacity int
	signers  list.List // the latest to sign comes first
}

func (t *tier) full() bool      { return t.signers.Len() >= t.capacity }
func (t *tier) idlest() *signer { return t.signers.Back().Value.(*signer) }

// cache decides which keys have tables. Only valid signatures move a key up or
// keep it there, so a forger can neither fill the cache nor evict from it.
type cache struct {
	mu                   sync.Mutex
	signers              map[[32]byte]*signer
	candidates, earners  tier
	clock                uint64 // valid signatures so far
	credit               int
	hits, misses, builds uint64
}

func newCache(bytes int) *cache {
	c := &cache{signers: make(map[[32]byte]*signer), credit: maxCredit}
	share := max(bytes, 0) / 16
	c.candidates.capacity = share / signerBytes
	c.earners.capacity = 15 * share / (signerBytes + keyTableBytes)
	return c
}

// nextGroup returns how many of the first checks to verify together, and puts
// the table of each, or nil, in tables.
func (c *cache) nextGroup(checks []Check, tables []*table) (n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	misses := 0
	for ; n < min(len(checks), len(tables)) && misses < groupMisses; n++ {
		if s := c.signers[checks[n].PubKey]; s != nil && s.table != nil {
			tables[n] = s.table
		} else {
			tables[n] = nil
			misses++
		}
	}
	c.hits += uint64(n - misses)
	c.misses += uint64(misses)
	return n
}

// record counts the valid checks and returns the signers that have earned a table.
// The caller builds those, so that nobody else waits for it.
func (c *cache) record(checks []Check) (earned []*signer) {
	if c.earners.capacity == 0 {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := range checks {
		if !checks[i].Valid {
			continue
		}
		if s := c.touch(checks[i].PubKey); c.advance(s) {
			earned = append(earned, s)
		}
	}
	return earned
}

// touch notes a valid signature by key.
func (c *cache) touch(key [32]byte) *signer {
	s := c.signers[key]
	if s == nil {
		s = &signer{key: key}
		c.signers[key] = s
		c.enter(s, &c.candidates)
	}
	c.clock++
	s.lastSeen = c.clock
	s.tier.signers.MoveToFront(s.place)
	credit := missCredit
	if s.table != nil {
		credit = hitCredit
	}
	c.credit = min(c.credit+credit, maxCredit)
	return s
}

// advance lengthens the streak of s, and reports whether that earned it a table.
func (c *cache) advance(s *signer) bool {
	if s.tier == &c.earners {
		return false
	}
	if s.streak == 0 {
		s.since = c.clock
	}
	if s.streak++; s.streak < tableAfter {
		return false
	}
	s.streak = 0
	if c.credit < tableCost {
		return false
	}
	// Replacing an idle key even when there is room keeps memory to the keys in use.
	if c.earners.signers.Len() > 0 && c.clock-c.earners.idlest().lastSeen >= idleFactor*max(c.clock-s.since, uint64(c.earners.capacity)) {
		c.forgetIdlest(&c.earners)
	}
	if c.earners.full() {
		return false
	}
	c.credit -= tableCost
	s.tier.signers.Remove(s.place)
	c.enter(s, &c.earners)
	return true
}

// enter puts s in t, forgetting the idlest signer there if it must.
func (c *cache) enter(s *signer, t *tier) {
	if t.full() {
		c.forgetIdlest(t)
	}
	s.tier, s.place = t, t.signers.PushFront(s)
}

func (c *cache) forgetIdlest(t *tier) {
	idlest := t.idlest()
	t.signers.Remove(idlest.place)
	delete(c.signers, idlest.key)
}

func (c *cache) install(s *signer, t *table) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s.table = t
	c.builds++
}

func (c *cache) stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	tables := c.earners.signers.Len()
	return Stats{
		Keys:   tables,
		Bytes:  len(c.signers)*signerBytes + tables*keyTableBytes,
		Hits:   c.hits,
		Misses: c.misses,
		Builds: c.builds,
	}
}
