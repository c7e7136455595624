package games

import (
	"fmt"

	"gamerelay/protocol/nipgm"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// Projection keeps the view. It has no state of its own. Events that do not
// conform are ignored, and so is whatever a game's GM did not sign.
type Projection struct{}

var _ store.Projection = Projection{}

// Added implements store.Projection.
func (Projection) Added(tx *store.Tx, event *wire.Event) error { return update(tx, event, true) }

// Removed implements store.Projection.
func (Projection) Removed(tx *store.Tx, event *wire.Event) error { return update(tx, event, false) }

func update(tx *store.Tx, event *wire.Event, held bool) (err error) {
	switch event.Kind {
	case nipgm.KindState:
		err = updateState(tx, event, held)
	case nipgm.KindHead:
		err = updateHead(tx, event, held)
	case nipgm.KindLobby:
		err = updateLobby(tx, event, held)
	case nipgm.KindAnnouncement:
		updateAnnouncement(tx, event, held)
	}
	if err != nil {
		return fmt.Errorf("update games: %w", err)
	}
	return nil
}

// put sets the key if what it stands for is held, and deletes it otherwise.
func put(tx *store.Tx, key, value []byte, held bool) {
	if held {
		tx.Set(key, value)
	} else {
		tx.Delete(key)
	}
}

// startFor returns the start of a game, or nil unless it is held and has the event's author.
func startFor(tx *store.Tx, gameID string, event *wire.Event) (*wire.Event, error) {
	id, _ := wire.ParseID(gameID)
	start, err := tx.Find(id)
	if start == nil || start.PubKey != event.PubKey || !nipgm.IsStart(&start.Event) {
		return nil, err
	}
	if _, err := nipgm.ParseState(&start.Event); err != nil {
		return nil, nil //nolint:nilerr // a start that does not conform makes no game
	}
	return start, nil
}

func updateHead(tx *store.Tx, event *wire.Event, held bool) error {
	parsed, err := nipgm.ParseHead(&event.Event)
	if err != nil {
		return nil //nolint:nilerr // see Projection
	}
	start, err := startFor(tx, parsed.GameID, event)
	if start == nil {
		return err
	}
	key := gameKey(headPart, start.Packed.ID())
	if !held {
		tx.Delete(key)
		return nil
	}
	if !parsed.HasSeq { // NIP-GM itself puts it only in the content
		parsed.Seq = max(0, readContent[headContent](event.Content).Seq)
	}
	tx.Set(key, head{refTo(event.Packed), parsed.Seq}.encode())
	return nil
}

func headAddress(gm wire.Key, game wire.ID) wire.Address {
	return wire.Address{Kind: nipgm.KindHead, Author: gm, D: game.String()}
}
