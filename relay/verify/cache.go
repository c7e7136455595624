package verify

import (
	"container/list"
	"sync"
)

const (
	// signerBytes covers a signer, its list element, its map slot and its table's header.
	signerBytes = 320

	// A key earns a table by about as many valid signatures as would have repaid building it.
	narrowAfter = 4
	wideAfter   = 512

	// idleFactor keeps a full tier from thrashing: a key gives up its place only if
	// it has been silent this many times longer than the newcomer took to earn it.
	idleFactor = 8

	// groupMisses ends a group early, so that a key can earn a table and use it
	// within one long batch. An inversion is small beside this many cold checks.
	groupMisses = 8
)

// Building is paid from a credit, counted in rough microseconds. A check with a
// table puts in half of what it saved, and one without a thirtieth of what it
// cost. So keys that earn a table and never use it slow checks by 3% at most.
const (
	hitCredit  = 30
	missCredit = 3
	narrowCost = 250
	wideCost   = 3000
	maxCredit  = 64 * narrowCost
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
	table    *table
	building bool
	tier     *tier
	place    *list.Element
	streak   int // valid signatures towards the next tier
	since    uint64
	lastSeen uint64
}

// tier is a bounded set of signers whose tables have one shape.
type tier struct {
	shape    shape
	after    int // the streak that admits a signer
	cost     int
	capacity int
	signers  list.List // the latest to sign comes first
	next     *tier
}

func (t *tier) full() bool      { return t.signers.Len() >= t.capacity }
func (t *tier) idlest() *signer { return t.signers.Back().Value.(*signer) }

// promotion asks for a table to be built and passed to cache.install.
type promotion struct {
	signer *signer
	shape  shape
}

// cache decides which keys have tables. Only valid signatures move a key up or
// keep it there, so a forger can neither fill the cache nor evict from it.
type cache struct {
	mu                       sync.Mutex
	signers                  map[[32]byte]*signer
	candidates, narrow, wide tier
	clock                    uint64 // valid signatures so far
	credit                   int
	hits, misses, builds     uint64
}

// newCache gives most of the memory to narrow tables, which save the most time for each byte.
func newCache(bytes int) *cache {
	c := &cache{signers: make(map[[32]byte]*signer), credit: maxCredit}
	share := max(bytes, 0) / 16
	c.candidates = tier{capacity: share / signerBytes, next: &c.narrow}
	c.narrow = tier{
		shape: narrowShape, after: narrowAfter, cost: narrowCost, next: &c.wide,
		capacity: 13 * share / (signerBytes + narrowShape.bytes()),
	}
	c.wide = tier{
		shape: wideShape, after: wideAfter, cost: wideCost,
		capacity: 2 * share / (signerBytes + wideShape.bytes()),
	}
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

// record counts the valid checks and returns the tables they have earned. The
// caller builds those, so that nobody else waits for it.
func (c *cache) record(checks []Check) (earned []promotion) {
	if c.candidates.capacity == 0 {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := range checks {
		if !checks[i].Valid {
			continue
		}
		if s := c.touch(checks[i].PubKey); c.advance(s) {
			earned = append(earned, promotion{s, s.tier.shape})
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

// advance lengthens the streak of s, and reports whether that moved it up a tier.
func (c *cache) advance(s *signer) bool {
	next := s.tier.next
	if next == nil || next.capacity == 0 || s.building {
		return false
	}
	if s.streak == 0 {
		s.since = c.clock
	}
	if s.streak++; s.streak < next.after {
		return false
	}
	s.streak = 0
	if c.credit < next.cost {
		return false
	}
	if next.full() && c.clock-next.idlest().lastSeen < idleFactor*(c.clock-s.since) {
		return false
	}
	c.credit -= next.cost
	s.tier.signers.Remove(s.place)
	c.enter(s, next)
	s.building = true
	return true
}

// enter puts s in t, forgetting the idlest signer there if it must.
func (c *cache) enter(s *signer, t *tier) {
	if t.full() {
		idlest := t.idlest()
		t.signers.Remove(idlest.place)
		delete(c.signers, idlest.key)
	}
	s.tier, s.place = t, t.signers.PushFront(s)
}

func (c *cache) install(s *signer, t *table) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s.table, s.building = t, false
	c.builds++
}

func (c *cache) stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	narrow, wide := c.narrow.signers.Len(), c.wide.signers.Len()
	return Stats{
		Keys:   narrow + wide,
		Bytes:  len(c.signers)*signerBytes + narrow*narrowShape.bytes() + wide*wideShape.bytes(),
		Hits:   c.hits,
		Misses: c.misses,
		Builds: c.builds,
	}
}
