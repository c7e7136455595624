package games

import (
	"bytes"
	"cmp"
	"slices"

	"gamerelay/index/fields"
	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// maxCopiedSize keeps a large event from costing the disk twice.
const maxCopiedSize = 4096

// eventRef names a held event. A small one is copied, which saves a page two look-ups for it.
type eventRef struct {
	id      wire.ID
	created int64
	copy    wire.Packed
}

func refTo(event wire.Packed) eventRef {
	ref := eventRef{id: event.ID(), created: event.CreatedAt()}
	if len(event) <= maxCopiedSize {
		ref.copy = event
	}
	return ref
}

func (r eventRef) isSet() bool { return r.id != wire.ID{} }

func (r eventRef) precedes(other eventRef) bool {
	return cmp.Or(cmp.Compare(r.created, other.created), bytes.Compare(r.id[:], other.id[:])) < 0
}

func (r eventRef) appendTo(dst []byte) []byte {
	return fields.AppendBytes(fields.AppendNumbers(append(dst, r.id[:]...), r.created), r.copy)
}

func readRef(f *fields.Reader) eventRef {
	return eventRef{id: wire.ID(f.Take(idSize)), created: f.Number(), copy: f.Bytes()}
}

func appendKeys(dst []byte, keys []wire.Key) []byte {
	dst = fields.AppendNumbers(dst, int64(len(keys)))
	for _, key := range keys {
		dst = append(dst, key[:]...)
	}
	return dst
}

func readKeys(f *fields.Reader) []wire.Key {
	keys := make([]wire.Key, f.Number())
	for i := range keys {
		keys[i] = wire.Key(f.Take(len(wire.Key{})))
	}
	return keys
}

// opening is what a start says.
type opening struct {
	game, version, lobby string
	seated               []wire.Key
}

func openingOf(start *wire.Event) opening {
	s, _ := readState(start)
	return opening{s.Game, s.Version, s.Lobby.D, s.tagged()}
}

// entry is what seldom changes about a game. Its size on disk is bounded, so that a small
// event never has a large start rewritten: the opening is stored only beside a copy of the start.
type entry struct {
	status     Status
	place      place      // of its lobby
	named      bool       // that lobby is public and names this game, so a list need not look it up
	joined     []wire.Key // tagged by a delta and not seated, in key order
	start, end eventRef
	result     []byte
	opening
	// These are stored in the entry only once the game is over. Until then, see loadProgress.
	turn turn
	head head

	isSeated map[wire.Key]bool // not stored: join makes it once, for however many deltas
}

// loadEntry returns nil if the game is not held. Call complete before using the opening.
func loadEntry(keys kv.Reader, id wire.ID) (*entry, error) {
	value, err := keys.Get(gameKey(entryPart, id))
	if value == nil {
		return nil, err
	}
	f := fields.Reader(value)
	e := &entry{
		status: Statuses()[f.Number()], place: place(f.Take(len(place{}))), named: f.Number() == 1, joined: readKeys(&f),
		start: readRef(&f), end: readRef(&f), result: f.Bytes(),
	}
	if e.status != Active {
		e.turn, e.head = readTurn(&f), readHead(&f)
	}
	e.opening = opening{f.Text(), f.Text(), f.Text(), readKeys(&f)}
	return e, nil
}

// loadProgress reads the turn and the head of a game that is stored as running.
func (e *entry) loadProgress(keys kv.Reader) (err error) {
	if e.turn, err = loadTurn(keys, e.start.id); err == nil {
		e.head, err = loadHead(keys, e.start.id)
	}
	return err
}

func (e *entry) complete(start func() *wire.Event) {
	if e != nil && e.start.copy == nil {
		e.opening = openingOf(start())
	}
}

func (e *entry) encode() []byte {
	value := make([]byte, 0, 512+len(e.start.copy)+len(e.end.copy)+len(e.head.event.copy)+len(e.result))
	value = append(fields.AppendNumbers(value, int64(slices.Index(Statuses(), e.status))), e.place[:]...)
	value = appendKeys(fields.AppendNumbers(value, fields.Flag(e.named)), e.joined)
	value = fields.AppendBytes(e.end.appendTo(e.start.appendTo(value)), e.result)
	if e.status != Active {
		last := turn{delta: e.turn.delta, seq: e.turn.seq} // it awaits nobody
		value = append(append(value, last.encode()...), e.head.encode()...)
	}
	if e.start.copy == nil {
		return value
	}
	return appendKeys(fields.AppendTexts(value, e.game, e.version, e.lobby), e.seated)
}

// turn is what a game's highest delta says. The zero value means that none is held.
type turn struct {
	delta    eventRef // never copied
	seq      int64
	allAct   bool
	awaiting []wire.Key
}

func loadTurn(keys kv.Reader, id wire.ID) (turn, error) {
	value, err := keys.Get(gameKey(turnPart, id))
	if value == nil {
		return turn{}, err
	}
	f := fields.Reader(value)
	return readTurn(&f), nil
}

func readTurn(f *fields.Reader) turn {
	return turn{delta: readRef(f), seq: f.Number(), allAct: f.Number() == 1, awaiting: readKeys(f)}
}

func (t turn) encode() []byte {
	return appendKeys(fields.AppendNumbers(t.delta.appendTo(make([]byte, 0, 128)), t.seq, fields.Flag(t.allAct)), t.awaiting)
}

// outranks puts the higher seq first, and of two deltas at one seq the lower id.
func (t turn) outranks(other turn) bool {
	return !other.delta.isSet() || cmp.Or(cmp.Compare(other.seq, t.seq), bytes.Compare(t.delta.id[:], other.delta.id[:])) < 0
}

// head is a game's snapshot. The zero value means that none is held.
type head struct {
	event eventRef
	seq   int64
}

func loadHead(keys kv.Reader, id wire.ID) (head, error) {
	value, err := keys.Get(gameKey(headPart, id))
	if value == nil {
		return head{}, err
	}
	f := fields.Reader(value)
	return readHead(&f), nil
}

func readHead(f *fields.Reader) head { return head{event: readRef(f), seq: f.Number()} }

func (h head) encode() []byte { return fields.AppendNumbers(h.event.appendTo(nil), h.seq) }
