package store

import (
	"container/heap"
	"slices"

	"gamerelay/relay/wire"
)

// What the cursors of one filter may hold between them, and what one page may.
const (
	mergeEntries = 8192
	mergeBytes   = 1 << 20
	pageEntries  = 256
	pageBytes    = 128 << 10
)

// merge yields the candidates of one filter in order, each once.
type merge struct {
	view     *View
	filter   *wire.Filter
	plan     plan // its lists are those not opened yet
	ids      []wire.ID
	located  []candidate // of ids
	heap     cursorHeap
	breadth  int  // how many cursors there are; an estimate until all lists are open
	handedOn bool // the top cursor's candidate has been yielded
	yielded  int
	lastSeq  uint64
	cost     int // since takeCost
}

func (v *View) newMerge(f *wire.Filter) (*merge, error) {
	m := &merge{view: v, filter: f, heap: cursorHeap{order: newestFirst}}
	if f.Since > f.Until {
		return m, nil
	}
	var err error
	if m.plan, err = v.plan(f); m.plan.oldestFirst {
		m.heap.order = oldestFirst
	}
	m.cost = seekCost + m.plan.cost
	m.ids, m.breadth = f.IDs, max(len(m.plan.lists), 1)
	return m, err
}

func (m *merge) release() {
	for _, c := range m.heap.cursors {
		c.release()
	}
}

func (m *merge) isOpen() bool { return len(m.ids) == 0 && len(m.plan.lists) == 0 }

func (m *merge) takeCost() (cost int) {
	cost, m.cost = m.cost, 0
	return cost
}

// openNext looks up one id or opens one list.
func (m *merge) openNext() error {
	if m.cost += seekCost; len(m.ids) > 0 {
		return m.locateNext()
	}
	l := m.plan.lists[0]
	m.plan.lists = m.plan.lists[1:]
	kinds, err := m.view.kindsIn(l, m.filter)
	if err != nil {
		return err
	}
	m.breadth = max(m.breadth, len(kinds)*(len(m.plan.lists)+1)+m.heap.Len())
	for _, kind := range kinds {
		c := newCursor(l, kind, m.filter, m.plan.oldestFirst)
		if err := m.fill(c); err != nil {
			return err
		}
		if len(c.page) > 0 {
			heap.Push(&m.heap, c)
		} else {
			c.release()
		}
	}
	if m.isOpen() {
		m.breadth = max(m.heap.Len(), 1)
	}
	return nil
}

func (m *merge) locateNext() error {
	p, held, err := m.view.locate(m.ids[0])
	if held {
		m.located = append(m.located, candidate{posting: p})
	}
	if m.ids = m.ids[1:]; err != nil || len(m.ids) > 0 || len(m.located) == 0 {
		return err
	}
	slices.SortFunc(m.located, func(a, b candidate) int { return m.heap.order(a.posting, b.posting) })
	c := &cursor{page: m.located, exhausted: true}
	heap.Push(&m.heap, c)
	if limit := m.filter.Limit; limit != wire.NoLimit && limit < len(c.page) {
		return nil
	}
	ahead, err := c.readAhead(m.view, mergeBytes)
	m.cost += ahead
	return err
}

// fill sizes a first page by the cursor's share of the limit, and doubles from there.
func (m *merge) fill(c *cursor) error {
	share := mergeEntries / m.breadth
	entries, bytes := c.nextPage(mergeBytes / m.breadth)
	if limit := m.filter.Limit; limit != wire.NoLimit {
		entries = min(entries, max(limit/m.breadth+1, 2*len(c.page)))
		if m.yielded < limit {
			entries = min(entries, limit-m.yielded+1)
		}
	}
	read, err := c.fill(m.view, pageSize{entries: max(min(entries, share), 2), bytes: min(bytes, pageBytes), second: max(share, 16)})
	if err != nil {
		return err
	}
	ahead, err := c.readAhead(m.view, bytes)
	m.cost += seekCost + read + ahead
	return err
}

// next returns the next candidate, whose record is valid until the call after.
func (m *merge) next() (candidate, bool, error) {
	for m.heap.Len() > 0 {
		top := m.heap.cursors[0]
		if m.handedOn {
			m.handedOn = false
			if err := m.advance(top); err != nil {
				return candidate{}, false, err
			}
			continue
		}
		m.handedOn = true
		// An event that is in two of the lists comes up twice in a row.
		if c := top.page[top.next]; c.seq != m.lastSeq {
			m.lastSeq, m.yielded = c.seq, m.yielded+1
			return c, true, nil
		}
	}
	return candidate{}, false, nil
}

func (m *merge) advance(top *cursor) error {
	if top.next++; top.next == len(top.page) {
		if err := m.fill(top); err != nil {
			return err
		}
	}
	if len(top.page) == 0 {
		heap.Pop(&m.heap)
		top.release()
		m.breadth = max(m.heap.Len(), 1)
	} else {
		heap.Fix(&m.heap, 0)
	}
	return nil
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
