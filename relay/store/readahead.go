package store

import (
	"slices"

	"gamerelay/relay/store/kv"
)

const (
	// worthAScan is how many look-ups cost about as much as opening a scan.
	worthAScan = 4
	// worthATry is for the kind index, where the records of one term are often
	// too far apart for a scan. From this many on, finding that out costs little.
	worthATry = 32
)

// readAhead fetches the records of a page's entries that lie together: in one game,
// as in a player's inbox, or in the kind index, as under a common label. One scan over
// that stretch does the work of many look-ups. It returns its cost, in entries read.
func (c *cursor) readAhead(v *View, bytes int) (read int, err error) {
	for at := 0; at < len(c.page) && err == nil; {
		run, least := c.page[at:], worthAScan
		if length := slices.IndexFunc(run, func(e candidate) bool { return e.home != run[0].home }); length >= 0 {
			run = run[:length]
		}
		if run[0].home == noThread {
			least = worthATry
		}
		if len(run) >= least && run[0].record == nil {
			var scanned int
			var full bool
			scanned, full, err = c.readRun(v, run, bytes)
			if read += scanned; full && run[0].home == noThread {
				c.endPage(at + slices.IndexFunc(run, func(e candidate) bool { return e.record == nil }))
			}
		}
		at += len(run)
	}
	return read, err
}

// readRun gives up on a stretch that is mostly other events, and when the page is
// full. What it leaves is looked up later.
func (c *cursor) readRun(v *View, run []candidate, bytes int) (scanned int, full bool, err error) {
	wanted := make([]*candidate, len(run))
	for i := range run {
		wanted[i] = &run[i]
	}
	home, order := run[0].homeList(), oldestFirst
	if home.space == kindSpace {
		order = newestFirst
	}
	slices.SortFunc(wanted, func(a, b *candidate) int { return order(a.posting, b.posting) })
	first, sinceHit := wanted[0].posting, 0
	err = v.Scan(kv.Range{Prefix: home.kindPrefix(first.kind), From: home.key(first)}, func(key, value []byte) bool {
		cost := 1 + len(value)>>10 // a large record is dear to pass, and anyone can put one in the way
		scanned, sinceHit = scanned+cost, sinceHit+cost
		if p, record := home.decode(key, value); p.seq == wanted[0].seq {
			if full = c.kept+len(record) > bytes; full {
				return false
			}
			wanted[0].record, wanted, sinceHit = c.keep(record), wanted[1:], 0
		}
		return len(wanted) > 0 && sinceHit < seekCost
	})
	return scanned, full, err
}

// endPage leaves the entries from this one on to the next page, which will have
// room for their records. A page that is sorted after reading, or would be short, stays whole.
func (c *cursor) endPage(at int) {
	if !c.keys.Reverse && at >= worthATry {
		c.keys.From, c.exhausted = c.list.key(c.page[at].posting), false
		c.page = c.page[:at]
	}
}
