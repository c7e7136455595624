package games

import (
	"gamerelay/protocol/nipgm"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// A game's turn and head have keys of their own while it runs, which makes them
// cheap to write. Once it is over they are in its entry, which makes it cheap to read.

// noDelta is below every seq.
const noDelta = -1

// noteRunning remembers that a game runs, and that none of its deltas is above this one. That stays
// true if tx is abandoned, unless tx has removed a state: the store may then hold an end or a higher delta.
func (p *Projection) noteRunning(tx *store.Tx, id wire.ID, highest turn) {
	if tx == p.removing {
		p.running.Delete(id)
		return
	}
	if p.removing = nil; !highest.delta.isSet() {
		highest.seq = noDelta
	}
	p.running.Put(id, highest.seq)
}

// progress returns a game's turn, and its entry unless it is running.
func (p *Projection) progress(tx *store.Tx, id wire.ID) (highest turn, over *entry, held bool, err error) {
	if highest, err = loadTurn(tx, id); err != nil {
		return turn{}, nil, false, err
	}
	if !highest.delta.isSet() {
		e, err := loadEntry(tx, id)
		if e == nil {
			return turn{}, nil, false, err
		}
		if e.status != Active {
			return e.turn, e, true, nil
		}
	}
	p.noteRunning(tx, id, highest)
	return highest, nil, true, nil
}

// advance is the hot path: for the next delta of a running game, one key and no look-up.
func (p *Projection) advance(tx *store.Tx, id wire.ID, t turn) error {
	if bound, running := p.running.Get(id); !running || t.seq <= bound {
		highest, over, held, err := p.progress(tx, id)
		if !held || !t.outranks(highest) {
			return err
		}
		if over != nil {
			over.turn = t
			p.saveEntry(tx, over)
			return nil
		}
	}
	p.noteRunning(tx, id, t)
	p.hot.Set(tx, gameKey(turnPart, id), t.encode())
	return nil
}

// headOf returns the zero head for an event that does not conform.
func headOf(event *wire.Event) (h head, gameID string) {
	parsed, err := nipgm.ParseHead(&event.Event)
	if err != nil {
		return head{}, ""
	}
	if !parsed.HasSeq { // NIP-GM itself puts it only in the content
		parsed.Seq = nipgm.HeadSeq(event.Content)
	}
	return head{refTo(event.Packed), parsed.Seq}, parsed.GameID
}

func (p *Projection) updateHead(tx *store.Tx, event *wire.Event, held bool) error {
	h, gameID := headOf(event)
	if !h.event.isSet() {
		return nil
	}
	start, err := startFor(tx, gameID, event)
	if start == nil {
		return err
	}
	id := start.Packed.ID()
	if !held {
		h = head{}
	}
	if _, running := p.running.Get(id); !running {
		_, over, known, err := p.progress(tx, id)
		if !known {
			return err
		}
		if over != nil {
			over.head = h
			p.saveEntry(tx, over)
			return nil
		}
	}
	p.saveHead(tx, id, h)
	return nil
}

func (p *Projection) saveEntry(tx *store.Tx, e *entry) {
	p.hot.Set(tx, gameKey(entryPart, e.start.id), e.encode())
}

func (p *Projection) saveHead(tx *store.Tx, id wire.ID, h head) {
	if h.event.isSet() {
		p.hot.Set(tx, gameKey(headPart, id), h.encode())
	} else {
		p.hot.Delete(tx, gameKey(headPart, id))
	}
}

// dropProgress deletes the keys and the note that only a running game has.
func (p *Projection) dropProgress(tx *store.Tx, id wire.ID) {
	p.running.Delete(id)
	p.hot.Delete(tx, gameKey(turnPart, id))
	p.hot.Delete(tx, gameKey(headPart, id))
}
