package verify

import (
	"encoding/binary"
	"math/rand/v2"
	"testing"
)

// smallCache holds 26 large tables and 147 small ones.
const smallCache = 1700 << 10

// offer takes the numbered key through the cache as Verify does, with empty
// tables, and returns the table it was checked with.
func offer(c *cache, key int, valid bool) *table {
	checks, tables := []Check{{Valid: valid}}, []*table{nil}
	binary.BigEndian.PutUint64(checks[0].PubKey[:], uint64(key))
	if _, orders := c.nextGroup(checks, tables); orders != nil {
		tables[0] = &table{blocks: orders[0].blocks}
	}
	if orders := c.record(checks, tables); orders != nil {
		c.record(checks, []*table{{blocks: orders[0].blocks}})
	}
	return tables[0]
}

func TestValidSignaturesEarnOneTable(t *testing.T) {
	c := newCache(defaultCache)
	for i := range 10 {
		if has := offer(c, 1, true) != nil; has != (i > 0) {
			t.Fatalf("after %d valid signatures, having a table is %v", i, has)
		}
	}
	if s := c.stats(); s.Keys != 1 || s.Builds != 1 || s.Bytes != signerBytes+32<<10 {
		t.Errorf("stats = %+v, want one table, built once", s)
	}
}

func TestForgeriesUnderAKnownKeyCostOneTableAndKeepNone(t *testing.T) {
	c := newCache(smallCache)
	offer(c, 1, true)
	for range 1000 {
		offer(c, 1, false)
	}
	if s := c.stats(); s.Keys != 0 || s.Builds != 1 {
		t.Errorf("stats = %+v, want one table built and none kept", s)
	}
	for range 100 {
		offer(c, 1, true)
		offer(c, 1, false)
	}
	if s := c.stats(); s.Keys != 1 || s.Builds != 2 {
		t.Errorf("stats = %+v, want a second table built and kept for the key's owner", s)
	}
}

func TestForgeriesLeaveNoTrace(t *testing.T) {
	c := newCache(smallCache)
	for i := range 1000 {
		offer(c, i%10, false)
	}
	if s := c.stats(); s != (Stats{Misses: 1000}) {
		t.Errorf("stats = %+v, want only misses", s)
	}
}

func TestFreshKeysEvictNoTable(t *testing.T) {
	c := newCache(smallCache)
	for range 2 {
		offer(c, 0, true)
	}
	for key := 1; key < 20_000; key++ {
		offer(c, key, true)
	}
	if offer(c, 0, true) == nil {
		t.Error("the table is gone")
	}
	if len(c.signers) != c.candidates.capacity+1 {
		t.Errorf("%d keys are remembered, want %d", len(c.signers), c.candidates.capacity+1)
	}
}

func TestMoreHotKeysThanFitDoNotThrash(t *testing.T) {
	const keys, checks = 500, 120_000
	random := rand.New(rand.NewPCG(1, 2))
	for name, pick := range map[string]func(int) int{
		"in turn":   func(i int) int { return i % keys },
		"at random": func(int) int { return random.IntN(keys) },
	} {
		c := newCache(smallCache)
		for i := range checks {
			offer(c, pick(i), true)
		}
		if s := c.stats(); s.Builds > checks/30 || s.Hits < checks*3/10 {
			t.Errorf("%s: stats = %+v, want few builds and nearly a third hits", name, s)
		}
	}
}

func TestKeysThatLeaveOnEarningATableCostLittle(t *testing.T) {
	const checks = 200_000
	c := newCache(defaultCache)
	for i := range checks {
		offer(c, i/2, true)
	}
	const reserves = 512 + 8192
	if builds := c.stats().Builds; builds > reserves+checks/20 {
		t.Errorf("%d tables were built for %d checks that used none", builds, checks)
	}
}

func TestChecksRefillASpentReserve(t *testing.T) {
	for _, blocks := range []int{largeBlocks, smallBlocks} {
		c := newCache(defaultCache)
		if c.large.credit, c.small.credit = 0, 0; blocks == smallBlocks {
			c.large.capacity = 0
		}
		if offer(c, 0, true); offer(c, 0, true) != nil {
			t.Fatal("a table was built without credit")
		}
		for key := range 100 {
			offer(c, 1+key, true)
		}
		if got := offer(c, 0, true); got == nil || got.blocks != blocks {
			t.Errorf("got %+v, want a table of %d blocks", got, blocks)
		}
	}
}

func TestAKeyWithASmallTableMovesUpOnceWhenALargeOneFallsIdle(t *testing.T) {
	const busy = 1000
	checks, tables := make([]Check, groupSize), make([]*table, groupSize)
	for i := range checks {
		checks[i].Valid = true
		binary.BigEndian.PutUint64(checks[i].PubKey[:], busy)
	}
	for offset := range groupSize {
		c := newCache(smallCache)
		for i := range 2 * c.large.capacity {
			offer(c, i/2, true)
		}
		for range 1 + offset {
			offer(c, busy, true)
		}
		if first := offer(c, busy, true); first.blocks != smallBlocks {
			t.Fatalf("with no place for a large table, got %d blocks", first.blocks)
		}
		before := c.stats().Builds
		for range idleFactor * c.large.capacity / groupSize * 2 {
			c.nextGroup(checks, tables)
			for _, o := range c.record(checks, tables) {
				c.record(checks[:1], []*table{{blocks: o.blocks}})
			}
		}
		if last, built := offer(c, busy, true), c.stats().Builds-before; last.blocks != largeBlocks || built != 1 {
			t.Errorf("offset %d: the key has a table of %d blocks, after %d were built", offset, last.blocks, built)
		}
	}
}

func TestPlayersWhoAllComeAtOnceNeedNotWaitForTables(t *testing.T) {
	const players = 5000
	c := newCache(defaultCache)
	for i := range 10 * players {
		offer(c, i%players, true)
	}
	if s := c.stats(); s.Misses != players {
		t.Errorf("stats = %+v, want one miss for each player", s)
	}
}

func TestNewPlayersReplaceThoseWhoLeft(t *testing.T) {
	const players, moves, rounds = 10, 40, 50
	c := newCache(smallCache)
	for i := range players * moves * rounds {
		offer(c, i/(players*moves)*players+i%players, true)
	}
	if s := c.stats(); s.Misses != players*rounds {
		t.Errorf("stats = %+v, want one miss for each player", s)
	}
}

func TestMemoryStaysWithinTheBound(t *testing.T) {
	for _, bound := range []int{-1, 0, 10_000, smallCache, 4 << 20} {
		c, random := newCache(bound), rand.New(rand.NewPCG(3, 4))
		for i := range 30_000 {
			offer(c, i/5000*10_000+random.IntN(1<<random.IntN(12)), true)
			if s := c.stats(); s.Bytes > max(bound, 0) {
				t.Fatalf("bound %d: stats = %+v", bound, s)
			}
		}
	}
}

func TestKeysThatHaveLeftDoNotFillTheCache(t *testing.T) {
	c := newCache(smallCache)
	for i := range 100_000 {
		offer(c, i/500, true)
	}
	if keys := c.stats().Keys; keys > 3 {
		t.Errorf("%d keys have tables while one signs at a time", keys)
	}
}
