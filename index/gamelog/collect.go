package gamelog

import (
	"gamerelay/protocol/nipgm"
	"gamerelay/relay/wire"
)

// Collect returns a game's log from entries in any order, which may hold repeats, forgeries and other
// games. It uses only what genuine accepts, and asks it only about events that could belong to the
// game, possibly more than once. The error is ErrNoGame.
func Collect(entries []Entry, id wire.ID, genuine func(wire.Packed) bool) (*Log, error) {
	list := listed{entries, genuine, make(map[wire.ID][]int, len(entries))}
	for i, entry := range entries {
		list.byID[entry.Event.ID()] = append(list.byID[entry.Event.ID()], i)
	}
	return gather(list, id, unlimited)
}

type listed struct {
	entries []Entry
	genuine func(wire.Packed) bool
	byID    map[wire.ID][]int // a forgery can claim the id of a real event
}

func (l listed) event(id wire.ID) (Entry, bool, error) {
	for _, i := range l.byID[id] {
		if l.genuine(l.entries[i].Event) {
			return l.entries[i], true, nil
		}
	}
	return Entry{}, false, nil
}

func (l listed) head(gm wire.Key, game wire.ID) (head Entry, err error) {
	filter := wire.Everything()
	filter.Kinds, filter.Authors = []int{nipgm.KindHead}, []wire.Key{gm}
	filter.Tags = []wire.TagFilter{{Name: "d", Values: []string{game.String()}}}
	_, err = l.each(filter, func(entry Entry) bool {
		if head.Event == nil || entry.Event.CreatedAt() > head.Event.CreatedAt() {
			head = entry
		}
		return true
	})
	return head, err
}

func (l listed) each(filter wire.Filter, visit func(Entry) bool) (bool, error) {
	for _, entry := range l.entries {
		if filter.Matches(entry.Event) && l.genuine(entry.Event) && !visit(entry) {
			return false, nil
		}
	}
	return true, nil
}
