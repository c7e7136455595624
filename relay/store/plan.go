package store

import (
	"encoding/binary"
	"slices"

	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// plan is how one filter will be answered: the events with its ids, or else the merged lists.
type plan struct {
	lists       []list
	oldestFirst bool
	cost        int // of choosing
}

// What opening a list and looking up a record cost, counted in entries read.
const seekCost, lookUpCost = 16, 8

// plan picks the index that holds the fewest candidates. Every index is divided
// by kind, so the kind index is chosen only when there is no other.
func (v *View) plan(f *wire.Filter) (plan, error) {
	p := plan{oldestFirst: v.wantsGameLog(f)}
	if f.IDs != nil {
		return p, nil
	}
	conditions := slices.DeleteFunc(f.Conditions(), func(c wire.Condition) bool {
		return c.Field == wire.FieldKinds || p.oldestFirst && c.Field != "e" // only threads have that order
	})
	if len(conditions) == 0 {
		p.lists = []list{{space: kindSpace}}
		return p, nil
	}
	choices := make([][]list, len(conditions))
	for i, condition := range conditions {
		for _, term := range condition.Terms {
			choices[i] = append(choices[i], listFor(condition.Field, term))
		}
	}
	var err error
	p.lists, p.cost, err = v.smallest(choices, f)
	return p, err
}

func (v *View) wantsGameLog(f *wire.Filter) bool {
	notLog := func(kind int) bool { return !v.store.options.IsGameLog(kind) }
	return f.Limit == wire.NoLimit && f.Tag("e") != nil && len(f.Kinds) > 0 && !slices.ContainsFunc(f.Kinds, notLog)
}

// smallest counts the choices' entries up to growing ceilings, so that counting
// costs little beside reading the winner. If all are large, the first stands.
func (v *View) smallest(choices [][]list, f *wire.Filter) (_ []list, cost int, _ error) {
	ceilings := []int{64, 1024, 16384}
	if f.Limit != wire.NoLimit {
		ceilings = ceilings[:2] // a limit usually ends the scan early anyway
	}
	for round := 0; round < len(ceilings) && len(choices) > 1; round++ {
		for _, lists := range choices {
			cost += ceilings[round]
			if small, err := v.costsLessThan(ceilings[round], lists, f); small || err != nil {
				return lists, cost, err
			}
		}
	}
	return choices[0], cost, nil
}

func (v *View) costsLessThan(budget int, lists []list, f *wire.Filter) (bool, error) {
	budget -= seekCost * len(lists)
	for i := 0; i < len(lists) && budget > 0; i++ {
		kinds, err := v.kindsIn(lists[i], f)
		if err != nil {
			return false, err
		}
		for _, kind := range kinds {
			c := newCursor(lists[i], kind, f, true)
			err := c.scan(v, func(posting, []byte) bool {
				budget--
				return budget > 0
			})
			if c.release(); err != nil || budget <= 0 {
				return false, err
			}
		}
	}
	return budget > 0, nil
}

// kindsIn returns the kinds worth opening in a list: the filter's if they are
// few, else those that the list really has, found by leaping from one to the next.
func (v *View) kindsIn(l list, f *wire.Filter) ([]int, error) {
	if f.Kinds != nil && len(f.Kinds) <= 4 {
		return slices.DeleteFunc(slices.Clone(f.Kinds), wire.IsEphemeral), nil
	}
	var kinds []int
	prefix := l.appendPrefix(nil)
	for from := 0; from <= 0xffff; from++ {
		if f.Kinds != nil {
			at, _ := slices.BinarySearch(f.Kinds, from)
			if at == len(f.Kinds) {
				break
			}
			from = f.Kinds[at]
		}
		found := false
		err := v.Scan(kv.Range{Prefix: prefix, From: l.kindPrefix(from)}, func(key, _ []byte) bool {
			from, found = int(binary.BigEndian.Uint16(key[len(prefix):])), true
			return false
		})
		if !found {
			return kinds, err
		}
		if f.HasKind(from) {
			kinds = append(kinds, from)
		}
	}
	return kinds, nil
}
