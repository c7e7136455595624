package games

import (
	"fmt"

	"gamerelay/index/hotkeys"
	"gamerelay/internal/recent"
	"gamerelay/protocol/nipgm"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// Projection keeps the view in one store. Events that do not conform are ignored,
// and so is whatever a game's GM did not sign.
type Projection struct {
	hot *hotkeys.Cache // of the games' records, and of when GMs were last seen

	running  *recent.Map[wire.ID, int64] // see noteRunning
	removing *store.Tx                   // the last that removed a state
}

var _ store.Projection = (*Projection)(nil)

// notedGames is how many running games the writer is sure to remember.
const notedGames = 1 << 15

// NewProjection returns a projection that no store uses yet.
func NewProjection() *Projection {
	return &Projection{hot: hotkeys.New(), running: recent.New[wire.ID, int64](notedGames)}
}

// HotKeys implements hotkeys.Owner.
func (p *Projection) HotKeys() *hotkeys.Cache { return p.hot }

// Added implements store.Projection.
func (p *Projection) Added(tx *store.Tx, event *wire.Event) error { return p.update(tx, event, true) }

// Removed implements store.Projection.
func (p *Projection) Removed(tx *store.Tx, event *wire.Event) error {
	if event.Kind == nipgm.KindState {
		p.removing = tx
	}
	return p.update(tx, event, false)
}

func (p *Projection) update(tx *store.Tx, event *wire.Event, held bool) (err error) {
	switch event.Kind {
	case nipgm.KindState:
		err = p.updateState(tx, event, held)
	case nipgm.KindHead:
		err = p.updateHead(tx, event, held)
	case nipgm.KindLobby:
		err = p.updateLobby(tx, event, held)
	case nipgm.KindAnnouncement:
		updateAnnouncement(tx, event, held)
	default:
		return nil
	}
	if err != nil {
		return fmt.Errorf("update games: %w", err)
	}
	gm := event.Packed.Author()
	p.hot.Touch(tx, gm[:]) // the name of its last-seen time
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

func headAddress(gm wire.Key, game wire.ID) wire.Address {
	return wire.Address{Kind: nipgm.KindHead, Author: gm, D: game.String()}
}
