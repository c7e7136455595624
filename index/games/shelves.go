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

const secondsPerDay = 24 * 3600

func dayShelf(at int64) shelf { return firstDay + shelf(at/secondsPerDay) }

func (s shelf) key(lobby []byte) []byte {
	return keyspace.Lobbies.Key(shelfTable, number(int64(s)), lobby)
}

// lobbyRecord is what is known of a public lobby.
type lobbyRecord struct {
	shelf  shelf
	closed bool
	game   wire.ID  // the one it names, or zero
	event  eventRef // never copied
}

func lobbyKey(lobby place) []byte { return keyspace.Lobbies.Key(lobbyTable, lobby[:]) }

// loadLobby returns nil unless the lobby is held and public.
func loadLobby(keys kv.Reader, lobby place) (*lobbyRecord, error) {
	value, err := keys.Get(lobbyKey(lobby))
	if value == nil {
		return nil, err
	}
	f := fields.Reader(value)
	return &lobbyRecord{shelf: shelf(f.Number()), closed: f.Number() == 1, game: wire.ID(f.Take(idSize)), event: readRef(&f)}, nil
}

func isPublic(keys kv.Reader, lobby place) (bool, error) {
	value, err := keys.Get(lobbyKey(lobby))
	return value != nil, err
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

func (l *lobbyRecord) encode() []byte {
	value := fields.AppendNumbers(make([]byte, 0, 80), int64(l.shelf), fields.Flag(l.closed))
	return l.event.appendTo(append(value, l.game[:]...))
}

// shelve writes the row, which holds all that a list shows of the lobby.
func (l *lobbyRecord) shelve(tx *store.Tx, at place, lobby *Lobby) {
	value := rowValue(
		keyspace.TermOf(byGM, lobby.GM[:]), keyspace.TermOf(byGame, lobby.Game), keyspace.TermOf(byVersion, lobby.Version),
		keyspace.TermOf(byStatus, lobby.Status), joinableTerm(lobby.Joinable),
	)
	event := refTo(lobby.Event)
	if value = event.appendTo(slices.Concat(value, number(event.created), l.game[:])); event.copy != nil {
		value = lobby.appendSummary(value)
	}
	tx.Set(l.shelf.key(at[:]), value)
}

func (l *lobbyRecord) unshelve(tx *store.Tx, at place) {
	if l.shelf != unshelved {
		tx.Delete(l.shelf.key(at[:]))
	}
}

func (p *Projection) updateLobby(tx *store.Tx, event *wire.Event, held bool) error {
	lobby, err := nipgm.ParseLobby(&event.Event)
	if err != nil || lobby.Private {
		return nil //nolint:nilerr // see Projection
	}
	at := placeOf(event.Packed.Author(), lobby.Address.D)
	record := &lobbyRecord{closed: lobby.Status == nipgm.LobbyClosed, event: eventRef{id: event.Packed.ID(), created: event.Packed.CreatedAt()}}
	var game *entry
	if id, ok := wire.ParseID(lobby.GameID); ok {
		record.game = id
		if game, err = loadEntry(tx, id); err != nil {
			return err
		}
	}
	if game != nil && game.place != at {
		game = nil
	}
	if game != nil {
		game.named = held
		p.saveEntry(tx, game)
	}
	if record.shelf = record.shelfFor(game); !held {
		record.unshelve(tx, at)
		p.hot.Delete(tx, lobbyKey(at))
		return nil
	}
	p.hot.Set(tx, lobbyKey(at), record.encode())
	if record.shelf != unshelved {
		record.shelve(tx, at, describeLobby(event, lobby))
	}
	return nil
}

// reshelve moves a game's lobby after the game has changed, or has gone if it is
// nil. It reports whether that lobby is public and names the game.
func (p *Projection) reshelve(tx *store.Tx, at place, id wire.ID, game *entry) (named bool, err error) {
	record, err := loadLobby(tx, at)
	if record == nil || record.game != id {
		return false, err
	}
	to := record.shelfFor(game)
	if to == record.shelf {
		return true, nil
	}
	record.unshelve(tx, at)
	record.shelf = to
	p.hot.Set(tx, lobbyKey(at), record.encode())
	if to == unshelved {
		return true, nil
	}
	lobby, err := (&reading{view: &tx.View}).parseHeldLobby(record.event)
	if err == nil {
		record.shelve(tx, at, lobby)
	}
	return true, err
}
