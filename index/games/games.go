package games

import (
	"encoding/json/jsontext"
	"slices"

	"gamerelay/index/fields"
	"gamerelay/index/paging"
	"gamerelay/protocol/nipgm"
	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
	"gamerelay/relay/wire/tag"
)

// Status is how a game stands. Of several ends and aborts the earliest decides, by created_at and then id.
type Status string

// The statuses of a game.
const (
	Active  Status = "active"
	Ended   Status = "ended"
	Aborted Status = "aborted"
)

// Statuses returns every status. Their order is part of the on-disk format.
func Statuses() []Status { return []Status{Active, Ended, Aborted} }

// Game is a held start and what its GM has said since.
type Game struct {
	ID        wire.ID        `json:"id"`
	GM        wire.Key       `json:"gm"`
	Game      string         `json:"game" doc:"The game module."`
	Version   string         `json:"version"`
	Lobby     string         `json:"lobby" doc:"The address of its lobby."`
	Listed    bool           `json:"listed" doc:"Whether its lobby is held and public."`
	Players   []wire.Key     `json:"players" doc:"In seat order, then any whom deltas have tagged since."`
	Status    Status         `json:"status" enum:"active,ended,aborted"`
	Seq       int64          `json:"seq" doc:"Of the highest delta; without one, as in a casual game, of the head."`
	Awaiting  []wire.Key     `json:"awaiting" doc:"Who acts next, by the highest delta. Empty without one, and once the game is over."`
	DeltaID   *wire.ID       `json:"delta_id,omitempty" doc:"The highest delta."`
	Result    jsontext.Value `json:"result" doc:"The result in the end's content, or null."`
	StartedAt int64          `json:"started_at"`
	UpdatedAt int64          `json:"updated_at" doc:"The latest created_at of start, highest delta, head and end."`
	Start     wire.Packed    `json:"start"`
	Head      wire.Packed    `json:"head" doc:"Null if none is held."`
	End       wire.Packed    `json:"end" doc:"The end or abort. Null while the game is active."`
}

// Filter selects games. The zero value selects all that are listed.
type Filter struct {
	Game       string
	GM, Player *wire.Key
	Status     Status
}

func (f Filter) list(name string) list {
	all := conditions{}.withKey(byPlayer, f.Player).withKey(byGM, f.GM).withText(byGame, f.Game)
	narrowest, rest := all.split()
	read := gameList{narrowest, f.Status}
	if f.Player != nil {
		read.status = statusForPlayers(f.Status)
	}
	return list{
		scope: scopeOf(name+string(f.Status), all), prefixes: [][]byte{read.prefix()},
		positionSize: numberSize + idSize, conditions: rest,
	}
}

// List returns a page of the games whose lobby is held and public, newest start first.
func List(view *store.View, filter Filter, request paging.Request) (paging.Page[Game], error) {
	return walk(view, filter.list("games"), request, func(r *reading, row row) (*Game, error) {
		e, err := loadEntry(r, wire.ID(row.position[numberSize:]))
		if e == nil || filter.Status != "" && e.status != filter.Status {
			return nil, err
		}
		if listed, err := r.isListed(e); !listed {
			return nil, err
		}
		if e.status == Active {
			if err := e.loadProgress(r); err != nil {
				return nil, err
			}
		}
		return r.game(e, true)
	})
}

// Turns returns a page of the active games that await the player, newest start
// first. Unlisted games are among them, as their deltas are among the player's turn notices.
func Turns(view *store.View, player wire.Key, request paging.Request) (paging.Page[Game], error) {
	return walk(view, Filter{Player: &player, Status: Active}.list("turns"), request, func(r *reading, row row) (*Game, error) {
		id := wire.ID(row.position[numberSize:])
		t, err := loadTurn(r, id)
		if !t.allAct && !slices.Contains(t.awaiting, player) {
			return nil, err
		}
		return r.anyGame(id, t)
	})
}

// Get returns a game, listed or not, or nil if its start is not held.
func Get(view *store.View, id wire.ID) (*Game, error) {
	r, err := newReading(view)
	if err != nil {
		return nil, err
	}
	t, err := loadTurn(r, id)
	if err != nil {
		return nil, err
	}
	return r.anyGame(id, t)
}

// Running reports, in one look-up, whether a game's start is held and no end or abort is.
func Running(keys kv.Reader, id wire.ID) (bool, error) {
	value, err := keys.Get(gameKey(entryPart, id))
	f := fields.Reader(value)
	return value != nil && Statuses()[f.Number()] == Active, err
}

func (r *reading) isListed(e *entry) (bool, error) {
	if e.named {
		return true, nil
	}
	return isPublic(r, e.place)
}

// anyGame returns a game, listed or not, whose turn's key has been read.
func (r *reading) anyGame(id wire.ID, t turn) (*Game, error) {
	e, err := loadEntry(r, id)
	if e == nil {
		return nil, err
	}
	if e.status == Active {
		e.turn = t
		if e.head, err = loadHead(r, id); err != nil {
			return nil, err
		}
	}
	listed, err := r.isListed(e)
	if err != nil {
		return nil, err
	}
	return r.game(e, listed)
}

func (r *reading) game(e *entry, listed bool) (*Game, error) {
	t, h := e.turn, e.head
	start, err := r.event(e.start)
	if err != nil {
		return nil, err
	}
	e.complete(start.Unpack)
	game := &Game{
		ID: e.start.id, GM: start.Author(), Game: e.game, Version: e.version, Start: start, Listed: listed,
		Players: append(e.seated, e.joined...), Status: e.status, Seq: h.seq, Result: e.result,
		Lobby:     tag.Address{Kind: nipgm.KindLobby, PubKey: start.Author().String(), D: e.lobby}.String(),
		StartedAt: e.start.created, UpdatedAt: max(e.start.created, t.delta.created, h.event.created, e.end.created),
	}
	if t.delta.isSet() {
		game.Seq, game.DeltaID = t.seq, new(t.delta.id)
	}
	if e.status == Active && t.allAct {
		game.Awaiting = game.Players
	} else if e.status == Active {
		game.Awaiting = t.awaiting
	}
	if game.Head, err = r.event(h.event); err != nil {
		return nil, err
	}
	if game.End, err = r.event(e.end); err != nil {
		return nil, err
	}
	return game, nil
}
