package games

import (
	"bytes"
	"fmt"
	"slices"

	"gamerelay/index/fields"
	"gamerelay/index/hotkeys"
	"gamerelay/index/paging"
	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// reading is one request's access to the store. It charges all that it reads to the budget.
type reading struct {
	view   *store.View
	hot    hotkeys.Reader
	budget paging.Budget
}

func newReading(view *store.View) (*reading, error) {
	hot, err := hotkeys.Of[*Projection](view).Open(view)
	return &reading{view: view, hot: hot}, err
}

// Get implements kv.Reader, for the records of games and lobbies.
func (r *reading) Get(key []byte) ([]byte, error) {
	value, err := r.hot.Get(key)
	r.budget.Read(len(value))
	return value, err
}

// Scan implements kv.Reader.
func (r *reading) Scan(keys kv.Range, visit func(key, value []byte) bool) error {
	return r.view.Scan(keys, func(key, value []byte) bool {
		r.budget.Read(len(value))
		return visit(key, value)
	})
}

// event returns nil for the zero eventRef.
func (r *reading) event(ref eventRef) (wire.Packed, error) {
	if ref.copy != nil || !ref.isSet() {
		return ref.copy, nil
	}
	record, held, err := r.view.Event(ref.id)
	if err == nil && !held {
		err = fmt.Errorf("the game index names event %s, which is missing", ref.id)
	}
	r.budget.Read(len(record.Packed))
	return record.Packed, err
}

// row is one key of a list: prefix | position → terms | subject
type row struct{ prefix, position, subject []byte }

// list is the rows under some prefixes, merged by position. An item's position
// never changes, which is why a walk neither repeats nor skips one.
type list struct {
	scope        paging.Scope
	prefixes     [][]byte
	positionSize int
	conditions   conditions
}

// These keep one round of reading well within the budget.
const (
	maxWindow      = 2048
	maxWindowBytes = 1 << 20
)

// walk returns a page of the items that load makes of the rows. It gives nil for a row to be left out.
func walk[T any](view *store.View, l list, request paging.Request, load func(*reading, row) (*T, error)) (page paging.Page[T], err error) {
	r, err := newReading(view)
	if err != nil {
		return page, err
	}
	after, err := l.scope.Open(request.Cursor)
	if err != nil {
		return page, err
	}
	if after != nil && len(after) != l.positionSize {
		return page, paging.ErrBadCursor
	}
	for size := request.Size() + 1; !r.budget.Spent(); size *= 2 {
		rows, end, err := l.window(r, after, size)
		if err != nil {
			return page, err
		}
		page.Items = slices.Grow(page.Items, min(len(rows), request.Size()-len(page.Items)))
		for _, row := range rows {
			item, err := load(r, row)
			if err != nil {
				return page, err
			}
			if item != nil && len(page.Items) == request.Size() {
				page.Next = l.scope.Seal(after)
				return page, nil
			}
			if item != nil {
				page.Items = append(page.Items, *item)
			}
			if after = row.position; r.budget.Spent() {
				end = after
				break
			}
		}
		if after = end; end == nil {
			return page, nil
		}
		size = min(size, maxWindow)
	}
	page.Next = l.scope.Seal(after)
	return page, nil
}

// window returns, in order, all rows that meet the conditions from after to end.
// It stops at about size of them. A nil end is the end of the list.
func (l list) window(keys kv.Reader, after []byte, size int) (rows []row, end []byte, err error) {
	for _, prefix := range l.prefixes {
		scanned, found, held := 0, 0, 0
		err := keys.Scan(kv.Range{Prefix: prefix, From: slices.Concat(prefix, after, []byte{0})}, func(key, value []byte) bool {
			position := key[len(prefix):]
			if end != nil && bytes.Compare(position, end) > 0 {
				return false
			}
			if subject := fields.Reader(value); l.conditions.metBy(subject.Bytes()) {
				kept := slices.Concat(position, []byte(subject))
				rows, found = append(rows, row{prefix, kept[:len(position)], kept[len(position):]}), found+1
				held += len(kept)
			}
			if scanned++; found < size && scanned < maxWindow && held < maxWindowBytes {
				return true
			}
			end = slices.Clone(position)
			return false
		})
		if err != nil {
			return nil, nil, err
		}
	}
	rows = slices.DeleteFunc(rows, func(r row) bool { return end != nil && bytes.Compare(r.position, end) > 0 })
	slices.SortFunc(rows, func(a, b row) int { return bytes.Compare(a.position, b.position) })
	return rows, end, nil
}

func scopeOf(name string, c conditions) paging.Scope {
	return paging.Scope(appendTerms([]byte(name), c...))
}
