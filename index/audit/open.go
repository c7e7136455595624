package audit

import (
	"errors"
	"slices"
	"strings"

	"gamerelay/index/gamelog"
	"gamerelay/protocol/nipgm"
	"gamerelay/relay/wire"
	"gamerelay/relay/wire/tag"
)

// move is a message in the log, and what has been learnt of it. Nearly all are moves.
type move struct {
	gamelog.Entry
	id        string
	action    nipgm.Action // empty if the tags are malformed
	ephemeral wire.Key     // zero if the tag is absent, malformed or ambiguous
	foreign   bool         // no e tag names the game

	sealed  bool
	payload payload  // nil if the move is open, or the ciphertext is malformed
	key     string   // the one that opened it
	refused []string // keys that did not

	nipgm.Move
	readable bool              // Move is set
	meaning  nipgm.Fingerprint // of Play; set for a cited move only
	// twoFaced marks JSON that is tagged as sealed. A lax base64 decoder can find a second move in it.
	twoFaced bool

	citedIn   *round // the first
	appliedIn *round
}

func newMove(entry gamelog.Entry, event *wire.Event, message nipgm.Message) *move {
	m := &move{Entry: entry, id: entry.Event.ID().String(), action: nipgm.Action(strings.Clone(string(message.Action)))}
	m.ephemeral, _ = wire.ParseKey(tag.Agreed(event.Tags, "ephemeral"))
	taggedSealed := tag.Has(event.Tags, "ephemeral")
	if nipgm.LooksLikeObject(event.Content) {
		m.twoFaced = taggedSealed
	} else {
		m.payload = decodePayload(event.Content)
		m.sealed = taggedSealed || m.payload != nil
	}
	if !m.sealed {
		m.read([]byte(event.Content))
	}
	return m
}

func (m *move) read(plaintext []byte) {
	var err error
	m.Move, err = nipgm.ParseMove(plaintext)
	m.Prev, m.readable = clip(m.Prev), err == nil
}

// clip shortens text that is too long to be an id or a key, and leaves it too long. Otherwise
// each of a delta's thousands of citations could cost a comparison of a megabyte.
func clip(text string) string { return text[:min(len(text), 2*len(wire.ID{})+1)] }

// isOpen reports whether the plaintext is known, be it JSON or not.
func (m *move) isOpen() bool { return !m.sealed || m.key != "" }

// isPlain reports whether the move has one reading, so that a GM who read it otherwise is at fault.
func (m *move) isPlain() bool { return m.readable && m.Strict && !m.twoFaced }

// maxRefused bounds the work that citing one large move under many keys can cause.
const maxRefused = 4

// try opens the move if the key fits.
func (m *move) try(key string) {
	if key == "" || m.payload == nil || len(m.refused) == maxRefused || slices.Contains(m.refused, key) {
		return
	}
	plaintext, err := m.payload.open(key)
	if errors.Is(err, errWrongKey) {
		m.refused = append(m.refused, key)
		return
	}
	if m.payload = nil; err == nil {
		m.key = key
		m.read(plaintext)
	}
}

// refuses reports whether the key is known not to be the move's.
func (m *move) refuses(key string) bool {
	if key != "" && m.key != "" {
		return !strings.EqualFold(key, m.key)
	}
	return slices.Contains(m.refused, key)
}

// channel is what a conversation key belongs to.
type channel struct{ author, ephemeral wire.Key }

func (m *move) channel() channel { return channel{m.Event.Author(), m.ephemeral} }

// openMoves tries on each move the keys revealed for it, and then the key of any other move sealed with the same ephemeral key.
func (a *auditor) openMoves() {
	for _, r := range a.rounds {
		for _, c := range r.citations {
			if m := a.moves[c.id]; m != nil {
				m.try(c.key)
				if m.citedIn == nil {
					m.citedIn = r
				}
			}
		}
	}
	keys := map[channel]string{}
	for _, m := range a.messages {
		if m.try(a.reveals[m.id].key); m.key != "" && m.ephemeral != (wire.Key{}) {
			keys[m.channel()] = m.key
		}
	}
	for _, m := range a.messages {
		if m.try(keys[m.channel()]); m.citedIn != nil {
			m.meaning = m.Play.Fingerprint()
		}
	}
}
