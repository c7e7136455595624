package games

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"gamerelay/index/fields"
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
	if f.Joinable != nil {
		c = append(c, joinableTerm(*f.Joinable))
	}
	l := list{scope: scopeOf("lobbies", c), positionSize: len(place{}), conditions: c}
	// A lobby may be dated up to a day ahead. The shelf that is likeliest to fill
	// the page comes first, since the others are then read only as far as it was.
	shelves := []shelf{dayShelf(now), dayShelf(now - maxWait), dayShelf(now + secondsPerDay), playing}
	if waiting := f.Status == nipgm.LobbyOpen || f.Joinable != nil && *f.Joinable; !waiting {
		slices.Reverse(shelves)
	}
	for _, s := range shelves {
		l.prefixes = append(l.prefixes, s.key(nil))
	}
	return l
}

func joinableTerm(joinable bool) keyspace.Term {
	return keyspace.TermOf(byJoinable, strconv.FormatBool(joinable))
}

// Lobbies returns a page of lobbies. Those of one GM come together, in an order that rewrites do not change.
func Lobbies(view *store.View, now time.Time, filter LobbyFilter, request paging.Request) (paging.Page[Lobby], error) {
	return walk(view, filter.list(now.Unix()), request, func(r *reading, row row) (*Lobby, error) {
		if alive, err := r.isAlive(row, now.Unix()); !alive {
			return nil, err
		}
		return r.lobby(row.subject[numberSize:])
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

// lobby reads a shelf's row from its game on.
func (r *reading) lobby(f fields.Reader) (*Lobby, error) {
	game, event := wire.ID(f.Take(idSize)), readRef(&f)
	if event.copy == nil {
		return r.parseHeldLobby(event)
	}
	lobby := &Lobby{
		Event: event.copy, GM: event.copy.Author(), ID: f.Text(), Game: f.Text(), Version: f.Text(),
		Name: f.Text(), Mode: f.Text(), Status: nipgm.LobbyStatus(f.Bytes()),
		Joinable: f.Number() == 1, MinPlayers: int(f.Number()), MaxPlayers: int(f.Number()),
	}
	if namesGame := f.Number() == 1; namesGame {
		lobby.GameID = &game
	}
	for len(f) > 0 {
		lobby.Seats = append(lobby.Seats, Seat{wire.Key(f.Take(len(wire.Key{}))), f.Number() == 1})
	}
	return lobby, nil
}

func (l *Lobby) appendSummary(dst []byte) []byte {
	dst = fields.AppendTexts(dst, l.ID, l.Game, l.Version, l.Name, l.Mode, string(l.Status))
	dst = fields.AppendNumbers(dst, fields.Flag(l.Joinable), int64(l.MinPlayers), int64(l.MaxPlayers), fields.Flag(l.GameID != nil))
	for _, seat := range l.Seats {
		dst = fields.AppendNumbers(append(dst, seat.Player[:]...), fields.Flag(seat.Ready))
	}
	return dst
}

// parseHeldLobby reads a lobby from the store instead of its summary.
func (r *reading) parseHeldLobby(ref eventRef) (*Lobby, error) {
	packed, err := r.event(ref)
	if err != nil {
		return nil, err
	}
	event := packed.Unpack()
	parsed, err := nipgm.ParseLobby(&event.Event)
	if err != nil {
		return nil, fmt.Errorf("read lobby %s: %w", event.ID, err)
	}
	return describeLobby(event, parsed), nil
}

func describeLobby(event *wire.Event, parsed nipgm.Lobby) *Lobby {
	config := nipgm.LobbyConfigOf(event.Content)
	lobby := &Lobby{
		Event: event.Packed, ID: parsed.Address.D, GM: event.Packed.Author(), Game: parsed.Game, Version: parsed.Version,
		Status: parsed.Status, Name: config.Name, Mode: config.Mode, MinPlayers: config.MinPlayers, MaxPlayers: config.MaxPlayers,
	}
	for _, seat := range parsed.Seats() {
		player, _ := wire.ParseKey(seat.Player)
		lobby.Seats = append(lobby.Seats, Seat{player, seat.Ready})
	}
	lobby.Joinable = admitsPlayers(parsed) && (lobby.MaxPlayers == 0 || len(lobby.Seats) < lobby.MaxPlayers)
	if game, ok := wire.ParseID(parsed.GameID); ok {
		lobby.GameID = &game
	}
	return lobby
}
