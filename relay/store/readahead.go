package store

import (
	"cmp"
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
// that stretch does the work of many look-ups. It returns its cost, in entries read, and
// stops at about one step's worth.
func (c *cursor) readAhead(v *View, bytes int) (read int, err error) {
	full := false
	wanted := c.lackingRecords()
	for c.homes = 0; len(wanted) > 0 && err == nil; c.homes++ {
		run, least := wanted, worthAScan
		if length := slices.IndexFunc(run, func(e *candidate) bool { return e.home != run[0].home || e.kind != run[0].kind }); length >= 0 {
			run = run[:length]
		}
		if wanted = wanted[len(run):]; run[0].home == noThread {
			least = worthATry
		}
		if len(run) >= least && !full && read < stepBudget {
			var scanned int
			scanned, full, err = c.readRun(v, run, bytes, stepBudget-read)
			read += seekCost + scanned
		}
	}
	return read, err
}

// lackingRecords returns the page's entries that have no record, home by home in the order of its keys.
func (c *cursor) lackingRecords() (wanted []*candidate) {
	for i := range c.page {
		if c.page[i].record == nil {
			wanted = append(slices.Grow(wanted, len(c.page)-i), &c.page[i])
		}
	}
	slices.SortFunc(wanted, func(a, b *candidate) int {
		switch {
		case a.home != b.home || a.kind != b.kind:
			return cmp.Or(cmp.Compare(a.home, b.home), cmp.Compare(a.kind, b.kind))
		case a.home == noThread:
			return newestFirst(a.posting, b.posting)
		}
		return oldestFirst(a.posting, b.posting)
	})
	return wanted
}

// readRun gives up where look-ups would be cheaper, when the page is full, and past
// its budget. What it leaves is looked up later.
func (c *cursor) readRun(v *View, wanted []*candidate, bytes, budget int) (scanned int, full bool, err error) {
	first, credit := wanted[0].posting, seekCost
	home := first.homeList()
	err = v.Scan(kv.Range{Prefix: home.kindPrefix(first.kind), From: home.key(first)}, func(key, value []byte) bool {
		cost := 1 + len(value)>>10 // a large record is dear to pass, and anyone can put one in the way
		scanned, credit = scanned+cost, credit-cost
		if p, record := home.decode(key, value); p.seq == wanted[0].seq {
			if full = c.kept+len(record) > bytes; full {
				return false
			}
			wanted[0].record, wanted = c.keep(record), wanted[1:]
			credit = min(credit+cost+lookUpCost, seekCost)
		}
		return len(wanted) > 0 && credit > 0 && scanned < budget
	})
	return scanned, full, err
}

// nextPage judges by the last page how many entries the next should have, and how many bytes
// of records within the most allowed. Entries spread over many games need a long page, for each
// game to be worth its scan. Large records need a short one, for all of them to fit.
func (c *cursor) nextPage(mostBytes int) (entries, bytes int) {
	const perHome, mostPages = 32, 8
	pages := min(1+c.homes*perHome/pageEntries, mostPages)
	entries, bytes = pages*pageEntries, min(pages*pageBytes, mostBytes)
	records := 0
	for i := range c.page {
		if c.page[i].record != nil {
			records++
		}
	}
	if records > 0 && c.homes > 0 {
		entries = min(entries, max(bytes*records/c.kept*7/8, worthATry))
	}
	return entries, bytes
}
