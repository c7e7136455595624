package games

import (
	"slices"
	"time"

	"gamerelay/protocol/nipgm"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// maxAwaitedGames bounds the look-ups for one filter. A client that opens a game names one.
const maxAwaitedGames = 16

// AwaitsFirstHead reports whether the filter asks, by #d or #e, for the head of a running
// game that has none and whose start was received after since. Other filters cost no look-up.
func AwaitsFirstHead(view *store.View, filter *wire.Filter, since time.Time) (bool, error) {
	if !slices.Contains(filter.Kinds, nipgm.KindHead) || filter.IDs != nil {
		return false, nil
	}
	named := filter.Tag("d")
	if named == nil {
		named = filter.Tag("e")
	}
	for _, text := range named[:min(len(named), maxAwaitedGames)] {
		id, ok := wire.ParseID(text)
		if !ok {
			continue
		}
		start, err := headlessStart(view, id)
		if err != nil {
			return false, err
		}
		if start.Received.After(since) && (filter.Authors == nil || slices.Contains(filter.Authors, start.Author())) {
			return true, nil
		}
	}
	return false, nil
}

// headlessStart returns the zero Record unless the game is running and has no head.
func headlessStart(view *store.View, id wire.ID) (store.Record, error) {
	if h, err := loadHead(view, id); h.event.isSet() || err != nil {
		return store.Record{}, err
	}
	if running, err := Running(view, id); !running {
		return store.Record{}, err
	}
	start, _, err := view.Event(id)
	return start, err
}
