package puzzles

import (
	"cmp"
	"slices"

	"gamerelay/index/paging"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// The values of Change.Change.
const (
	Added   = "added"
	Removed = "removed"
)

// Change tells a mirror what to do about one puzzle. Both kinds are idempotent:
// Added replaces any copy, and Removed may name a puzzle that the mirror never had.
type Change struct {
	Change      string        `json:"change" enum:"added,removed"`
	ID          wire.ID       `json:"id" doc:"The composition's id."`
	Composition wire.Packed   `json:"composition,omitzero"`
	Validations []wire.Packed `json:"validations,omitzero"`
	// Cursor resumes the feed after this change.
	Cursor paging.Cursor `json:"-"`
}

// ChangePage is a stretch of the feed of changes.
type ChangePage struct {
	Items []Change      `json:"items"`
	Next  paging.Cursor `json:"next_cursor" doc:"Where to go on from, now or later. Never null."`
	More  bool          `json:"more" doc:"False once the feed has caught up."`
}

// Changes returns, in commit order, the puzzles that have entered, left or changed
// within the filter's selection since the cursor, each as it stands now. Applying
// every page, from no cursor until More is false, gives exactly what List selects.
func Changes(view *store.View, filter Filter, request paging.Request) (ChangePage, error) {
	s, err := newSelection(view, filter)
	if err != nil {
		return ChangePage{}, err
	}
	now, err := s.now()
	if err != nil {
		return ChangePage{}, err
	}
	f := feed{selection: s, scope: s.scope("changes"), at: moment{log: now.log}}
	place, err := f.scope.Open(request.Cursor)
	if err != nil || place != nil && len(place) != momentSize {
		return ChangePage{}, paging.ErrBadCursor
	}
	if place != nil {
		if f.at, err = now.recall(place); err != nil {
			return ChangePage{}, err
		}
	}
	var changes []Change
	if f.at != now {
		changes, err = f.advance(now.change, request)
	}
	return ChangePage{Items: changes, Next: f.cursor(), More: f.at != now}, err
}

// feed is one page's part of following the log.
type feed struct {
	*selection
	scope paging.Scope
	at    moment
}

func (f *feed) cursor() paging.Cursor { return f.scope.Seal(f.at.encode()) }

// mention is an entry of the log that concerns the selection.
type mention struct {
	change uint64
	id     wire.ID
}

// advance moves the feed towards the last change, by at least one.
func (f *feed) advance(last uint64, request paging.Request) (changes []Change, err error) {
	mentions, end, err := f.mentions(last, request.Size())
	if err != nil {
		return nil, err
	}
	f.budget = request.Budget()
	told := map[wire.ID]bool{}
	for _, m := range mentions {
		if m.change > end {
			break
		}
		if told[m.id] {
			continue
		}
		if len(changes) == request.Size() || f.budget.Spent() {
			end = m.change - 1
			break
		}
		f.at.change, told[m.id] = m.change, true
		change, err := f.change(m.id)
		if err != nil {
			return nil, err
		}
		changes = append(changes, change)
	}
	f.at.change = end
	return changes, nil
}

// mentions merges the validators' logs. The result is complete only up to end.
func (f *feed) mentions(last uint64, limit int) (mentions []mention, end uint64, err error) {
	end = last
	for _, validator := range f.validators {
		found := 0
		err := f.scanLog(changeTable, validator, f.at.change, func(change uint64, p profile) bool {
			if f.matches(p) {
				mentions = append(mentions, mention{change, p.position.id()})
				found++
			}
			if found == limit || f.budget.Spent() {
				end = min(end, change)
			}
			return change < end
		})
		if err != nil {
			return nil, 0, err
		}
	}
	slices.SortFunc(mentions, func(a, b mention) int { return cmp.Compare(a.change, b.change) })
	return mentions, end, nil
}

func (f *feed) change(id wire.ID) (Change, error) {
	standings, selected, err := f.standings(id)
	if !selected {
		return Change{Change: Removed, ID: id, Cursor: f.cursor()}, err
	}
	puzzle, err := f.puzzle(standings)
	return Change{Added, id, puzzle.Composition, puzzle.Validations, f.cursor()}, err
}
