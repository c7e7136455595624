package puzzles

import (
	"fmt"
	"slices"

	"gamerelay/index/paging"
	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// Validator is a key that has judged compositions, or that is trusted to.
type Validator struct {
	Key       wire.Key `json:"validator"`
	Trusted   bool     `json:"trusted" doc:"Whether the operator trusts this key."`
	Judged    uint64   `json:"judged" doc:"Held compositions on which it has a verdict that counts."`
	Validated uint64   `json:"validated" doc:"Those of them that it found valid."`
}

// Validators returns a page of the trusted keys, even idle ones, and then of all
// others that have judged a held composition. Both parts are in order of key.
func Validators(view *store.View, trusted []wire.Key, request paging.Request) (paging.Page[Validator], error) {
	hot, err := hotOf(view).Open(view)
	if err != nil {
		return paging.Page[Validator]{}, err
	}
	s := &selection{view: view, validators: sortedKeys(trusted)}
	return byValidator(s, key(validatorTable), request, func(validator wire.Key) (Validator, bool, error) {
		t, err := loadTally(hot.Get, validator)
		return Validator{validator, s.trusts(validator), t.judged, t.validated}, true, err
	})
}

func (s *selection) trusts(validator wire.Key) bool {
	_, found := slices.BinarySearchFunc(s.validators, validator, compareKeys)
	return found
}

// byValidator pages through the selection's validators and then the other keys
// that follow the prefix, so that no crowd of strangers buries the trusted ones.
// The cursor is the first key of the next page.
func byValidator[T any](s *selection, prefix []byte, request paging.Request, load func(wire.Key) (T, bool, error)) (page paging.Page[T], err error) {
	scope := s.scope(fmt.Sprintf("validators %x", prefix))
	place, err := scope.Open(request.Cursor)
	if err != nil || place != nil && len(place) != len(wire.Key{}) {
		return page, paging.ErrBadCursor
	}
	queue := slices.Clone(s.validators)
	if place != nil {
		if at := slices.Index(queue, wire.Key(place)); at >= 0 {
			queue, place = queue[at:], nil
		} else {
			queue = nil
		}
	}
	enough := len(queue) + request.Size() + 1
	err = s.view.Scan(kv.Range{Prefix: prefix, From: slices.Concat(prefix, place)}, func(key, _ []byte) bool {
		if validator := wire.Key(key[len(prefix):]); !s.trusts(validator) {
			queue = append(queue, validator)
		}
		return len(queue) < enough
	})
	if err != nil {
		return page, err
	}
	s.budget = request.Budget()
	for _, validator := range queue {
		if len(page.Items) == request.Size() || s.budget.Spent() {
			page.Next = scope.Seal(validator[:])
			break
		}
		item, found, err := load(validator)
		if err != nil {
			return page, err
		}
		if found {
			page.Items = append(page.Items, item)
		}
	}
	return page, nil
}
