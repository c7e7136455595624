package store

import (
	"slices"

	"gamerelay/relay/store/kv"
)

// worthAScan is how many look-ups cost about as much as opening a scan.
const worthAScan = 4

// readAhead fetches the records of a page's entries that lie in one game, which is
// how a player's inbox or a GM's history looks. One scan over that stretch of the
// game does the work of many look-ups. It returns the entries that it read.
func (c *cursor) readAhead(v *View, bytes int) (read int, err error) {
	for rest := c.page; len(rest) > 0 && err == nil; {
		home := rest[0].home
		length := slices.IndexFunc(rest, func(e candidate) bool { return e.home != home })
		if length < 0 {
			length = len(rest)
		}
		if length >= worthAScan && home != noThread && rest[0].record == nil {
			var scanned int
			scanned, err = c.readRun(v, rest[:length], bytes)
			read += scanned
		}
		rest = rest[length:]
	}
	return read, err
}

// readRun gives up on a stretch that is mostly other events; what it leaves is looked up later.
func (c *cursor) readRun(v *View, run []candidate, bytes int) (scanned int, err error) {
	wanted := make([]*candidate, len(run))
	for i := range run {
		wanted[i] = &run[i]
	}
	slices.SortFunc(wanted, func(a, b *candidate) int { return oldestFirst(a.posting, b.posting) })
	first, thread := wanted[0].posting, wanted[0].homeList()
	sinceHit := 0
	err = v.Scan(kv.Range{Prefix: thread.kindPrefix(first.kind), From: thread.key(first)}, func(key, value []byte) bool {
		scanned, sinceHit = scanned+1, sinceHit+1
		if p, record := thread.decode(key, value); p.seq == wanted[0].seq {
			if c.kept+len(record) > bytes {
				return false
			}
			wanted[0].record, wanted, sinceHit = c.keep(record), wanted[1:], 0
		}
		return len(wanted) > 0 && sinceHit < seekCost
	})
	return scanned, err
}
