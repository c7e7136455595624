package demo

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/bench/traffic"
	"gamerelay/protocol/nipgm"
)

// gm is a Game Master. It seats only the keys it was given: it has no turn timeout, so a visitor
// who walked away would hold up a table for good. It forgets a game when that ends.
type gm struct {
	*peer
	admitted []string
	opened   int               // lobbies so far
	lobbies  map[string]*lobby // by d tag, until their game ends
	matches  map[string]*match // by game id
}

// rejection is a player's mistake, in the words that the response gives as its reason.
type rejection string

func (r rejection) Error() string { return string(r) }

type announcement struct {
	Name         string   `json:"name"`
	About        string   `json:"about"`
	Capabilities []string `json:"capabilities"`
}

func connectGM(ctx context.Context, at venue, key traffic.Key, admitted []string) (*gm, error) {
	const name = "Demo GM bot"
	const about = "Deals Goofspiel to the demo's bots, and seats nobody else. Each round all bid a card " +
		"in secret, and the highest card that nobody else bid takes the prize."
	inbox := fmt.Sprintf(`{"kinds":[%d,%d],"#p":[%q]}`, nipgm.KindMessage, nipgm.KindEphemeralMessage, key.Public)
	p, err := at.connect(ctx, key, name, about, inbox)
	if err != nil {
		return nil, err
	}
	tags := nostr.Tags{{"d", module}, {"version", moduleVersion}, {"relays", at.url}, {"modes", string(verified), string(casual)}}
	_, err = p.say(ctx, nipgm.KindAnnouncement, tags, toJSON(announcement{name, about, []string{"create", "spectate", "hidden-info", "rng"}}))
	return &gm{peer: p, admitted: admitted, lobbies: map[string]*lobby{}, matches: map[string]*match{}}, err
}

func (g *gm) run(ctx context.Context) error { return g.react(ctx, g.handle) }

func (g *gm) handle(ctx context.Context, event *nostr.Event) error {
	message, err := nipgm.ParseMessage(event)
	switch {
	case err != nil:
		return fmt.Errorf("the relay passed on a malformed message: %w", err)
	case message.Action == nipgm.ActionResponse || message.Action == nipgm.ActionPresence:
		return nil
	case !slices.Contains(g.admitted, event.PubKey):
		err = rejection("demo_bots_only")
	case message.Action == nipgm.ActionCreate:
		err = g.create(ctx, event)
	case message.Action == nipgm.ActionJoin:
		err = g.join(ctx, event, message)
	case message.Action == nipgm.ActionReady:
		err = g.ready(ctx, event, message)
	case message.Action == nipgm.ActionMove:
		err = g.takeMove(ctx, event, message)
	default:
		err = rejection("unsupported_action")
	}
	if reason, rejected := errors.AsType[rejection](err); rejected {
		return g.respond(ctx, event, message.GameID, response{Status: "rejected", Reason: string(reason)})
	}
	return err
}

// respond names the game only if it is one of the GM's: the relay refuses a response in another GM's game.
func (g *gm) respond(ctx context.Context, to *nostr.Event, gameID string, answer response) error {
	tags := nostr.Tags{{"action", string(nipgm.ActionResponse)}, {"e", to.ID}, {"p", to.PubKey}}
	if g.matches[gameID] != nil {
		tags = append(tags, rootTag(gameID))
	}
	_, err := g.say(ctx, to.Kind, tags, toJSON(answer))
	return err
}
