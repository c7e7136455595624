package gamelog

import (
	"math"

	"gamerelay/protocol/nipgm"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// The bounds of Read.
const (
	// MaxBytes bounds a log's Size, but for its start and its head.
	MaxBytes = 64 << 20
	// MaxUncitedBytes bounds one author's messages that no delta cites.
	MaxUncitedBytes = 16 << 20
	// scanSteps bounds one pass over an index, to about 250,000 small events.
	scanSteps = 64
)

// Read returns a game's log, or ErrNoGame. It keeps at most MaxBytes, and Log.Omitted says if that was too few.
func Read(view *store.View, id wire.ID) (*Log, error) {
	return gather(stored{view, scanSteps}, id, limits{MaxBytes, MaxUncitedBytes})
}

// ReadWhole is Read without its bounds, for the operator's own use.
func ReadWhole(view *store.View, id wire.ID) (*Log, error) {
	return gather(stored{view, math.MaxInt}, id, unlimited)
}

var unlimited = limits{math.MaxInt, math.MaxInt}

type stored struct {
	view  *store.View
	steps int
}

func entryOf(record store.Record) Entry { return Entry{record.Packed, record.Received, record.Seq} }

func (s stored) event(id wire.ID) (Entry, bool, error) {
	record, found, err := s.view.Event(id)
	return entryOf(record), found, err
}

func (s stored) head(gm wire.Key, game wire.ID) (Entry, error) {
	record, _, err := s.view.Current(wire.Address{Kind: nipgm.KindHead, Author: gm, D: game.String()})
	return entryOf(record), err
}

// each reads the game's own index. If strangers have swamped that, it asks again
// with a limit, which lets the store go by the authors instead.
func (s stored) each(filter wire.Filter, visit func(Entry) bool) (whole bool, err error) {
	wanted := true
	for _, filter.Limit = range []int{wire.NoLimit, math.MaxInt32} {
		query := s.view.Query([]wire.Filter{filter}, nil)
		for step := 0; step < s.steps && !query.Done(); step++ {
			err := query.Step(func(record store.Record) bool {
				wanted = visit(entryOf(record))
				return wanted
			})
			if err != nil || !wanted {
				return false, err
			}
		}
		if query.Done() {
			return true, nil
		}
	}
	return false, nil
}
