package policies

import (
	"context"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/protocol/nipgm"
	"gamerelay/protocol/sashite"
	"gamerelay/relay/wire/tag"
)

// InPlay returns a test for events that carry a held game on: those that name it and are signed by
// the author of its start or session, or by a player seated there. Refusing one would end the game,
// so limits should spare them.
func InPlay(find Finder) func(context.Context, *nostr.Event) bool {
	return func(ctx context.Context, event *nostr.Event) bool {
		gameID, ok := nipgm.Root(event)
		if !ok {
			gameID, ok = sashite.Session(event)
		}
		if !ok || gameID == event.ID {
			return false
		}
		game, err := find(ctx, gameID)
		if err != nil || game == nil || !nipgm.IsStart(game) && game.Kind != sashite.KindGameSession {
			return false
		}
		return game.PubKey == event.PubKey || tag.HasValue(game.Tags, "p", event.PubKey)
	}
}
