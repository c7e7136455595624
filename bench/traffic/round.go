package traffic

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/nbd-wtf/go-nostr"
	"github.com/nbd-wtf/go-nostr/nip44"
)

// openRound is what the GM has gathered for the next delta.
type openRound struct {
	seq                 int
	prev                string // the id of the last public state
	moves               []*nostr.Event
	applied, superseded []string // citations, as JSON
	received            map[string]receipt
}

// receipt is a status event's entry for one player.
type receipt struct {
	Rev   int  `json:"rev"`
	Final bool `json:"final"`
}

func (t *table) playRound(seq int) {
	round := &openRound{seq: seq, prev: t.game.ID, received: map[string]receipt{}}
	if seq > 1 {
		round.prev = t.game.Rounds[seq-2].Delta.ID
	}
	t.publishStatus(round)
	for _, seat := range t.actors(seq) {
		t.submitMoves(round, seat)
	}
	t.game.Rounds = append(t.game.Rounds, Round{Moves: round.moves, Delta: t.publishDelta(round)})
	t.dealPrivateStates(seq)
	if seq%t.options.HeadEvery == 0 {
		t.publishHead(seq)
	}
}

// actors returns the seats that move in a round.
func (t *table) actors(seq int) []int {
	switch {
	case seq > t.options.Rounds && !t.options.Unfinished:
		return nil
	case t.options.Plaintext:
		return []int{(seq - 1) % t.options.Seats}
	default:
		return t.allSeats()
	}
}

// submitMoves emits one player's revisions. When sealed they share a key that is new for the round.
func (t *table) submitMoves(round *openRound, seat int) {
	player := t.game.Players[seat]
	tags := nostr.Tags{{"action", "move"}, t.game.Root(), {"p", t.game.GM.Public}}
	var key [32]byte
	if !t.options.Plaintext {
		ephemeral := t.Key()
		key = ephemeral.ConversationKey(t.game.GM)
		tags = append(tags, nostr.Tag{"ephemeral", ephemeral.Public})
	}
	for rev := range t.options.Revisions {
		final, distance := rev == t.options.Revisions-1, t.random.IntN(4)
		order := fmt.Sprintf(`"type":"go","data":{"by":%d}`, distance)
		content := fmt.Sprintf(`{"seq":%d,"prev":%q,"rev":%d,"final":%t,%s}`, round.seq, round.prev, rev, final, order)

		var move *nostr.Event
		var citation string
		if t.options.Plaintext {
			move = t.emit(player, t.messageKind, tags, content)
			citation = strconv.Quote(move.ID)
		} else {
			move = t.emit(player, t.messageKind, tags, t.seal(content, key))
			citation = fmt.Sprintf(`{"id":%q,"move":{%s},"key":"%x"}`, move.ID, order, key)
		}
		round.moves = append(round.moves, move)
		if final {
			t.tiles[seat] += distance
			round.applied = append(round.applied, citation)
		} else {
			round.superseded = append(round.superseded, citation)
		}
		round.received[player.Public] = receipt{Rev: rev, Final: final}
		t.publishStatus(round)
	}
}

func (t *table) publishStatus(round *openRound) {
	if t.options.NoStatus {
		return
	}
	t.emit(t.game.GM, KindEphemeralState, t.stateTags("status", round.seq, nil),
		fmt.Sprintf(`{"seq":%d,"received":%s,"remaining":120}`, round.seq, toJSON(round.received)))
}

func (t *table) publishDelta(round *openRound) *nostr.Event {
	var padding, superseded string
	if t.options.Padding > 0 {
		padding = fmt.Sprintf(`,"map":%q`, t.noise(t.options.Padding))
	}
	if len(round.superseded) > 0 {
		superseded = `,"superseded":[` + strings.Join(round.superseded, ",") + `]`
	}
	content := fmt.Sprintf(`{"seq":%d,"applied":[%s],"patch":{"tiles":%s%s},"system":null%s}`,
		round.seq, strings.Join(round.applied, ","), toJSON(t.tiles), padding, superseded)
	return t.emit(t.game.GM, t.stateKind, t.stateTags("delta", round.seq, t.actors(round.seq+1)), content)
}

func (t *table) dealPrivateStates(seq int) {
	seats := t.allSeats()
	if t.options.Plaintext {
		if seq%2 != 0 {
			return
		}
		seats = []int{seq / 2 % t.options.Seats}
	}
	for _, seat := range seats {
		card := fmt.Sprintf(`{"seq":%d,"card":%d}`, seq, t.random.IntN(52))
		t.emit(t.game.GM, t.stateKind, t.stateTags("private", seq, []int{seat}), t.seal(card, t.channels[seat]()))
	}
}

func (t *table) stateTags(state string, seq int, seats []int) nostr.Tags {
	return append(nostr.Tags{{"state", state}, t.game.Root(), {"seq", strconv.Itoa(seq)}}, t.playerTags(seats)...)
}

// seal encrypts by NIP-44 with a seeded nonce.
func (g *Generator) seal(plaintext string, key [32]byte) string {
	nonce := g.bytes32()
	return must(nip44.Encrypt(plaintext, key, nip44.WithCustomNonce(nonce[:])))
}

// noise returns n random hex digits, which compress as poorly as the ids and keys that fill a large delta.
func (g *Generator) noise(n int) string {
	var digits strings.Builder
	for digits.Len() < n {
		digits.WriteString(g.ID())
	}
	return digits.String()[:n]
}
