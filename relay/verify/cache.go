package verify

import (
	"container/list"
	"slices"
	"sync"
)

const (
	// signerBytes covers a signer, its list element, its map slot and its table's header.
	signerBytes = 320

	// idleFactor keeps a full cache from thrashing: a key gives up its place only if it has
	// been silent this many times longer than the newcomer took, and than a turn of all keys.
	idleFactor = 16

	// groupMisses bounds the cold checks and the building that one group waits for.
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
	Hits   uint64 // checks made with a table
	Misses uint64 // checks made without
	Builds uint64 // tables built
}

// signer is a key that has signed validly. Its times are readings of cache.clock.
type signer struct {
	key      [32]byte
	table    *table // nil for a candidate
	tier     *tier
	place    *list.Element
	offered  bool // a table has been built for it before its signature was checked
	lastSeen uint64
}

// tier is a bounded set of signers.
type tier struct {
	capacity int
	signers  list.List // the latest to sign comes first
}

func (t *tier) full() bool      { return t.signers.Len() >= t.capacity }
func (t *tier) idlest() *signer { return t.signers.Back().Value.(*signer) }

// cache decides which keys have tables. A key that signs twice is nearly always
// playing, so its second signature is checked with a new table, which three more
// repay. Only valid signatures move a key up or keep it there, so a forger can
// neither fill the cache nor evict from it.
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

// nextGroup returns how many of the first checks to verify together, and puts the
// table of each, or nil, in tables. The caller builds the tables of the checks
// listed in toBuild, so that nobody else waits for that.
func (c *cache) nextGroup(checks []Check, tables []*table) (n int, toBuild []int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	missed := make([][32]byte, 0, groupMisses)
	for ; n < min(len(checks), len(tables)) && len(missed) < groupMisses; n++ {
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
		if s != nil && !s.offered && c.grant(s) {
			s.offered, toBuild = true, append(toBuild, n)
		}
	}
	c.hits += uint64(n - len(missed) + len(toBuild))
	c.misses += uint64(len(missed) - len(toBuild))
	return n, toBuild
}

// grant pays for a candidate's table, if there is credit and a place for it.
func (c *cache) grant(s *signer) bool {
	if c.credit < tableCost || c.earners.full() && !c.outpacesIdlest(s) {
		return false
	}
	c.credit -= tableCost
	c.builds++
	return true
}

// outpacesIdlest reports whether the candidate, signing again now, may take the place of a key with a table.
func (c *cache) outpacesIdlest(s *signer) bool {
	return c.earners.signers.Len() > 0 &&
		c.clock-c.earners.idlest().lastSeen >= idleFactor*max(c.clock-s.lastSeen, uint64(c.earners.capacity))
}

// record counts the valid checks, and keeps the new tables that they were checked with.
// A key gets one such table, since a forgery can waste it. From then on its table is
// built after a valid check, one of those listed in toBuild, and recorded with that.
func (c *cache) record(checks []Check, tables []*table) (toBuild []int) {
	if c.earners.capacity == 0 {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := range checks {
		if !checks[i].Valid {
			continue
		}
		if s := c.signers[checks[i].PubKey]; tables[i] == nil && s != nil && s.table == nil && s.offered && c.grant(s) {
			toBuild = append(toBuild, i)
		} else {
			c.touch(checks[i].PubKey, tables[i])
		}
	}
	return toBuild
}

// touch notes a valid signature by key, checked with t if that is not nil.
func (c *cache) touch(key [32]byte, t *table) {
	s := c.signers[key]
	if s == nil {
		s = &signer{key: key, lastSeen: c.clock}
		c.signers[key] = s
		c.enter(s, &c.candidates)
	}
	credit := missCredit
	if s.table != nil {
		credit = hitCredit
	} else if t != nil {
		c.promote(s, t)
	}
	c.credit = min(c.credit+credit, maxCredit)
	c.clock++
	s.lastSeen = c.clock
	s.tier.signers.MoveToFront(s.place)
}

func (c *cache) promote(s *signer, t *table) {
	// Replacing an idle key even when there is room keeps memory to the keys in use.
	if c.outpacesIdlest(s) {
		c.forgetIdlest(&c.earners)
	}
	if !c.earners.full() {
		s.tier.signers.Remove(s.place)
		c.enter(s, &c.earners)
		s.table = t
	}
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
