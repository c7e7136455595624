package rulesystems

import (
	"fmt"
	"slices"

	"gamerelay/index/hotkeys"
	"gamerelay/index/keyspace"
	"gamerelay/index/paging"
	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// Filter selects the rule systems that match every field that is set.
type Filter struct {
	Publisher *wire.Key
	Digest    string // the module's, in lowercase hex
	ABI       string
	Game      string
}

// terms has the best list to walk first. A publisher's is the only one that strangers cannot lengthen.
func (f Filter) terms() []keyspace.Term {
	var terms []keyspace.Term
	add := func(field byte, value string) {
		if value != "" {
			terms = append(terms, keyspace.TermOf(field, value))
		}
	}
	if f.Publisher != nil {
		add(byPublisher, f.Publisher.String())
	}
	add(byDigest, f.Digest)
	add(byABI, f.ABI)
	add(byGame, f.Game)
	return append(terms, keyspace.TermOf(byNothing, ""))
}

// List returns a page of the rule systems that the filter selects: the newest first, then by id.
func List(view *store.View, filter Filter, request paging.Request, held Held) (page paging.Page[RuleSystem], err error) {
	terms := filter.terms()
	scope := paging.Scope(fmt.Sprintf("rule systems %x", terms))
	from, err := scope.Open(request.Cursor)
	if err != nil {
		return page, err
	}
	if from != nil && len(from) != len(position{}) {
		return page, paging.ErrBadCursor
	}
	found, rest, err := find(view, terms, from, request.Size())
	if err != nil {
		return page, err
	}
	hot, err := hotkeys.Of[*Projection](view).Open(view)
	if err != nil {
		return page, err
	}
	budget := request.Budget()
	page.Items = make([]RuleSystem, 0, len(found))
	for _, e := range found {
		if budget.Spent() {
			rest = e.at[:]
			break
		}
		system, err := e.load(view, hot, held)
		if err != nil {
			return page, err
		}
		budget.Read(len(system.Event))
		page.Items = append(page.Items, system)
	}
	if rest != nil {
		page.Next = scope.Seal(rest)
	}
	return page, nil
}

// entry is one rule system in a list.
type entry struct {
	at      position
	summary []byte // empty if the event is too long to be kept there
}

func (e entry) load(view *store.View, hot hotkeys.Reader, held Held) (RuleSystem, error) {
	if len(e.summary) > 0 {
		system := readSummary(e.summary)
		err := system.complete(hot.Get, held)
		return system, err
	}
	system, found, err := Get(view, e.at.id(), held)
	if err == nil && !found {
		err = fmt.Errorf("the list of rule systems names %s, which is missing", e.at.id())
	}
	return system, err
}

// find returns up to limit entries that have all the terms, and the position to go on from, if any.
func find(keys kv.Reader, terms []keyspace.Term, from []byte, limit int) (found []entry, rest []byte, err error) {
	var budget paging.Budget
	prefix := listKey(terms[0], nil)
	err = keys.Scan(kv.Range{Prefix: prefix, From: listKey(terms[0], from)}, func(key, value []byte) bool {
		matches := keyspace.HasTerms(value[:termsSize], terms)
		if budget.Spent() || matches && len(found) == limit {
			rest = slices.Clone(key[len(prefix):])
			return false
		}
		budget.Read(len(value))
		if matches {
			found = append(found, entry{position(key[len(prefix):]), slices.Clone(value[termsSize:])})
		}
		return true
	})
	return found, rest, err
}
