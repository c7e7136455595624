package mirror

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"gamerelay/relay/client"
	"gamerelay/relay/wire"
)

const (
	pageEvents = 500
	// secondEvents is the limit under which a single second is asked for.
	secondEvents = 100_000
	listValues   = 200 // in a filter that a sync makes up
)

// pager reads all that a filter matches from a relay that cuts its answers at an
// unknown length. It goes back in time, and asks for each page's oldest second again.
// A page that holds only one second cannot be continued that way, so that second is
// asked for afterwards, in narrower and narrower parts.
type pager struct {
	*session
	filter   wire.Filter
	arrivals *spool
	seen     idSet
	// longest is the length of the longest answer, so the relay's cap is no lower.
	longest int
	// probed is the longest answer for which the relay has been asked to do better.
	probed int
	// doubts is the answers that cannot be narrowed further and may have been cut.
	doubts []page
}

// page is the outline of one answer.
type page struct {
	asked          wire.Filter
	count          int
	oldest, newest int64
	hints          []string
	kinds          map[int]bool
	authors        map[wire.Key]bool
}

// walk returns the ids of the other relay's matches, and spools the events if they are wanted.
func (s *session) walk(ctx context.Context, filter wire.Filter, arrivals *spool) (idSet, error) {
	s.enter(Fetching)
	p := &pager{session: s, filter: filter, arrivals: arrivals, seen: idSet{}}
	arrivals.reset()
	var crowded []page
	for until := filter.Until; until >= filter.Since; {
		got, err := p.read(ctx, limited(during(filter, filter.Since, until), pageEvents))
		if err != nil {
			return nil, err
		}
		if got.count == 0 || slices.Contains(got.hints, "finish") {
			break
		}
		if until = got.oldest; got.oldest == got.newest {
			got.kinds, got.authors = nil, nil
			crowded = append(crowded, got)
			until--
		}
	}
	for _, got := range crowded {
		if !p.mayBeCut(got) {
			continue
		}
		if err := p.drain(ctx, limited(during(filter, got.oldest, got.oldest), secondEvents)); err != nil {
			return nil, err
		}
	}
	if at := slices.IndexFunc(p.doubts, p.wasCut); at >= 0 {
		s.fallShort(fmt.Errorf("the other relay cuts its answers at %d events, and at least as many of one kind are dated %d; "+
			"some may be missing, so sync them with a narrower filter", p.doubts[at].count, p.doubts[at].oldest))
	}
	return p.seen, nil
}

func (p *pager) mayBeCut(got page) bool {
	return slices.Contains(got.hints, "more") ||
		got.count > 0 && got.count >= min(p.longest, got.asked.Limit) && !slices.Contains(got.hints, "finish")
}

// wasCut tells an answer that reached the relay's cap from one that holds all the relay has.
func (p *pager) wasCut(got page) bool {
	return p.mayBeCut(got) &&
		(slices.Contains(got.hints, "more") || len(p.seen) > got.count || got.count == p.info.Limitation.MaxLimit)
}

// drain reads all matches of a filter for one second.
func (p *pager) drain(ctx context.Context, filter wire.Filter) error {
	got, err := p.read(ctx, filter)
	if err == nil && p.mayBeCut(got) && p.probed < got.count {
		// A longer answer to a wider question clears this one.
		p.probed = got.count
		_, err = p.read(ctx, limited(p.filter, got.count+1))
	}
	if err != nil || !p.mayBeCut(got) {
		return err
	}
	parts, exact := p.narrow(got)
	if !exact {
		got.kinds, got.authors = nil, nil
		p.doubts = append(p.doubts, got)
	}
	for _, part := range parts {
		if err := p.drain(ctx, part); err != nil {
			return err
		}
	}
	return nil
}

// narrow divides the answer's filter. The parts are exact if together they match all that is wanted of it.
func (p *pager) narrow(got page) (parts []wire.Filter, exact bool) {
	part := got.asked
	byKinds := func(kinds []int, each int) {
		for part.Kinds = range slices.Chunk(kinds, each) {
			parts = append(parts, part)
		}
	}
	byAuthors := func(authors []wire.Key, each int) {
		for part.Authors = range slices.Chunk(authors, each) {
			parts = append(parts, part)
		}
	}
	switch kinds, authors := part.Kinds, part.Authors; {
	case kinds == nil:
		for kind := range 1 << 16 {
			if got.kinds[kind] || p.Admits(kind) && !p.leavesOut(kind) {
				kinds = append(kinds, kind)
			}
		}
		byKinds(kinds, listValues)
	case len(kinds) > 1:
		byKinds(kinds, (len(kinds)+1)/2)
	case len(authors) > 1:
		byAuthors(authors, (len(authors)+1)/2)
	case authors == nil:
		byAuthors(slices.Collect(maps.Keys(got.authors)), listValues)
		return parts, false
	}
	return parts, parts != nil
}

func (p *pager) read(ctx context.Context, filter wire.Filter) (got page, err error) {
	if most := p.info.Limitation.MaxLimit; most > 0 {
		filter.Limit = min(filter.Limit, most) // some relays refuse a higher one
	}
	err = p.slowDown(ctx, func() (_ bool, err error) {
		got = page{asked: filter, oldest: wire.MaxTime, kinds: map[int]bool{}, authors: map[wire.Key]bool{}}
		got.hints, err = p.peer.query(filter, max(filter.Limit, p.MaxEvents), func(text []byte) error { return p.take(text, &got) })
		return false, err
	})
	if err == nil && got.count > 0 && got.oldest > got.newest {
		err = errors.New("the other relay ignores since and until, so it cannot be read page by page")
	}
	p.longest = max(p.longest, got.count)
	p.tell()
	return got, err
}

// take notes one event of a page. A malformed one has its place in the page like any other.
func (p *pager) take(text []byte, got *page) error {
	p.status.Fetched++
	got.count++
	event, fault := wire.DecodeEvent(text, p.MaxTags)
	var claim struct {
		CreatedAt int64 `json:"created_at"`
	}
	if fault == nil {
		claim.CreatedAt = event.Packed.CreatedAt()
		got.kinds[event.Kind], got.authors[event.Packed.Author()] = true, true
	} else if json.Unmarshal(text, &claim) != nil {
		claim.CreatedAt = -1
	}
	if at := claim.CreatedAt; got.asked.Since <= at && at <= got.asked.Until {
		got.oldest, got.newest = min(got.oldest, at), max(got.newest, at)
	}
	id, _ := wire.ParseID(string(client.EventID(text)))
	if p.seen.has(id) {
		return nil
	}
	if p.seen.add(id); len(p.seen) > p.MaxEvents || p.arrivals.size >= p.SpoolBytes {
		return overfull(min(got.oldest, got.asked.Until))
	}
	if !p.Down {
		return nil
	}
	return p.keep(&p.filter, event, fault, p.arrivals)
}
