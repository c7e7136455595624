package store

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// candidate is a posting, with its record if the index entry held that.
type candidate struct {
	posting
	record []byte
}

// newestFirst is NIP-01's order: the later second, then the lower id.
func newestFirst(a, b posting) int {
	return cmp.Or(cmp.Compare(b.created, a.created), cmp.Compare(a.idStart, b.idStart), cmp.Compare(a.seq, b.seq))
}

// oldestFirst is the order of play: the earlier second, then the earlier arrival.
func oldestFirst(a, b posting) int {
	return cmp.Or(cmp.Compare(a.created, b.created), cmp.Compare(a.seq, b.seq))
}

// cursor reads one kind of one list, a page at a time. Between pages it holds
// nothing of Badger's, only the key to go on from.
type cursor struct {
	list         list
	keys         kv.Range
	since, until int64
	exhausted    bool
	passed       *posting // the last entry given of a second that is read again

	page    []candidate
	next    int // into page
	records recordBuffer
	homes   int // how many the page's entries point to
}

// newCursor starts at the filter's bound. A thread is read backwards unless
// forwards is set; the other indexes have only the one order.
func newCursor(l list, kind int, f *wire.Filter, forwards bool) *cursor {
	start := posting{kind: kind, created: f.Until}
	reverse := l.space == threadSpace && !forwards
	if reverse {
		start.seq = math.MaxUint64
	} else if l.space == threadSpace {
		start.created = f.Since
	}
	keys := kv.Range{Prefix: l.kindPrefix(kind), From: l.key(start), Reverse: reverse}
	c := cursors.Get().(*cursor)
	*c = cursor{list: l, keys: keys, since: f.Since, until: f.Until, page: c.page[:0], records: recordBuffer{block: c.records.block[:0]}}
	return c
}

// cursors are reused for their buffers, which cost a small query more than its reading does.
var cursors = sync.Pool{New: func() any { return new(cursor) }}

// release ends the cursor, and the loan of its records.
func (c *cursor) release() {
	if cap(c.page) <= 2*pageEntries && cap(c.records.block) <= pageBytes {
		clear(c.page[:cap(c.page)])
		cursors.Put(c)
	}
}

// scan offers the remaining entries to take. The first it declines is offered again next time.
func (c *cursor) scan(v *View, take func(posting, []byte) bool) error {
	c.exhausted = true
	return v.Scan(c.keys, func(key, value []byte) bool {
		p, record := c.list.decode(key, value)
		if p.created < c.since || p.created > c.until {
			return false
		}
		if c.exhausted = take(p, record); !c.exhausted {
			c.keys.From = slices.Clone(key)
		}
		return c.exhausted
	})
}

// pageSize bounds one page of a cursor.
type pageSize struct {
	entries, bytes int
	// second is how many entries a page may grow to, for the sake of reading all of one second.
	second int
}

// fill reads the next page, and returns how many entries it has looked at.
//
// A thread orders one second by arrival, so reading it backwards means sorting whole
// seconds by id. Of a crowded one the page keeps the first, and the next reads it again.
func (c *cursor) fill(v *View, size pageSize) (read int, err error) {
	clear(c.page[:cap(c.page)]) // or a shorter page would keep earlier records alive
	c.page, c.next = c.page[:0], 0
	c.records.reset()
	if c.exhausted {
		return 0, nil
	}
	crowded := false
	err = c.scan(v, func(p posting, record []byte) bool {
		if read++; c.passed != nil && newestFirst(p, *c.passed) <= 0 {
			return true
		}
		fits := c.records.kept+len(record) <= size.bytes
		if count := len(c.page); count > 0 && (count >= size.entries || !fits) {
			if !c.keys.Reverse || p.created != c.page[count-1].created {
				return false
			}
		}
		entry := candidate{posting: p}
		if record != nil && fits {
			entry.record = c.records.keep(record)
		}
		if c.page = append(c.page, entry); len(c.page) == 2*size.second {
			c.sortPage()
			c.page, crowded = c.page[:size.second], true
		}
		return true
	})
	if c.keys.Reverse {
		c.sortPage()
	}
	if crowded {
		c.page = c.page[:size.second]
		last := c.page[size.second-1].posting
		c.passed, c.exhausted = &last, false
		c.keys.From = c.list.key(posting{kind: last.kind, created: last.created, seq: math.MaxUint64})
	}
	return read, err
}

func (c *cursor) sortPage() {
	slices.SortFunc(c.page, func(a, b candidate) int { return newestFirst(a.posting, b.posting) })
}

// footprint is about the memory that the cursor holds.
func (c *cursor) footprint() int {
	const perCursor, perEntry = 256, 64
	return perCursor + perEntry*cap(c.page) + max(c.records.kept, cap(c.records.block))
}

// readAhead fetches what it can of the records that the page lacks, in about one step's work. It returns its cost.
func (c *cursor) readAhead(v *View, bytes int) (cost int, err error) {
	var lacking []wanted
	for i := range c.page {
		if entry := &c.page[i]; entry.record == nil {
			lacking = append(slices.Grow(lacking, len(c.page)-i), wanted{entry.homeKey(), &entry.record})
		}
	}
	ahead := readAhead{from: v.Reader, into: &c.records, room: bytes, budget: stepBudget}
	err = ahead.fetch(lacking)
	c.homes = ahead.homes
	return ahead.cost, err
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
		entries = min(entries, max(bytes*records/c.records.kept*7/8, worthATry))
	}
	return entries, bytes
}
