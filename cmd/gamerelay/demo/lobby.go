package demo

import (
	"context"
	"slices"
	"strconv"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/protocol/nipgm"
)

// maxSeats keeps some bids unique: with more players than this, most rounds would be ties.
const maxSeats = 5

// lobby is the GM's record of a kind 32601.
type lobby struct {
	id      string
	config  lobbyConfig
	status  nipgm.LobbyStatus
	seats   []nipgm.Seat
	gameID  string
	written nostr.Timestamp
}

func (l *lobby) seatOf(player string) int {
	return slices.IndexFunc(l.seats, func(seat nipgm.Seat) bool { return seat.Player == player })
}

func (l *lobby) playerTags() (tags nostr.Tags) {
	for _, seat := range l.seats {
		tags = append(tags, nostr.Tag{"p", seat.Player})
	}
	return tags
}

func (g *gm) create(ctx context.Context, request *nostr.Event) error {
	wanted, _, err := unseal[wish](request.Content, request.PubKey, g.key)
	config := wanted.Config
	switch {
	case err != nil:
		return rejection("unreadable")
	case wanted.Game != module || wanted.Version != moduleVersion:
		return rejection("unsupported_game")
	case config.Mode != verified && config.Mode != casual,
		config.MinPlayers < 2 || config.MinPlayers > config.MaxPlayers || config.MaxPlayers > maxSeats:
		return rejection("unsupported_config")
	}
	config.TurnTimeout, config.SnapshotInterval = 0, headEvery
	g.opened++
	l := &lobby{id: "goofspiel-" + strconv.Itoa(g.opened), config: config, status: nipgm.LobbyOpen}
	l.seats = []nipgm.Seat{{Player: request.PubKey}}
	g.lobbies[l.id] = l
	return g.accept(ctx, request, l)
}

func (g *gm) join(ctx context.Context, request *nostr.Event, message nipgm.Message) error {
	l := g.lobbies[message.Address.D]
	switch {
	case l == nil || l.status != nipgm.LobbyOpen:
		return rejection("lobby_not_open")
	case l.seatOf(request.PubKey) >= 0:
		return rejection("already_seated")
	case len(l.seats) == l.config.MaxPlayers:
		return rejection("lobby_full")
	}
	l.seats = append(l.seats, nipgm.Seat{Player: request.PubKey})
	return g.accept(ctx, request, l)
}

func (g *gm) ready(ctx context.Context, request *nostr.Event, message nipgm.Message) error {
	l := g.lobbies[message.Address.D]
	switch {
	case l == nil || l.status != nipgm.LobbyOpen:
		return rejection("lobby_not_open")
	case l.seatOf(request.PubKey) < 0:
		return rejection("not_seated")
	}
	l.seats[l.seatOf(request.PubKey)].Ready = true
	if err := g.accept(ctx, request, l); err != nil {
		return err
	}
	if len(l.seats) < l.config.MinPlayers || slices.ContainsFunc(l.seats, func(seat nipgm.Seat) bool { return !seat.Ready }) {
		return nil
	}
	return g.start(ctx, l)
}

// accept publishes the lobby as the request has left it, and tells the player.
func (g *gm) accept(ctx context.Context, request *nostr.Event, l *lobby) error {
	if err := g.publishLobby(ctx, l); err != nil {
		return err
	}
	return g.respond(ctx, request, "", response{Status: "accepted", Lobby: l.id})
}

func (g *gm) publishLobby(ctx context.Context, l *lobby) error {
	tags := slices.Concat(nostr.Tags{{"d", l.id}}, moduleTags(), nostr.Tags{
		{"visibility", "public"}, {"join", "before"}, {"start", "ready"}, {"status", string(l.status)}, {"relays", g.url},
	})
	for _, seat := range l.seats {
		state := "joined"
		if seat.Ready {
			state = "ready"
		}
		tags = append(tags, nostr.Tag{"p", seat.Player, "", state})
	}
	if l.gameID != "" {
		tags = append(tags, rootTag(l.gameID))
	}
	return g.rewrite(ctx, &l.written, nipgm.KindLobby, tags, toJSON(l.config))
}
