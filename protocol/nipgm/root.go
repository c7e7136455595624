package nipgm

import (
	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/wire/tag"
)

// IsStart reports whether the event is a game's start, whose id is the game id and whose author is the GM.
func IsStart(event *nostr.Event) bool {
	return event.Kind == KindState && Phase(tag.Only(event.Tags, "state")) == PhaseStart
}

// Root returns the id of the one game that an event belongs to: a start's own id, a head's d, and
// otherwise the e tag marked root (on a lobby, failing that, an unmarked one). ok is false when the
// event names no game or several, and for kinds that belong to none. The rest of the event's shape
// is not checked.
func Root(event *nostr.Event) (gameID string, ok bool) {
	switch event.Kind {
	case KindMessage, KindEphemeralMessage, KindState, KindEphemeralState:
		if IsStart(event) {
			return event.ID, true
		}
		gameID, _ = markedRoot(event.Tags)
	case KindLobby:
		gameID = lobbyGame(event.Tags)
	case KindHead:
		gameID = tag.Agreed(event.Tags, "d")
	}
	if !tag.IsHex32(gameID) {
		return "", false
	}
	return gameID, true
}

// SpeaksForGM reports whether the event is one that only its game's GM may sign: any state, a
// response or a head.
func SpeaksForGM(event *nostr.Event) bool {
	switch event.Kind {
	case KindState, KindEphemeralState, KindHead:
		return true
	case KindMessage, KindEphemeralMessage:
		return tag.HasValue(event.Tags, "action", string(ActionResponse))
	}
	return false
}

func markedRoot(tags nostr.Tags) (gameID string, ambiguous bool) {
	return tag.Marked(tags, "e", "root")
}

// lobbyGame reads both spellings in use: the specification's bare e and the reference GM's root.
func lobbyGame(tags nostr.Tags) string {
	gameID, ambiguous := markedRoot(tags)
	if gameID == "" && !ambiguous {
		gameID, _ = tag.Marked(tags, "e", "")
	}
	return gameID
}
