package games

import (
	"slices"

	"gamerelay/index/fields"
	"gamerelay/index/keyspace"
	"gamerelay/protocol/nipgm"
	"gamerelay/relay/store"
	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// shelf is where a public lobby lies. One that waits for its game lies on the shelf
// numbered by the day of its created_at, so a list never reads those abandoned long ago.
type shelf int64

const (
	unshelved shelf = iota // closed, or its game is over
	playing                // its game is running
	firstDay
)

const secondsPerDay = 24 * secondsPerHour

func dayShelf(at int64) shelf { return firstDay + shelf(at/secondsPerDay) }

func (s shelf) key(lobby []byte) []byte {
	return keyspace.Lobbies.Key(shelfTable, number(int64(s)), lobby)
}

// lobbyRecord is what is known of a public lobby.
type lobbyRecord struct {
	shelf  shelf
	closed bool
	game   wire.ID // the one it names, or zero
	event  eventRef
	terms  []byte // as rowValue gives them
}

func lobbyKey(lobby place) []byte { return keyspace.Lobbies.Key(lobbyTable, lobby[:]) }

// loadLobby returns nil unless the lobby is held and public.
func loadLobby(keys kv.Reader, lobby place) (*lobbyRecord, error) {
	value, err := keys.Get(lobbyKey(lobby))
	if value == nil {
		return nil, err
	}
	f := fields.Reader(value)
	return &lobbyRecord{shelf: shelf(f.Number()), closed: f.Number() == 1, game: wire.ID(f.Take(idSize)), event: readRef(&f), terms: f}, nil
}

func isPublic(keys kv.Reader, lobby place) (bool, error) {
	value, err := keys.Get(lobbyKey(lobby))
	return value != nil, err
}

func newLobbyRecord(event *wire.Event, lobby nipgm.Lobby) *lobbyRecord {
	gm := event.Packed.Author()
	terms := []keyspace.Term{
		keyspace.TermOf(byGM, gm[:]), keyspace.TermOf(byGame, lobby.Game),
		keyspace.TermOf(byVersion, lobby.Version), keyspace.TermOf(byStatus, lobby.Status),
	}
	if admitsPlayers(lobby) {
		terms = append(terms, keyspace.TermOf(byJoinable, ""))
	}
	game, _ := wire.ParseID(lobby.GameID)
	return &lobbyRecord{closed: lobby.Status == nipgm.LobbyClosed, game: game, event: refTo(event.Packed), terms: rowValue(terms...)}
}

// shelfFor places the lobby, given the game that it names if that names it too.
func (l *lobbyRecord) shelfFor(game *entry) shelf {
	switch {
	case l.closed || game != nil && game.status != Active:
		return unshelved
	case game != nil:
		return playing
	}
	return dayShelf(l.event.created)
}

func (l *lobbyRecord) shelve(tx *store.Tx, at place, on shelf) {
	value := fields.AppendNumbers(make([]byte, 0, 192+len(l.event.copy)), int64(on), flag(l.closed))
	tx.Set(lobbyKey(at), append(l.event.appendTo(append(value, l.game[:]...)), l.terms...))
	if on != unshelved {
		tx.Set(on.key(at[:]), slices.Concat(l.terms, number(l.event.created), l.game[:]))
	}
}

func (l *lobbyRecord) unshelve(tx *store.Tx, at place) {
	if l.shelf != unshelved {
		tx.Delete(l.shelf.key(at[:]))
	}
}

func updateLobby(tx *store.Tx, event *wire.Event, held bool) error {
	lobby, err := nipgm.ParseLobby(&event.Event)
	if err != nil || lobby.Private {
		return nil //nolint:nilerr // see Projection
	}
	at := placeOf(event.Packed.Author(), lobby.Address.D)
	if !held {
		record, err := loadLobby(tx, at)
		if record != nil {
			record.unshelve(tx, at)
			tx.Delete(lobbyKey(at))
		}
		return err
	}
	record := newLobbyRecord(event, lobby)
	var game *entry
	if lobby.GameID != "" {
		if game, err = loadEntry(tx, record.game); err != nil {
			return err
		}
	}
	if game != nil && game.place != at {
		game = nil
	}
	record.shelve(tx, at, record.shelfFor(game))
	return nil
}

// reshelve moves a game's lobby after the game has changed, or has gone if it is nil.
func reshelve(tx *store.Tx, at place, id wire.ID, game *entry) error {
	record, err := loadLobby(tx, at)
	if record == nil {
		return err
	}
	if to := record.shelfFor(game); record.game == id && to != record.shelf {
		record.unshelve(tx, at)
		record.shelve(tx, at, to)
	}
	return nil
}
