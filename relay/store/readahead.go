package store

import (
	"bytes"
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

// wanted is a record to read ahead, and where it goes.
type wanted struct {
	key    homeKey
	record *[]byte
}

// readAhead fetches the records that lie together: in one game, as in a player's inbox,
// or in the kind index, as under a common label. One scan over that stretch does the
// work of many look-ups. What it leaves must be looked up later.
type readAhead struct {
	from   kv.Reader
	into   *recordBuffer
	room   int // bytes that the buffer may hold
	budget int // about the most that it may cost

	cost  int // in entries read
	homes int // that the records lie in, each counted once for each kind
	full  bool
}

// fetch leaves the records sorted by key.
func (r *readAhead) fetch(records []wanted) (err error) {
	slices.SortFunc(records, func(a, b wanted) int { return bytes.Compare(a.key[:], b.key[:]) })
	for ; len(records) > 0 && err == nil; r.homes++ {
		run, prefix, least := records, records[0].key.kindPrefix(), worthAScan
		if length := slices.IndexFunc(run, func(w wanted) bool { return !bytes.HasPrefix(w.key[:], prefix) }); length >= 0 {
			run = run[:length]
		}
		if records = records[len(run):]; prefix[0] == kindSpace {
			least = worthATry
		}
		if len(run) >= least && !r.full && r.cost < r.budget {
			err = r.scan(run)
			r.cost += seekCost
		}
	}
	return err
}

// scan gives up where look-ups would be cheaper, when the buffer is full, and past the budget.
func (r *readAhead) scan(run []wanted) error {
	first, credit := &run[0].key, seekCost
	return r.from.Scan(kv.Range{Prefix: first.kindPrefix(), From: first[:]}, func(key, value []byte) bool {
		cost := 1 + len(value)>>10 // a large record is dear to pass, and anyone can put one in the way
		r.cost, credit = r.cost+cost, credit-cost
		if bytes.Equal(key, run[0].key[:]) {
			if r.full = r.into.kept+len(value) > r.room; r.full {
				return false
			}
			*run[0].record, run = r.into.keep(value), run[1:]
			credit = min(credit+cost+lookUpCost, seekCost)
		}
		return len(run) > 0 && credit > 0 && r.cost < r.budget
	})
}

// recordBuffer holds copies of records, many to an allocation.
type recordBuffer struct {
	block []byte // backs the latest
	kept  int    // bytes
}

// keep copies a record. A full block is left to the records in it, not copied into a larger one.
func (b *recordBuffer) keep(record []byte) []byte {
	if cap(b.block)-len(b.block) < len(record) {
		b.block = make([]byte, 0, max(min(4*cap(b.block), pageBytes), len(record), 2<<10))
	}
	b.kept += len(record)
	b.block = append(b.block, record...)
	// Clipped, so that a damaged length cannot reach into the next record.
	return slices.Clip(b.block[len(b.block)-len(record):])
}

// reset ends the loan of all copies.
func (b *recordBuffer) reset() { b.block, b.kept = b.block[:0], 0 }
