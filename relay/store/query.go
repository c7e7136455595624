package store

import "gamerelay/relay/wire"

// stepBudget bounds one Step, in index entries, to a few milliseconds.
const stepBudget = 4096

// Query answers a list of filters, one after the other, in steps of bounded
// work. Each event comes once, even if several filters select it.
//
// A filter's events come newest first, lower id first within a second. The
// exception is a game's log (see Rules.IsGameLog), which comes oldest first,
// and within a second in the order of arrival.
type Query struct {
	view    *View
	filters []wire.Filter
	visible func(wire.Packed, *wire.Filter) bool
	reached []reach // one for each finished filter

	merge   *merge // of the filter in progress
	current reach
	more    bool
	work    int
}

// reach is how far a filter's answer went.
type reach struct {
	count    int
	last     posting
	complete bool
}

// Query prepares an answer from this view. If visible is not nil, a filter
// selects only the events that it allows, and the others do not count to the limit.
func (v *View) Query(filters []wire.Filter, visible func(wire.Packed, *wire.Filter) bool) *Query {
	return &Query{view: v, filters: filters, visible: visible}
}

// Done reports whether every event has been yielded.
func (q *Query) Done() bool { return len(q.reached) == len(q.filters) }

// More reports whether a limit left a filter's matches out. It is final once the query is done.
func (q *Query) More() bool { return q.more }

// Work is what the steps so far have cost, in units of about one index entry read.
func (q *Query) Work() int { return q.work }

// Footprint is about the memory that the query holds between steps.
func (q *Query) Footprint() (bytes int) {
	if q.merge != nil {
		for _, c := range q.merge.heap.cursors {
			bytes += c.footprint()
		}
	}
	return bytes
}

// Step yields the next events, until yield returns false, the query is done, or
// it has worked long enough to let others in. A record is only lent to yield.
func (q *Query) Step(yield func(Record) bool) (err error) {
	for budget, wanted := stepBudget, true; budget > 0 && wanted && err == nil && !q.Done(); {
		var cost int
		switch {
		case q.merge == nil:
			q.merge, err = q.view.newMerge(&q.filters[len(q.reached)])
			cost = q.merge.takeCost()
		case !q.merge.isOpen():
			err = q.merge.openNext()
			cost = q.merge.takeCost()
		default:
			cost, wanted, err = q.examineNext(yield)
		}
		budget -= cost
		q.work += cost
	}
	return err
}

func (q *Query) examineNext(yield func(Record) bool) (cost int, wanted bool, err error) {
	c, found, err := q.merge.next()
	cost = q.merge.takeCost()
	if !found {
		q.finishFilter(err == nil)
		return cost, true, err
	}
	var record Record
	if c.record != nil {
		record = decodeRecord(c.posting, c.record)
	} else if record, err = q.view.load(c.posting); err != nil {
		return cost, false, err
	} else {
		cost += lookUpCost
	}
	cost += len(record.Packed) >> 10
	filter := q.merge.filter
	if record.Expiration <= q.view.expiredAt || !q.selects(filter, record.Packed) {
		return cost, true, nil
	}
	if q.current.count == filter.Limit {
		q.finishFilter(false)
		return cost, true, nil
	}
	q.current.count++
	q.current.last = c.posting
	return cost, q.wasYielded(record.Packed, c.posting) || yield(record), nil
}

func (q *Query) selects(filter *wire.Filter, event wire.Packed) bool {
	return filter.Matches(event) && (q.visible == nil || q.visible(event, filter))
}

func (q *Query) finishFilter(complete bool) {
	q.current.complete = complete
	q.reached, q.more = append(q.reached, q.current), q.more || !complete
	q.merge.release()
	q.merge, q.current = nil, reach{}
}

// wasYielded asks the earlier filters again instead of keeping a set, so a
// query's memory does not grow with its answer.
func (q *Query) wasYielded(event wire.Packed, p posting) bool {
	for i, r := range q.reached {
		if (r.complete || r.count > 0 && newestFirst(p, r.last) <= 0) && q.selects(&q.filters[i], event) {
			return true
		}
	}
	return false
}
