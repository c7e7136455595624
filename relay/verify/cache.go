package verify

import (
	"slices"
	"sync"
)

const (
	// idleFactor keeps a full tier from thrashing: a key gives up its place only if it has
	// been silent this many times longer than the newcomer took, and than a turn of all keys.
	idleFactor = 8
	// groupBuilds bounds the tables that a group orders before its signatures are checked.
	groupBuilds = 16
	// worthALargeTable is how many checks with a small table earn a large one, which about 25 more repay.
	// With fewer than a group, that group could order a second.
	worthALargeTable = groupSize
)

// Stats describes a Verifier's cache of per-key tables.
type Stats struct {
	Keys   int    // keys that have a table now
	Bytes  int    // memory taken by tables and by keys on their way to one
	Hits   uint64 // checks made with a table
	Misses uint64 // checks made without
	Builds uint64 // tables built
}

// cache decides which keys have tables. A key that signs twice is nearly always
// playing, so its second signature is checked with a new table, which three more
// repay: a large one if there is a place and credit, else a small one. Only valid
// signatures move a key up or keep it there, so a forger can neither fill the cache nor evict from it.
type cache struct {
	mu                       sync.Mutex
	signers                  map[[32]byte]*signer
	candidates, small, large *tier
	clock                    uint64 // valid signatures so far
	hits, misses, builds     uint64
}

// order asks for a table for the key of a check. The caller builds it, so that nobody else waits for that.
type order struct{ check, blocks int }

func newCache(bytes int) *cache {
	share := max(bytes, 0) / 8
	return &cache{
		signers:    make(map[[32]byte]*signer),
		candidates: newTier(tableSize{}, share),
		small:      newTier(smallTables, 3*share),
		large:      newTier(largeTables, 4*share),
	}
}

// nextGroup returns how many of the first checks to verify together, and puts the
// table of each, or nil, in tables.
func (c *cache) nextGroup(checks []Check, tables []*table) (n int, orders []order) {
	c.mu.Lock()
	defer c.mu.Unlock()
	missed := make([][32]byte, 0, groupSize)
	for ; n < min(len(checks), len(tables)) && len(orders) < groupBuilds; n++ {
		key := checks[n].PubKey
		s := c.signers[key]
		if s != nil && s.table != nil {
			tables[n] = s.table
			continue
		}
		if slices.Contains(missed, key) {
			break // by the next group it may have a table
		}
		tables[n], missed = nil, append(missed, key)
		if s == nil || s.offered {
			continue
		}
		if blocks := c.grant(s, c.large, c.small); blocks > 0 {
			s.offered, orders = true, append(orders, order{n, blocks})
		}
	}
	c.hits += uint64(n - len(missed) + len(orders))
	c.misses += uint64(len(missed) - len(orders))
	return n, orders
}

// grant returns the blocks of the first tier that has credit and a place for a table, or zero.
func (c *cache) grant(s *signer, tiers ...*tier) (blocks int) {
	for _, t := range tiers {
		if t.credit >= t.cost && (!t.full() || c.outpacesIdlest(s, t)) {
			t.credit -= t.cost
			c.builds++
			s.signed = 0
			return t.blocks
		}
	}
	return 0
}

// outpacesIdlest reports whether s, signing again now, may take the place of a key in t.
func (c *cache) outpacesIdlest(s *signer, t *tier) bool {
	turn := uint64(max(t.capacity, c.keysWithTables()))
	return t.signers.Len() > 0 && c.clock-t.idlest().lastSeen >= idleFactor*max(c.clock-s.lastSeen, turn)
}

func (c *cache) keysWithTables() int { return c.small.signers.Len() + c.large.signers.Len() }

// record counts the valid checks, and keeps the new tables that they were checked with.
// A key gets one such table, since a forgery can waste it. Any other is ordered
// here, after a valid check, which must then be recorded again with it.
func (c *cache) record(checks []Check, tables []*table) (orders []order) {
	if c.small.capacity == 0 {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := range checks {
		if !checks[i].Valid {
			continue
		}
		s, blocks := c.signers[checks[i].PubKey], 0
		switch {
		case s == nil:
			s = c.admit(checks[i].PubKey)
		case s.table == nil && s.offered && tables[i] == nil:
			blocks = c.grant(s, c.large, c.small)
		case s.tier == c.small && s.signed >= worthALargeTable && tables[i] == s.table: // else it brings the large one
			blocks = c.grant(s, c.large)
		}
		if blocks > 0 {
			orders = append(orders, order{i, blocks})
		} else {
			c.touch(s, tables[i])
		}
	}
	return orders
}

func (c *cache) admit(key [32]byte) *signer {
	if c.candidates.full() {
		c.forgetIdlest(c.candidates)
	}
	s := &signer{key: key, tier: c.candidates, lastSeen: c.clock}
	c.signers[key], s.place = s, c.candidates.signers.PushFront(s)
	return s
}

// touch notes a valid signature, checked with t if that is not nil.
func (c *cache) touch(s *signer, t *table) {
	credit := missCredit
	if s.table != nil {
		credit = hitCredit
	}
	c.small.earn(credit)
	c.large.earn(credit)
	switch {
	case t == nil || s.tier == c.large:
	case t.blocks == largeBlocks:
		c.promote(s, t, c.large)
	case s.table == nil:
		c.promote(s, t, c.small)
	}
	c.clock++
	s.signed++
	s.lastSeen = c.clock
	s.tier.signers.MoveToFront(s.place)
}

func (c *cache) promote(s *signer, t *table, to *tier) {
	// Replacing an idle key even when there is room keeps memory to the keys in use.
	if c.outpacesIdlest(s, to) {
		c.forgetIdlest(to)
	}
	if !to.full() {
		s.tier.signers.Remove(s.place)
		s.table, s.tier, s.place = t, to, to.signers.PushFront(s)
	}
}

func (c *cache) forgetIdlest(t *tier) {
	idlest := t.idlest()
	t.signers.Remove(idlest.place)
	delete(c.signers, idlest.key)
}

func (c *cache) stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	stats := Stats{Keys: c.keysWithTables(), Hits: c.hits, Misses: c.misses, Builds: c.builds}
	for _, t := range []*tier{c.candidates, c.small, c.large} {
		stats.Bytes += t.signers.Len() * t.bytesPerKey()
	}
	return stats
}
