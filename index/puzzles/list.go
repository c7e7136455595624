package puzzles

import (
	"slices"

	"gamerelay/index/paging"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// List returns a page of the puzzles that the filter selects, newest verdict first.
//
// A further, backdated or deleted verdict moves a puzzle in that order, perhaps
// across the cursor. So a walk keeps the order that held at its first page: it
// lists each puzzle that was selected then and still is, once, as it is now.
func List(view *store.View, filter Filter, request paging.Request) (paging.Page[Puzzle], error) {
	s, err := newSelection(view, filter)
	if err != nil {
		return paging.Page[Puzzle]{}, err
	}
	return s.list(request)
}

// walk is one page's part of going through a list. Its cursor is | began | after |.
type walk struct {
	*selection
	began moment
	after position
	// retired holds the first position that a puzzle had at the start, among standings that have ended since.
	retired map[wire.ID]position
}

func (s *selection) list(request paging.Request) (page paging.Page[Puzzle], err error) {
	scope := s.scope("puzzles")
	w, err := s.resume(scope, request.Cursor)
	if err != nil {
		return page, err
	}
	w.budget = request.Budget()
	page.Items, err = w.collect(request.Size())
	if w.after != endOfList {
		page.Next = scope.Seal(append(w.began.encode(), w.after[:]...))
	}
	return page, err
}

func (s *selection) resume(scope paging.Scope, cursor paging.Cursor) (*walk, error) {
	place, err := scope.Open(cursor)
	if err != nil {
		return nil, err
	}
	now, err := s.now()
	w := &walk{selection: s, began: now}
	if err != nil || place == nil {
		return w, err
	}
	if len(place) != momentSize+len(position{}) {
		return nil, paging.ErrBadCursor
	}
	w.after = position(place[momentSize:])
	if w.began, err = now.recall(place); err != nil || w.began == now {
		return w, err
	}
	return w, w.loadRetired()
}

func (w *walk) loadRetired() error {
	w.retired = map[wire.ID]position{}
	for _, validator := range w.validators {
		err := w.scanLog(retiredTable, validator, w.began.change, func(_ uint64, p profile) bool {
			first, known := w.retired[p.position.id()]
			if w.placedAtStart(p) && (!known || comparePositions(p.position, first) < 0) {
				w.retired[p.position.id()] = p.position
			}
			return !w.budget.Spent()
		})
		if err != nil {
			return err
		}
	}
	if w.budget.Spent() {
		return paging.ErrVoided // the list is no longer the one that the walk began
	}
	return nil
}

func (w *walk) placedAtStart(p profile) bool { return p.began <= w.began.change && w.matches(p) }

// maxWindow keeps one round of reading well within the budget.
const maxWindow = 2048

// collect advances the walk by up to limit puzzles, and by at least one position.
func (w *walk) collect(limit int) ([]Puzzle, error) {
	var puzzles []Puzzle
	for size := limit + 1; ; size = min(2*size, maxWindow) {
		window, err := w.nextWindow(w.after, size)
		if err != nil {
			return nil, err
		}
		for _, at := range w.retired {
			if comparePositions(at, w.after) > 0 {
				window.positions = append(window.positions, at)
			}
		}
		for _, at := range window.inOrder() {
			standings, selected, err := w.standings(at.id())
			if err != nil {
				return nil, err
			}
			if selected && w.listsAt(at, standings) {
				if len(puzzles) == limit {
					return puzzles, nil
				}
				puzzle, err := w.puzzle(standings)
				if err != nil {
					return nil, err
				}
				puzzles = append(puzzles, puzzle)
			}
			if w.after = at; w.budget.Spent() {
				return puzzles, nil
			}
		}
		if w.after = window.end; w.after == endOfList {
			return puzzles, nil
		}
	}
}

// listsAt reports whether this is the first position that the puzzle had when the walk began.
func (w *walk) listsAt(at position, standings []standing) bool {
	first, found := w.retired[at.id()]
	i := slices.IndexFunc(standings, func(s standing) bool { return w.placedAtStart(s.profile) })
	if i >= 0 && (!found || comparePositions(standings[i].position, first) < 0) {
		first = standings[i].position
	}
	return first == at
}
