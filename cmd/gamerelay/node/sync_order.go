package node

import (
	"math"

	"gamerelay/policies"
	"gamerelay/protocol/nipgm"
	"gamerelay/protocol/sashite"
	"gamerelay/relay/mirror"
	"gamerelay/relay/wire"
	"gamerelay/relay/wire/tag"
)

// The stages of a round, and of a game's close.
const (
	stageMessage = iota
	stageDelta
	stagePrivate
	stageEnd
	stageSummary
)

// placeInGame orders a game's events of one second by seq. A move's seq is that of
// the delta that cites it, or one less, and a sealed move shows none: each goes ahead of its delta.
func placeInGame(event *wire.Event) (place mirror.Place) {
	game, ok := policies.GameOf(&event.Event)
	if !ok {
		game, _ = nipgm.Root(&event.Event)
	}
	if place.Game, ok = wire.ParseID(game); !ok {
		return mirror.Place{}
	}
	switch event.Kind {
	case nipgm.KindMessage:
		place.Stage = stageMessage
		if move, err := nipgm.ParseMove([]byte(event.Content)); err == nil {
			place.Seq = move.Seq
		}
	case nipgm.KindState:
		place.Seq, place.Stage = placeState(event)
	case sashite.KindPly:
		place.Seq, _ = tag.Decimal(tag.First(event.Tags, "step"))
	default:
		place.Seq, place.Stage = math.MaxInt64, stageSummary
	}
	return place
}

func placeState(event *wire.Event) (seq int64, stage uint8) {
	state, err := nipgm.ParseState(&event.Event)
	switch {
	case err != nil || state.Phase == nipgm.PhaseEnd || state.Phase == nipgm.PhaseAbort:
		return math.MaxInt64, stageEnd
	case state.Phase == nipgm.PhaseDelta:
		return state.Seq, stageDelta
	}
	return state.Seq, stagePrivate
}
