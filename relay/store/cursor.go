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
	next    int    // into page
	records []byte // the block that backs the page's latest records
	kept    int    // bytes of the page's records
	homes   int    // how many the page's entries point to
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
	*c = cursor{list: l, keys: keys, since: f.Since, until: f.Until, page: c.page[:0], records: c.records[:0]}
	return c
}

// cursors are reused for their buffers, which cost a small query more than its reading does.
var cursors = sync.Pool{New: func() any { return new(cursor) }}

// release ends the cursor, and the loan of its records.
func (c *cursor) release() {
	if cap(c.page) <= 2*pageEntries && cap(c.records) <= pageBytes {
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
	c.page, c.next, c.records, c.kept = c.page[:0], 0, c.records[:0], 0
	if c.exhausted {
		return 0, nil
	}
	crowded := false
	err = c.scan(v, func(p posting, record []byte) bool {
		if read++; c.passed != nil && newestFirst(p, *c.passed) <= 0 {
			return true
		}
		fits := c.kept+len(record) <= size.bytes
		if count := len(c.page); count > 0 && (count >= size.entries || !fits) {
			if !c.keys.Reverse || p.created != c.page[count-1].created {
				return false
			}
		}
		entry := candidate{posting: p}
		if record != nil && fits {
			entry.record = c.keep(record)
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
	return perCursor + perEntry*cap(c.page) + max(c.kept, cap(c.records))
}

// keep copies a record. A full block is left to the records in it, not copied into a larger one.
func (c *cursor) keep(record []byte) []byte {
	if cap(c.records)-len(c.records) < len(record) {
		c.records = make([]byte, 0, max(min(4*cap(c.records), pageBytes), len(record), 2<<10))
	}
	c.kept += len(record)
	c.records = append(c.records, record...)
	return c.records[len(c.records)-len(record):]
}

// cursorHeap has the cursor with the next candidate on top.
type cursorHeap struct {
	cursors []*cursor
	order   func(a, b posting) int
}

func (h *cursorHeap) Len() int      { return len(h.cursors) }
func (h *cursorHeap) Swap(i, j int) { h.cursors[i], h.cursors[j] = h.cursors[j], h.cursors[i] }
func (h *cursorHeap) Push(c any)    { h.cursors = append(h.cursors, c.(*cursor)) }

func (h *cursorHeap) Less(i, j int) bool {
	a, b := h.cursors[i], h.cursors[j]
	return h.order(a.page[a.next].posting, b.page[b.next].posting) < 0
}

func (h *cursorHeap) Pop() any {
	last := h.cursors[len(h.cursors)-1]
	h.cursors = h.cursors[:len(h.cursors)-1]
	return last
}
