package web

import (
	"cmp"
	"encoding/json/jsontext"
	"math"
	"slices"
	"strconv"

	"gamerelay/index/games"
	"gamerelay/protocol/nipgm"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// The bounds of one stretch of a timeline.
const (
	maxRounds        = 20
	maxMovesInRound  = 8
	maxStatesScanned = 2000
	maxTimelineBytes = 2 << 20
)

// timeline is some of a game's rounds, the latest first.
type timeline struct {
	Rounds []round
	// Earlier and Latest link to other stretches. Latest is empty in the latest one.
	Earlier, Latest string
}

// round is a delta in words.
type round struct {
	Seq           int64
	When          moment
	Moves         []move
	MoreMoves     int
	System, Patch string
}

type move struct {
	By         *person // nil if the move is not at hand
	Type, Data string
	IsSealed   bool
}

// delta is a GM's word on one round.
type delta struct {
	event *wire.Event
	state nipgm.State
}

// deltaOf returns ok only for a delta that the game's own GM signed for it.
func deltaOf(event *wire.Event, held games.Game) (d delta, ok bool) {
	state, err := nipgm.ParseState(&event.Event)
	ok = err == nil && state.Phase == nipgm.PhaseDelta && state.GameID == held.ID.String() && event.Packed.Author() == held.GM
	return delta{event, state}, ok
}

func (v *visit) timeline(held games.Game) (t timeline, err error) {
	before, err := v.numberParameter("before", math.MaxInt64)
	if err != nil {
		return t, err
	}
	until, err := v.numberParameter("until", wire.MaxTime)
	if err != nil {
		return t, err
	}
	deltas, more, err := v.latestDeltas(held, before, min(until, wire.MaxTime))
	if err != nil {
		return t, err
	}
	if before != math.MaxInt64 {
		t.Latest = v.link("before", "", "until", "", "audit", "")
	}
	if more && len(deltas) > 0 {
		last := deltas[len(deltas)-1]
		t.Earlier = v.link("before", strconv.FormatInt(last.state.Seq, 10), "until", strconv.FormatInt(last.event.Packed.CreatedAt(), 10), "audit", "")
	}
	budget := maxTimelineBytes
	t.Rounds = each(deltas, func(d delta) round {
		return v.round(d, held, func(id wire.ID) *wire.Event { return v.storedMove(id, &budget) })
	})
	return t, nil
}

// latestDeltas returns the highest deltas below a seq. The store orders them by
// time, which cannot tell the rounds of one second apart, so it reads whole seconds.
func (v *visit) latestDeltas(held games.Game, before, until int64) (deltas []delta, more bool, err error) {
	filter := eventsOf(held, maxStatesScanned, nipgm.KindState)
	filter.Authors, filter.Until = []wire.Key{held.GM}, until
	scanned, size := 0, 0
	err = v.view.Each(filter, func(record store.Record) bool {
		if more = len(deltas) >= maxRounds && record.CreatedAt() < deltas[len(deltas)-1].event.Packed.CreatedAt(); more {
			return false
		}
		if d, ok := deltaOf(slices.Clone(record.Packed).Unpack(), held); ok && d.state.Seq < before {
			deltas = append(deltas, d)
		}
		scanned, size = scanned+1, size+len(record.Packed)
		more = scanned == maxStatesScanned || size > maxTimelineBytes
		return !more
	})
	slices.SortStableFunc(deltas, func(a, b delta) int { return cmp.Compare(b.state.Seq, a.state.Seq) })
	return deltas[:min(len(deltas), maxRounds)], more || len(deltas) > maxRounds, err
}

// storedMove returns nil for an event that is not held, or once the budget of bytes is spent.
func (v *visit) storedMove(id wire.ID, budget *int) *wire.Event {
	if *budget <= 0 {
		return nil
	}
	record, found, err := v.view.Event(id)
	if v.err = cmp.Or(v.err, err); !found {
		return nil
	}
	*budget -= len(record.Packed)
	return record.Unpack()
}

// play is the text of a nipgm.Play.
type play struct {
	Type jsontext.Value `json:"type"`
	Data jsontext.Value `json:"data"`
}

func (v *visit) round(d delta, held games.Game, find func(wire.ID) *wire.Event) round {
	content := decode[struct {
		Applied []jsontext.Value `json:"applied"`
		Patch   jsontext.Value   `json:"patch"`
		System  jsontext.Value   `json:"system"`
	}](d.event.Content)
	shown := content.Applied[:min(len(content.Applied), maxMovesInRound)]
	return round{
		Seq: d.state.Seq, When: v.moment(d.event.Packed.CreatedAt()), MoreMoves: len(content.Applied) - len(shown),
		System: v.phrase(content.System, held.Players, maxPhraseLength), Patch: v.phrase(content.Patch, held.Players, maxPhraseLength),
		Moves: each(shown, func(citation jsontext.Value) move { return v.move(string(citation), held, find) }),
	}
}

// move prefers what the player signed. Of a sealed move there is only the GM's word, which the audit checks.
func (v *visit) move(citation string, held games.Game, find func(wire.ID) *wire.Event) (m move) {
	played := decode[struct {
		Move *play `json:"move"`
	}](citation).Move
	if id, ok := wire.ParseID(decode[nipgm.Citation](citation).ID); ok {
		if event := find(id); isMessageOf(event, held) {
			m.By = new(v.person(event.Packed.Author()))
			if nipgm.LooksLikeObject(event.Content) {
				played = new(decode[play](event.Content))
			}
			m.IsSealed = played == nil
		}
	}
	if played != nil {
		m.Type, m.Data = v.phrase(played.Type, nil, maxNameLength), v.phrase(played.Data, held.Players, maxPhraseLength)
	}
	return m
}

// isMessageOf keeps a GM from having a page show, by citing it, an event that is not for everyone.
func isMessageOf(event *wire.Event, held games.Game) bool {
	if event == nil || event.Kind != nipgm.KindMessage && event.Kind != nipgm.KindEphemeralMessage {
		return false
	}
	root, _ := nipgm.Root(&event.Event)
	return root == held.ID.String()
}
