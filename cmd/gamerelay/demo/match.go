package demo

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/protocol/nipgm"
)

// headEvery is the number of deltas between heads.
const headEvery = 2

// match is the GM's record of a running game.
type match struct {
	*lobby
	game        *goofspiel
	seed, salt  []byte
	seq         int        // of the last delta
	prev        string     // the id of the last public state
	bids        []citation // of the open round, by seat; zero until that seat has bid
	headWritten nostr.Timestamp
}

func (g *gm) start(ctx context.Context, l *lobby) error {
	m := &match{lobby: l, seed: randomBytes(), salt: randomBytes(), bids: make([]citation, len(l.seats))}
	m.game = deal(m.seed, len(l.seats))
	commit := sha256.Sum256(slices.Concat(m.seed, m.salt))
	tags := nostr.Tags{{"state", string(nipgm.PhaseStart)}, addressTag(nipgm.KindLobby, g.key.Public, l.id)}
	start, err := g.say(ctx, nipgm.KindState, slices.Concat(tags, l.playerTags(), moduleTags()),
		toJSON(setup{hex.EncodeToString(commit[:]), m.game.board}))
	if err != nil {
		return err
	}
	l.status, l.gameID, m.prev = nipgm.LobbyActive, start.ID, start.ID
	g.matches[start.ID] = m
	if err := g.publishHead(ctx, m); err != nil {
		return err
	}
	return g.publishLobby(ctx, l)
}

// takeMove notes a legal bid, and closes the round with the last one. A bid cannot be revised.
func (g *gm) takeMove(ctx context.Context, event *nostr.Event, message nipgm.Message) error {
	m := g.matches[message.GameID]
	if m == nil {
		return rejection("game_not_running")
	}
	seat := m.seatOf(event.PubKey)
	sealed, key, err := unseal[move](event.Content, message.EphemeralKey, g.key)
	switch {
	case seat < 0:
		return rejection("not_seated")
	case err != nil || event.Kind != m.config.Mode.messageKind():
		return rejection("unreadable")
	case sealed.Seq != m.seq+1 || sealed.Prev != m.prev:
		return rejection("stale_move")
	case m.bids[seat].ID != "" || !sealed.Final:
		return rejection("one_final_bid_a_round")
	case sealed.Type != "bid" || !m.game.holds(seat, sealed.Data.Card):
		return rejection("illegal_move")
	}
	m.bids[seat] = citation{event.ID, sealed.play, hex.EncodeToString(key[:])}
	if slices.Contains(m.bids, citation{}) {
		return nil
	}
	return g.closeRound(ctx, m)
}

func (g *gm) closeRound(ctx context.Context, m *match) error {
	played := make([]int, len(m.bids))
	for seat, cited := range m.bids {
		played[seat] = cited.Move.Data.Card
	}
	m.game.play(played)
	m.seq++
	tags := nostr.Tags{{"state", string(nipgm.PhaseDelta)}, rootTag(m.gameID), {"seq", strconv.Itoa(m.seq)}}
	if !m.game.over() {
		tags = append(tags, m.playerTags()...)
	}
	published, err := g.say(ctx, m.config.Mode.stateKind(), tags, toJSON(delta{m.seq, m.bids, m.game.board}))
	m.prev = published.ID
	clear(m.bids)
	switch {
	case err != nil:
		return err
	case m.game.over():
		return g.end(ctx, m)
	case m.seq%headEvery == 0:
		return g.publishHead(ctx, m)
	}
	return nil
}

func (g *gm) publishHead(ctx context.Context, m *match) error {
	tags := append(nostr.Tags{{"d", m.gameID}, rootTag(m.gameID), {"seq", strconv.Itoa(m.seq)}}, moduleTags()...)
	return g.rewrite(ctx, &m.headWritten, nipgm.KindHead, tags, toJSON(head{m.seq, m.game.board}))
}

// end publishes the last head, then the result with the seed, and closes the lobby.
func (g *gm) end(ctx context.Context, m *match) error {
	if err := g.publishHead(ctx, m); err != nil {
		return err
	}
	outcome := result{Scores: map[string]int{}}
	for seat, score := range m.game.Scores {
		outcome.Scores[m.seats[seat].Player] = score
		if score == slices.Max(m.game.Scores) {
			outcome.Winners = append(outcome.Winners, m.seats[seat].Player)
		}
	}
	tags := append(nostr.Tags{{"state", string(nipgm.PhaseEnd)}, rootTag(m.gameID)}, m.playerTags()...)
	content := toJSON(closing{outcome, hex.EncodeToString(m.seed), hex.EncodeToString(m.salt)})
	if _, err := g.say(ctx, nipgm.KindState, tags, content); err != nil {
		return err
	}
	delete(g.matches, m.gameID)
	delete(g.lobbies, m.id)
	m.status = nipgm.LobbyClosed
	return g.publishLobby(ctx, m.lobby)
}
