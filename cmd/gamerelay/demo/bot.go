package demo

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/protocol/nipgm"
)

// The bots' pace. Their first games take no time, so that a new demo has finished ones to show.
// After an hour or so they slow down, so that a forgotten demo takes little disk.
const (
	warmUpGames = 2
	briskGames  = 60
	slowdown    = 5
	quickest    = 2 * time.Second
	slowest     = 8 * time.Second
)

// place is where a bot belongs.
type place struct {
	table
	arrival  int    // 0 for the host
	host, gm string // public keys
}

// bot plays at one table, and knows only what the relay has sent it.
type bot struct {
	*peer
	place
	finished        int    // games
	joined, readied string // the last lobbies in which it asked to
	seat            int    // in the running game
}

func connectBot(ctx context.Context, at venue, key traffic.Key, home place) (*bot, error) {
	lobbies := fmt.Sprintf(`{"kinds":[%d],"authors":[%q],"#p":[%q]}`, nipgm.KindLobby, home.gm, home.host)
	turns := fmt.Sprintf(`{"kinds":[%d,%d],"authors":[%q],"#p":[%q]}`, nipgm.KindState, nipgm.KindEphemeralState, home.gm, key.Public)
	p, err := at.connect(ctx, key, home.colors[home.arrival]+" Bot", "A program that plays in the gamerelay demo.", lobbies, turns)
	return &bot{peer: p, place: home}, err
}

func (b *bot) run(ctx context.Context) error {
	if err := b.createIfHost(ctx); err != nil {
		return err
	}
	return b.react(ctx, func(ctx context.Context, event *nostr.Event) error {
		if event.Kind == nipgm.KindLobby {
			return b.seeLobby(ctx, event)
		}
		return b.seeState(ctx, event)
	})
}

func (b *bot) createIfHost(ctx context.Context) error {
	if b.arrival != 0 {
		return nil
	}
	config := lobbyConfig{Name: b.table.name, Mode: b.mode, MinPlayers: len(b.colors), MaxPlayers: len(b.colors)}
	content, err := seal(toJSON(wish{module, moduleVersion, config}), b.key, b.gm)
	if err != nil {
		return err
	}
	return b.tell(ctx, nipgm.ActionCreate, content, addressTag(nipgm.KindAnnouncement, b.gm, module))
}

func (b *bot) seeLobby(ctx context.Context, event *nostr.Event) error {
	seen, err := nipgm.ParseLobby(event)
	if err != nil || seen.Status != nipgm.LobbyOpen {
		return err
	}
	id, action, delay := seen.Address.D, nipgm.ActionJoin, time.Second
	switch seated := nipgm.IsLobbyMember(event, b.key.Public); {
	case seated && b.readied != id:
		b.readied, action = id, nipgm.ActionReady
	case !seated && b.joined != id:
		b.joined = id
		if b.arrival == len(b.colors)-1 {
			delay = b.linger
		}
	default:
		return nil
	}
	if err := b.pause(ctx, delay); err != nil {
		return err
	}
	return b.tell(ctx, action, "", addressTag(nipgm.KindLobby, b.gm, id))
}

func (b *bot) seeState(ctx context.Context, event *nostr.Event) error {
	state, err := nipgm.ParseState(event)
	if err != nil {
		return err
	}
	var shown struct {
		setup
		delta
	}
	if err := json.Unmarshal([]byte(event.Content), &shown); err != nil {
		return err
	}
	next := move{Seq: shown.Seq + 1, Prev: event.ID, Final: true}
	switch state.Phase {
	case nipgm.PhaseStart:
		b.seat = slices.Index(state.Players(), b.key.Public)
		return b.bid(ctx, state.GameID, next, shown.State)
	case nipgm.PhaseDelta:
		return b.bid(ctx, state.GameID, next, shown.Patch)
	case nipgm.PhaseEnd:
		b.finished++
		return b.createIfHost(ctx)
	}
	return nil
}

// bid plays the card nearest to what the prize is worth, give or take two.
func (b *bot) bid(ctx context.Context, gameID string, next move, on board) error {
	if err := b.pause(ctx, quickest+rand.N(slowest-quickest)); err != nil {
		return err
	}
	worth := on.Prize + rand.IntN(5) - 2
	distance := func(card int) int { return max(card-worth, worth-card) }
	next.play = play{"bid", bid{slices.MinFunc(on.Hands[b.seat], func(x, y int) int { return cmp.Compare(distance(x), distance(y)) })}}
	return b.sendMove(ctx, gameID, next)
}

// sendMove seals a move with a key of its own, since the GM reveals that key when the round closes.
func (b *bot) sendMove(ctx context.Context, gameID string, m move) error {
	once := newKey()
	content, err := seal(toJSON(m), once, b.gm)
	if err != nil {
		return err
	}
	return b.tell(ctx, nipgm.ActionMove, content, rootTag(gameID), nostr.Tag{"ephemeral", once.Public})
}

func (b *bot) tell(ctx context.Context, action nipgm.Action, content string, tags ...nostr.Tag) error {
	_, err := b.say(ctx, b.mode.messageKind(), append(nostr.Tags{{"action", string(action)}, {"p", b.gm}}, tags...), content)
	return err
}

func (b *bot) pause(ctx context.Context, d time.Duration) error {
	if b.finished < warmUpGames {
		return nil
	}
	if b.finished >= briskGames {
		d *= slowdown
	}
	select {
	case <-b.clock.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
