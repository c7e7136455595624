package web

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/index/games"
	"gamerelay/relay/wire"
)

const (
	// maxRoundBody bounds a delta and its moves together.
	maxRoundBody = 2 << 20
	// maxPostedMoves is as many as the script remembers.
	maxPostedMoves = 200
)

// watchedRound is a round of a casual game, and the table after it.
type watchedRound struct {
	frame
	Round round
	Table table
}

// casualRound renders a delta and its moves that a page has heard on the socket,
// where alone they exist. The answer goes to the sender and nothing is kept, so
// their signatures, which the relay has checked once, are not checked again.
func casualRound(v *visit) (page, error) {
	events, err := v.postedEvents()
	if err != nil {
		return nil, err
	}
	return inView(func(v *visit) (page, error) {
		held, err := v.heldGame()
		if err != nil {
			return nil, err
		}
		d, ok := deltaOf(events[0], *held)
		if !ok {
			return nil, badParameter("first event", "must be a delta that this game's GM signed")
		}
		played := v.round(d, *held, func(id wire.ID) *wire.Event {
			if i := slices.IndexFunc(events, func(e *wire.Event) bool { return e.Packed.ID() == id }); i >= 0 {
				return events[i]
			}
			return nil
		})
		// The page keeps this as it is, so an age would soon be false.
		played.When.Ago = time.Unix(d.event.Packed.CreatedAt(), 0).UTC().Format("15:04 MST")
		return &watchedRound{Round: played, Table: v.table(after(d, *held))}, nil
	})(v)
}

// after returns the game as a delta leaves it.
func after(d delta, held games.Game) games.Game {
	if held.Status != games.Active {
		return held
	}
	held.Awaiting = nil
	tagged := d.state.Players()
	for _, text := range tagged[:min(len(tagged), maxPlayers)] {
		if key, ok := wire.ParseKey(text); ok && !slices.Contains(held.Awaiting, key) {
			held.Awaiting = append(held.Awaiting, key)
			if !slices.Contains(held.Players, key) {
				held.Players = append(held.Players, key)
			}
		}
	}
	if d.state.AllAct {
		held.Awaiting = held.Players
	}
	return held
}

// postedEvents returns at least one event.
func (v *visit) postedEvents() ([]*wire.Event, error) {
	// No form can send this type, so no other site can have its text shown under this one's name.
	if v.request.Header.Get("Content-Type") != "application/json" {
		return nil, badParameter("body", "must be application/json")
	}
	err := http.NewResponseController(v.response).SetReadDeadline(time.Now().Add(transferTimeout))
	if err != nil && !errors.Is(err, http.ErrNotSupported) {
		return nil, err
	}
	body, err := io.ReadAll(http.MaxBytesReader(v.response, v.request.Body, maxRoundBody))
	if err != nil {
		return nil, badParameter("body", "could not be read: "+err.Error())
	}
	var posted []jsontext.Value
	if err := json.Unmarshal(body, &posted); err != nil || len(posted) == 0 {
		return nil, badParameter("body", "must list a delta and then its moves")
	}
	var events []*wire.Event
	for _, text := range posted[:min(len(posted), 1+maxPostedMoves)] {
		event, err := wire.FromNostr(new(decode[nostr.Event](string(text))))
		if err != nil {
			return nil, badParameter("body", "has a broken event: "+err.Error())
		}
		events = append(events, event)
	}
	return events, nil
}
