package policies

import (
	"context"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/protocol/nipgm"
	"gamerelay/protocol/sashite"
	"gamerelay/relay/wire/tag"
)

// maxRequestBytes bounds the tags and content of a newcomer's request. Real ones have under 500.
const maxRequestBytes = 8 << 10

// Membership is what MembersOnly needs to know. Keys are in hex, and every field is required.
type Membership struct {
	// IsMember names the keys that may publish anything.
	IsMember func(pubKey string) bool
	// IsGM names the GMs whose games are open to all. They are members too.
	IsGM  func(pubKey string) bool
	Find  Finder
	Count Counter
}

// MembersOnly refuses the events of all but members, with two exceptions. Anyone may send the small
// requests that lead to a seat with a listed GM. A player whom such a GM has seated may send that
// game's messages, and comments on it. A seat gives no more than that, since GMs seat whoever asks.
func MembersOnly(m Membership) RejectEvent {
	return func(ctx context.Context, event *nostr.Event) (bool, string) {
		if m.IsGM(event.PubKey) || m.IsMember(event.PubKey) || m.seeksSeat(event) {
			return false, ""
		}
		switch seated, err := m.isSeated(ctx, event); {
		case err != nil:
			return true, LookupFailed
		case seated:
			return false, ""
		}
		return true, "blocked: this relay is for its members; others may only join and play the games of its GMs"
	}
}

// seeksSeat reports whether the event is a search for a GM, or a lobby request to a listed one.
// It needs no look-up: whoever could name a made-up lobby could as well name a real one.
func (m Membership) seeksSeat(event *nostr.Event) bool {
	if textBytes(event) > maxRequestBytes {
		return false
	}
	switch event.Kind {
	case nipgm.KindDiscovery:
		discovery, err := nipgm.ParseDiscovery(event)
		return err == nil && !discovery.IsOffer()
	case nipgm.KindMessage, nipgm.KindEphemeralMessage:
		message, err := nipgm.ParseMessage(event)
		// An e tag would put the request in the log of a game.
		if err != nil || !m.IsGM(message.Address.PubKey) || tag.Has(event.Tags, "e") ||
			tag.Only(event.Tags, "p") != message.Address.PubKey {
			return false
		}
		switch message.Action {
		case nipgm.ActionCreate:
			return message.Address.Kind == nipgm.KindAnnouncement
		case nipgm.ActionJoin, nipgm.ActionLeave, nipgm.ActionReady:
			return message.Address.Kind == nipgm.KindLobby
		}
	}
	return false
}

func textBytes(event *nostr.Event) int {
	const punctuation = len(`"",`)
	size := len(event.Content)
	for _, t := range event.Tags {
		for _, element := range t {
			size += len(element) + punctuation
		}
	}
	return size
}

// isSeated reports whether the event is a player's part in a held game of a listed GM.
func (m Membership) isSeated(ctx context.Context, event *nostr.Event) (bool, error) {
	gameID, ok := playedGame(event)
	if !ok {
		return false, nil
	}
	game, err := m.Find(ctx, gameID)
	switch {
	case game == nil || !m.IsGM(game.PubKey):
		return false, err
	case game.Kind == sashite.KindGameSession:
		return tag.HasValue(game.Tags, "p", event.PubKey), nil
	case !nipgm.IsStart(game):
		return false, nil
	case tag.HasValue(game.Tags, "p", event.PubKey):
		return true, nil
	}
	// One who joined after the start is in the game's lobby, or has been called on by a later state.
	seats, err := m.Count(ctx, nostr.Filter{
		Kinds: []int{nipgm.KindLobby, nipgm.KindState}, Authors: []string{game.PubKey},
		Tags: nostr.TagMap{"e": {gameID}, "p": {event.PubKey}}, Limit: 1,
	})
	return seats > 0, err
}

// playedGame returns the game that an event names, for the kinds that a player sends.
func playedGame(event *nostr.Event) (gameID string, ok bool) {
	const kindComment = 1111
	switch event.Kind {
	case nipgm.KindMessage, nipgm.KindEphemeralMessage:
		return nipgm.Root(event)
	case kindComment:
		gameID = tag.Only(event.Tags, "E")
		return gameID, gameID != ""
	}
	return sashite.Session(event)
}
