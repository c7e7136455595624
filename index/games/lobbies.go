package games

import (
	"fmt"
	"time"

	"gamerelay/index/keyspace"
	"gamerelay/index/paging"
	"gamerelay/protocol/nipgm"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// How long a lobby may show no sign of life before it counts as abandoned, in seconds.
const (
	maxWait = secondsPerDay     // since its last rewrite
	maxTurn = 7 * secondsPerDay // while its game runs: since the last rewrite, delta or head
)

// Lobby is a public lobby that is neither finished nor abandoned.
type Lobby struct {
	Event      wire.Packed       `json:"lobby"`
	ID         string            `json:"id" doc:"Its d tag."`
	GM         wire.Key          `json:"gm"`
	Game       string            `json:"game"`
	Version    string            `json:"version"`
	Name       string            `json:"name"`
	Mode       string            `json:"mode" doc:"Such as verified or casual."`
	Status     nipgm.LobbyStatus `json:"status" doc:"Its status tag."`
	Joinable   bool              `json:"joinable" doc:"Whether it admits players now and has a seat free."`
	Seats      []Seat            `json:"seats"`
	MinPlayers int               `json:"min_players" doc:"Zero if not stated."`
	MaxPlayers int               `json:"max_players" doc:"Zero if not stated."`
	GameID     *wire.ID          `json:"game_id,omitempty" doc:"Once its game has started."`
}

// Seat is a player who has joined a lobby.
type Seat struct {
	Player wire.Key `json:"player"`
	Ready  bool     `json:"ready"`
}

// LobbyFilter selects lobbies. The zero value selects all.
type LobbyFilter struct {
	Game, Version string
	GM            *wire.Key
	Status        nipgm.LobbyStatus
	Joinable      *bool
}

func (f LobbyFilter) list(now int64) list {
	c := conditions{}.withKey(byGM, f.GM).withText(byGame, f.Game).withText(byVersion, f.Version).withText(byStatus, string(f.Status))
	name := "lobbies"
	if f.Joinable != nil {
		name = fmt.Sprint(name, *f.Joinable)
	}
	if f.Joinable != nil && *f.Joinable {
		c = append(c, keyspace.TermOf(byJoinable, ""))
	}
	l := list{scope: scopeOf(name, c), positionSize: len(place{}), conditions: c}
	// A lobby may be dated up to a day ahead.
	for _, s := range []shelf{playing, dayShelf(now - maxWait), dayShelf(now), dayShelf(now + secondsPerDay)} {
		l.prefixes = append(l.prefixes, s.key(nil))
	}
	return l
}

// Lobbies returns a page of lobbies. Those of one GM come together, in an order that rewrites do not change.
func Lobbies(view *store.View, now time.Time, filter LobbyFilter, request paging.Request) (paging.Page[Lobby], error) {
	r := &reading{view: view}
	return walk(r, filter.list(now.Unix()), request, func(row row) (*Lobby, error) {
		if alive, err := r.isAlive(row, now.Unix()); !alive {
			return nil, err
		}
		lobby, err := r.lobby(place(row.position))
		if lobby == nil || filter.Joinable != nil && *filter.Joinable != lobby.Joinable {
			return nil, err
		}
		return lobby, nil
	})
}

func (r *reading) isAlive(row row, now int64) (bool, error) {
	created, game := readNumber(row.subject), wire.ID(row.subject[numberSize:])
	if shelf(readNumber(row.prefix[len(row.prefix)-numberSize:])) != playing {
		return now-created < maxWait, nil
	}
	if now-created < maxTurn {
		return true, nil
	}
	t, err := loadTurn(r, game)
	if err != nil || now-t.delta.created < maxTurn {
		return err == nil, err
	}
	h, err := loadHead(r, game)
	return now-h.event.created < maxTurn, err
}

// admitsPlayers is NIP-GM's join window.
func admitsPlayers(lobby nipgm.Lobby) bool {
	underWay := lobby.Status == nipgm.LobbyStarting || lobby.Status == nipgm.LobbyActive
	return lobby.Status == nipgm.LobbyOpen || underWay && lobby.Join == "anytime"
}

func (r *reading) lobby(at place) (*Lobby, error) {
	record, err := loadLobby(r, at)
	if record == nil {
		return nil, err
	}
	packed, err := r.event(record.event)
	if err != nil {
		return nil, err
	}
	event := packed.Unpack()
	parsed, err := nipgm.ParseLobby(&event.Event)
	if err != nil {
		return nil, fmt.Errorf("read lobby %s: %w", event.ID, err)
	}
	config := readContent[lobbyContent](event.Content)
	lobby := &Lobby{
		Event: packed, ID: parsed.Address.D, GM: packed.Author(), Game: parsed.Game, Version: parsed.Version, Status: parsed.Status,
		Name: config.Name, Mode: config.Mode, MinPlayers: max(0, config.MinPlayers), MaxPlayers: max(0, config.MaxPlayers),
	}
	for _, seat := range parsed.Seats() {
		player, _ := wire.ParseKey(seat.Player)
		lobby.Seats = append(lobby.Seats, Seat{player, seat.Ready})
	}
	lobby.Joinable = admitsPlayers(parsed) && (lobby.MaxPlayers == 0 || len(lobby.Seats) < lobby.MaxPlayers)
	if game, ok := wire.ParseID(parsed.GameID); ok {
		lobby.GameID = &game
	}
	return lobby, nil
}
