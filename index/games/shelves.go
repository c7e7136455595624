package games

import (
	"slices"

	"gamerelay/index/keyspace"
	"gamerelay/policies"
	"gamerelay/protocol/nipgm"
	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// shelf is where a public lobby lies. One that waits for its game lies on the shelf
// numbered by the day of its created_at, so a list never reads those abandoned long ago.
type shelf int64

const (
	playing   shelf = -1 // its game is running
	unshelved shelf = -2 // closed, or its game is over
)

const secondsPerDay = 24 * secondsPerHour

func (s shelf) key(lobby []byte) []byte {
	return keyspace.Lobbies.Key(shelfTable, number(int64(s)), lobby)
}

// summary is what a list needs of a lobby before it reads the event.
//
//	0        32           40       72       73
//	| id 32 | created 8 | game 32 | closed 1 | terms |
type summary []byte

const summarySize = idSize + numberSize + idSize + 1

func (s summary) id() wire.ID    { return wire.ID(s) }
func (s summary) created() int64 { return readNumber(s[idSize:]) }
func (s summary) game() wire.ID  { return wire.ID(s[idSize+numberSize:]) }
func (s summary) closed() bool   { return s[summarySize-1] == 1 }

func summarize(event *wire.Event, lobby nipgm.Lobby) summary {
	id, gm := event.Packed.ID(), event.Packed.Author()
	game, _ := wire.ParseID(lobby.GameID)
	closed := []byte{0}
	if lobby.Status == nipgm.LobbyClosed {
		closed[0] = 1
	}
	s := slices.Concat(id[:], number(event.Packed.CreatedAt()), game[:], closed)
	s = appendTerms(s, termOf(byGM, gm[:]), termOf(byGame, lobby.Game), termOf(byVersion, lobby.Version), termOf(byStatus, lobby.Status))
	if admitsPlayers(lobby) {
		s = appendTerms(s, termOf(byJoinable, ""))
	}
	return s
}

// shelf places the lobby, given the game that it names if that names it too.
func (s summary) shelf(game *entry) shelf {
	switch {
	case s.closed() || game != nil && game.status != Active:
		return unshelved
	case game != nil:
		return playing
	}
	return shelf(s.created() / secondsPerDay)
}

func lobbyKey(lobby place) []byte { return keyspace.Lobbies.Key(lobbyTable, lobby[:]) }

func isPublic(keys kv.Reader, lobby place) (bool, error) {
	value, err := keys.Get(lobbyKey(lobby))
	return value != nil, err
}

func updateLobby(tx *store.Tx, event *wire.Event, held bool) error {
	lobby, err := nipgm.ParseLobby(&event.Event)
	if err != nil || !policies.MayRead(event.Packed, nil, nil) {
		return nil //nolint:nilerr // see Projection
	}
	at := placeOf(event.Packed.Author(), lobby.Address.D)
	if !held {
		value, err := tx.Get(lobbyKey(at))
		if value != nil {
			unshelve(tx, at, shelf(readNumber(value)))
			tx.Delete(lobbyKey(at))
		}
		return err
	}
	s := summarize(event, lobby)
	var game *entry
	if lobby.GameID != "" {
		if game, err = loadEntry(tx, s.game()); err != nil {
			return err
		}
	}
	if game != nil && placeOf(game.gm, game.lobby) != at {
		game = nil
	}
	shelve(tx, at, s.shelf(game), s)
	return nil
}

// reshelve moves a game's lobby after the game has changed, or has gone if it is nil.
func reshelve(tx *store.Tx, lobby place, id wire.ID, game *entry) error {
	value, err := tx.Get(lobbyKey(lobby))
	if value == nil {
		return err
	}
	from, s := shelf(readNumber(value)), summary(value[numberSize:])
	if to := s.shelf(game); s.game() == id && to != from {
		unshelve(tx, lobby, from)
		shelve(tx, lobby, to, s)
	}
	return nil
}

func shelve(tx *store.Tx, lobby place, on shelf, s summary) {
	tx.Set(lobbyKey(lobby), append(number(int64(on)), s...))
	if on != unshelved {
		tx.Set(on.key(lobby[:]), s)
	}
}

func unshelve(tx *store.Tx, lobby place, from shelf) {
	if from != unshelved {
		tx.Delete(from.key(lobby[:]))
	}
}
