package puzzles_test

import (
	"errors"
	"maps"
	"testing"
	"time"

	"gamerelay/bench/traffic"
	"gamerelay/index/paging"
	"gamerelay/index/puzzles"
	"gamerelay/relay/store"
)

// mirror is an indexer's copy: the verdicts of each puzzle by id.
type mirror struct {
	filter  puzzles.Filter
	request paging.Request
	copies  map[string]string
}

func (m *mirror) changes(view *store.View) (puzzles.ChangePage, error) {
	return puzzles.Changes(view, m.filter, m.request)
}

func (m *mirror) pull(w *world) (more bool) {
	page := ask(w, m.changes)
	for _, change := range page.Items {
		if id := change.ID.String(); change.Change == puzzles.Added {
			m.copies[id] = rowOf(change.Composition, change.Validations).verdicts
		} else {
			delete(m.copies, id)
		}
	}
	m.request.Cursor = page.Next
	return page.More
}

func TestMirrorsAgreeWithTheModel(t *testing.T) {
	eachSeed(t, func(t *testing.T, c *chaos) {
		var mirrors []*mirror
		for round := range 7 {
			request := paging.Request{Limit: pick(c, 1, 3, 100), MaxBytes: pick(c, 0, 1)}
			mirrors = append(mirrors, &mirror{c.filter(), request, map[string]string{}})
			c.stir()
			for _, m := range mirrors {
				m.pull(c.world)
				c.step()
			}
			if c.clock.Advance(2 * time.Second); round == 4 {
				c.restart()
			}
			held := c.model()
			for _, m := range mirrors {
				for more := true; more; {
					more = m.pull(c.world)
				}
				want := map[string]string{}
				for _, r := range held.list(m.filter) {
					want[r.id] = r.verdicts
				}
				// A theme's feed says nothing of the verdicts that lack the theme.
				if !maps.EqualFunc(m.copies, want, func(a, b string) bool { return a == b || m.filter.Theme != "" }) {
					t.Fatalf("%+v mirrors\n%v, want\n%v", m.filter, m.copies, want)
				}
			}
		}
	})
}

func TestCursorWorksOnAnotherNodeOnceItHasCaughtUp(t *testing.T) {
	w, behind := newWorld(t, 1), newWorld(t, 2)
	validator := w.Key()
	first, second := w.composition(traffic.CompositionOptions{}), w.composition(traffic.CompositionOptions{})
	verdict, last := w.valid(first, validator, 0), w.valid(second, validator, 0)
	w.Add(first, second, verdict, last)
	behind.Add(first, second, verdict)
	m := mirror{filter: puzzles.Filter{Validators: keysOf(validator)}, copies: map[string]string{}}
	m.pull(w)
	if _, err := try(behind, m.changes); !errors.Is(err, paging.ErrAhead) {
		t.Fatalf("on a node that is behind: %v", err)
	}
	behind.Add(last)
	behind.remove(first)
	if m.pull(behind); len(m.copies) != 1 || m.copies[second.ID] != last.ID {
		t.Fatalf("the mirror holds %v", m.copies)
	}
}
